//! What happened in a set between two overviews. Hooks and control mode both report these.

use pterm_proto::overview::{Attached, Overview};
use pterm_proto::reply::State;
use pterm_proto::workspace::{Pane, Window, Workspace};

/// Something that happened, with what it happened to. What has gone is as it last was.
pub struct HookEvent<'a> {
    /// The name of its hook. `pane-exited` also stands for `pane-died`, since an option tells them apart.
    pub name: &'static str,
    pub workspace: &'a Workspace,
    pub window: Option<&'a Window>,
    pub pane: Option<&'a Pane>,
    pub client: Option<&'a Attached>,
}

pub fn between<'a>(before: &'a Overview, after: &'a Overview, set: &str) -> Vec<HookEvent<'a>> {
    let mut events = Vec::new();
    let own = |overview: &'a Overview, id| overview.workspace(id).filter(|workspace| workspace.set == set);
    let has_exited = |pane: &Pane| {
        let is_over = |overview: &Overview| {
            let session = overview.session(pane.session).filter(|session| session.state == State::Exited);
            session.is_some_and(|session| session.exit_code.or(session.signal).is_some())
        };
        is_over(after) && !is_over(before)
    };
    let mut add = |name, happened: bool, workspace: Option<&'a Workspace>, window, pane, client| {
        events.extend(workspace.filter(|_| happened).map(|workspace| HookEvent {
            name,
            workspace,
            window,
            pane,
            client,
        }));
    };
    for workspace in &after.workspaces {
        let (old, workspace) = (before.workspace(workspace.id), own(after, workspace.id));
        let differs =
            |test: fn(&Workspace, &Workspace) -> bool| old.zip(workspace).is_some_and(|(a, b)| test(a, b));
        let current = workspace.and_then(|workspace| after.window(workspace.current));
        add("session-created", old.is_none(), workspace, None, None, None);
        add("session-renamed", differs(|a, b| a.name != b.name), workspace, None, None, None);
        add("session-window-changed", differs(|a, b| a.current != b.current), workspace, current, None, None);
    }
    for window in &after.windows {
        let (old, workspace) = (before.window(window.id), own(after, window.workspace));
        let differs = |test: fn(&Window, &Window) -> bool| old.is_some_and(|old| test(old, window));
        for (name, happened) in [
            ("window-linked", old.is_none_or(|old| old.workspace != window.workspace)),
            ("window-renamed", differs(|a, b| a.name != b.name)),
            ("window-resized", differs(|a, b| a.size != b.size)),
            ("window-layout-changed", differs(|a, b| a.cells != b.cells || a.zoomed != b.zoomed)),
            ("window-pane-changed", differs(|a, b| a.active != b.active)),
        ] {
            add(name, happened, workspace, Some(window), None, None);
        }
        for pane in &window.panes {
            let (was, Some(is)) = (before.session(pane.session), after.session(pane.session)) else {
                continue;
            };
            let old_title =
                before.pane(pane.id).map(|(_, old)| old.title.as_ref().or(was.map(|was| &was.title)));
            for (name, happened) in [
                ("pane-exited", has_exited(pane)),
                (
                    "pane-title-changed",
                    old_title.is_some_and(|old| old != pane.title.as_ref().or(Some(&is.title))),
                ),
                ("alert-bell", is.attention && was.is_none_or(|was| !was.attention)),
            ] {
                add(name, happened, workspace, Some(window), Some(pane), None);
            }
        }
    }
    for window in &before.windows {
        let workspace = own(before, window.workspace);
        for pane in window.panes.iter().filter(|pane| after.pane(pane.id).is_none()) {
            add("pane-exited", has_exited(pane), workspace, Some(window), Some(pane), None);
        }
        let has_left = after.window(window.id).is_none_or(|new| new.workspace != window.workspace);
        add("window-unlinked", has_left, workspace, Some(window), None, None);
    }
    for client in &after.clients {
        let (old, workspace) = (before.client(client.id), client.workspace.and_then(|id| own(after, id)));
        for (name, happened) in [
            ("client-session-changed", old.is_none_or(|old| old.workspace != client.workspace)),
            ("client-attached", old.is_none()),
            ("client-resized", old.is_some_and(|old| old.size != client.size)),
        ] {
            add(name, happened, workspace, None, None, Some(client));
        }
    }
    for client in before.clients.iter().filter(|client| after.client(client.id).is_none()) {
        add(
            "client-detached",
            true,
            client.workspace.and_then(|id| own(before, id)),
            None,
            None,
            Some(client),
        );
    }
    for workspace in &before.workspaces {
        add(
            "session-closed",
            after.workspace(workspace.id).is_none(),
            own(before, workspace.id),
            None,
            None,
            None,
        );
    }
    events
}
