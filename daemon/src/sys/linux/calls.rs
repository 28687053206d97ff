//! System calls and files that only Linux has.

#![allow(unsafe_code)]

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::PathBuf;
use std::time::Duration;

use nix::libc;
use nix::sched::{CpuSet, sched_setaffinity};
use nix::time::{ClockId, clock_gettime};
use rustix::pipe::SpliceFlags;
use rustix::process::{Pid, PidfdFlags};
use rustix::pty::OpenptFlags;

use crate::sys::posix;

pub fn open_slave(master: BorrowedFd) -> io::Result<OwnedFd> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    Ok(rustix::pty::ioctl_tiocgptpeer(master, flags)?)
}

pub fn splice(
    from: BorrowedFd,
    to: BorrowedFd,
    mut offset: Option<u64>,
    length: usize,
) -> rustix::io::Result<usize> {
    rustix::pipe::splice(from, None, to, offset.as_mut(), length, SpliceFlags::NONBLOCK)
}

pub fn anonymous_file() -> io::Result<OwnedFd> {
    rustix::fs::memfd_create("pterm", rustix::fs::MemfdFlags::CLOEXEC).or_else(|_| posix::anonymous_file())
}

pub fn listen_abstract(name: &str) -> Option<OwnedFd> {
    let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(name).ok()?).ok()?;
    listener.set_nonblocking(true).ok().map(|()| listener.into())
}

pub fn exit_watch(pid: u32) -> Option<OwnedFd> {
    rustix::process::pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok()
}

pub fn exact_cpu_time(pid: u32) -> Option<u128> {
    // This is the id that clock_getcpuclockid(3) returns, which would cost a second system call.
    let clock = ClockId::from_raw((!pid.cast_signed() << 3) | 2);
    clock_gettime(clock).ok().map(|time| Duration::from(time).as_nanos())
}

pub fn running_binary() -> Option<PathBuf> {
    Some("/proc/self/exe".into())
}

pub fn descriptor_path(descriptor: BorrowedFd) -> Option<PathBuf> {
    Some(format!("/proc/self/fd/{}", descriptor.as_raw_fd()).into())
}

pub fn name_this_process() {
    let _ = nix::sys::prctl::set_name(c"pterm");
}

/// libc refuses to touch signals 32 and 33, though its `posix_spawn` leaves them ignored.
pub fn reset_signals() {
    let (default, set_size) = ([0_u64; 8], (libc::SIGRTMAX() as usize).div_ceil(8));
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: all zeros is the default action in each of the kernel's layouts, none of which is longer.
        unsafe { libc::syscall(libc::SYS_rt_sigaction, signal, &raw const default, 0_usize, set_size) };
    }
}

pub fn close_from(first: i32) {
    // SAFETY: the caller promises that nothing uses these descriptors.
    if unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) } != 0 {
        posix::close_from(first);
    }
}

/// A kernel older than 5.11 refuses this. pterm opens everything close-on-exec, so that loses nothing.
pub fn close_others_on_exec() {
    // SAFETY: this closes nothing before the exec.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

pub fn adopt_orphans() {
    // If this is refused, init reaps the orphans.
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

pub fn security_filters() -> Vec<String> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_on = |field| status.lines().filter_map(|line| line.strip_prefix(field)).any(|on| on.trim() != "0");
    let filters = [("Seccomp:", "seccomp"), ("NoNewPrivs:", "no_new_privs")];
    filters.into_iter().filter(|(field, _)| is_on(*field)).map(|(_, name)| name.into()).collect()
}

pub fn shed_priorities() {
    const ONE_PROCESS: usize = 1;
    posix::shed_priorities();
    let mut all = CpuSet::new();
    let _ = (0..CpuSet::count()).try_for_each(|cpu| all.set(cpu));
    let _ = sched_setaffinity(nix::unistd::Pid::from_raw(0), &all);
    let _ = fs::write("/proc/self/oom_score_adj", "0");
    // SAFETY: it takes no pointer. The zeros are this process and "no class", which undoes `ionice`.
    unsafe { libc::syscall(libc::SYS_ioprio_set, ONE_PROCESS, 0_usize, 0_usize) };
}

pub fn thread_id() -> u32 {
    nix::unistd::gettid().as_raw().cast_unsigned()
}

/// On Linux a nice value belongs to one thread.
pub fn lower_thread_priority(thread: u32) {
    let _ = rustix::process::setpriority_process(Pid::from_raw(thread.cast_signed()), 10);
}

/// glibc does this by itself only at the top of its heap.
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::malloc_trim(0)
    };
}
