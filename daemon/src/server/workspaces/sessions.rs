//! What a change to the workspaces means for the sessions in them.

use pterm_proto::SessionId;
use pterm_proto::view::Notice;
use pterm_proto::workspace::{Window, WindowId};

use crate::server::Server;
use crate::workspace::{ModelChanges, Workspaces};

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

/// The sessions whose pane has another size than in the published overview.
///
/// A session whose pane stays as it was keeps a size that `pterm resize` gave it. So does one with a
/// viewer that sizes it on its own, as a phone or a client of release 0.1.0 does.
pub fn in_changed_panes(server: &Server, changes: &ModelChanges) -> Vec<(WindowId, SessionId)> {
    let (overview, mut changed) = (server.publisher.overview(), Vec::new());
    for window in &changes.windows {
        let old_panes = overview.window(window.id).map_or(&[][..], |old| &old.panes);
        for pane in &window.panes {
            let was = old_panes.iter().find(|old| old.session == pane.session).map(|old| old.rect.size());
            let is_sized =
                server.sessions.get(pane.session).is_some_and(|handle| handle.get().viewers().has_sizer());
            if was != Some(pane.rect.size()) && !is_sized {
                changed.push((window.id, pane.session));
            }
        }
    }
    changed
}

pub fn resize(server: &Server, window: &Window, chosen: impl Fn(SessionId) -> bool) {
    for pane in window.panes.iter().filter(|pane| chosen(pane.session)) {
        let handle = server.sessions.get(pane.session);
        handle.into_iter().for_each(|handle| handle.get().resize(pane.rect.size().clamped()));
    }
}

/// A client of release 0.1.0 hears of its layout through the view of each pane.
pub fn tell_old_clients(server: &Server, before: &Workspaces, changes: &ModelChanges) {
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
