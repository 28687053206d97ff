//! One change to the workspaces, from its first operation to the tidying up after its last.

use std::rc::Rc;

use pterm_proto::workspace::{WindowId, WorkspaceId};
use pterm_proto::{ErrorCode, Result, SessionId, Size, Timestamp};

use super::model::{PanePosition, Workspaces, differing};
use super::serial::Counter;
use super::window::WindowModel;
use super::{ModelContext, numbering, place};

pub struct Editor<'a> {
    /// The copy that is being changed. It may hold a workspace with no window, until `finish`.
    pub(super) model: Workspaces,
    pub(super) context: &'a dyn ModelContext,
    before: &'a Workspaces,
}

impl<'a> Editor<'a> {
    pub fn new(before: &'a Workspaces, context: &'a dyn ModelContext) -> Self {
        Self { model: before.clone(), context, before }
    }

    /// Where a session is that has to be in a window.
    pub(super) fn position(&self, session: SessionId) -> Result<PanePosition> {
        self.model.position_of(session).ok_or_else(|| {
            let name = self.context.facts(session).name;
            ErrorCode::Invalid
                .because(format!("session {name:?} is in no window: split it, or join it to another"))
        })
    }

    pub(super) fn base_index(&self, workspace: WorkspaceId) -> u32 {
        self.context.base_index(&self.model.describe(&self.model.workspaces[&workspace]))
    }

    pub fn select_window(&mut self, window: WindowId) {
        let Some(workspace) = self.model.windows.get(&window).map(|window| window.workspace) else { return };
        if self.model.workspaces[&workspace].recent.current() != window {
            self.model.workspace_mut(workspace).recent.select(window);
        }
    }

    /// Makes a pane active, and its window current.
    pub fn focus(&mut self, at: PanePosition) {
        self.model.window_mut(at.window).select(at.pane);
        self.select_window(at.window);
    }

    pub fn note_attached(&mut self, workspace: WorkspaceId) {
        self.model.workspace_mut(workspace).attached_at = Some(Timestamp::now());
    }

    /// Frees the pane of a session, if it has one.
    pub fn close(&mut self, session: SessionId) {
        if self.model.position_of(session).is_some() {
            place::take_pane(self, session);
        }
    }

    /// Notes that a session keeps its pane, though this run of its program has ended.
    pub fn keep(&mut self, at: PanePosition, run: u64) {
        self.model.window_mut(at.window).change_pane(at.pane, |pane| pane.kept_run = run);
    }

    /// Gives the pane of a finished session to a new one.
    pub fn hand_over(&mut self, at: PanePosition, session: SessionId) {
        let window = self.model.window_mut(at.window);
        window.change_pane(at.pane, |pane| (pane.session, pane.kept_run) = (session, 0));
        window.geometry.sent_shares = None;
    }

    /// Gives a window the size of a client, unless its size is fixed. New windows then get that too.
    pub fn fit(&mut self, id: WindowId, room: Size, titles_when_split: bool) {
        let Some(window) = self.model.windows.get(&id).filter(|window| !window.fixed_size) else { return };
        let (workspace, geometry) = (window.workspace, &window.geometry);
        if (geometry.room, geometry.titles_when_split) != (room, titles_when_split) {
            self.model.window_mut(id).geometry.titles_when_split = titles_when_split;
            self.resize(id, room);
        }
        if self.model.workspaces[&workspace].size != room {
            self.model.workspace_mut(workspace).size = room;
        }
    }

    /// Gives a window a size until a client gives it another.
    pub fn resize(&mut self, window: WindowId, room: Size) {
        let is_tmux = self.model.workspaces[&self.model.windows[&window].workspace].tmux;
        let geometry = &mut self.model.window_mut(window).geometry;
        if is_tmux { geometry.resize(room) } else { geometry.scale(room) }
    }

    /// Asks the context again about every window, and not only about those that change.
    pub fn review_all(&mut self) {
        for id in Vec::from_iter(self.model.windows.keys().copied()) {
            self.review(id);
        }
    }

    /// Gives a window the titles that its options ask for, and it and its panes serials of its set.
    fn review(&mut self, id: WindowId) {
        let workspace = &self.model.workspaces[&self.model.windows[&id].workspace];
        let titles = self.context.titles(&self.model.describe(workspace), id);
        let Some(place) = self.model.sets.iter().position(|set| set.key == workspace.serial.set) else {
            return;
        };
        let mut set = self.model.sets[place].clone();
        let window = self.model.window_mut(id);
        window.geometry.titles = titles;
        set.assign(&mut window.serial, Counter::Windows);
        window.panes.iter_mut().for_each(|pane| set.assign(&mut pane.serial, Counter::Panes));
        self.model.sets[place] = set;
    }

    /// The new state. Workspaces end with their last window, and sets with their last workspace.
    pub fn finish(mut self) -> Workspaces {
        let mut closed = differing(&self.before.windows, &self.model.windows);
        closed.retain(|old| !self.model.windows.contains_key(&old.id));
        let mut left = Vec::from_iter(self.model.workspaces.keys().copied());
        left.retain(|id| closed.iter().any(|window| window.workspace == *id));
        for id in left {
            if self.context.renumbers(&self.model.describe(&self.model.workspaces[&id])) {
                let base = self.base_index(id);
                numbering::renumber(&mut self.model, id, base);
            }
        }
        for id in Vec::from_iter(
            differing(&self.model.windows, &self.before.windows).iter().map(|window| window.id),
        ) {
            self.review(id);
        }
        let Workspaces { sets, workspaces, windows, .. } = &mut self.model;
        workspaces.retain(|id, workspace| {
            let is_its = |window: &Rc<WindowModel>| window.workspace == *id;
            windows.get(&workspace.recent.current()).is_some_and(is_its) || windows.values().any(is_its)
        });
        sets.retain(|set| workspaces.values().any(|workspace| workspace.serial.set == set.key));
        self.model
    }
}
