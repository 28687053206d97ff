//! What the daemon answers. Serialised as JSON, these are what `--json` and the HTTP routes show.
//! They cannot be read back from JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use crate::inbox::{
    BlockKind, Ending, Need, NeedKind, ProgramState, ProgramStatus, RestoreAction, Restored,
};
use crate::intent::Location;
use crate::layout::{Layout, Opened};
use crate::log::{LoggedCommand, Matches, SessionRecap};
use crate::overview::{Order, Overview, Update};
use crate::tmux::TmuxAnswer;
use crate::view::{Frame, Notice, Page};
use crate::{Line, SessionId, Timestamp};

/// Any reply. A call yields any number of these; the last one is its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply {
    /// It is done, and there is nothing to tell.
    Done,
    /// One session.
    Session(Box<Session>),
    /// Several sessions.
    Sessions(Vec<Session>),
    /// A session's details.
    Info(Box<Info>),
    /// Output, and how things stand.
    Output(Box<Output>),
    /// The screen.
    Screen(Screen),
    /// The daemon's details.
    Daemon(Box<Daemon>),
    /// Some lines of streamed output.
    Text(String),
    /// Bytes as the program wrote them to its terminal or its standard output.
    Stdout(Vec<u8>),
    /// Bytes as the program wrote them to its standard error.
    Stderr(Vec<u8>),
    /// No event from here on is missed.
    Ready,
    /// Something happened.
    Event(Box<Event>),
    #[doc(hidden)]
    Opened(Box<Opened>),
    #[doc(hidden)]
    Frame(Box<Frame>),
    #[doc(hidden)]
    Notice(Notice),
    #[doc(hidden)]
    Page(Page),
    #[doc(hidden)]
    Found(Option<Line>),
    #[doc(hidden)]
    Layouts(Vec<Layout>),
    #[doc(hidden)]
    Overview(Box<Overview>),
    #[doc(hidden)]
    Update(Box<Update>),
    #[doc(hidden)]
    Order(Order),
    #[doc(hidden)]
    Location(Location),
    #[doc(hidden)]
    Commands(Vec<LoggedCommand>),
    #[doc(hidden)]
    Matches(Matches),
    #[doc(hidden)]
    Recap(Vec<SessionRecap>),
    #[doc(hidden)]
    Tmux(Box<TmuxAnswer>),
    /// What became of each lost session.
    Restored(Vec<Restored>),
    #[doc(hidden)]
    LoanEnded(crate::view::LoanEnd),
}

/// Declares an enum whose variants are one word each, the same in JSON and in `Display`.
macro_rules! words {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)* })
            }
        }
    )*};
}
pub(crate) use words;

words! {
    /// What a session is doing.
    State {
        /// A shell has not shown its first prompt.
        #[default]
        Starting = "starting",
        /// A shell is at its prompt.
        Idle = "idle",
        /// A program is at work.
        Running = "running",
        /// A program waits for input.
        Waiting = "waiting",
        /// It ended by itself.
        Exited = "exited",
        /// pterm ended it.
        Killed = "killed",
        /// The machine went down under it.
        Lost = "lost",
    }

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

    /// Why pterm ended a session or a command.
    EndedBy {
        /// A client asked.
        #[default]
        Kill = "kill",
        /// `kill_after` passed.
        Deadline = "deadline",
        /// `idle_timeout` passed.
        Idle = "idle",
    }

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

impl State {
    /// Whether the session's program has ended.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Exited | Self::Killed | Self::Lost)
    }
}

record! {
    /// A session, as a list shows it.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Session {
        /// Its stable number.
        id: SessionId,
        /// Its name.
        name: String,
        /// What it is doing.
        state: State,
        /// Whether a bell or a notification came since the last input.
        attention: bool,
        /// Its program's process id, while it is live.
        pid: Option<u32>,
        /// Its program and arguments, as a shell would take them.
        command: String,
        /// The current directory of its foreground program, or the last one known.
        cwd: String,
        /// What it is for.
        description: Option<String>,
        /// Its width.
        cols: u16,
        /// Its height.
        rows: u16,
        /// How many people are attached.
        attached: u32,
        /// Its program's exit status.
        exit_code: Option<i32>,
        /// The number of the signal that ended its program.
        signal: Option<i32>,
        /// Why pterm ended it.
        ended_by: Option<EndedBy>,
        /// When it was created.
        created_at: Timestamp,
        /// When it last had input or output.
        last_active_at: Timestamp,
        /// Whether a waiting program hides what is typed.
        password: bool,
        /// The name of the program in the foreground.
        program: Option<String>,
        /// Whether its own program is a shell.
        shell: bool,
        /// Whether a person created it or has attached to it.
        personal: bool,
        /// Whether its program, or its shell's last command, ended by itself with a failure.
        failed: bool,
        /// The title that its program set.
        title: String,
        /// The name of its workspace, if it is in a window.
        workspace: Option<String>,
        /// The number of that window.
        window: Option<u32>,
        /// What its program reports of itself.
        status: Option<ProgramStatus>,
        /// Why it needs a person.
        need: Option<Need>,
        /// Whether it is muted, and so has no needs.
        muted: bool,
        /// How its finished program ended, or the last command of a shell at its prompt.
        ending: Option<Ending>,
        /// How many times its program has been started.
        run: u64,
        /// Whether `restore` would bring it back, and nobody has marked it as seen since it was lost.
        restorable: bool,
    }

    /// A session's details. In JSON the fields of `session` stand beside the others.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Info {
        /// What a list shows.
        session: Session,
        /// The running or the last command of a shell.
        last_command: Option<Command>,
        /// Its processes, each parent before its children.
        processes: Vec<Process>,
        /// The CPU time of all of them.
        cpu_ms: u64,
        /// The resident memory of all of them.
        memory_bytes: u64,
        /// How long its program has run, or ran.
        uptime_ms: u64,
        /// When it finished.
        ended_at: Option<Timestamp>,
        /// How much input it has had.
        bytes_in: u64,
        /// How much output it has had.
        bytes_out: u64,
        /// How many commands its shell has run.
        commands: u64,
        /// How often it was restarted.
        restarts: u64,
        /// The oldest line that can still be read.
        first_line: Line,
        /// The line after the last one.
        next_line: Line,
        /// The read mark.
        read_mark: Line,
        /// What its history takes on disk.
        history_bytes: u64,
        /// What was lost or cannot be known, and why.
        notes: Vec<String>,
        /// Its program's environment, where asked for.
        env: Option<BTreeMap<String, String>>,
    }

    /// A command in a shell.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Command {
        /// Its text, where known.
        text: Option<String>,
        /// Its exit status, once it has ended.
        exit_code: Option<i32>,
        /// When it began.
        started_at: Timestamp,
        /// How long it has run, or ran.
        duration_ms: u64,
        /// The first line of its output.
        from: Line,
        /// The line after its output, once it has ended.
        next: Option<Line>,
    }

    /// One process of a session.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Process {
        /// Its id.
        pid: u32,
        /// Its parent's id.
        parent: u32,
        /// Its program and arguments.
        command: String,
        /// Its CPU time.
        cpu_ms: u64,
        /// Its resident memory.
        memory_bytes: u64,
        /// Whether it is in the terminal's foreground job.
        foreground: bool,
    }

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

    /// The daemon's details.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Daemon {
        /// Its process id.
        pid: u32,
        /// Every background process of pterm's own.
        pids: Vec<u32>,
        /// Its version.
        version: String,
        /// How many sessions are live.
        sessions: u64,
        /// Its limits by name: counts, bytes, or seconds where the name says so.
        limits: BTreeMap<String, u64>,
        /// When it started.
        started_at: Timestamp,
        /// Its socket.
        socket: String,
        /// Where it keeps history and its log.
        state_dir: String,
        /// The restrictions that it inherited and that programs inherit in turn.
        sandbox: Vec<String>,
        /// What is wrong: a bad config file, a crash, a full disk.
        notes: Vec<String>,
    }
}

#[cfg(feature = "internal")]
impl Info {
    /// This as JSON shows it to users: one flat object.
    #[doc(hidden)]
    pub fn flat(&self) -> serde_json::Value {
        let mut flat = serde_json::json!(self.session);
        if let (Some(flat), serde_json::Value::Object(rest)) = (flat.as_object_mut(), serde_json::json!(self))
        {
            flat.extend(rest.into_iter().filter(|(key, _)| key != "session"));
        }
        flat
    }
}
