//! The back end for Linux. `sys/backend.rs` says what each function is for.

mod calls;
pub mod table;
mod thread_state;
mod waiting;

use std::os::fd::AsFd;
use std::path::Path;

pub use calls::*;
pub use waiting::{is_being_read, probe, probe_pipe};

/// Whether the kernel shows what a thread waits for. gVisor and other emulations of Linux do not: they
/// lack these files, or report a blocked reader on a terminal that has none.
pub fn is_complete_kernel() -> bool {
    let shows_waits = ["/proc/self/syscall", "/proc/self/wchan"].iter().any(|file| Path::new(file).exists());
    let tells_readers = |master: std::os::fd::OwnedFd| is_being_read(master.as_fd()) == Some(false);
    shows_waits && super::terminal::open_master().ok().is_none_or(tells_readers)
}
