//! The workspace model at work in the daemon: each change to it is stored, carried out on the sessions,
//! and published to the clients.

mod closing;
mod commit;
mod placement;
mod recover;
mod rules;
mod sessions;
mod stored;
pub mod targets;

pub use closing::{close_ended_panes, close_pane, keep_pane};
use commit::commit;
pub use placement::{Placement, caller_for};
use pterm_proto::{ErrorCode, Result, SessionId, Size};
pub(super) use recover::recover;
use rules::DaemonContext;
pub use stored::StoredWorkspaces;

use super::clients::AttachedClient;
use super::{Server, ServerCall};
use crate::workspace::{Editor, Workspaces};

/// Changes the model for a request. Returns what `change` did, and the sessions that lost their pane.
///
/// No session may be borrowed meanwhile, here or in the other functions that change the model.
pub fn edit<T>(
    call: &ServerCall,
    change: impl FnOnce(&mut Editor) -> Result<T>,
) -> Result<(T, Vec<SessionId>)> {
    let actor = call.server.clients.on_connection(call.peer.connection);
    let (outcome, after) = try_edit(call, change)?;
    Ok((outcome, commit(&call.server, after, actor.as_deref())))
}

/// The model as `change` would leave it, if that is within the client's scope.
fn try_edit<T>(call: &ServerCall, change: impl FnOnce(&mut Editor) -> Result<T>) -> Result<(T, Workspaces)> {
    let (before, context) = (call.server.workspaces.get(), DaemonContext::of_call(call));
    let actor = call.server.clients.on_connection(call.peer.connection);
    let mut editor = begin(&before, &context, actor.as_deref());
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
pub fn update(server: &Server, actor: Option<&AttachedClient>, change: impl FnOnce(&mut Editor)) {
    let after = {
        let (before, context) = (server.workspaces.get(), DaemonContext::of_server(server));
        let mut editor = begin(&before, &context, actor);
        change(&mut editor);
        editor.finish()
    };
    commit(server, after, actor);
}

/// A client that acts makes its own window the current one first, which operations then count from.
fn begin<'a>(
    before: &'a Workspaces,
    context: &'a DaemonContext,
    actor: Option<&AttachedClient>,
) -> Editor<'a> {
    let mut editor = Editor::new(before, context);
    if let Some(window) = actor.filter(|client| client.may_lead()).and_then(AttachedClient::window) {
        editor.select_window(window);
    }
    editor
}

/// Notes that a client's person typed. The window then has that client's size, and is the current one.
pub fn note_typing(server: &Server, client: &AttachedClient) {
    let overview = server.publisher.overview();
    let Some(window) = client.window().and_then(|id| overview.window(id)) else { return };
    let is_current = overview.workspace(window.workspace).is_some_and(|item| item.current == window.id);
    if (is_current || !client.may_lead()) && server.clients.is_latest(client) {
        return sessions::resize(server, window, |_| true);
    }
    drop(overview);
    update(server, Some(client), |_| ());
}

/// Notes a client's new size. Its window takes that if it has this client's size, or no other client.
pub fn note_size(server: &Server, client: &AttachedClient, size: Size) {
    client.set_size(size);
    update(server, Some(client).filter(|client| server.clients.is_alone(client)), |_| ());
}

/// Takes a client off the list. Its window then has the size of the next one.
pub fn note_leaving(server: &Server, client: &AttachedClient) {
    server.clients.remove(client);
    update(server, None, |_| ());
}
