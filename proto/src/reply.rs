//! What the daemon answers. Serialised as JSON, these are what `--json` and the HTTP routes show.
//! They cannot be read back from JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use crate::event::{Event, EventKind};
pub use crate::inbox::{
    BlockKind, Ending, Need, NeedKind, ProgramState, ProgramStatus, RestoreAction, Restored,
};
use crate::intent::Location;
use crate::layout::{Layout, Opened};
use crate::log::{LoggedCommand, Matches, SessionRecap};
pub use crate::output::{Cursor, Output, Reason, Screen};
use crate::overview::{Order, Overview, Update};
pub use crate::session::{Command, EndedBy, Info, Process, Session, State};
use crate::tmux::TmuxAnswer;
use crate::view::{Frame, Notice, Page};
use crate::{Line, Timestamp};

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

record! {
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
