//! All workspaces and windows: looking things up in them, storing them, and comparing two states.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use pterm_proto::compact::{self, Sort};
use pterm_proto::layout::Layout;
use pterm_proto::text::did_you_mean;
use pterm_proto::workspace::{self as wire, PaneId, WindowId, WorkspaceId};
use pterm_proto::{ErrorCode, Result, SessionId, Size, Timestamp, record};

use super::focus::Recent;
use super::serial::{Serial, WorkspaceSet};
use super::window::WindowModel;

record! {
    /// Its windows name it, and it has at least one.
    pub lenient struct WorkspaceModel {
        id: WorkspaceId,
        serial: Serial,
        name: String,
        cwd: String,
        env: Vec<(String, Option<String>)>,
        /// The current window, and those that were current before it.
        recent: Recent<WindowId>,
        /// The size of a new window.
        size: Size,
        tmux: bool,
        created_at: Timestamp,
        attached_at: Option<Timestamp>,
    }

    /// [`Workspaces`] as it is on the disk.
    pub lenient struct StoredModel {
        last_id: u32,
        sets: Vec<WorkspaceSet>,
        workspaces: Vec<WorkspaceModel>,
        windows: Vec<WindowModel>,
    }
}

/// A copy shares each workspace and window with the original, until it changes that one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workspaces {
    /// Workspaces, windows and panes take their ids from this one count.
    pub(super) last_id: u32,
    pub(super) sets: Vec<WorkspaceSet>,
    pub(super) workspaces: BTreeMap<WorkspaceId, Rc<WorkspaceModel>>,
    pub(super) windows: BTreeMap<WindowId, Rc<WindowModel>>,
}

/// Where a session is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PanePosition {
    pub session: SessionId,
    pub pane: PaneId,
    pub window: WindowId,
    pub workspace: WorkspaceId,
}

/// How one state differs from an earlier one.
#[derive(Debug, Default, PartialEq)]
pub struct ModelChanges {
    pub workspaces: Vec<wire::Workspace>,
    pub windows: Vec<wire::Window>,
    pub removed_workspaces: Vec<WorkspaceId>,
    pub removed_windows: Vec<WindowId>,
    /// The sessions that had a pane, and have none now.
    pub evicted: Vec<SessionId>,
}

impl Workspaces {
    /// `None` where what was stored contradicts itself.
    pub fn from_stored(stored: StoredModel) -> Option<Self> {
        let model = Self {
            last_id: stored.last_id,
            sets: stored.sets,
            workspaces: compact::collect(stored.workspaces.into_iter().map(|item| (item.id, Rc::new(item)))),
            windows: compact::collect(stored.windows.into_iter().map(|item| (item.id, Rc::new(item)))),
        };
        model.is_sound().then_some(model)
    }

    /// The earlier state `before`, which gives out no id that this one has given out.
    pub fn undone(&self, before: Self) -> Self {
        Self { last_id: self.last_id, ..before }
    }

    pub fn to_stored(&self) -> StoredModel {
        (StoredModel::default().last_id(self.last_id).sets(self.sets.clone()))
            .workspaces(Vec::from_iter(self.workspaces.values().map(|item| (**item).clone())))
            .windows(Vec::from_iter(self.windows.values().map(|item| (**item).clone())))
    }

    /// Whether each window is sound and has a number of its own, and no session has two panes.
    pub fn is_sound(&self) -> bool {
        let (mut sessions, mut numbers) = (HashSet::new(), HashSet::new());
        self.positions().all(|position| sessions.insert(position.session))
            && self.windows.values().all(|window| {
                window.is_sound()
                    && self.workspaces.contains_key(&window.workspace)
                    && numbers.insert((window.workspace, window.index))
            })
            && self.workspaces.values().all(|item| item.recent.is_within(&self.windows_of(item.id)))
    }

    /// Every session that has a pane.
    pub fn positions(&self) -> impl Iterator<Item = PanePosition> {
        self.windows.values().flat_map(|window| positions_in(window))
    }

    pub fn position_of(&self, session: SessionId) -> Option<PanePosition> {
        self.positions().find(|position| position.session == session)
    }

    pub fn pane(&self, pane: PaneId) -> Option<PanePosition> {
        self.positions().find(|position| position.pane == pane)
    }

    pub fn panes_of(&self, window: WindowId) -> impl Iterator<Item = PanePosition> {
        self.windows.get(&window).into_iter().flat_map(|window| positions_in(window))
    }

    pub fn active_pane(&self, window: WindowId) -> Option<PanePosition> {
        let active = self.windows.get(&window)?.active();
        self.panes_of(window).find(|position| position.pane == active)
    }

    /// The active pane of a workspace's current window.
    pub fn current_pane(&self, workspace: WorkspaceId) -> Option<PanePosition> {
        self.active_pane(self.workspaces.get(&workspace)?.recent.current())
    }

    /// The run of the session at `position` whose end its pane has stayed through.
    pub fn kept_run(&self, position: PanePosition) -> u64 {
        self.windows
            .get(&position.window)
            .and_then(|window| Some(window.pane(position.pane)?.kept_run))
            .unwrap_or(0)
    }

    pub fn window(&self, id: WindowId) -> Option<wire::Window> {
        self.windows.get(&id).map(|window| window.describe())
    }

    pub fn workspace(&self, id: WorkspaceId) -> Option<wire::Workspace> {
        self.workspaces.get(&id).map(|workspace| self.describe(workspace))
    }

    /// A workspace's windows, in the order of their numbers.
    pub fn windows_of(&self, workspace: WorkspaceId) -> Vec<WindowId> {
        let mut windows =
            Vec::from_iter(self.windows.values().filter(|window| window.workspace == workspace));
        windows.order_by_key(|window| window.index);
        windows.into_iter().map(|window| window.id).collect()
    }

    pub fn window_at(&self, workspace: WorkspaceId, index: u32) -> Option<WindowId> {
        let has_number = |window: &&Rc<WindowModel>| window.workspace == workspace && window.index == index;
        self.windows.values().find(has_number).map(|window| window.id)
    }

    /// The workspace of this name in the default set, else the only one in the other sets.
    pub fn named(&self, name: &str) -> Result<WorkspaceId> {
        let namesakes = Vec::from_iter(self.workspaces.values().filter(|item| item.name == name));
        match (self.named_in("", name), &namesakes[..]) {
            (Some(id), _) => Ok(id),
            (None, [only]) => Ok(only.id),
            (None, []) => {
                let hint = did_you_mean(name, self.workspaces.values().map(|item| &*item.name));
                Err(ErrorCode::NotFound.because(format!("no workspace named {name:?}{hint}")))
            }
            (None, _) => Err(ErrorCode::Invalid.because(format!(
                "several tmux sets have a workspace {name:?}: name a session in it, or use `pterm tmux -L`"
            ))),
        }
    }

    pub(super) fn named_in(&self, set: &str, name: &str) -> Option<WorkspaceId> {
        let found = self.workspaces.values().find(|item| item.name == name && self.set_of(item) == set);
        found.map(|item| item.id)
    }

    pub(super) fn set_of(&self, workspace: &WorkspaceModel) -> &str {
        self.sets.iter().find(|set| set.key == workspace.serial.set).map_or("", |set| &set.name)
    }

    /// The window of `session` as a client of release 0.1.0 takes it.
    pub fn shares_of(&self, session: SessionId) -> Layout {
        self.position_of(session).map_or(Layout::single(session), |at| self.windows[&at.window].shares())
    }

    /// Every split window in that form.
    pub fn all_shares(&self) -> Vec<Layout> {
        self.windows.values().filter(|window| window.panes.len() > 1).map(|window| window.shares()).collect()
    }

    pub(super) fn describe(&self, workspace: &WorkspaceModel) -> wire::Workspace {
        wire::Workspace::default()
            .id(workspace.id)
            .set(self.set_of(workspace))
            .serial(workspace.serial.number)
            .name(&workspace.name)
            .cwd(&workspace.cwd)
            .env(workspace.env.clone())
            .current(workspace.recent.current())
            .last(workspace.recent.previous())
            .tmux(workspace.tmux)
            .created_at(workspace.created_at)
            .attached_at(workspace.attached_at)
    }

    pub fn changes_since(&self, before: &Self) -> ModelChanges {
        let touched = differing(&before.windows, &self.windows);
        let sessions = touched.iter().flat_map(|window| positions_in(window)).map(|at| at.session);
        ModelChanges {
            workspaces: differing(&self.workspaces, &before.workspaces)
                .into_iter()
                .map(|item| self.describe(item))
                .collect(),
            windows: differing(&self.windows, &before.windows)
                .into_iter()
                .map(WindowModel::describe)
                .collect(),
            removed_workspaces: removed(&before.workspaces, &self.workspaces),
            removed_windows: removed(&before.windows, &self.windows),
            evicted: sessions.filter(|session| self.position_of(*session).is_none()).collect(),
        }
    }

    pub(super) fn take_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// The id must come from this same state.
    pub(super) fn window_mut(&mut self, id: WindowId) -> &mut WindowModel {
        Rc::make_mut(self.windows.get_mut(&id).expect("the window was looked up in this state"))
    }

    /// The id must come from this same state.
    pub(super) fn workspace_mut(&mut self, id: WorkspaceId) -> &mut WorkspaceModel {
        Rc::make_mut(self.workspaces.get_mut(&id).expect("the workspace was looked up in this state"))
    }
}

impl ModelChanges {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn positions_in(window: &WindowModel) -> impl Iterator<Item = PanePosition> {
    let (id, workspace) = (window.id, window.workspace);
    window.panes.iter().map(move |pane| PanePosition {
        session: pane.session,
        pane: pane.id,
        window: id,
        workspace,
    })
}

/// The items that `others` lacks, or has in another form.
pub(super) fn differing<'a, Id: Ord, T: PartialEq>(
    items: &'a BTreeMap<Id, Rc<T>>,
    others: &'a BTreeMap<Id, Rc<T>>,
) -> Vec<&'a T> {
    let (mut found, mut others) = (Vec::new(), others.iter().peekable());
    for (id, item) in items {
        while others.next_if(|(other, _)| *other < id).is_some() {}
        let other = others.next_if(|(other, _)| *other == id);
        if !other.is_some_and(|(_, other)| Rc::ptr_eq(item, other) || item == other) {
            found.push(&**item);
        }
    }
    found
}

/// The ids in `before` that `after` lacks.
fn removed<Id: Ord + Copy, T>(before: &BTreeMap<Id, T>, after: &BTreeMap<Id, T>) -> Vec<Id> {
    let mut kept = after.keys().peekable();
    let is_gone = |id: &Id| {
        while kept.next_if(|other| *other < id).is_some() {}
        kept.peek() != Some(&id)
    };
    before.keys().copied().filter(is_gone).collect()
}
