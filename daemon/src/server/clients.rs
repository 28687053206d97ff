//! The attached clients: what each one shows, where it has been, and whose size a window has.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pterm_proto::compact::Sort;
use pterm_proto::overview::{Attach, Attached, ClientId, Order};
use pterm_proto::workspace::{WindowId, WorkspaceId};
use pterm_proto::{ErrorCode, Result, SessionId, Size, Timestamp};
use tokio::sync::mpsc;

use super::Peer;
use crate::workspace::{PanePosition, Workspaces};

/// How many orders wait for a stalled client.
const MAX_ORDERS: usize = 16;
/// How many earlier places a client remembers.
const MAX_HISTORY: usize = 256;

/// What a client shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    /// A window, by its active pane.
    Window(PanePosition),
    /// A session that is in no window.
    Session(SessionId),
}

pub struct AttachedClient {
    pub id: ClientId,
    pub peer: Rc<Peer>,
    request: Attach,
    attached_at: Timestamp,
    size: Cell<Size>,
    /// Whether it has attached or typed, and so may give a window its size.
    leads: Cell<bool>,
    shown: Cell<Shown>,
    /// What it showed before, the latest first.
    history: RefCell<Vec<Shown>>,
    orders: mpsc::Sender<Order>,
    /// The session whose window it only gives a size, as a page does. Such a client is in no list.
    sizes_only: Option<SessionId>,
}

#[derive(Default)]
pub struct Clients {
    /// The one that typed last is last.
    all: RefCell<Vec<Rc<AttachedClient>>>,
    last_id: Cell<u32>,
}

impl Shown {
    /// What a client shows in order to show `session`.
    pub fn of(model: &Workspaces, session: SessionId) -> Self {
        let active = model.position_of(session).and_then(|at| model.active_pane(at.window));
        active.map_or(Self::Session(session), Self::Window)
    }

    pub fn position(self) -> Option<PanePosition> {
        if let Self::Window(at) = self { Some(at) } else { None }
    }

    pub fn session(self) -> SessionId {
        match self {
            Self::Window(at) => at.session,
            Self::Session(session) => session,
        }
    }

    fn is_same_place(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Window(a), Self::Window(b)) if a.window == b.window)
    }
}

impl AttachedClient {
    pub fn shown(&self) -> Shown {
        self.shown.get()
    }

    pub fn session(&self) -> SessionId {
        self.shown().session()
    }

    pub fn window(&self) -> Option<WindowId> {
        self.shown().position().map(|at| at.window)
    }

    pub fn workspace(&self) -> Option<WorkspaceId> {
        self.shown().position().map(|at| at.workspace)
    }

    pub fn size(&self) -> Size {
        self.size.get()
    }

    pub fn set_size(&self, size: Size) {
        self.size.set(size.clamped());
    }

    pub fn wants_titles(&self) -> bool {
        self.request.pane_titles
    }

    /// Whether the window that it shows becomes the current one when it acts.
    pub fn may_lead(&self) -> bool {
        !self.peer.identity.read_only && self.sizes_only.is_none()
    }

    pub fn go(&self, to: Shown) {
        let from = self.shown.replace(to);
        if !from.is_same_place(to) {
            let mut history = self.history.borrow_mut();
            history.retain(|earlier| !earlier.is_same_place(from) && !earlier.is_same_place(to));
            history.insert(0, from);
            history.truncate(MAX_HISTORY);
        }
    }

    /// The earlier places that are still there, as they are now, the latest first.
    pub fn history(&self, model: &Workspaces) -> Vec<Shown> {
        let now = |earlier: &Shown| match *earlier {
            Shown::Window(at) => model.active_pane(at.window).map(Shown::Window),
            Shown::Session(session) => Some(Shown::of(model, session)),
        };
        self.history.borrow().iter().filter_map(now).filter(|now| !now.is_same_place(self.shown())).collect()
    }

    /// The window of `workspace` that it showed last, apart from the one that it shows.
    pub fn last_window(&self, model: &Workspaces, workspace: WorkspaceId) -> Option<WindowId> {
        let mut earlier = self.history(model).into_iter().filter_map(Shown::position);
        let own = earlier.find(|at| at.workspace == workspace).map(|at| at.window);
        own.or_else(|| model.workspace(workspace)?.last.filter(|last| Some(*last) != self.window()))
    }

    pub fn last_workspace(&self, model: &Workspaces) -> Option<WorkspaceId> {
        let earlier = self.history(model).into_iter().filter_map(Shown::position);
        earlier.map(|at| at.workspace).find(|workspace| Some(*workspace) != self.workspace())
    }

    pub fn tell(&self, order: Order) -> Result<()> {
        let stalled = |_| ErrorCode::Busy.because("the attached client does not respond: check its terminal");
        self.orders.try_send(order).map_err(stalled)
    }

    /// Where it belongs after a change to the model.
    fn next_place(&self, before: &Workspaces, after: &Workspaces, follows_current: bool) -> Shown {
        let (Shown::Window(at), None) = (self.shown(), self.sizes_only) else {
            return Shown::of(after, self.sizes_only.unwrap_or(self.session()));
        };
        let Some(current) = after.current_pane(at.workspace) else { return Shown::of(after, at.session) };
        let has_moved_on = before.current_pane(at.workspace).is_some_and(|was| was.window == at.window);
        let own = after.active_pane(at.window).filter(|now| now.workspace == at.workspace);
        Shown::Window(own.filter(|_| !(follows_current && has_moved_on)).unwrap_or(current))
    }

    fn describe(&self, model: &Workspaces) -> Attached {
        Attached::default()
            .id(self.id)
            .kind(self.peer.identity.kind)
            .read_only(self.peer.identity.read_only)
            .pid(self.peer.pid)
            .tty(&self.request.tty)
            .term(&self.request.term)
            .size(self.size())
            .session(self.session())
            .window(self.window())
            .workspace(self.workspace())
            .last_window(self.workspace().and_then(|workspace| self.last_window(model, workspace)))
            .last_workspace(self.last_workspace(model))
            .attached_at(self.attached_at)
    }
}

impl Clients {
    /// Adds a client that does not lead yet. Returns it with the orders for it.
    pub fn add(
        &self,
        peer: Rc<Peer>,
        request: Attach,
        shown: Shown,
    ) -> (Rc<AttachedClient>, mpsc::Receiver<Order>) {
        self.insert(peer, request, shown, None)
    }

    /// Adds a client that does nothing but give the window of `session` its size.
    pub fn add_sizer(&self, peer: Rc<Peer>, size: Size, session: SessionId) -> Rc<AttachedClient> {
        self.insert(peer, Attach::default().size(size), Shown::Session(session), Some(session)).0
    }

    fn insert(
        &self,
        peer: Rc<Peer>,
        request: Attach,
        shown: Shown,
        sizes_only: Option<SessionId>,
    ) -> (Rc<AttachedClient>, mpsc::Receiver<Order>) {
        self.last_id.update(|id| id + 1);
        let (orders, receiver) = mpsc::channel(MAX_ORDERS);
        let client = Rc::new(AttachedClient {
            id: ClientId(self.last_id.get()),
            peer,
            size: Cell::new(request.size.clamped()),
            request,
            attached_at: Timestamp::now(),
            leads: Cell::new(false),
            shown: Cell::new(shown),
            history: RefCell::default(),
            orders,
            sizes_only,
        });
        self.all.borrow_mut().insert(0, client.clone());
        (client, receiver)
    }

    pub fn remove(&self, client: &AttachedClient) {
        self.all.borrow_mut().retain(|other| other.id != client.id);
    }

    /// All clients, the one that typed last first.
    pub fn all(&self) -> Vec<Rc<AttachedClient>> {
        self.all.borrow().iter().rev().filter(|client| client.sizes_only.is_none()).cloned().collect()
    }

    pub fn on_connection(&self, connection: u64) -> Option<Rc<AttachedClient>> {
        self.all
            .borrow()
            .iter()
            .filter(|client| client.peer.connection == connection)
            .max_by_key(|client| client.id)
            .cloned()
    }

    /// Whether no other client shows the window that `client` shows.
    pub fn is_alone(&self, client: &AttachedClient) -> bool {
        self.all.borrow().iter().all(|other| other.id == client.id || other.window() != client.window())
    }

    /// Whether `client` is the one that typed last.
    pub fn is_latest(&self, client: &AttachedClient) -> bool {
        client.leads.get() && self.all.borrow().last().is_some_and(|last| last.id == client.id)
    }

    /// Makes `client` the one that typed last.
    pub(super) fn promote(&self, client: &AttachedClient) {
        if !client.peer.identity.read_only {
            client.leads.set(true);
            self.all.borrow_mut().order_by_key(|other| other.id == client.id);
        }
    }

    /// Each window that is shown, with the client whose size it has.
    pub(super) fn leaders(&self) -> Vec<(WindowId, Rc<AttachedClient>)> {
        let all = self.all.borrow();
        let leading = all.iter().rev().filter(|client| client.leads.get());
        let mut leaders =
            Vec::from_iter(leading.filter_map(|client| Some((client.window()?, client.clone()))));
        leaders.order_by_key(|(window, _)| *window);
        leaders.dedup_by_key(|(window, _)| *window);
        leaders
    }

    /// Moves the clients along with a change to the model.
    ///
    /// When a client selects a window, it goes there alone. When a script does, the clients that showed
    /// the current window go there.
    pub(super) fn follow(&self, before: &Workspaces, after: &Workspaces, actor: Option<&AttachedClient>) {
        for client in self.all.borrow().iter() {
            let is_actor = actor.is_some_and(|actor| actor.id == client.id) && client.may_lead();
            // A client on a session in no window is in the workspace that this change has made for that.
            let adopted = || after.position_of(client.session()).map(|at| at.workspace);
            let workspace =
                client.workspace().or_else(|| adopted().filter(|id| before.current_pane(*id).is_none()));
            let current = workspace.filter(|_| is_actor).and_then(|id| after.current_pane(id));
            client
                .go(current.map_or_else(|| client.next_place(before, after, actor.is_none()), Shown::Window));
        }
    }

    /// All clients, in the order of their ids.
    pub(super) fn describe(&self, model: &Workspaces) -> Vec<Attached> {
        let mut described = Vec::from_iter(self.all().iter().map(|client| client.describe(model)));
        described.order_by_key(|client| client.id);
        described
    }
}
