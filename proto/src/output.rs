//! What a wait or a read returns.

use crate::SessionId;
use crate::inbox::ProgramStatus;
use crate::session::{EndedBy, State};

words! {
    /// Why a wait ended.
    Reason {
        /// The command or program ended.
        #[default]
        Done = "done",
        /// A program waits for input.
        Input = "input",
        /// The pattern matched.
        Matched = "matched",
        /// No output came for a while.
        Quiet = "quiet",
        /// The time ran out. The command goes on.
        Timeout = "timeout",
    }
}

record! {
    /// Output, and how things stand.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Output {
        /// The session's name.
        session: String,
        /// What it is doing now.
        state: State,
        /// Why the wait ended, if there was one.
        reason: Option<Reason>,
        /// The command's exit status.
        exit_code: Option<i32>,
        /// The number of the signal that ended the program.
        signal: Option<i32>,
        /// Whether a waiting program hides what is typed.
        password: bool,
        /// How long the command ran, or the wait so far.
        duration_ms: u64,
        /// The text.
        output: String,
        /// Its first line; for a raw read, its first byte's offset.
        from: u64,
        /// The `since` that goes on from here.
        next: u64,
        /// Whether lines were left out. A line in the text names them.
        truncated: bool,
        /// About how many tokens the text is.
        tokens: u64,
        /// The session's stable number.
        id: SessionId,
        /// The name of the program in the foreground.
        program: Option<String>,
        /// Why pterm ended the command or the session.
        ended_by: Option<EndedBy>,
        /// Whether the command ended the shell, so that a new one was started.
        shell_replaced: bool,
        /// What else the caller should know, a sentence each.
        notes: Vec<String>,
        /// The screen, where a wait ends in a full-screen program.
        screen: Option<Screen>,
        /// What the program reports of itself.
        status: Option<ProgramStatus>,
    }

    /// The cells on a session's screen.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Screen {
        /// One string a row, without trailing blanks.
        lines: Vec<String>,
        /// The width.
        cols: u16,
        /// The height.
        rows: u16,
        /// Where the cursor is.
        cursor: Cursor,
        /// Whether a full-screen program has switched to the alternate screen.
        alternate: bool,
        /// The title that the program set.
        title: String,
    }

    /// A place on the screen.
    #[derive(Copy)]
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Cursor {
        /// The row, from 0.
        row: u16,
        /// The column, from 0.
        col: u16,
    }
}
