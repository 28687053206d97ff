//! The front end's error: one line for standard error, worded as tmux words it where tools match on it.

use std::fmt;

pub type Result<T, E = CommandError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandError(pub String);

/// Makes a [`CommandError`] from the arguments of `format!`.
macro_rules! error {
    ($($format:tt)*) => { $crate::error::CommandError(format!($($format)*)) };
}

/// Returns a [`CommandError`] made from the arguments of `format!`.
macro_rules! bail {
    ($($format:tt)*) => { return Err(error!($($format)*)) };
}

impl From<pterm_proto::Error> for CommandError {
    fn from(error: pterm_proto::Error) -> Self {
        Self(error.message)
    }
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Describes a failure with a file as the C library does, without Rust's "(os error 2)".
pub fn file_error(error: &std::io::Error, path: &str) -> CommandError {
    let text = error.to_string();
    error!("{}: {path}", text.split(" (os error").next().unwrap_or_default())
}
