//! The workspace model at work in the daemon: each change to it is stored, carried out on the sessions,
//! and published to the clients.

mod closing;
mod placement;
mod recover;
mod rules;
pub mod targets;

use std::cell::{Ref, RefCell};

pub use closing::{close_ended_panes, close_pane};
pub use placement::{Placement, caller_for};
use pterm_proto::home::Home;
use pterm_proto::view::Notice;
use pterm_proto::workspace::Window;
use pterm_proto::{ErrorCode, Result, SessionId, Size};
pub(super) use recover::recover;
use rules::Context;

use super::clients::Client;
use super::{Call, Server, publisher};
use crate::store::state_file::StateFile;
use crate::workspace::{Changes, Editor, Workspaces};

/// The model, and the file that it is kept in.
pub struct StoredWorkspaces {
    model: RefCell<Workspaces>,
    file: RefCell<StateFile>,
}

impl StoredWorkspaces {
    /// It is empty until [`recover`] has run.
    pub fn new(home: &Home) -> Self {
        Self { model: RefCell::default(), file: StateFile::new(home.state.join("workspaces")).into() }
    }

    /// The borrow must end before the next change.
    pub fn get(&self) -> Ref<'_, Workspaces> {
        self.model.borrow()
    }

    fn store(&self) {
        if let Err(error) = self.file.borrow_mut().store(&self.get().to_stored()) {
            tracing::debug!("cannot store the workspaces: {error}");
        }
    }
}

/// Changes the model for a request. Returns what `change` did, and the sessions that lost their pane.
///
/// No session may be borrowed meanwhile, here or in the other functions that change the model.
pub fn edit<T>(call: &Call, change: impl FnOnce(&mut Editor) -> Result<T>) -> Result<(T, Vec<SessionId>)> {
    let actor = call.server.clients.on_connection(call.peer.connection);
    let (outcome, after) = try_edit(call, change)?;
    Ok((outcome, commit(&call.server, after, actor.as_deref())))
}

/// The model as `change` would leave it, if that is within the client's scope.
fn try_edit<T>(call: &Call, change: impl FnOnce(&mut Editor) -> Result<T>) -> Result<(T, Workspaces)> {
    let (before, context) = (call.server.workspaces.get(), Context::of_call(call));
    let mut editor = Editor::new(&before, &context);
    let actor = call.server.clients.on_connection(call.peer.connection).filter(|client| client.may_lead());
    actor.and_then(|client| client.window()).into_iter().for_each(|window| editor.select_window(window));
    let outcome = change(&mut editor)?;
    let after = editor.finish();
    if call.peer.identity.scope.is_some() {
        let changes = after.changes_since(&before);
        let windows = changes.windows.iter().map(|window| window.id).chain(changes.removed_windows);
        if windows.flat_map(|id| before.panes_of(id)).any(|at| call.by_id(at.session).is_err()) {
            return Err(
                ErrorCode::Denied.because("that changes a window with sessions outside this client's scope")
            );
        }
    }
    Ok((outcome, after))
}

/// Changes the model with no request behind it. `actor` is the client whose doing it is, if any.
pub fn update(server: &Server, actor: Option<&Client>, change: impl FnOnce(&mut Editor)) {
    let after = {
        let (before, context) = (server.workspaces.get(), Context::of_server(server));
        let mut editor = Editor::new(&before, &context);
        let shown = actor.filter(|client| client.may_lead()).and_then(Client::window);
        shown.into_iter().for_each(|window| editor.select_window(window));
        change(&mut editor);
        editor.finish()
    };
    commit(server, after, actor);
}

/// Notes that a client's person typed. The window then has that client's size, and is the current one.
pub fn note_typing(server: &Server, client: &Client) {
    let overview = server.publisher.overview();
    let Some(window) = client.window().and_then(|id| overview.window(id)) else { return };
    let is_current = overview.workspace(window.workspace).is_some_and(|item| item.current == window.id);
    if (is_current || !client.may_lead()) && server.clients.is_latest(client) {
        return resize_sessions(server, window, |_| true);
    }
    drop(overview);
    update(server, Some(client), |_| ());
}

/// Notes a client's new size. Its window takes that if it has this client's size, or no other client.
pub fn note_size(server: &Server, client: &Client, size: Size) {
    client.set_size(size);
    update(server, Some(client).filter(|client| server.clients.is_alone(client)), |_| ());
}

/// Takes a client off the list. Its window then has the size of the next one.
pub fn note_leaving(server: &Server, client: &Client) {
    server.clients.remove(client);
    update(server, None, |_| ());
}

/// Makes `after` the model, once the clients have followed it and their windows have their sizes.
fn commit(server: &Server, after: Workspaces, actor: Option<&Client>) -> Vec<SessionId> {
    actor.into_iter().for_each(|client| server.clients.promote(client));
    server.clients.follow(&server.workspaces.get(), &after, actor);
    let context = Context::of_server(server);
    let mut editor = Editor::new(&after, &context);
    for (window, leader) in server.clients.leaders() {
        editor.fit(window, leader.size(), leader.wants_titles());
    }
    let before = server.workspaces.model.replace(editor.finish());
    let mut changes = server.workspaces.get().changes_since(&before);
    if !changes.is_empty() {
        server.workspaces.store();
        label_sessions(server, &changes);
        changes.windows.iter().for_each(|window| resize_changed_panes(server, window));
        tell_old_clients(server, &before, &changes);
    }
    let led = actor
        .filter(|client| !client.peer.identity.read_only)
        .and_then(|client| server.workspaces.get().window(client.window()?));
    led.iter().for_each(|window| resize_sessions(server, window, |_| true));
    let evicted = std::mem::take(&mut changes.evicted);
    publisher::publish(server, changes);
    evicted
}

/// Tells each session its workspace's name and its window's number, for lists to show.
fn label_sessions(server: &Server, changes: &Changes) {
    let (model, overview) = (server.workspaces.get(), server.publisher.overview());
    let renamed = changes
        .workspaces
        .iter()
        .filter(|new| overview.workspace(new.id).is_some_and(|old| old.name != new.name));
    let in_renamed =
        Vec::from_iter(renamed.flat_map(|item| model.windows_of(item.id)).filter_map(|id| model.window(id)));
    for window in changes.windows.iter().chain(&in_renamed) {
        let label = model.workspace(window.workspace).map(|workspace| (workspace.name, window.index));
        for handle in window.panes.iter().filter_map(|pane| server.sessions.get(pane.session)) {
            handle.get().set_window(label.clone());
        }
    }
    changes
        .evicted
        .iter()
        .filter_map(|id| server.sessions.get(*id))
        .for_each(|handle| handle.get().set_window(None));
}

/// A session whose pane stays as it was keeps a size that `pterm resize` gave it. So does one with a
/// viewer that sizes it on its own, as a phone or a client of release 0.1.0 does.
fn resize_changed_panes(server: &Server, window: &Window) {
    let overview = server.publisher.overview();
    let size_in = |window: &Window, session| {
        window.panes.iter().find(|pane| pane.session == session).map(|pane| pane.rect.size())
    };
    resize_sessions(server, window, |session| {
        let was = overview.window(window.id).and_then(|old| size_in(old, session));
        let is_sized = server.sessions.get(session).is_some_and(|handle| handle.get().viewers().has_sizer());
        was != size_in(window, session) && !is_sized
    });
}

fn resize_sessions(server: &Server, window: &Window, chosen: impl Fn(SessionId) -> bool) {
    for pane in window.panes.iter().filter(|pane| chosen(pane.session)) {
        let handle = server.sessions.get(pane.session);
        handle.into_iter().for_each(|handle| handle.get().resize(pane.rect.size().clamped()));
    }
}

/// A client of release 0.1.0 hears of its layout through the view of each pane.
fn tell_old_clients(server: &Server, before: &Workspaces, changes: &Changes) {
    let placed = changes.windows.iter().flat_map(|window| &window.panes).map(|pane| pane.session);
    for handle in placed.chain(changes.evicted.iter().copied()).filter_map(|id| server.sessions.get(id)) {
        let session = handle.get();
        if session.viewers().attached() > 0 {
            let layout = server.workspaces.get().shares_of(handle.id);
            if layout != before.shares_of(handle.id) {
                session.viewers().tell(&Notice::Layout(layout));
            }
        }
    }
}
