//! What a client can do to workspaces, windows and panes.
//!
//! A client says what it wants, such as "swap these two", and never sends a tree. A request that fails
//! changes nothing. Each is answered with a [`Location`].

use std::ffi::OsString;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::start::Start;
use crate::workspace::{PaneId, WindowId, WorkspaceId};
use crate::{Error, ErrorCode, Result, SessionId, Size};

/// What a request is about. Any target stands for a pane, and so for that pane's window and workspace:
/// a workspace for its current window, and a window for its active pane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// The focus of the client that is attached on this connection, else the session that the caller
    /// runs in.
    #[default]
    Here,
    /// A session's name, or its id as `@12`.
    Session(String),
    Pane(PaneId),
    Window(WindowId),
    Workspace(WorkspaceId),
    /// A workspace of the default set, else the only one of that name in the other sets.
    WorkspaceName(String),
}

/// Where a pane goes. A target that is a session in no window first gets a workspace of its own name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    Beside(Beside),
    /// A new window.
    Window(Slot),
    /// The first window of a new workspace.
    Workspace(NewWorkspace),
}

record! {
    /// A part of another pane's area.
    pub strict struct Beside {
        /// The pane that is split.
        pane: Target,
        /// Whether the two are one above the other, and not side by side.
        below: bool,
        /// Whether the new pane comes first: on the left, or above.
        before: bool,
        /// Whether to split the whole window, so that the new pane has its full height or width.
        full: bool,
        /// The new pane's part, if not half.
        size: Option<Extent>,
    }

    /// A number in a workspace, for a window.
    pub strict struct Slot {
        /// The workspace. A [`Target::WorkspaceName`] that is missing is created.
        workspace: Target,
        index: Index,
        /// Whether to kill a window that has the number, and not to fail.
        replace: bool,
        /// The window's name.
        name: Option<String>,
    }

    /// A workspace to be made. It fails with `Exists` where its set has the name.
    pub strict struct NewWorkspace {
        set: String,
        /// Its name, else its serial.
        name: Option<String>,
        env: Vec<(String, Option<String>)>,
        /// Whether tmux's rules hold for it.
        tmux: bool,
        /// The name of its first window.
        window_name: Option<String>,
    }

    /// Starts a session in a new pane.
    pub strict struct Spawn {
        place: Place,
        /// The session's name, else one is made from that of its neighbour or its workspace.
        name: Option<String>,
        /// Its program. Without `cwd` it starts where the target's shell is. `size` is that of a new
        /// workspace's windows.
        start: Start,
        /// A script that a restart runs in place of the first program.
        resume: Option<OsString>,
        /// Whether a live session of that name will do, wherever it is.
        if_missing: bool,
        /// Whether a pane beside another becomes the active one, and a new window is selected.
        focus: bool,
        /// Whether a zoomed window is zoomed again afterwards.
        keep_zoom: bool,
    }

    /// Runs another program in a pane. The pane, and its session with the name and history, stay.
    pub strict struct Respawn {
        pane: Target,
        /// What replaces the stored program, directory and variables. A default keeps each as it was.
        start: Start,
        /// Whether to kill a live program, and not to fail with `Busy`.
        kill: bool,
    }

    /// Changes a pane, a window or a workspace.
    pub strict struct Edit {
        target: Target,
        operation: Operation,
        /// For a move or a swap: whether the focus goes with the target.
        focus: bool,
        /// Whether a zoomed window is zoomed again afterwards.
        keep_zoom: bool,
        /// For a kill: whether to answer only when the programs are gone. The panes go at once.
        wait: bool,
    }

    /// Where the subject of a request is afterwards. After a kill it is where the subject was.
    pub lenient struct Location {
        session: SessionId,
        /// The session's name.
        name: String,
        /// These three are `None` for a session in no window.
        pane: Option<PaneId>,
        window: Option<WindowId>,
        workspace: Option<WorkspaceId>,
        /// An [`Overview`](crate::overview::Overview) of this version or a later one shows the change.
        version: u64,
    }
}

/// Which number a window gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Index {
    /// The lowest free one, from the base index on.
    #[default]
    Free,
    At(u32),
    /// This one. Windows in the way move up, as far as the next gap.
    Insert(u32),
}

/// What an [`Edit`] does to its target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    /// Makes the pane the active one of its window.
    #[default]
    SelectPane,
    /// Activates the pane's neighbour, or at an edge a pane at the opposite edge.
    SelectToward(Direction),
    /// Activates the pane this many numbers on, wrapping around.
    SelectPaneBy(i32),
    SelectLastPane,
    /// Zooms the pane or undoes that. `None` toggles.
    Zoom(Option<bool>),
    /// Moves the border after the pane, or for the last pane the one before it, by this many cells.
    ResizeBy(Direction, u16),
    /// Gives the pane a size. A percentage is of the window.
    ResizeTo {
        width: Option<Extent>,
        height: Option<Extent>,
    },
    /// Drags the border on the right of the pane to a column, or the one below it to a row.
    MoveBorder {
        below: bool,
        to: u16,
    },
    /// Exchanges the pane with another, in any window.
    SwapPane(Target),
    /// Exchanges the pane with the one this many numbers on.
    SwapPaneBy(i32),
    /// Moves the pane, or gives a pane to a session that has none.
    MovePane(Place),
    SetPaneTitle(Option<String>),
    KillPane,

    /// Makes the window its workspace's current one. The client on this connection goes there, and
    /// without one, every client that showed the window that was current.
    SelectWindow,
    /// Arranges the window's panes. `main` is the size of the main pane, where there is one.
    Preset {
        preset: Preset,
        main: Option<Extent>,
    },
    /// Applies the preset after the last one that the window had, or the one before it.
    NextPreset {
        backward: bool,
    },
    /// Gives the pane and its siblings the same size.
    Spread,
    /// Arranges the panes by a layout in tmux's notation.
    Custom(String),
    /// Moves each pane to the place of the one before it, or with `backward` of the one after it.
    Rotate {
        backward: bool,
    },
    /// Names the window. `None` has it go by its active pane again.
    RenameWindow(Option<String>),
    MoveWindow(Slot),
    /// Exchanges the window with another, in any workspace.
    SwapWindow(Target),
    /// Fixes the window's size. `None` has it follow the clients again.
    ResizeWindow(Option<Size>),
    /// Sends what a person types to all of the window's panes, or stops that. `None` toggles.
    Synchronize(Option<bool>),
    KillWindow,

    RenameWorkspace(String),
    /// Closes the gaps between the numbers of the workspace's windows.
    Renumber,
    /// Sets an entry of [`Workspace::env`](crate::workspace::Workspace::env).
    SetVariable(String, Option<String>),
    /// Drops such an entry.
    UnsetVariable(String),
    KillWorkspace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

/// A width or a height. It parses from `30` and from `30%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    Cells(u16),
    Percent(u16),
}

/// The preset layouts, in the order in which [`Operation::NextPreset`] goes through them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preset {
    EvenHorizontal,
    EvenVertical,
    MainHorizontal,
    MainHorizontalMirrored,
    MainVertical,
    MainVerticalMirrored,
    Tiled,
}

impl Default for Place {
    fn default() -> Self {
        Self::Beside(Beside::default())
    }
}

impl From<SessionId> for Target {
    fn from(id: SessionId) -> Self {
        Self::Session(id.into())
    }
}

impl Extent {
    /// How many cells this is, where the whole has `whole`.
    pub fn of(self, whole: u16) -> u16 {
        match self {
            Self::Cells(cells) => cells,
            Self::Percent(percent) => {
                (u32::from(whole) * u32::from(percent) / 100).try_into().unwrap_or(u16::MAX)
            }
        }
    }
}

impl FromStr for Extent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let extent = match text.strip_suffix('%') {
            Some(percent) => percent.parse().ok().filter(|n| (1..=100).contains(n)).map(Self::Percent),
            None => text.parse().ok().filter(|cells| *cells > 0).map(Self::Cells),
        };
        extent.ok_or_else(|| {
            ErrorCode::Invalid
                .because(format!("invalid size {text:?}: give a number of cells, or from 1% to 100%"))
        })
    }
}

impl Preset {
    /// Each preset with its name.
    pub const ALL: [(Self, &str); 7] = [
        (Self::EvenHorizontal, "even-horizontal"),
        (Self::EvenVertical, "even-vertical"),
        (Self::MainHorizontal, "main-horizontal"),
        (Self::MainHorizontalMirrored, "main-horizontal-mirrored"),
        (Self::MainVertical, "main-vertical"),
        (Self::MainVerticalMirrored, "main-vertical-mirrored"),
        (Self::Tiled, "tiled"),
    ];
}
