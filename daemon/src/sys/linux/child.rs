//! Keeps a child process from inheriting signals, descriptors or priorities by accident.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc;
use nix::sys::signal::SigSet;

/// Names this process's own binary, even after that was replaced or deleted.
pub const RUNNING_BINARY: &str = "/proc/self/exe";

/// Makes `command` start in a new Unix session, with default signals and only its standard streams.
///
/// `then` runs between fork and exec, so it may only make system calls.
pub fn detach(command: &mut Command, mut then: impl FnMut() -> io::Result<()> + Send + Sync + 'static) {
    let prepare = move || {
        rustix::process::setsid()?;
        // libc refuses to touch signals 32 and 33, though its `posix_spawn` leaves them ignored.
        let (default, set_size) = ([0_u64; 8], (libc::SIGRTMAX() as usize).div_ceil(8));
        for signal in 1..=libc::SIGRTMAX() {
            // SAFETY: all zeros is the default action in each of the kernel's layouts, none of which is longer.
            unsafe { libc::syscall(libc::SYS_rt_sigaction, signal, &raw const default, 0_usize, set_size) };
        }
        SigSet::empty().thread_set_mask()?;
        // SAFETY: this closes nothing before the exec. A kernel older than 5.11 refuses it, and
        // there `close_inherited` has done the work.
        unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
        then()
    };
    // SAFETY: `prepare` neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
}

/// Closes all but the standard streams. Call it before this process opens anything.
pub fn close_inherited() {
    let listed = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing in this process owns it yet. The listing's own is already closed, and fails.
        unsafe { libc::close(descriptor) };
    }
}

/// Undoes an inherited "ignore" of SIGCHLD, under which the kernel throws away every exit status.
pub fn keep_exit_statuses() {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Undoes an inherited `ionice`.
pub fn reset_io_priority() {
    const ONE_PROCESS: usize = 1;
    // SAFETY: it takes no pointer. The zeros are this process and "no class".
    unsafe { libc::syscall(libc::SYS_ioprio_set, ONE_PROCESS, 0_usize, 0_usize) };
}

/// Makes the orphans of this process's descendants its own children, so that none stays a zombie.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}

/// Hands freed memory back to the kernel, which glibc does by itself only at the top of its heap.
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::malloc_trim(0)
    };
}
