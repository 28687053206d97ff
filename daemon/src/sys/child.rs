//! Keeps a child process from inheriting signals or descriptors by accident.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc;
use nix::sys::signal::SigSet;
use nix::unistd::ForkResult;

/// Makes `command` start in a new Unix session, with default signals and only its standard streams.
pub fn detach(command: &mut Command) {
    // Choosing the back end allocates, so it must not be left to the child.
    super::is_portable();
    before_exec(command, || leave_parent().map(|()| super::close_others_on_exec()));
}

/// Has `step` run just before the exec. It may only make system calls.
pub fn before_exec(command: &mut Command, step: impl FnMut() -> io::Result<()> + Send + Sync + 'static) {
    // SAFETY: no caller's `step` allocates or locks.
    unsafe { command.pre_exec(step) };
}

/// Starts a new Unix session with default signals.
fn leave_parent() -> io::Result<()> {
    // gVisor returns 0 for the new session, which rustix takes for impossible.
    nix::unistd::setsid()?;
    super::reset_signals();
    Ok(SigSet::empty().thread_set_mask()?)
}

/// Forks, and returns the child's pid. The child starts a new Unix session and runs `body`, which is
/// expected to exec. Only a process with one thread may call this.
pub fn fork_detached(body: impl FnOnce()) -> io::Result<u32> {
    // SAFETY: the only caller is the keeper, which has one thread, so its child may allocate.
    match unsafe { nix::unistd::fork() }? {
        ForkResult::Parent { child } => Ok(child.as_raw().cast_unsigned()),
        ForkResult::Child => {
            // A fresh child leads no group, so this cannot fail.
            let _ = leave_parent();
            body();
            // SAFETY: it has no preconditions. Unlike `exit`, it runs none of the parent's clean-up.
            unsafe { libc::_exit(127) }
        }
    }
}

/// Closes every descriptor but the standard streams and `kept`, which it returns under a new number.
/// Call it only in a forked child that is about to exec.
pub fn close_all_but(kept: std::os::fd::BorrowedFd) -> std::fs::File {
    use std::os::fd::{AsRawFd, FromRawFd};
    const FIRST_FREE: i32 = 3;
    // SAFETY: whatever owns descriptor 3 is never used or dropped in the child, so the file owns it.
    unsafe {
        libc::dup2(kept.as_raw_fd(), FIRST_FREE);
        libc::fcntl(FIRST_FREE, libc::F_SETFD, libc::FD_CLOEXEC);
        super::close_from(FIRST_FREE + 1);
        std::fs::File::from_raw_fd(FIRST_FREE)
    }
}

/// Closes all but the standard streams. Call it before this process opens anything.
pub fn close_inherited() {
    super::close_from(3);
}

/// Undoes an inherited "ignore" of SIGCHLD, under which the kernel throws away every exit status.
pub fn keep_exit_statuses() {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}
