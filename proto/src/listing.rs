//! Workspaces as `pterm workspace ls --json` and `GET /workspaces` show them.

use serde::Serialize;

use crate::overview::Overview;
use crate::workspace::{Pane, Window, Workspace};

/// A workspace with its windows.
#[derive(Serialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
pub struct ListedWorkspace {
    /// Its name.
    pub name: String,
    /// The directory that it was made in.
    pub cwd: String,
    /// The number of its current window.
    pub current: Option<u32>,
    /// Its windows, in the order of their numbers.
    pub windows: Vec<ListedWindow>,
}

/// A window with its panes.
#[derive(Serialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
pub struct ListedWindow {
    /// Its id, which stays when it moves.
    pub id: u32,
    /// Its number in the workspace.
    pub index: u32,
    /// The name that it was given, else that of the session in its active pane.
    pub name: String,
    /// Whether the active pane fills it and hides the others.
    pub zoomed: bool,
    /// Its panes.
    pub panes: Vec<ListedPane>,
}

/// The place of a session in its window, in cells.
#[derive(Serialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
pub struct ListedPane {
    /// The session's name.
    pub session: String,
    /// Its first column, from 0.
    pub left: u16,
    /// Its first row, from 0.
    pub top: u16,
    /// Its width.
    pub cols: u16,
    /// Its height.
    pub rows: u16,
    /// Whether it has the window's focus.
    pub active: bool,
}

/// The workspaces of an overview that has its sessions, oldest first.
pub fn workspaces(overview: &Overview) -> Vec<ListedWorkspace> {
    overview.workspaces.iter().map(|workspace| list_workspace(overview, workspace)).collect()
}

fn list_workspace(overview: &Overview, workspace: &Workspace) -> ListedWorkspace {
    let list_pane = |window: &Window, pane: &Pane| ListedPane {
        session: overview.session(pane.session).map_or(pane.session.into(), |session| session.name.clone()),
        left: pane.rect.left,
        top: pane.rect.top,
        cols: pane.rect.cols,
        rows: pane.rect.rows,
        active: pane.id == window.active,
    };
    let list_window = |window: &Window| ListedWindow {
        id: window.id.0,
        index: window.index,
        name: overview.window_name(window).into(),
        zoomed: window.zoomed,
        panes: window.panes.iter().map(|pane| list_pane(window, pane)).collect(),
    };
    ListedWorkspace {
        name: workspace.name.clone(),
        cwd: workspace.cwd.clone(),
        current: overview.window(workspace.current).map(|window| window.index),
        windows: overview.windows_of(workspace.id).into_iter().map(list_window).collect(),
    }
}
