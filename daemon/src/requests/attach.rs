//! An attached client: its arrival, what it is switched to, and the orders that it is sent.

use std::rc::Rc;

use pterm_proto::overview::{Attach, ClientId, Order, Switch, Tell};
use pterm_proto::peer::Kind;
use pterm_proto::reply::Reply;
use pterm_proto::view::{Feed, Frame, Notice};
use pterm_proto::workspace::WindowId;
use pterm_proto::{ErrorCode, Result, SessionId};

use super::destination::{self, Arrived};
use super::overview::Updates;
use super::view::whole_frame;
use crate::server::tmux::SettingsWatch;
use crate::server::workspaces::{self, targets};
use crate::server::{AttachedClient, Server, ServerCall, Shown, allow};
use crate::session::Viewer;

/// The longest terminal path or type that is kept, since every subscriber is sent it.
const MAX_DETAIL_BYTES: usize = 256;

pub async fn attach(call: &ServerCall, mut request: Attach) -> Result<Reply> {
    let server = &call.server;
    if !request.reconnect
        && let Some(outer) = EnclosingViewer::find(call)?
    {
        let client = if let EnclosingViewer::Client(client) = &outer { Some(&**client) } else { None };
        let size = client.map_or(request.size, AttachedClient::size);
        let switch =
            async { outer.switch(call, &destination::find(call, client, &request.to, size).await?).await };
        return server.shutdown.delay(switch).await.map(|()| Reply::Done);
    }
    let arrival = async {
        let arrived = destination::find(call, None, &request.to, request.size).await?;
        if !request.reconnect {
            destination::prepare(call, &arrived).await?;
        }
        Ok(arrived.handle)
    };
    let handle = server.shutdown.delay(arrival).await?;
    let shown = Shown::of(&server.workspaces.get(), handle.id);
    if request.detach_others && !call.peer.identity.read_only {
        detach_others(call, shown);
    }
    for detail in [&mut request.tty, &mut request.term] {
        detail.truncate(detail.floor_char_boundary(MAX_DETAIL_BYTES));
    }
    let is_back = request.reconnect;
    let (client, mut orders) = server.clients.add(call.peer.clone(), request, shown);
    let _presence = AttachGuard(server, &client);
    match is_back {
        true => workspaces::update(server, None, |_| ()),
        false => show(server, &client, handle.id),
    }
    let (fed, server) = (client.clone(), server.clone());
    call.on_feed(move |feed| {
        if let Feed::Size(size) = feed {
            workspaces::note_size(&server, &fed, size);
        }
    });
    let mut updates = Updates::new(call, Some(client.id));
    let mut settings = SettingsWatch::new(&call.server, &client);
    call.unless_cancelled(async {
        let mut window = client.window();
        loop {
            // An order may be about a session of which the updates before it tell.
            let mut reply = tokio::select! {
                biased;
                update = updates.next() => update,
                settings = settings.next() => Reply::Order(Order::Settings(settings)),
                Some(order) = orders.recv() => Reply::Order(order),
            };
            if let Reply::Update(update) = &mut reply
                && let Some(own) = update.changed.clients.iter().find(|other| other.id == client.id)
                && std::mem::replace(&mut window, own.window) != own.window
            {
                update.screens = own.window.map_or(Vec::new(), |window| screens_of(call, window));
            }
            call.send(reply).await?;
        }
    })
    .await
}

/// What the visible panes of a window show. A large window leaves that to its views, which send it in parts.
fn screens_of(call: &ServerCall, window: WindowId) -> Vec<(SessionId, Frame)> {
    const MAX_CELLS: usize = 40_000;
    let Some(window) = call.server.workspaces.get().window(window) else { return Vec::new() };
    let (mut screens, mut cells) = (Vec::new(), 0);
    for handle in window.visible_panes().filter_map(|pane| call.by_id(pane.session).ok()) {
        let mut session = handle.get();
        let size = session.screen().size();
        cells += usize::from(size.cols) * usize::from(size.rows);
        if cells <= MAX_CELLS {
            screens.extend(whole_frame(&mut session).map(|frame| (handle.id, frame)));
        }
    }
    screens
}

/// Takes a client off the list when its call ends.
struct AttachGuard<'a>(&'a Server, &'a AttachedClient);

impl Drop for AttachGuard<'_> {
    fn drop(&mut self) {
        workspaces::note_leaving(self.0, self.1);
    }
}

/// Has a client show a session, which becomes the active one of its window.
pub fn show(server: &Server, client: &AttachedClient, session: SessionId) {
    let (at, came_from) = (server.workspaces.get().position_of(session), client.workspace());
    client.go(Shown::of(&server.workspaces.get(), session));
    let is_newcomer = server.publisher.overview().client(client.id).is_none();
    workspaces::update(server, Some(client), |editor| {
        if let Some(at) = at.filter(|_| client.may_lead()) {
            editor.focus(at);
            if is_newcomer || came_from != Some(at.workspace) {
                editor.note_attached(at.workspace);
            }
        }
    });
    if client.may_lead() {
        server.session_index.borrow_mut().note_used(session);
    }
}

/// The person who shows the session that a caller runs in.
///
/// Showing a session inside another could feed a screen back into itself, so that person switches instead.
pub enum EnclosingViewer {
    Client(Rc<AttachedClient>),
    /// A client of release 0.1.0, which is known only by its view.
    Viewer(Rc<Viewer>),
}

impl EnclosingViewer {
    /// `None` for a caller outside pterm.
    pub fn find(call: &ServerCall) -> Result<Option<Self>> {
        let Some(enclosing) = targets::enclosing_session(call) else { return Ok(None) };
        let client = nearest_to(&call.server, enclosing.id).map(Self::Client);
        let session = enclosing.get();
        let mut viewers = session.viewers().people();
        let viewer = viewers.find(|viewer| viewer.role.kind == Kind::Person && !viewer.role.read_only);
        // A popup is in no window, so only its view leads to the client that shows it.
        let outer = client.or(viewer.map(|viewer| {
            let client = call.server.clients.on_connection(viewer.role.connection);
            client.map_or(Self::Viewer(viewer.clone()), Self::Client)
        }));
        outer.map(Some).ok_or_else(|| {
            ErrorCode::Invalid.because(format!(
                "this runs inside session {:?}, and no attached terminal shows that, so there is none to switch: \
                 attach from outside pterm (with PTERM_SESSION_ID unset)",
                session.name()
            ))
        })
    }

    pub async fn switch(&self, call: &ServerCall, arrived: &Arrived) -> Result<()> {
        match self {
            Self::Client(client) => {
                destination::prepare(call, arrived).await?;
                show(&call.server, client, arrived.handle.id);
            }
            Self::Viewer(viewer) => viewer.tell(&Notice::Switch(arrived.handle.id)),
        }
        Ok(())
    }
}

pub fn detach_others(call: &ServerCall, shown: Shown) {
    const REASON: &str = "another client took over";
    let workspace = shown.position().map(|at| at.workspace);
    for client in call.server.clients.all() {
        if workspace.is_some() && client.workspace() == workspace && call.by_id(client.session()).is_ok() {
            let _ = client.tell(Order::Detach(REASON.into()));
        }
    }
    // Pages and clients of release 0.1.0 are known only as viewers.
    let layout = call.server.workspaces.get().shares_of(shown.session());
    for handle in layout.panes().filter_map(|id| call.by_id(id).ok()) {
        let session = handle.get();
        let others =
            session.viewers().people().filter(|viewer| viewer.role.connection != call.peer.connection);
        others.for_each(|viewer| viewer.tell(&Notice::Detach(REASON.into())));
    }
}

pub async fn switch(call: &ServerCall, request: Switch) -> Result<Reply> {
    let client = find_client(call, request.client)?;
    if client.peer.connection != call.peer.connection && call.peer.identity.read_only {
        return Err(ErrorCode::Denied.because("this client is read-only: it cannot switch another"));
    }
    let arrived = destination::find(call, Some(&client), &request.to, client.size()).await?;
    EnclosingViewer::Client(client).switch(call, &arrived).await?;
    Ok(Reply::Location(targets::locate(&call.server, &arrived.handle, None)))
}

pub fn tell(call: &ServerCall, request: Tell) -> Result<Reply> {
    if matches!(request.order, Order::Command(_) | Order::Copy(_) | Order::Prompt(_) | Order::Settings(_)) {
        allow::check_unlimited(call, "an attached client cannot be given commands or copies")?;
    }
    if let Order::Popup(popup) = &request.order {
        call.by_id(popup.session)?;
        // The client has to know of the session before it is told to show it.
        workspaces::update(&call.server, None, |_| ());
    }
    find_client(call, request.client)?.tell(request.order).map(|()| Reply::Done)
}

/// The client with this id. Without one it is the client that is nearest to the caller.
fn find_client(call: &ServerCall, id: Option<ClientId>) -> Result<Rc<AttachedClient>> {
    let mut clients = call.server.clients.all();
    clients.retain(|client| call.by_id(client.session()).is_ok());
    let nearest = || {
        let mut others = clients.iter().filter(|client| client.may_lead());
        let inside = targets::enclosing_session(call).and_then(|handle| nearest_to(&call.server, handle.id));
        inside.filter(|inside| clients.iter().any(|client| client.id == inside.id)).or(others.next().cloned())
    };
    let found = match id {
        Some(id) => clients.iter().find(|client| client.id == id).cloned(),
        None => call.server.clients.on_connection(call.peer.connection).or_else(nearest),
    };
    found.ok_or_else(|| ErrorCode::NotFound.because("no current client: attach a terminal first"))
}

/// The client that typed last among those that show `session`, else among those in its workspace.
fn nearest_to(server: &Server, session: SessionId) -> Option<Rc<AttachedClient>> {
    let at = server.workspaces.get().position_of(session);
    let distance = |client: &Rc<AttachedClient>| match at {
        _ if !client.may_lead() => None,
        Some(at) if client.window() == Some(at.window) => Some(0),
        Some(at) => (client.workspace() == Some(at.workspace)).then_some(1),
        None => (client.session() == session).then_some(0),
    };
    let near = server.clients.all().into_iter().filter_map(|client| Some((distance(&client)?, client)));
    near.min_by_key(|(distance, _)| *distance).map(|(_, client)| client)
}
