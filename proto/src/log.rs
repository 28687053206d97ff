//! What ran in the sessions, and searches of what they printed.
//!
//! An item of a `sessions` list is a name, an id as `@12`, or a glob with `*` and `?`. An empty list
//! stands for all sessions, the finished ones too.

use std::time::Duration;

use crate::session::EndedBy;
use crate::{Line, SessionId, Timestamp};

record! {
    /// Lists logged commands, oldest first.
    pub strict struct Log {
        /// The sessions.
        sessions: Vec<String>,
        /// Only the commands that failed.
        failed: bool,
        /// Only the commands that were running at some point in this last stretch of time.
        within: Option<Duration>,
        /// Only the commands whose text matches this regular expression.
        grep: Option<String>,
        /// Only the last this many.
        tail: Option<u64>,
        /// Send a list of any length, in parts that precede the last reply. `Reply::Ready` starts the
        /// list, and starts it over after a reconnect. Otherwise only the newest that fit one reply come.
        stream: bool,
    }

    /// A command in a session's log.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct LoggedCommand {
        /// The session's name.
        session: String,
        /// Its place in the session's log, from 1.
        number: u64,
        /// Its text, where known. A long one is cut.
        command: Option<String>,
        /// The directory in which it began, where known.
        cwd: Option<String>,
        /// Its exit status. It has none while it runs, or if its end was not seen.
        exit_code: Option<i32>,
        /// When it began.
        started_at: Timestamp,
        /// How long it has run, or ran.
        duration_ms: u64,
        /// The first line of its output.
        from: Line,
        /// The line after its output, once it has ended.
        next: Option<Line>,
        /// The session's stable number.
        id: SessionId,
        /// Why pterm ended it.
        ended_by: Option<EndedBy>,
        /// Whether it counts as a failure.
        failed: bool,
    }

    /// Searches the history of several sessions, and the screens of full-screen programs.
    pub strict struct Grep {
        /// A regular expression.
        pattern: String,
        /// The sessions.
        sessions: Vec<String>,
        /// Skip what is known to have been printed longer ago than this.
        within: Option<Duration>,
        /// Whether upper and lower case count as the same.
        ignore_case: bool,
        /// How many lines to add on each side of a match.
        context: u32,
        /// Only the last this many matches in each session's history.
        tail: Option<u64>,
        /// Send any number of lines, in parts that precede the last reply. Otherwise they are cut to fit one.
        stream: bool,
        /// With `stream`, send the parts as `Reply::Text` in the form `NAME:LINE:text`, which is faster.
        as_text: bool,
    }

    /// What a search found, session by session, oldest first.
    pub lenient struct Matches {
        /// The lines.
        lines: Vec<MatchedLine>,
        /// Whether more lines matched than fit.
        truncated: bool,
        /// What could not be searched, a sentence each.
        notes: Vec<String>,
    }

    /// A line that a search found.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct MatchedLine {
        /// The session's name.
        session: String,
        /// Its number. A row on the screen of a full-screen program has none.
        line: Option<Line>,
        /// Its text, without styles.
        text: String,
        /// Whether it does not match, and only stands near a line that does.
        context: bool,
        /// The session's stable number.
        id: SessionId,
    }

    /// Asks what each session is doing or last did, for an agent that is new to them.
    pub strict struct Recap {}

    /// One session's part of the answer to [`Recap`].
    pub lenient struct SessionRecap {
        /// The session.
        id: SessionId,
        /// The running or the last command of its shell.
        command: Option<LoggedCommand>,
        /// How many lines follow its read mark.
        unread_lines: u64,
    }
}
