//! Which lines a read wants, and how far it has come. Both travel in resume tokens.

use pterm_proto::{Line, record};
use serde::{Deserialize, Serialize};

record! {
    /// Which lines to read, and how to show them.
    pub lenient struct Selection {
        from: Line,
        /// The line after the last one wanted.
        to: Option<Line>,
        /// With `grep`, `head` and `tail` count matching lines.
        head: Option<u64>,
        tail: Option<u64>,
        grep: Option<String>,
        context: u32,
        numbers: bool,
        color: bool,
        hint: Hint,
        /// How far [`Snapshot::page`](super::Snapshot::page) has come.
        progress: Option<Progress>,
    }

    pub lenient struct Progress {
        step: Step,
        /// The next line to look at.
        at: Line,
        /// Context reaches back no further.
        floor: Line,
        /// The lines before this one are shown whether they match or not.
        show_to: Line,
        /// The first line that was shown.
        first_shown: Option<Line>,
        /// Whether lines were named as left out.
        truncated: bool,
    }
}

/// How a line that names an omission spells the way to read on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hint {
    #[default]
    Cli,
    Mcp,
    Http,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Showing all that is left.
    #[default]
    Rest,
    /// Showing this many more.
    Head(u64),
    /// Going backward, to find where the tail starts.
    Seek(Seek),
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seek {
    /// The lines from here on have been counted.
    pub counted: Line,
    /// How many more lines, and how many more bytes of them, the tail takes.
    pub lines: u64,
    pub bytes: u64,
    /// The earliest line that the tail has taken.
    pub taken: Option<Line>,
}

impl Selection {
    /// The line at which paging goes on.
    pub fn position(&self) -> Line {
        self.progress.as_ref().map_or(self.from, |progress| progress.at)
    }

    /// The first line that paging has shown, else where it stands.
    pub fn start(&self) -> Line {
        self.progress.as_ref().and_then(|progress| progress.first_shown).unwrap_or(self.position())
    }

    /// Whether paging has named lines as left out.
    pub fn truncated(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.truncated)
    }

    /// Whether paging has reached the end of `head` or `to`, so that no later snapshot adds to it.
    pub fn is_complete(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.step == Step::Done)
            || self.to.is_some_and(|to| self.position() >= to)
    }
}
