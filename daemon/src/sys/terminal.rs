//! Pseudo-terminals.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::LazyLock;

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

/// Whether the kernel's terminals act on keys such as Ctrl-C and Ctrl-U, and signal a new size.
/// Older releases of gVisor do neither, and pass those keys on as text.
pub fn has_full_terminals() -> bool {
    fn passes_on_ctrl_c() -> io::Result<bool> {
        let ((master, slave), mut line) = (open_terminal()?, [0; 2]);
        rustix::fs::fcntl_setfl(&slave, OFlags::NONBLOCK)?;
        rustix::io::write(&master, b"\x03\n")?;
        Ok(is_readable(&slave) && rustix::io::read(&slave, &mut line)? == line.len())
    }
    static HAS_THEM: LazyLock<bool> =
        LazyLock::new(|| !super::is_portable() || !passes_on_ctrl_c().unwrap_or(false));
    *HAS_THEM
}

/// Unlike `FIONREAD`, `poll` first lets the kernel deliver what is still on its way.
pub fn is_readable(source: &impl AsFd) -> bool {
    let mut watch = [PollFd::new(source, PollFlags::IN)];
    poll(&mut watch, Some(&Timespec::default())).is_err() || watch[0].revents().contains(PollFlags::IN)
}
