//! The sessions, workspaces and attached clients all together, and how a client keeps up with them.
//!
//! A subscriber gets everything once, and then only the items that changed. It keeps an [`Overview`]
//! and hands each [`Update`] to [`Overview::apply`].

use serde::{Deserialize, Serialize};

use crate::compact::Sort;
use crate::intent::{Extent, Target};
use crate::peer::Kind;
use crate::session::Session;
use crate::view::Frame;
use crate::workspace::{Pane, PaneId, Window, WindowId, Workspace, WorkspaceId};
use crate::{SessionId, Size, Timestamp};

/// An attached client's number. A client that reconnects gets a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u32);

record! {
    /// Asks for an [`Overview`], once.
    pub strict struct Survey {
        /// Only the workspaces of this set, with their windows and sessions.
        set: Option<String>,
        /// Whether to add the sessions.
        sessions: bool,
        /// Whether to ask the kernel for each one's `cwd` and `program`, which takes far longer.
        foreground: bool,
    }

    /// Streams `Reply::Update` without end. The first is whole, and so is the first after a reconnect.
    pub strict struct Subscribe {}

    /// Makes this connection an attached client for as long as the call lasts.
    ///
    /// It streams updates as [`Subscribe`] does, with `Reply::Order` between, and takes `Feed::Size`.
    /// The client opens a `View` with no size for each visible pane, on this same connection: the daemon
    /// sizes the window for whoever typed in it last. A session in no window is viewed with a size.
    ///
    /// From inside pterm it switches the client that shows the enclosing session, and answers
    /// `Reply::Done` with no update before it.
    pub strict struct Attach {
        to: Destination,
        /// The room that the client has for a window, without its status line.
        size: Size,
        /// Whether to detach everyone else from the workspace, or from the session that has none.
        detach_others: bool,
        /// Whether the client was here before its connection broke. It then starts no program, and
        /// takes over no size until it types.
        reconnect: bool,
        /// Whether split windows get a row for each pane's title while they have this client's size.
        pane_titles: bool,
        /// The path of its terminal.
        tty: String,
        /// Its `TERM`.
        term: String,
    }

    /// Has an attached client show something else. A lost shell that comes into view starts again.
    pub strict struct Switch {
        /// The client. Without one it is that of this connection, else the one that typed last in the
        /// caller's session or its workspace, else the one that typed last of all.
        client: Option<ClientId>,
        to: Destination,
    }

    /// Sends an order to an attached client. It fails with `NotFound` where there is none.
    pub strict struct Tell {
        /// The client, with the same default as in [`Switch`].
        client: Option<ClientId>,
        order: Order,
    }

    /// A session that is shown over the panes.
    pub lenient struct Popup {
        session: SessionId,
        /// Its outer size. A percentage is of the client's.
        width: Option<Extent>,
        height: Option<Extent>,
        /// Its top left corner, where it is not in the middle.
        left: Option<u16>,
        top: Option<u16>,
        borderless: bool,
        title: Option<String>,
        /// Whether it stays until a key is pressed, after its program has succeeded.
        stay_on_success: bool,
        /// Whether it does so after its program has failed.
        stay_on_failure: bool,
    }

    /// What tmux's options and bindings lay over an attached client's config. `None` keeps the config.
    pub lenient struct ClientSettings {
        /// A key's name, or `None` as a word for no prefix at all.
        prefix: Option<String>,
        prefix2: Option<String>,
        mouse: Option<bool>,
        status: Option<bool>,
        status_top: Option<bool>,
        bindings: Vec<ClientBinding>,
    }

    pub lenient struct ClientBinding {
        /// Whether the key needs no prefix.
        root: bool,
        key: String,
        /// A line for the command table. `None` unbinds the key.
        command: Option<String>,
        /// Whether the key may be pressed again without the prefix.
        repeat: bool,
    }

    /// A question for the person, in the status line.
    pub lenient struct Prompt {
        label: String,
        initial: String,
        /// Whether the first key is the whole answer.
        single_key: bool,
        /// A line for the command table. It runs with the answer as one more argument.
        command: String,
    }

    /// An attached client.
    pub lenient struct Attached {
        id: ClientId,
        kind: Kind,
        read_only: bool,
        pid: u32,
        tty: String,
        term: String,
        /// The room that it has for a window.
        size: Size,
        /// The session that has its focus.
        ///
        /// When a window ends, its clients go to another of the workspace. When the workspace ends too,
        /// they stay on its last session, which then is in no window.
        session: SessionId,
        /// The window that it shows. It is `None` for a session that is in none.
        window: Option<WindowId>,
        workspace: Option<WorkspaceId>,
        /// Where [`Destination::LastWindow`] leads.
        last_window: Option<WindowId>,
        /// Where [`Destination::LastWorkspace`] leads.
        last_workspace: Option<WorkspaceId>,
        attached_at: Timestamp,
    }

    /// All that a client may see. Each list is in the order of its ids.
    pub lenient struct Overview {
        /// It grows with each change, and starts over with a new daemon.
        version: u64,
        /// The finished ones too. In updates, `last_active_at` may lag by a few seconds.
        sessions: Vec<Session>,
        workspaces: Vec<Workspace>,
        windows: Vec<Window>,
        clients: Vec<Attached>,
        /// The client that is attached on this connection. Only a whole overview names it.
        you: Option<ClientId>,
    }

    /// What changed since the last update.
    pub lenient struct Update {
        /// Whether `changed` is everything, and replaces what the subscriber has.
        whole: bool,
        /// The items that are new or differ.
        changed: Overview,
        removed_sessions: Vec<SessionId>,
        removed_workspaces: Vec<WorkspaceId>,
        removed_windows: Vec<WindowId>,
        removed_clients: Vec<ClientId>,
        /// For an attached client that this takes to another window, what its panes show. The client can
        /// draw them a round trip before its views have their first frames.
        screens: Vec<(SessionId, Frame)>,
    }
}

/// What a client is to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    /// What a person last used, else a new session and workspace named `main`.
    #[default]
    LastUsed,
    /// The session of this name, else the workspace, else with `create` a new one of each.
    Name {
        name: String,
        create: bool,
    },
    /// The workspace of this name as it was left, else with `create` a new one.
    Workspace {
        name: String,
        create: bool,
    },
    /// A pane or a session also becomes the active one of its window.
    Target(Target),
    /// The window with this number in the client's workspace.
    WindowIndex(u32),
    /// The window this many places on, wrapping around.
    WindowBy(i32),
    /// The window of this workspace that the client showed before.
    LastWindow,
    /// The workspace this many places on in the order of their names, wrapping around.
    WorkspaceBy(i32),
    LastWorkspace,
    /// The latest of the client's earlier windows and live sessions that is still there.
    Back,
}

/// What an attached client is told to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Draw everything again.
    #[default]
    Redraw,
    /// Leave, for this reason.
    Detach(String),
    /// Show this text in the status line.
    Message(String),
    Popup(Popup),
    /// Run this line through the command table, as if it were typed at the prompt.
    Command(String),
    /// Put this text in the clipboard.
    Copy(String),
    /// Lay these over the config, in place of any earlier ones.
    Settings(ClientSettings),
    Prompt(Prompt),
}

impl Overview {
    pub fn apply(&mut self, update: Update) {
        let changed = update.changed;
        if update.whole {
            *self = changed;
            return;
        }
        self.version = changed.version;
        merge(&mut self.sessions, changed.sessions, &update.removed_sessions, |item| item.id);
        merge(&mut self.workspaces, changed.workspaces, &update.removed_workspaces, |item| item.id);
        merge(&mut self.windows, changed.windows, &update.removed_windows, |item| item.id);
        merge(&mut self.clients, changed.clients, &update.removed_clients, |item| item.id);
    }

    pub fn session(&self, id: SessionId) -> Option<&Session> {
        find(&self.sessions, id, |item| item.id)
    }

    pub fn workspace(&self, id: WorkspaceId) -> Option<&Workspace> {
        find(&self.workspaces, id, |item| item.id)
    }

    pub fn window(&self, id: WindowId) -> Option<&Window> {
        find(&self.windows, id, |item| item.id)
    }

    pub fn client(&self, id: ClientId) -> Option<&Attached> {
        find(&self.clients, id, |item| item.id)
    }

    /// The client that is attached on this connection.
    pub fn own_client(&self) -> Option<&Attached> {
        self.client(self.you?)
    }

    /// A workspace's windows, in the order of their numbers.
    pub fn windows_of(&self, workspace: WorkspaceId) -> Vec<&Window> {
        let mut windows: Vec<_> =
            self.windows.iter().filter(|window| window.workspace == workspace).collect();
        windows.order_by_key(|window| window.index);
        windows
    }

    /// Every pane, with its window.
    pub fn panes(&self) -> impl Iterator<Item = (&Window, &Pane)> {
        self.windows.iter().flat_map(|window| window.panes.iter().map(move |pane| (window, pane)))
    }

    pub fn pane(&self, id: PaneId) -> Option<(&Window, &Pane)> {
        self.panes().find(|(_, pane)| pane.id == id)
    }

    pub fn pane_of(&self, session: SessionId) -> Option<(&Window, &Pane)> {
        self.panes().find(|(_, pane)| pane.session == session)
    }

    /// The name that a window was given, else that of the session in its active pane.
    pub fn window_name<'a>(&'a self, window: &'a Window) -> &'a str {
        let session = || Some(&*self.session(window.active_pane()?.session)?.name);
        window.name.as_deref().or_else(session).unwrap_or_default()
    }
}

fn find<T, Id: Ord>(items: &[T], wanted: Id, id: impl Fn(&T) -> Id) -> Option<&T> {
    items.binary_search_by_key(&wanted, id).ok().map(|index| &items[index])
}

fn merge<T, Id: Ord>(items: &mut Vec<T>, changed: Vec<T>, removed: &[Id], id: impl Fn(&T) -> Id) {
    if !removed.is_empty() {
        items.retain(|item| !removed.contains(&id(item)));
    }
    for item in changed {
        match items.binary_search_by_key(&id(&item), &id) {
            Ok(index) => items[index] = item,
            Err(index) => items.insert(index, item),
        }
    }
}
