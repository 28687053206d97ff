//! Freeing the panes of programs that have ended.

use pterm_proto::SessionId;

use super::{rules, update};
use crate::server::Server;
use crate::session::Handle;

/// Decides, once for each end of a program, whether its pane stays.
pub fn close_ended_panes(server: &Server) {
    let mut ended = Vec::new();
    for at in server.workspaces.get().positions() {
        let Some(handle) = server.sessions.get(at.session) else { continue };
        let (session, model) = (handle.get(), server.workspaces.get());
        let run = session.record().starts;
        if session.is_over() && session.record().run.end.is_some() && model.kept_run(at) != run {
            ended.push((at, rules::remains(server, at, &session).then_some(run)));
        }
    }
    if !ended.is_empty() {
        update(server, None, |editor| {
            for (at, kept_run) in ended {
                match kept_run {
                    Some(run) => editor.keep(at, run),
                    None => editor.close(at.session),
                }
            }
        });
    }
}

pub fn close_pane(server: &Server, session: SessionId) {
    if server.workspaces.get().position_of(session).is_some() {
        update(server, None, |editor| editor.close(session));
    }
}

/// Lets a session keep its pane whatever its program's end was, as after a restart that failed.
pub fn keep_pane(server: &Server, handle: &Handle) {
    let (at, run) = (server.workspaces.get().position_of(handle.id), handle.get().record().starts);
    at.into_iter().for_each(|at| update(server, None, |editor| editor.keep(at, run)));
}
