//! The front end's error: one line for standard error, worded as tmux words it where tools match on it.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

/// Makes an [`Error`] from the arguments of `format!`.
macro_rules! error {
    ($($format:tt)*) => { $crate::error::Error(format!($($format)*)) };
}

/// Returns an [`Error`] made from the arguments of `format!`.
macro_rules! bail {
    ($($format:tt)*) => { return Err(error!($($format)*)) };
}

impl From<pterm_proto::Error> for Error {
    fn from(error: pterm_proto::Error) -> Self {
        Self(error.message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Describes a failure with a file as the C library does, without Rust's "(os error 2)".
pub fn file_error(error: &std::io::Error, path: &str) -> Error {
    let text = error.to_string();
    error!("{}: {path}", text.split(" (os error").next().unwrap_or_default())
}
