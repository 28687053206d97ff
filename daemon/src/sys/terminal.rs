//! Pseudo-terminals.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::FdFlags;
use rustix::pty::{OpenptFlags, grantpt, openpt, unlockpt};

/// In canonical mode, the kernel drops what a line has beyond this many bytes.
pub const MAX_CANONICAL_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

/// Makes a terminal. Returns its master, which does not block, and the program's end.
pub fn open_terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let master = open_master()?;
    let slave = super::open_slave(master.as_fd())?;
    rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
    Ok((master, slave))
}

pub(super) fn open_master() -> io::Result<OwnedFd> {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
    grantpt(&master)?;
    unlockpt(&master)?;
    Ok(master)
}

/// Unlike `FIONREAD`, `poll` first lets the kernel deliver what is still on its way.
pub fn is_readable(source: &impl AsFd) -> bool {
    let mut watch = [PollFd::new(source, PollFlags::IN)];
    poll(&mut watch, Some(&Timespec::default())).is_err() || watch[0].revents().contains(PollFlags::IN)
}
