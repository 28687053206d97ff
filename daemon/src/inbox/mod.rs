//! What needs a person, and the program reports that tell of it. Nothing here does I/O.
//!
//! `waiting` is a fact about a program, and a need is news for a person: an editor or a REPL at rest
//! waits, and needs nobody.

mod needs;
mod prompt;
mod report;
mod statuses;

pub use needs::Needs;
pub use prompt::question;
pub use statuses::{StatusChange, Statuses};
