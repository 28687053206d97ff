//! What programs report of themselves, what needs a person, and bringing lost sessions back.

use std::ffi::OsString;
use std::fmt;

use crate::{SessionId, Timestamp};
use base64::prelude::{BASE64_STANDARD, Engine};

words! {
    /// What a program says that it is doing.
    ProgramState {
        /// It is at rest.
        #[default]
        Idle = "idle",
        /// It works by itself.
        Working = "working",
        /// It cannot go on without a person.
        Blocked = "blocked",
        /// It has finished a piece of work.
        Done = "done",
        /// A piece of work has failed.
        Error = "error",
    }

    /// What a blocked program wants.
    BlockKind {
        /// Approval to do something.
        #[default]
        Permission = "permission",
        /// An answer.
        Question = "question",
        /// A login or a secret.
        Auth = "auth",
    }

    /// Why a session needs a person. The most urgent kind is the least in this order.
    #[derive(PartialOrd, Ord)]
    NeedKind {
        /// A program asks for approval.
        #[default]
        Permission = "permission",
        /// A program asks something else.
        Question = "question",
        /// A program asks for a secret.
        Password = "password",
        /// Something failed or met its deadline.
        Failed = "failed",
        /// Something long has finished.
        Done = "done",
        /// A program rang the bell or sent a notification.
        Notice = "notice",
    }

    /// How a program or a command ended.
    Ending {
        /// Its status is not known.
        #[default]
        Unknown = "unknown",
        /// It ended by itself with status 0.
        Success = "success",
        /// It ended by itself with a failure.
        Failure = "failure",
        /// Ctrl-C or Ctrl-Z ended it.
        Interrupted = "interrupted",
        /// pterm ended it, on request or because it was idle.
        Killed = "killed",
        /// pterm ended it at its deadline.
        Deadline = "deadline",
    }

    /// What [`Restore`] did with a session.
    RestoreAction {
        /// Its shell is back at a prompt.
        #[default]
        Shell = "shell",
        /// Its resume command runs.
        Resumed = "resumed",
        /// The command that was running is typed at a prompt, and not run.
        Typed = "typed",
        /// It could not be started, and is still lost.
        Failed = "failed",
    }
}

impl NeedKind {
    /// Whether the need lasts until it is answered. The others last until they are seen.
    pub fn is_prompt(self) -> bool {
        self <= Self::Password
    }
}

impl Ending {
    /// Whether a person should hear of it.
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Failure | Self::Deadline)
    }
}

record! {
    /// What a program reports of itself. Its texts hold no control characters.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct ProgramStatus {
        /// The program's own name for itself.
        app: Option<String>,
        /// What it is doing.
        state: ProgramState,
        /// What it wants, while it is blocked.
        kind: Option<BlockKind>,
        /// Its words for that.
        message: Option<String>,
        /// How far it has come, from 0 to 100.
        progress: Option<u8>,
    }

    /// Why a session needs a person.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Need {
        /// What kind of need it is.
        kind: NeedKind,
        /// The question, or what happened. It holds no control characters.
        message: String,
        /// When it arose. No two needs of a session have the same time.
        since: Timestamp,
    }

    /// Lists the sessions that need a person: the most urgent first, and the oldest first within a kind.
    pub strict struct Inbox {}

    /// Changes what is given here of a session, and leaves the rest.
    pub strict struct Set {
        /// The session.
        session: String,
        /// Whether it is to have no needs.
        mute: Option<bool>,
        /// Whether to mark it as seen.
        seen: bool,
        /// What it is for. An empty text removes the description.
        description: Option<String>,
        /// The script that starts it again. An empty one removes the script.
        resume: Option<OsString>,
    }

    /// Starts the lost sessions again.
    pub strict struct Restore {
        /// Only those of this workspace.
        workspace: Option<String>,
    }

    /// What became of one lost session.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Restored {
        /// The session's name.
        session: String,
        /// The session's stable number.
        id: SessionId,
        /// What was done.
        action: RestoreAction,
        /// The command that was resumed or typed.
        command: Option<String>,
        /// The directory that it is in now.
        cwd: String,
        /// What could not be done as it was, a sentence each.
        notes: Vec<String>,
    }
}

impl ProgramStatus {
    /// This as the body of an OSC 7501 report, for a terminal that pterm itself runs in.
    #[doc(hidden)]
    pub fn report(&self) -> String {
        let pairs = [
            ("app", self.app.clone()),
            ("kind", self.kind.map(|kind| kind.to_string())),
            ("progress", self.progress.map(|percent| percent.to_string())),
            ("msg", self.message.as_ref().map(|message| BASE64_STANDARD.encode(message))),
        ];
        let pairs = pairs.into_iter().filter_map(|(key, value)| Some(format!(":{key}={}", value?)));
        format!("state={}{}", self.state, String::from_iter(pairs))
    }
}

/// A few words, such as `claude-code permission`, `codex error` or `working 40%`.
impl fmt::Display for ProgramStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.kind.map_or(self.state.to_string(), |kind| kind.to_string());
        let words = self.app.iter().cloned().chain([state]);
        f.pad(&Vec::from_iter(words.chain(self.progress.map(|percent| format!("{percent}%")))).join(" "))
    }
}
