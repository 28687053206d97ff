//! What every end-to-end test stands on: a private pterm, a real terminal, and waits with a deadline.
//!
//! ```text
//! let pterm = Pterm::new();
//! pterm.ok(&["new", "edit", "--", "vim"]);
//! let terminal = pterm.terminal(&["attach", "edit"], 80, 24);
//! terminal.send("ihello");
//! terminal.wait_for_text("hello");
//! ```

mod faults;
mod files;
mod mcp;
mod pids;
mod process;
mod programs;
mod pterm;
mod reply;
mod terminal;
mod wait;
mod wire;

pub use faults::{crash, install, power_cut};
pub use files::files;
pub use nix::sys::signal::Signal;
pub use pids::{end_together, is_alive, is_stopped, pids, signal, status_field};
pub use process::{Ran, Running};
pub use programs::{endlessly, gate, seq, tool};
pub use pterm::Pterm;
pub use reply::{has, output};
pub use terminal::Terminal;
pub use wait::{DEADLINE, wait_for, wait_for_eq, wait_until};
pub use wire::{Wire, request_body};
