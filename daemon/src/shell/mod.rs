//! Makes an interactive shell tell where each command begins and ends, and run commands exactly.
//!
//! A shell starts with one of the scripts beside this file ([`launch`]). A command is never typed:
//! it goes into a private file ([`stage`]), and a few keys make the shell evaluate that at its top
//! level. The shell answers with [`Mark`]s, which carry a key that only it and the daemon know.

mod dialect;
mod launch;
mod mark;
mod stage;

pub use dialect::{Dialect, quote};
pub use launch::launch;
pub use mark::Mark;
pub use stage::{Command, stage};
