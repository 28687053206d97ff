//! Finding the session that a request is about.

use pterm_proto::intent::{Location, Target};
use pterm_proto::{ErrorCode, Result, SessionId};

use crate::server::{Server, ServerCall};
use crate::session::Handle;
use crate::sys::ProcessId;
use crate::workspace::PanePosition;

/// The session that `target` stands for. One outside the client's scope counts as missing.
pub fn resolve(call: &ServerCall, target: &Target) -> Result<Handle> {
    let model = call.server.workspaces.get();
    let (kind, position) = match target {
        Target::Here => return here(call),
        Target::Session(name) => return call.lookup(name),
        Target::Pane(id) => ("pane", model.pane(*id)),
        Target::Window(id) => ("window", model.active_pane(*id)),
        Target::Workspace(id) => ("workspace", model.current_pane(*id)),
        Target::WorkspaceName(name) => match model.named(name) {
            Ok(id) => ("workspace", model.current_pane(id)),
            // The hint would name a workspace that may be outside the scope.
            Err(_) if call.peer.identity.scope.is_some() => ("workspace", None),
            Err(error) => return Err(error),
        },
    };
    let gone = || ErrorCode::NotFound.because(format!("can't find that {kind}: it may have been closed"));
    position.and_then(|at| call.by_id(at.session).ok()).ok_or_else(gone)
}

fn here(call: &ServerCall) -> Result<Handle> {
    let focus = call.server.clients.on_connection(call.peer.connection).map(|client| client.session());
    let session = focus.or_else(|| enclosing_session(call).map(|handle| handle.id));
    call.by_id(
        session
            .ok_or_else(|| ErrorCode::Invalid.because("this runs in no session: give a session's name"))?,
    )
}

/// The live session that the caller runs in, by its variables or else by its ancestors.
pub fn enclosing_session(call: &ServerCall) -> Option<Handle> {
    let variable = |name| call.peer.caller.var(name).and_then(|value| value.to_str());
    let claimed =
        variable("PTERM_SESSION_ID").and_then(|id| call.server.sessions.get(SessionId(id.parse().ok()?)));
    // The variables may be those of another daemon's session, or from before a rename.
    let is_true = |handle: &Handle| {
        let session = handle.get();
        session.is_live() && variable("PTERM_SESSION") == Some(session.name())
    };
    claimed.filter(is_true).or_else(|| {
        let lineage = ProcessId::find(call.peer.pid).map(ProcessId::lineage).unwrap_or_default();
        let is_ancestor = |handle: &Handle| {
            handle.get().running().is_some_and(|program| lineage.contains(&program.process().pid))
        };
        call.server.sessions.all().into_iter().find(is_ancestor)
    })
}

/// Where a session is, or `fallback` if it has no pane.
pub fn locate(server: &Server, handle: &Handle, fallback: Option<PanePosition>) -> Location {
    let at = server.workspaces.get().position_of(handle.id).or(fallback);
    (Location::default()
        .session(handle.id)
        .name(handle.get().name())
        .version(server.publisher.overview().version))
    .pane(at.map(|at| at.pane))
    .window(at.map(|at| at.window))
    .workspace(at.map(|at| at.workspace))
}
