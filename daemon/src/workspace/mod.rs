//! Workspaces, their windows, and the panes in those: the one owner of layouts.
//!
//! This is a model with no I/O, which knows a session only by its id. [`Workspaces`] is the whole state,
//! and it is cheap to copy. An [`Editor`] applies operations to a copy, so one that fails midway changes
//! nothing, and comparing the two gives the [`ModelChanges`] that clients and sessions have to hear of.

mod edit;
mod focus;
mod geometry;
mod layout;
mod model;
mod names;
mod numbering;
mod operations;
mod place;
mod serial;
mod shares;
#[cfg(test)]
mod tests;
mod window;

pub use edit::Editor;
pub use model::{ModelChanges, PanePosition, Workspaces};
pub use operations::apply;
pub use place::{PaneSpec, adopt, place};
use pterm_proto::intent::Target;
use pterm_proto::workspace::{TitleSide, WindowId, Workspace};
use pterm_proto::{Result, SessionId, Size};
pub use shares::{arrange, migrate};

/// The most panes in one window.
pub const MAX_PANES: usize = pterm_proto::layout::Layout::MAX_PANES;

/// What the model needs to know of the sessions, the config and the client that it is working for.
pub trait ModelContext {
    /// The session that a target stands for.
    fn resolve(&self, target: &Target) -> Result<SessionId>;
    fn facts(&self, session: SessionId) -> SessionFacts;
    /// The number of a workspace's first window.
    fn base_index(&self, workspace: &Workspace) -> u32;
    /// Whether a workspace renumbers its windows when one is closed.
    fn renumbers(&self, workspace: &Workspace) -> bool;
    /// The side on which every pane of a window has a title, split or not.
    fn titles(&self, workspace: &Workspace, window: WindowId) -> Option<TitleSide>;
}

/// What a new workspace or pane takes from the session that it is made for.
#[derive(Clone, Default)]
pub struct SessionFacts {
    pub name: String,
    pub cwd: String,
    pub size: Size,
    /// The number of its run if that has ended, else 0. A pane is not closed by an end from before it.
    pub ended_run: u64,
}
