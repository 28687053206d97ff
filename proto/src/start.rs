//! How to start a program.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Size;

/// What a session runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Program {
    /// The user's shell.
    #[default]
    Shell,
    /// Text for a shell to run.
    Script(OsString),
    /// A program and its arguments, with no shell between.
    Argv(Vec<OsString>),
}

record! {
    /// How to start a program. It also gets the client's environment, umask and resource limits.
    pub strict struct Start {
        /// What to run.
        program: Program,
        /// Where, if not in the client's directory, from which a relative path counts.
        cwd: Option<OsString>,
        /// Variables to add. They are stored, for a restart.
        env: Vec<(OsString, OsString)>,
        /// The terminal's size, if not 120x40.
        size: Option<Size>,
        /// What the session is for.
        description: Option<String>,
        /// The hard deadline.
        kill_after: Option<Duration>,
        /// Whether to run through `sudo -n`.
        sudo: bool,
        /// Whether the program gets pipes in place of a terminal.
        pipe: bool,
        /// Whether the program finds itself in tmux, with a `tmux` that is pterm.
        tmux: bool,
    }
}
