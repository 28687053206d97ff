//! The one error type, the same on the wire, in JSON and in Rust.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A value, or pterm's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

record! {
    /// A failure of pterm's own. A command's non-zero exit is a result, not an error.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Error {
        /// The kind, for programs.
        code: ErrorCode,
        /// One line that names the cause and the way out.
        message: String,
    }
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The system refused something, or pterm has a fault.
    #[default]
    Failed,
    /// There is no such session, program or directory.
    NotFound,
    /// A live session has that name.
    Exists,
    /// A command holds the shell, or live sessions stand in the way.
    Busy,
    /// The session's program has ended.
    Finished,
    /// The request makes no sense as it is.
    Invalid,
    /// A documented limit is reached.
    Limit,
    /// This client may not do that.
    Denied,
    /// The connection broke. What the request changes may or may not have happened.
    Interrupted,
    /// No daemon runs, or none can be reached.
    Unavailable,
    /// The request or the stored data is newer than the daemon.
    Unsupported,
}

impl ErrorCode {
    /// An error of this kind.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
