//! The portable back end, which uses only what POSIX systems share. `sys/backend.rs` says what each
//! function is for, and docs/limits.md what this back end cannot do.

mod waiting;

use std::fs::{self, File};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use nix::libc;
use rustix::fs::{Mode, OFlags};
pub use waiting::{is_being_read, probe, probe_pipe};

pub fn open_slave(master: BorrowedFd) -> io::Result<OwnedFd> {
    let path = rustix::pty::ptsname(master, Vec::new())?;
    Ok(rustix::fs::open(path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?)
}

pub fn splice(_: BorrowedFd, _: BorrowedFd, _: Option<u64>, _: usize) -> rustix::io::Result<usize> {
    Err(rustix::io::Errno::NOSYS)
}

pub fn anonymous_file() -> io::Result<OwnedFd> {
    let name = format!("pterm-{}-{}", std::process::id(), pterm_proto::Timestamp::now().0);
    let path = std::env::temp_dir().join(name);
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
    fs::remove_file(path).map(|()| file.into())
}

pub fn listen_abstract(_: &str) -> Option<OwnedFd> {
    None
}

pub fn exit_watch(_: u32) -> Option<OwnedFd> {
    None
}

pub fn exact_cpu_time(_: u32) -> Option<u128> {
    None
}

pub fn running_binary() -> Option<PathBuf> {
    None
}

pub fn descriptor_path(_: BorrowedFd) -> Option<PathBuf> {
    None
}

pub fn name_this_process() {}

#[allow(unsafe_code)]
pub fn reset_signals() {
    const MAX_SIGNAL: i32 = 64;
    for signal in 1..=MAX_SIGNAL {
        // SAFETY: the default action runs none of our code, and a number that is no signal is refused.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

#[allow(unsafe_code)]
pub fn close_from(first: i32) {
    let listed = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor >= first) {
        // SAFETY: the caller promises that nothing uses it. The listing's own is already closed, and fails.
        unsafe { libc::close(descriptor) };
    }
}

pub fn close_others_on_exec() {}

pub fn adopt_orphans() {}

pub fn security_filters() -> Vec<String> {
    Vec::new()
}

pub fn shed_priorities() {
    let _ = rustix::process::setpriority_process(None, 0);
}

pub fn thread_id() -> u32 {
    0
}

pub fn lower_thread_priority(_: u32) {}

pub fn release_free_memory() {}
