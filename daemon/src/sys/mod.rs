//! All that differs between kernels. The rest of the daemon uses only what this module exports.
//!
//! The files here hold the logic, written once against two interfaces. `backend` lists the calls that
//! have a version in `linux/` and one in `posix/`. `table` reads the process table, for which POSIX has no calls.

mod backend;
pub mod child;
mod foreground;
mod idle_cache;
mod inherited;
mod input_wait;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod members;
mod posix;
mod process;
mod terminal;
mod terminate;

pub use backend::*;
pub use foreground::{foreground, foreground_group, parse_signal, signal_foreground};
pub use idle_cache::IdleCache;
pub use inherited::{ignores_interrupts, sandbox};
pub use input_wait::{InputWait, PromptHint, ScreenHints};
#[cfg(target_os = "linux")]
use linux::table;
#[cfg(target_os = "macos")]
use macos as table;
pub use members::{members, tree};
pub use process::ProcessId;
pub use terminal::{MAX_CANONICAL_LINE, has_full_terminals, is_readable, open_terminal};
pub use terminate::{StartCutoff, end_job, end_session, hang_up_session};

/// The hidden commands that run the keeper and the daemon. A process table shows them as the first argument.
pub const KEEPER: &str = "__keeper";
pub const DAEMON: &str = "__daemon";

/// A file system that is held in memory. Where there is none, output cannot be kept off the disk.
pub const MEMORY_DIR: &str = "/dev/shm";
