//! Moving output into a journal so that `kill -9` at any moment loses no byte.
//!
//! Bytes that a `read` returned would die with the daemon. So they are spliced into a pipe that the
//! keeper also holds, and from there into the journal. One pipe serves all sessions, since it is
//! emptied before the daemon turns to anything else. A small memory file says whose bytes it holds.

use std::cell::Cell;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;

use pterm_proto::SessionId;
use rustix::io::Errno;

use super::Stream;
use crate::keeper::{HeldEntry, KeeperLink};
use crate::store::journal::Journal;
use crate::sys;

/// A terminal hands over at most this much at once.
const READ_SIZE: usize = 4096;

pub struct OutputSpool {
    read_end: Rc<OwnedFd>,
    write_end: Rc<OwnedFd>,
    label: Rc<OwnedFd>,
    owner: Cell<(SessionId, Stream)>,
}

/// Whether a terminal or pipe may have more output after a read.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadOutcome {
    More,
    Empty,
    Closed,
}

impl OutputSpool {
    /// The keeper holds the spool under this key, which no release may change.
    pub const KEY: &str = "intake";

    /// The spool that the last daemon left, else a new one.
    pub fn take_over(held: Option<HeldEntry>, keeper: &KeeperLink) -> io::Result<Self> {
        let [read_end, write_end, label] = match held.and_then(|held| held.descriptors.try_into().ok()) {
            Some(descriptors) => descriptors,
            None => {
                let (read_end, write_end) = io::pipe()?;
                rustix::io::ioctl_fionbio(&read_end, true)?;
                let descriptors = [read_end.into(), write_end.into(), sys::anonymous_file()?].map(Rc::new);
                keeper.hold(Self::KEY, Vec::new(), descriptors.to_vec());
                descriptors
            }
        };
        let mut stored = [0; 8];
        rustix::io::pread(&label, &mut stored, 0)?;
        let stored = u64::from_le_bytes(stored);
        let owner = (SessionId(stored / 2), Stream::BOTH[stored as usize % 2]);
        Ok(Self { read_end, write_end, label, owner: Cell::new(owner) })
    }

    /// The owner and the length of the bytes that were in the pipe when the last daemon died.
    pub fn stranded(&self) -> Option<(SessionId, Stream, usize)> {
        let (id, stream) = self.owner.get();
        let length = rustix::io::ioctl_fionread(&self.read_end).ok().filter(|length| *length > 0)?;
        Some((id, stream, length as usize))
    }

    pub fn pipe(&self) -> BorrowedFd<'_> {
        self.read_end.as_fd()
    }

    /// Drops stranded bytes that nobody claimed.
    pub fn discard(&self) {
        while rustix::io::read(&self.read_end, &mut [0; READ_SIZE]).is_ok_and(|length| length > 0) {}
    }

    /// Moves one read's worth from `source` to `journal`, and appends it to `bytes`.
    pub fn take(
        &self,
        owner: (SessionId, Stream),
        source: BorrowedFd<'_>,
        journal: &mut Journal,
        bytes: &mut Vec<u8>,
    ) -> ReadOutcome {
        if self.owner.replace(owner) != owner {
            let _ = rustix::io::pwrite(&self.label, &(owner.0.0 * 2 + owner.1 as u64).to_le_bytes(), 0);
        }
        match sys::splice(source, self.write_end.as_fd(), None, READ_SIZE) {
            Err(Errno::AGAIN) => ReadOutcome::Empty,
            Err(Errno::INVAL | Errno::NOSYS | Errno::PERM) => read(source, journal, bytes),
            Ok(0) | Err(_) => ReadOutcome::Closed,
            Ok(length) => {
                journal.take(self.pipe(), length, bytes);
                ReadOutcome::More
            }
        }
    }
}

/// For kernels that cannot splice from a terminal. A kill then loses the one read in flight.
fn read(source: BorrowedFd<'_>, journal: &mut Journal, bytes: &mut Vec<u8>) -> ReadOutcome {
    let mut chunk = [0; READ_SIZE];
    match rustix::io::read(source, &mut chunk) {
        Err(Errno::AGAIN) => ReadOutcome::Empty,
        Ok(0) | Err(_) => ReadOutcome::Closed,
        Ok(length) => {
            journal.append(&chunk[..length]);
            bytes.extend_from_slice(&chunk[..length]);
            ReadOutcome::More
        }
    }
}
