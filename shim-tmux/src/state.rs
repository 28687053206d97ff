//! A set's workspaces, options and clients as one command sees them.
//!
//! tmux's session is pterm's workspace. This crate says "workspace" wherever it does not speak to a user.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pterm_proto::compact::{self, Sort};
use pterm_proto::intent::Target;
use pterm_proto::overview::{Attached, ClientId, Overview};
use pterm_proto::peer::Kind;
use pterm_proto::tmux::{EntryKey, Owner, PaneFacts, SetState, Table, Value};
use pterm_proto::workspace::{Pane, PaneId, Window, WindowId, Workspace, WorkspaceId};
use pterm_proto::{SessionId, Timestamp};

pub struct TmuxState {
    overview: Overview,
    entries: BTreeMap<EntryKey, Value>,
    activity: Vec<(WorkspaceId, Timestamp)>,
    pub roles: Vec<String>,
    pub started_at: Option<Timestamp>,
    pub daemon_pid: u32,
    /// Facts cost a question to the kernel, so they are fetched only once something has looked for them.
    facts: RefCell<BTreeMap<SessionId, Option<Rc<PaneFacts>>>>,
    wanted: RefCell<BTreeSet<SessionId>>,
}

/// A pane, with its window and workspace. Every target resolves to one.
#[derive(Clone)]
pub struct Spot {
    pub state: Rc<TmuxState>,
    workspace: usize,
    window: usize,
    pane: usize,
}

impl TmuxState {
    /// Clients may show different windows of one workspace. To `viewer`, the one that it shows is current.
    pub fn new(set: SetState, viewer: Option<ClientId>) -> Self {
        let SetState { started_at, pid, mut overview, entries, roles, activity, .. } = set;
        let ids: Vec<_> = overview.workspaces.iter().map(|workspace| Some(workspace.id)).collect();
        overview.clients.retain(|client| ids.contains(&client.workspace));
        if let Some(client) = viewer.and_then(|id| overview.client(id)).cloned()
            && let Some(workspace) =
                overview.workspaces.iter_mut().find(|own| Some(own.id) == client.workspace)
            && let Some(window) = client.window
        {
            (workspace.current, workspace.last) = (window, client.last_window.or(workspace.last));
        }
        let (entries, (facts, wanted)) = (compact::collect(entries), Default::default());
        let mut state =
            Self { overview, entries, activity, roles, started_at, daemon_pid: pid, facts, wanted };
        state.reflect_windows();
        state
    }

    /// Some options are properties of a window, which pterm's own commands change too. The window is right.
    fn reflect_windows(&mut self) {
        let mut actual = Vec::new();
        for window in &self.overview.windows {
            let owner = Owner::Window(window.id);
            let synchronized = if window.synchronized { "on" } else { "off" };
            let values = [
                ("automatic-rename", window.name.is_some().then_some("off")),
                ("window-size", window.fixed_size.then_some("manual")),
                ("synchronize-panes", Some(synchronized)),
            ];
            for (name, value) in values.into_iter().filter_map(|(name, value)| Some((name, value?))) {
                let stored = [owner, Owner::AllWindows]
                    .into_iter()
                    .find_map(|owner| self.text(owner, Table::Options, name));
                if stored != Some(value)
                    && (stored.is_some() || name != "synchronize-panes" || window.synchronized)
                {
                    actual.push((EntryKey::new(owner, Table::Options, name), Value::Text(value.into())));
                }
            }
        }
        self.entries.extend(actual);
    }

    pub fn overview(&self) -> &Overview {
        &self.overview
    }

    pub fn entry(&self, owner: Owner, table: Table, name: &str) -> Option<&Value> {
        self.entries.get(&EntryKey::new(owner, table, name))
    }

    pub fn text(&self, owner: Owner, table: Table, name: &str) -> Option<&str> {
        self.entry(owner, table, name)?.text()
    }

    pub fn note(&self, owner: Owner, name: &str) -> Option<&str> {
        self.text(owner, Table::Notes, name)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&EntryKey, &Value)> {
        self.entries.iter()
    }

    /// The entries of one table, in the order of their names.
    pub fn table(&self, owner: Owner, table: Table) -> impl Iterator<Item = (&str, &Value)> {
        let own = self.entries().filter(move |(key, _)| key.owner == owner && key.table == table);
        own.map(|(key, value)| (&*key.name, value))
    }

    /// The value of a variable for a config file or a format.
    pub fn variable(&self, name: &str) -> Option<String> {
        let stored =
            [Table::HiddenVariables, Table::Variables].map(|table| self.entry(Owner::Set, table, name));
        match stored.into_iter().flatten().next() {
            Some(value) => value.text().map(Into::into),
            None => std::env::var(name).ok(),
        }
    }

    pub fn activity(&self, workspace: WorkspaceId) -> Option<Timestamp> {
        self.activity.iter().find(|(id, _)| *id == workspace).map(|(_, at)| *at)
    }

    /// Gives `None` until they are fetched, and for a session that has gone.
    pub fn facts(&self, session: SessionId) -> Option<Rc<PaneFacts>> {
        self.facts.borrow().get(&session).cloned().unwrap_or_else(|| {
            self.wanted.borrow_mut().insert(session);
            None
        })
    }

    /// The sessions whose facts were looked for and are yet to be fetched.
    pub fn take_wanted(&self) -> Vec<SessionId> {
        self.wanted.take().into_iter().collect()
    }

    pub fn add_facts(&self, asked: &[SessionId], found: Vec<PaneFacts>) {
        let mut facts = self.facts.borrow_mut();
        facts.extend(asked.iter().map(|id| (*id, None)));
        facts.extend(found.into_iter().map(|facts| (facts.session.id, Some(Rc::new(facts)))));
    }

    pub fn pane(self: &Rc<Self>, id: PaneId) -> Option<Spot> {
        self.overview
            .windows
            .iter()
            .enumerate()
            .find_map(|(index, window)| self.spot(index, window.pane(id)?.id))
    }

    /// A window's active pane.
    pub fn window(self: &Rc<Self>, id: WindowId) -> Option<Spot> {
        let index = self.overview.windows.iter().position(|window| window.id == id)?;
        self.spot(index, self.overview.windows[index].active)
    }

    /// The active pane of a workspace's current window.
    pub fn workspace(self: &Rc<Self>, id: WorkspaceId) -> Option<Spot> {
        self.window(self.overview.workspace(id)?.current)
    }

    fn spot(self: &Rc<Self>, window: usize, pane: PaneId) -> Option<Spot> {
        let own = &self.overview.windows[window];
        let workspace =
            self.overview.workspaces.iter().position(|workspace| workspace.id == own.workspace)?;
        Some(Spot {
            state: self.clone(),
            workspace,
            window,
            pane: own.panes.iter().position(|own| own.id == pane)?,
        })
    }

    /// Every workspace, in the order of their names.
    pub fn workspaces(self: &Rc<Self>) -> Vec<Spot> {
        let mut all: Vec<_> =
            self.overview.workspaces.iter().filter_map(|own| self.workspace(own.id)).collect();
        all.order_by(|a, b| a.workspace().name.cmp(&b.workspace().name));
        all
    }

    pub fn marked(self: &Rc<Self>) -> Option<Spot> {
        self.pane(PaneId(self.note(Owner::Set, "marked")?.parse().ok()?))
    }

    /// What a client shows.
    pub fn shown_by(self: &Rc<Self>, client: &Attached) -> Option<Spot> {
        self.window(client.window?)
    }
}

impl Spot {
    pub fn workspace(&self) -> &Workspace {
        &self.state.overview.workspaces[self.workspace]
    }

    pub fn window(&self) -> &Window {
        &self.state.overview.windows[self.window]
    }

    pub fn pane(&self) -> &Pane {
        &self.window().panes[self.pane]
    }

    /// The pane, for a request about it, its window or its workspace.
    pub fn target(&self) -> Target {
        Target::Pane(self.pane().id)
    }

    /// The workspace's windows, in the order of their numbers.
    pub fn windows(&self) -> Vec<Self> {
        let windows = self.state.overview.windows_of(self.workspace().id);
        windows.into_iter().filter_map(|window| self.state.window(window.id)).collect()
    }

    /// The window's panes, in the order of their numbers.
    pub fn panes(&self) -> Vec<Self> {
        (0..self.window().panes.len()).map(|pane| Self { pane, ..self.clone() }).collect()
    }

    /// The window this many places on, wrapping around.
    pub fn window_by(&self, offset: i64) -> Self {
        let windows = self.windows();
        let own = windows.iter().position(|other| other.window == self.window).unwrap_or(0);
        windows.get(wrap(own, offset, windows.len())).unwrap_or(self).clone()
    }

    /// The pane this many places on, wrapping around.
    pub fn pane_by(&self, offset: i64) -> Self {
        Self { pane: wrap(self.pane, offset, self.window().panes.len()), ..self.clone() }
    }

    pub fn pane_index(&self) -> usize {
        self.pane + self.state.number_option(Some(self), "pane-base-index") as usize
    }

    pub fn is_current_window(&self) -> bool {
        self.workspace().current == self.window().id
    }

    pub fn is_active_pane(&self) -> bool {
        self.window().active == self.pane().id
    }

    pub fn facts(&self) -> Option<Rc<PaneFacts>> {
        self.state.facts(self.pane().session)
    }

    /// The name of the program in the pane's foreground, or of the one that it last ran.
    pub fn command_name(&self) -> Option<String> {
        let session = &self.facts()?.session;
        let started = || session.command.split(' ').next()?.rsplit('/').next().map(Into::into);
        session.program.clone().or_else(started)
    }

    /// The name that the window was given, else that of the program in its active pane.
    pub fn window_name(&self) -> String {
        let automatic = || self.state.window(self.window().id)?.command_name();
        self.window().name.clone().or_else(automatic).unwrap_or_default()
    }

    /// The clients that show the workspace.
    pub fn clients(&self) -> impl Iterator<Item = &Attached> {
        self.state.overview.clients.iter().filter(|client| client.workspace == Some(self.workspace().id))
    }
}

fn wrap(index: usize, offset: i64, count: usize) -> usize {
    (index as i64 + offset).rem_euclid(count.max(1) as i64) as usize
}

/// A client goes by its terminal, or without one by its process.
pub fn client_name(client: &Attached) -> String {
    if client.tty.is_empty() { format!("client-{}", client.pid) } else { client.tty.clone() }
}

/// Whether a client is `tmux -C`, the only script that attaches.
pub fn is_control(client: &Attached) -> bool {
    client.kind == Kind::Script
}
