//! What the tmux front end keeps in the daemon: options, variables, bindings, buffers and channels.
//!
//! Each set of workspaces has its own, as each tmux server has. A set is *started* from the first command
//! that needs it until its last workspace ends. The front end knows what options mean and checks their
//! values; the daemon stores them, and reads only the few that bear on panes and attached clients.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::output::Cursor;
use crate::overview::Overview;
use crate::session::Session;
use crate::view::{Modes, Row};
use crate::workspace::{PaneId, WindowId, WorkspaceId};
use crate::{Line, SessionId, Timestamp};

/// The most that one buffer holds. It must fit one message.
pub const MAX_BUFFER: usize = 8 << 20;

record! {
    /// Asks about a set.
    pub strict struct TmuxQuery {
        set: String,
        question: Question,
    }

    /// Changes what a set keeps. It fails with `Unavailable` where the set is not started.
    pub strict struct TmuxChange {
        set: String,
        change: Change,
    }

    /// All that most commands need to know, so that they ask once.
    pub lenient struct SetState {
        /// When the set was started, if it is.
        started_at: Option<Timestamp>,
        /// The daemon's process id.
        pid: u32,
        /// The set's workspaces and windows, and the clients, without sessions.
        overview: Overview,
        /// All entries but the bindings, in the order of their keys.
        entries: Vec<(EntryKey, Value)>,
        /// The roles that are taken by a [`Question::Serve`].
        roles: Vec<String>,
        /// When each workspace last had input or output.
        activity: Vec<(WorkspaceId, Timestamp)>,
    }

    /// What a format can ask about a pane's program and terminal.
    pub lenient struct PaneFacts {
        session: Session,
        /// The path of its terminal.
        tty: String,
        cursor: Cursor,
        modes: Modes,
        /// The oldest line of history.
        first: Line,
        /// The line on the main screen's top row.
        top: Line,
        history_bytes: u64,
        ended_at: Option<Timestamp>,
        /// The offset at which its next raw byte will be.
        bytes_out: u64,
        /// The first and the last row of the scroll region.
        scroll_region: (u16, u16),
        insert_mode: bool,
        origin_mode: bool,
        autowrap: bool,
    }

    /// A pane's screen.
    pub lenient struct CapturedScreen {
        rows: Vec<Row>,
        /// The rows whose line goes on in the next row.
        wrapped: Vec<u16>,
        cols: u16,
        alternate: bool,
        first: Line,
        top: Line,
    }

    /// A paste buffer.
    pub lenient struct Buffer {
        name: String,
        /// Whether its name was made up. Only such buffers are dropped to make room.
        automatic: bool,
        created_at: Timestamp,
        size: u64,
        /// Its content, of which a list has only the start.
        data: Vec<u8>,
    }

    /// What a key does.
    pub lenient struct Binding {
        /// The commands in tmux's syntax, for `list-keys`.
        commands: String,
        /// The same as a line for pterm's command table.
        line: String,
        repeat: bool,
        note: Option<String>,
    }
}

/// Names one stored value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryKey {
    pub owner: Owner,
    pub table: Table,
    pub name: String,
}

/// What an entry belongs to. It goes when its owner does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Owner {
    Set,
    /// The defaults for workspaces, which tmux calls global session options.
    AllWorkspaces,
    AllWindows,
    Workspace(WorkspaceId),
    Window(WindowId),
    Pane(PaneId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Table {
    /// Options and hooks.
    Options,
    /// Variables for new programs. A workspace has its own in [`Workspace::env`](crate::workspace::Workspace).
    Variables,
    /// Variables that only formats and config files see.
    HiddenVariables,
    /// What the front end remembers for itself, such as the marked pane.
    Notes,
    /// The bindings of the key table with this name.
    Keys(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Text(String),
    /// In the order of the indexes, which may have gaps.
    Array(Vec<(u32, String)>),
    Binding(Binding),
    /// The variable is taken from new programs, or the key is unbound.
    Removed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Question {
    #[default]
    State,
    Bindings,
    /// Sessions that are gone are left out of the answer.
    Facts(Vec<SessionId>),
    Screen(SessionId),
    /// Lists the buffers, newest first.
    Buffers,
    /// Gives a list of one whole buffer, or of none. Without a name it is the newest automatic one.
    Buffer(Option<String>),
    /// Returns once the channel is signalled, or at once if it was while nobody waited.
    Wait(String),
    /// Returns once the channel's lock is the caller's.
    Lock(String),
    /// Takes a role for a background process, or fails with `Exists`. It streams the state, now and after
    /// each change of an entry, and ends when the set stops.
    Serve(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Change {
    /// Starts the set, or fails with `Exists` where it is started.
    #[default]
    Start,
    /// Forgets all that the set keeps, unless it has a workspace.
    StopIfEmpty,
    /// Stores entries, or with `None` drops them.
    Put(Vec<(EntryKey, Option<Value>)>),
    /// Makes or replaces a buffer. Without a name it gets an automatic one.
    SetBuffer {
        name: Option<String>,
        data: Vec<u8>,
    },
    DeleteBuffer(String),
    Signal(String),
    Unlock(String),
    /// Resets a session's terminal. What it showed goes to history.
    ResetScreen(SessionId),
}

/// The answer to a [`Question`]. Those about channels get `Done`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TmuxAnswer {
    Done,
    State(Box<SetState>),
    Bindings(Vec<(EntryKey, Value)>),
    Facts(Vec<PaneFacts>),
    Screen(CapturedScreen),
    Buffers(Vec<Buffer>),
}

impl EntryKey {
    pub fn new(owner: Owner, table: Table, name: impl Into<String>) -> Self {
        Self { owner, table, name: name.into() }
    }
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Names the [`bin_dir`], for a shell's script to put first on `PATH`. Stored with a session's own variables,
/// it also says that the session was started for tmux.
pub const BIN_VARIABLE: &str = "PTERM_TMUX_BIN";

/// The directory that holds the `tmux` that is pterm.
pub fn bin_dir(home: &Home) -> PathBuf {
    home.runtime.join("bin")
}

/// What stands for a set in `$TMUX`. No socket is there, and no real tmux would choose the path.
///
/// A set is named by its `-L`, by the absolute path of its `-S`, or with nothing if it is the default.
pub fn socket_path(home: &Home, set: &str) -> PathBuf {
    home.runtime.join("tmux").join(if set.is_empty() { "default" } else { set })
}

/// The set that [`socket_path`] gives this absolute path for.
pub fn set_at(home: &Home, path: &Path) -> String {
    let set = path.strip_prefix(home.runtime.join("tmux")).unwrap_or(path).to_string_lossy();
    if set == "default" { String::new() } else { set.into() }
}
