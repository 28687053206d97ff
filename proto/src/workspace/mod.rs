//! Workspaces, windows and panes, as clients see them.
//!
//! A workspace holds windows at fixed numbers, a window holds a tree of panes, and a pane shows one
//! session. The daemon owns all of it and computes the geometry. Clients change it with the requests in
//! [`intent`](crate::intent), and learn of it through those in [`overview`](crate::overview).

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::{SessionId, Size, Timestamp};

/// A workspace's number, which no later workspace gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WorkspaceId(pub u32);

/// A window's number, which stays when the window moves and which no later window gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WindowId(pub u32);

/// A pane's number, which stays when the pane moves or its program is replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PaneId(pub u32);

record! {
    /// A named group of windows. It is what tmux calls a session.
    pub lenient struct Workspace {
        id: WorkspaceId,
        /// The set that it belongs to: one for each `-L` or `-S` of the tmux front end, or empty.
        set: String,
        /// The N of tmux's `$N`. Serials count from 0 in each set, and start over when the set is empty.
        serial: u32,
        /// Its name, which is unique within its set.
        name: String,
        /// The directory that it was made in.
        cwd: String,
        /// Variables for the programs that start in it. `None` takes the variable away from them.
        env: Vec<(String, Option<String>)>,
        /// The window that was selected or typed in last.
        current: WindowId,
        /// The window that was current before that.
        last: Option<WindowId>,
        /// Whether the tmux front end made it, so that tmux's rules hold for it.
        tmux: bool,
        created_at: Timestamp,
        /// When a client last came to it.
        attached_at: Option<Timestamp>,
    }

    /// Panes that share a screen.
    pub lenient struct Window {
        id: WindowId,
        /// The N of tmux's `@N`.
        serial: u32,
        workspace: WorkspaceId,
        /// Its number in its workspace. Numbers may have gaps.
        index: u32,
        /// The name that it was given. Without one it goes by its active pane.
        name: Option<String>,
        /// Its size. It is larger than a client's where the panes would not fit that.
        size: Size,
        /// Whether it keeps its size, whoever looks at it.
        fixed_size: bool,
        /// Its panes, in the order of their numbers. There is at least one.
        panes: Vec<Pane>,
        active: PaneId,
        /// The pane that was active before.
        last: Option<PaneId>,
        /// Whether the active pane fills the window and hides the others.
        zoomed: bool,
        /// Whether what a person types in one pane goes to all.
        synchronized: bool,
        /// The side on which each pane has a row for its title.
        titles: Option<TitleSide>,
        /// The tree of splits when not zoomed, each cell before its children.
        cells: Vec<LayoutCell>,
    }

    /// The place of one session in a window.
    pub lenient struct Pane {
        id: PaneId,
        /// The N of tmux's `%N`.
        serial: u32,
        session: SessionId,
        /// Where the session's screen goes, without borders and title, and with zoom applied.
        ///
        /// Whatever no visible pane covers is border. A session has at least 2x2 cells, so a smaller
        /// pane shows only a part of it.
        rect: Area,
        /// The title that it was given, which hides that of its program.
        title: Option<String>,
    }
}

/// An area of a window, in cells from its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    pub left: u16,
    pub top: u16,
    pub cols: u16,
    pub rows: u16,
}

/// A node in a window's tree of splits. The tree is sent flat, so that no message nests deeply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LayoutCell {
    Pane(Area, PaneId),
    /// This many cells follow, from left to right, with a border between each two.
    Row(Area, u16),
    /// This many cells follow, from top to bottom.
    Column(Area, u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TitleSide {
    Top,
    Bottom,
}

impl Area {
    pub fn size(self) -> Size {
        Size { cols: self.cols, rows: self.rows }
    }

    /// The column after the last one, where a border on the right lies.
    pub fn right(self) -> u16 {
        self.left + self.cols
    }

    /// The row after the last one, where a border below lies.
    pub fn bottom(self) -> u16 {
        self.top + self.rows
    }

    pub fn contains(self, col: u16, row: u16) -> bool {
        (self.left..self.right()).contains(&col) && (self.top..self.bottom()).contains(&row)
    }
}

impl Window {
    pub fn pane(&self, id: PaneId) -> Option<&Pane> {
        self.panes.iter().find(|pane| pane.id == id)
    }

    pub fn active_pane(&self) -> Option<&Pane> {
        self.pane(self.active)
    }

    /// The panes that zoom does not hide.
    pub fn visible_panes(&self) -> impl Iterator<Item = &Pane> {
        self.panes.iter().filter(|pane| !self.zoomed || pane.id == self.active)
    }

    /// The tree of splits in tmux's notation, which [`Operation::Custom`] reads back.
    ///
    /// [`Operation::Custom`]: crate::intent::Operation::Custom
    pub fn layout_string(&self) -> String {
        let mut text = String::new();
        // For each split that is still open: how many of its children are yet to end, and its bracket.
        let mut open: Vec<(u16, char)> = Vec::new();
        for cell in &self.cells {
            let (LayoutCell::Pane(rect, _) | LayoutCell::Row(rect, _) | LayoutCell::Column(rect, _)) = *cell;
            let _ = write!(text, "{},{},{}", rect.size(), rect.left, rect.top);
            let (children, [opening, closing]) = match *cell {
                LayoutCell::Row(_, children) => (children, ['{', '}']),
                LayoutCell::Column(_, children) => (children, ['[', ']']),
                LayoutCell::Pane(_, id) => {
                    let _ = write!(text, ",{}", self.pane(id).map_or(0, |pane| pane.serial));
                    while let Some((_, closing)) = open.pop_if(|(left, _)| *left <= 1) {
                        text.push(closing);
                    }
                    if let Some((left, _)) = open.last_mut() {
                        *left -= 1;
                        text.push(',');
                    }
                    continue;
                }
            };
            text.push(opening);
            open.push((children, closing));
        }
        format!("{:04x},{text}", layout_checksum(&text))
    }
}

/// The BSD checksum, with which a layout in tmux's notation begins.
pub fn layout_checksum(text: &str) -> u16 {
    text.bytes().fold(0, |sum, byte| sum.rotate_right(1).wrapping_add(byte.into()))
}
