//! What a change to the workspaces means for the sessions in them.

use pterm_proto::SessionId;
use pterm_proto::view::Notice;
use pterm_proto::workspace::Window;

use crate::server::Server;
use crate::workspace::{ModelChanges, Workspaces};

/// The model has changed already, and the published overview has not.
pub fn carry_out(server: &Server, before: &Workspaces, changes: &ModelChanges) {
    label(server, changes);
    changes.windows.iter().for_each(|window| resize_changed_panes(server, window));
    tell_old_clients(server, before, changes);
}

/// Tells each session its workspace's name and its window's number, for lists to show.
pub fn label(server: &Server, changes: &ModelChanges) {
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
    resize(server, window, |session| {
        let was = overview.window(window.id).and_then(|old| size_in(old, session));
        let is_sized = server.sessions.get(session).is_some_and(|handle| handle.get().viewers().has_sizer());
        was != size_in(window, session) && !is_sized
    });
}

pub fn resize(server: &Server, window: &Window, chosen: impl Fn(SessionId) -> bool) {
    for pane in window.panes.iter().filter(|pane| chosen(pane.session)) {
        if let Some(put_off) = &mut *server.workspaces.put_off() {
            put_off.push(pane.session);
            continue;
        }
        let handle = server.sessions.get(pane.session);
        handle.into_iter().for_each(|handle| handle.get().resize(pane.rect.size().clamped()));
    }
}

/// A client of release 0.1.0 hears of its layout through the view of each pane.
fn tell_old_clients(server: &Server, before: &Workspaces, changes: &ModelChanges) {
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
