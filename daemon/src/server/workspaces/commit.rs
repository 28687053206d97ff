//! Making an edited model the daemon's own.

use pterm_proto::SessionId;
use pterm_proto::workspace::WindowId;

use super::rules::DaemonContext;
use super::sessions;
use crate::server::clients::AttachedClient;
use crate::server::{Server, publisher, tmux};
use crate::workspace::{Editor, ModelChanges, Workspaces};

/// Makes `after` the model. Returns the sessions that lost their pane.
pub fn commit(server: &Server, after: Workspaces, actor: Option<&AttachedClient>) -> Vec<SessionId> {
    let (change, remainder) = adopt(server, after, actor);
    drop(remainder);
    change.publish(server)
}

/// Like [`commit`], and leaves the slow part to the caller.
pub fn commit_in_part<'a>(
    server: &'a Server,
    after: Workspaces,
    actor: Option<&AttachedClient>,
) -> (Vec<SessionId>, Remainder<'a>) {
    let (change, remainder) = adopt(server, after, actor);
    (change.publish(server), remainder)
}

/// The slow part of a commit: storing the model, and resizing sessions. Dropping this does that.
pub struct Remainder<'a> {
    server: &'a Server,
    store: Store,
    resized: Vec<(WindowId, SessionId)>,
}

/// When the model goes to its file.
enum Store {
    Never,
    Soon,
    Now,
}

impl Drop for Remainder<'_> {
    fn drop(&mut self) {
        match self.store {
            Store::Never => {}
            Store::Soon => self.server.workspaces.store_soon(),
            Store::Now => self.server.workspaces.store(),
        }
        // The model may have changed again, so the sizes are looked up only now.
        for panes in self.resized.chunk_by(|one, other| one.0 == other.0) {
            let Some(window) = self.server.workspaces.get().window(panes[0].0) else { continue };
            sessions::resize(self.server, &window, |session| panes.contains(&(window.id, session)));
        }
    }
}

/// A change that the clients have yet to hear of.
struct Unpublished {
    before: Workspaces,
    changes: ModelChanges,
}

impl Unpublished {
    fn publish(mut self, server: &Server) -> Vec<SessionId> {
        sessions::tell_old_clients(server, &self.before, &self.changes);
        let evicted = std::mem::take(&mut self.changes.evicted);
        publisher::publish(server, self.changes);
        tmux::stop_ended_sets(server);
        evicted
    }
}

/// Replaces the model, once the clients have followed it and their windows have their sizes.
fn adopt<'a>(
    server: &'a Server,
    after: Workspaces,
    actor: Option<&AttachedClient>,
) -> (Unpublished, Remainder<'a>) {
    actor.into_iter().for_each(|client| server.clients.promote(client));
    server.clients.follow(&server.workspaces.get(), &after, actor);
    let context = DaemonContext::of_server(server);
    let mut editor = Editor::new(&after, &context);
    for (window, leader) in server.clients.leaders() {
        editor.fit(window, leader.size(), leader.wants_titles());
    }
    let before = server.workspaces.replace(editor.finish());
    let changes = server.workspaces.get().changes_since(&before);
    sessions::label(server, &changes);

    let mut resized = sessions::in_changed_panes(server, &changes);
    if let Some(client) = actor.filter(|client| !client.peer.identity.read_only)
        && let Some(window) = client.window().and_then(|id| server.workspaces.get().window(id))
    {
        resized.extend(window.panes.iter().map(|pane| (window.id, pane.session)));
    }
    let store = if changes.is_empty() {
        Store::Never
    } else if actor.is_some() && changes.windows.is_empty() && changes.removed_windows.is_empty() {
        // A person who switches windows waits to see the new one, and not for the disk.
        Store::Soon
    } else {
        Store::Now
    };
    (Unpublished { before, changes }, Remainder { server, store, resized })
}
