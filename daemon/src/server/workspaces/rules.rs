//! What the config and the options say about workspaces, and what else the model asks of the daemon.

use pterm_proto::intent::Target;
use pterm_proto::reply::Ending;
use pterm_proto::reply::State;
use pterm_proto::tmux::Owner;
use pterm_proto::workspace::{TitleSide, WindowId, Workspace};
use pterm_proto::{ErrorCode, Result, SessionId};

use super::targets;
use crate::server::{Server, ServerCall, tmux};
use crate::session::{Session, describe, loss};
use crate::workspace::{ModelContext, PanePosition, SessionFacts};

pub struct DaemonContext<'a> {
    server: &'a Server,
    /// The request whose targets are resolved.
    call: Option<&'a ServerCall>,
}

impl<'a> DaemonContext<'a> {
    pub fn of_call(call: &'a ServerCall) -> Self {
        Self { server: &call.server, call: Some(call) }
    }

    pub fn of_server(server: &'a Server) -> Self {
        Self { server, call: None }
    }
}

impl ModelContext for DaemonContext<'_> {
    fn resolve(&self, target: &Target) -> Result<SessionId> {
        let call = self.call.ok_or_else(|| ErrorCode::Failed.because("only a request can name a target"))?;
        targets::resolve(call, target).map(|handle| handle.id)
    }

    fn facts(&self, session: SessionId) -> SessionFacts {
        let Some(handle) = self.server.sessions.get(session) else { return SessionFacts::default() };
        let session = handle.get();
        SessionFacts {
            name: session.name().into(),
            cwd: session.record().cwd.to_string_lossy().into(),
            size: session.screen().size(),
            ended_run: if session.is_over() { session.record().starts } else { 0 },
        }
    }

    fn base_index(&self, workspace: &Workspace) -> u32 {
        let option = tmux::workspace_option(self.server, workspace, "base-index");
        // A tool that made a workspace through tmux expects what `show-options` says.
        let default = if workspace.tmux { 0 } else { self.server.shared.config.base_index };
        option.and_then(|index| index.parse().ok()).unwrap_or(default)
    }

    fn renumbers(&self, workspace: &Workspace) -> bool {
        tmux::workspace_option(self.server, workspace, "renumber-windows").is_some_and(|value| value == "on")
    }

    fn titles(&self, workspace: &Workspace, window: WindowId) -> Option<TitleSide> {
        match &*tmux::option(self.server, workspace, &[Owner::Window(window)], "pane-border-status")? {
            "top" => Some(TitleSide::Top),
            "bottom" => Some(TitleSide::Bottom),
            _ => None,
        }
    }
}

/// Whether a pane stays after its program has ended, so that its last words can be read.
pub fn remains(server: &Server, at: PanePosition, session: &Session) -> bool {
    let was_signalled = session.record().run.end.as_ref().is_some_and(|end| end.signal.is_some());
    match describe::ending(session) {
        _ if session.state() == State::Lost || loss::may_be_shutdown(session) => true,
        _ if let Some(remains) = tmux::remains(server, at, session.record()) => remains,
        Some(Ending::Success | Ending::Killed | Ending::Interrupted) => false,
        // A shell exits with the status of its last command, and whoever typed `exit` means to close it.
        Some(Ending::Failure) => !session.record().is_shell() || was_signalled,
        _ => true,
    }
}

/// The variables that a program in this pane gets beyond its caller's. `None` takes one away.
pub fn variables(server: &Server, at: PanePosition) -> Vec<(String, Option<String>)> {
    let Some(workspace) = server.workspaces.get().workspace(at.workspace) else { return Vec::new() };
    [tmux::variables(server, &workspace), workspace.env].concat()
}
