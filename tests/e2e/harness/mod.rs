//! What every end-to-end test stands on: a private pterm, a real terminal, and waits with a deadline.
//!
//! ```text
//! let pterm = Pterm::new();
//! pterm.ok(&["new", "edit", "--", "vim"]);
//! let terminal = pterm.terminal(&["attach", "edit"], 80, 24);
//! terminal.send("ihello");
//! terminal.wait_for_text("hello");
//! ```

mod process;
mod pterm;
mod terminal;
mod wait;

pub use nix::sys::signal::Signal;
pub use process::{Ran, Running, is_alive, signal};
pub use pterm::Pterm;
pub use terminal::Terminal;
pub use wait::{DEADLINE, wait_for, wait_for_eq, wait_until};
