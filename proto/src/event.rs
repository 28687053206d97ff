//! What happens to sessions, as listeners and hooks hear of it.

use crate::inbox::{Need, ProgramStatus};
use crate::session::{EndedBy, State};
use crate::{SessionId, Timestamp};

words! {
    /// The kinds of [`Event`].
    EventKind {
        /// A session's program started, or started again.
        #[default]
        Started = "started",
        /// A live session's state changed, or its attention was answered.
        State = "state",
        /// A command in a shell ended.
        CommandDone = "command_done",
        /// A program rang the bell or sent a notification.
        Attention = "attention",
        /// A session finished.
        Ended = "ended",
        /// A session got another name.
        Renamed = "renamed",
        /// A session was deleted.
        Removed = "removed",
        /// Someone attached.
        Attached = "attached",
        /// Someone detached.
        Detached = "detached",
        /// What a program reports of itself changed.
        Status = "status",
        /// A session began to need a person, or no longer does.
        Need = "need",
    }
}

record! {
    /// Something that happened to a session.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Event {
        /// What happened.
        event: EventKind,
        /// When.
        at: Timestamp,
        /// The session's name.
        session: String,
        /// The session's stable number.
        id: SessionId,
        /// Its state afterwards.
        state: State,
        /// The command that ended or waits, else the session's own.
        command: String,
        /// The session's current directory.
        cwd: String,
        /// The exit status of what ended.
        exit_code: Option<i32>,
        /// The number of the signal that ended it.
        signal: Option<i32>,
        /// Why pterm ended it.
        ended_by: Option<EndedBy>,
        /// How long it ran.
        duration_ms: Option<u64>,
        /// Whether a waiting program hides what is typed.
        password: bool,
        /// A notification's text, or the name before a rename.
        message: Option<String>,
        /// What the program reports of itself afterwards.
        status: Option<ProgramStatus>,
        /// Why the session needs a person afterwards.
        need: Option<Need>,
    }
}
