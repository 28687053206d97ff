//! What the keeper and the daemon say to each other: frames, with descriptors attached.
//!
//! An old keeper starts each newer daemon, so nothing here may ever change. New things go in
//! an entry's key or note, which a keeper or daemon that does not know them passes on or ignores.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use pterm_proto::frame;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::sys::ProcessId;

const MAX_DESCRIPTORS: usize = 8;

/// The key of the daemon's own binary, which the keeper starts if the installed one cannot run.
pub const DAEMON_BINARY: &str = "binary";
/// A key in the handover of a keeper that reports SIGTERM. The keeper of release 0.1.0 dies in silence.
pub const REPORTS_SIGNALS: &str = "reports-signals";
/// The key of a [`Report::Held`] by which a background keeper says that SIGTERM is ending it.
pub const SIGNALLED: &str = "keeper-signalled";

/// A message from the daemon to the keeper.
#[derive(Serialize, Deserialize)]
pub enum KeeperOrder {
    /// Keep the attached descriptors, in place of any under this key.
    Hold(Entry),
    /// Start a program on the first three attached descriptors, and hold the others with it.
    Spawn(Entry, Exec),
    /// Close an entry's descriptors, and keep the rest of it.
    Close(String),
    Release(String),
    /// The daemon is about to exit, and wants to be started again.
    Restart,
    /// The daemon is about to exit for good.
    Stop,
}

/// A message from the keeper to the daemon.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// One of the things that a new daemon takes over, with its descriptors.
    Held(Entry),
    /// The handover is complete.
    Handed {
        keeper: u32,
        crash: Option<String>,
    },
    /// The answer to a spawn: the process, or an errno.
    Spawned(String, Result<ProcessId, i32>),
    Exited(String, Exit),
    /// The keeper was asked to end everything.
    Terminate,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub note: Vec<u8>,
    pub process: Option<(ProcessId, ChildState)>,
}

impl Entry {
    pub fn named(key: &str) -> Self {
        Self { key: key.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChildState {
    /// The keeper is its parent, and will report its exit.
    Child,
    /// An earlier keeper started it, so nobody will learn its status.
    Orphan,
    Exited(Exit),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    /// The raw status from wait(2).
    pub status: i32,
    /// Whether others were left in its process group.
    pub left_others: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exec {
    pub program: OsString,
    pub arg0: OsString,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub cwd: OsString,
    pub umask: u32,
    pub limits: Vec<(Option<u64>, Option<u64>)>,
    /// Whether standard output is a terminal, which becomes the controlling one.
    pub terminal: bool,
}

/// An encoded message with its descriptors. Sending it may take several writes.
pub struct Outgoing<F> {
    bytes: Vec<u8>,
    sent: usize,
    descriptors: Vec<F>,
}

impl<F: AsFd> Outgoing<F> {
    pub fn new(message: &impl Serialize, descriptors: Vec<F>) -> io::Result<Self> {
        let bytes = frame::encode(&(descriptors.len(), message)).map_err(io::Error::other)?;
        Ok(Self { bytes, sent: 0, descriptors })
    }

    /// On a socket that would block, this fails and can be called again.
    pub fn send(&mut self, socket: impl AsFd) -> io::Result<()> {
        while self.sent < self.bytes.len() {
            let descriptors: Vec<BorrowedFd<'_>> = self.descriptors.iter().map(AsFd::as_fd).collect();
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
            let mut control = SendAncillaryBuffer::new(&mut space);
            if self.sent == 0 && !descriptors.is_empty() {
                control.push(SendAncillaryMessage::ScmRights(&descriptors));
            }
            let rest = [IoSlice::new(&self.bytes[self.sent..])];
            self.sent += rustix::io::retry_on_intr(|| {
                rustix::net::sendmsg(&socket, &rest, &mut control, SendFlags::empty())
            })?;
        }
        Ok(())
    }
}

/// Collects bytes and descriptors from a socket, and cuts them into messages.
#[derive(Default)]
pub struct Incoming {
    bytes: Vec<u8>,
    descriptors: VecDeque<OwnedFd>,
}

impl Incoming {
    /// Reads once. Fails once the peer has closed the socket.
    pub fn fill(&mut self, socket: impl AsFd) -> io::Result<()> {
        let mut chunk = [0; 8 << 10];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = rustix::io::retry_on_intr(|| {
            rustix::net::recvmsg(
                &socket,
                &mut [IoSliceMut::new(&mut chunk)],
                &mut control,
                RecvFlags::empty(),
            )
        })?;
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                // macOS cannot set this flag as part of the read.
                let keep_private = |descriptor: &OwnedFd| _ = fcntl_setfd(descriptor, FdFlags::CLOEXEC);
                self.descriptors.extend(descriptors.inspect(keep_private));
            }
        }
        self.bytes.extend_from_slice(&chunk[..received.bytes]);
        if received.bytes == 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    /// The next whole message. It has fewer descriptors than were sent where this process is at its limit.
    pub fn take<T: DeserializeOwned>(&mut self) -> Option<(T, Vec<OwnedFd>)> {
        loop {
            let (length, rest) = self.bytes.split_first_chunk()?;
            let length = u32::from_le_bytes(*length) as usize;
            let message = frame::decode::<(usize, T)>(rest.get(..length)?);
            self.bytes.drain(..4 + length);
            if let Some((count, message)) = message {
                return Some((
                    message,
                    self.descriptors.drain(..count.min(self.descriptors.len())).collect(),
                ));
            }
        }
    }
}
