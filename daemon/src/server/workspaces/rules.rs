//! What the config and the options say about workspaces, and what else the model asks of the daemon.

use pterm_proto::intent::Target;
use pterm_proto::reply::Ending;
use pterm_proto::reply::State;
use pterm_proto::workspace::{TitleSide, WindowId, Workspace};
use pterm_proto::{ErrorCode, Result, SessionId};

use super::targets;
use crate::server::{Call, Server};
use crate::session::{Session, describe, loss};
use crate::workspace::{Position, SessionFacts, Surroundings};

pub struct Context<'a> {
    server: &'a Server,
    /// The request whose targets are resolved.
    call: Option<&'a Call>,
}

impl<'a> Context<'a> {
    pub fn of_call(call: &'a Call) -> Self {
        Self { server: &call.server, call: Some(call) }
    }

    pub fn of_server(server: &'a Server) -> Self {
        Self { server, call: None }
    }
}

impl Surroundings for Context<'_> {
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

    fn base_index(&self, _workspace: &Workspace) -> u32 {
        0
    }

    fn renumbers(&self, _workspace: &Workspace) -> bool {
        false
    }

    fn titles(&self, _workspace: &Workspace, _window: WindowId) -> Option<TitleSide> {
        None
    }
}

/// Whether a pane stays after its program has ended, so that its last words can be read.
pub fn remains(_server: &Server, _at: Position, session: &Session) -> bool {
    let was_signalled = session.record().run.end.as_ref().is_some_and(|end| end.signal.is_some());
    match describe::ending(session) {
        _ if session.state() == State::Lost || loss::may_be_shutdown(session) => true,
        Some(Ending::Success | Ending::Killed | Ending::Interrupted) => false,
        // A shell exits with the status of its last command, and whoever typed `exit` means to close it.
        Some(Ending::Failure) => !session.record().is_shell() || was_signalled,
        _ => true,
    }
}

/// The variables that a program in this pane gets beyond its caller's. `None` takes one away.
pub fn variables(server: &Server, at: Position) -> Vec<(String, Option<String>)> {
    server.workspaces.get().workspace(at.workspace).map(|workspace| workspace.env).unwrap_or_default()
}
