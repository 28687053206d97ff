//! Whether a program waits for input, where the kernel does not show what a thread is blocked on.
//!
//! The evidence is the terminal's modes, the screen, and a job that is asleep. None of it is proof, so
//! whatever is in doubt counts as busy.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;

use rustix::termios::{LocalModes, tcgetattr};

use crate::sys::foreground::{foreground_group, foreground_job, has_interactive_tool};
use crate::sys::input_wait::MAX_QUIET;
use crate::sys::{InputWait, ProcessId, ScreenHints, is_readable, table};

pub fn probe(leader: ProcessId, master: BorrowedFd, hints: ScreenHints) -> InputWait {
    let Ok(modes) = tcgetattr(master).map(|termios| termios.local_modes) else { return InputWait::Busy };
    let raw = !modes.contains(LocalModes::ICANON);
    let password = !raw && !modes.contains(LocalModes::ECHO);
    let job = foreground_job(leader, foreground_group(leader, Some(master)));
    let expects_input =
        ((raw || password) && hints.prompt) || (raw && (hints.alternate || has_interactive_tool(&job)));
    if hints.quiet < MAX_QUIET || !expects_input {
        return InputWait::Busy;
    }
    let has_unread = super::open_slave(master).is_ok_and(|slave| is_readable(&slave.as_fd()));
    let is_asleep = job.iter().all(|process| table::is_asleep(process) && process.name != "sleep");
    if !has_unread && !job.is_empty() && is_asleep && !is_readable(&master) {
        InputWait::Waiting { password }
    } else {
        InputWait::Busy
    }
}

/// A pipe has no modes that would show that a program wants input.
pub fn probe_pipe(_: ProcessId, _: BorrowedFd, _: &[Rc<OwnedFd>]) -> InputWait {
    InputWait::Busy
}
