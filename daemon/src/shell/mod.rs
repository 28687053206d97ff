//! Makes an interactive shell tell where each command begins and ends, and run commands exactly.
//!
//! A shell gets its hooks from one of the scripts beside this file: at its start ([`launch`]), or later
//! by a line that is typed to it ([`late`]). A command is never typed at the prompt. It goes into a
//! private file ([`stage`]), and a few keys make the shell evaluate that at its top level. The shell
//! answers with [`Mark`]s, which carry a key that only it and the daemon know.

mod background;
mod dialect;
pub mod late;
mod launch;
mod mark;
mod scanner;
mod script;
pub mod stage;

pub use dialect::{Dialect, quote};
pub use launch::launch;
pub use mark::Mark;
pub use script::{HOOKS_VARIABLE, HookId, PAGERS};

/// Whether `line` is one command, and no list or pipeline.
pub fn is_simple_command(line: &str) -> bool {
    !line.contains([';', '&', '|', '\n'])
}
