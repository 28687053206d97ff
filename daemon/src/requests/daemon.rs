//! Requests about the daemon itself.

use pterm_proto::reply::{Daemon, Reply};
use pterm_proto::request::StopDaemon;
use pterm_proto::{ErrorCode, Result};

use crate::server::{self, ServerCall};
use crate::{limits, sys};

/// How many sessions' losses a status names.
const MAX_LOSSES: usize = 8;

pub fn status(call: &ServerCall) -> Reply {
    let (server, shared) = (&call.server, &call.server.shared);
    let sessions = call.sessions();
    let losses = sessions.iter().flat_map(|handle| {
        let session = handle.get();
        Vec::from_iter(
            session.transcript().losses().iter().map(|loss| format!("session {:?}: {loss}", session.name())),
        )
    });
    let orphans = shared.keeper.orphans();
    let keeper_note = (orphans > 0).then(|| {
        format!("a keeper was killed, so the exit status of {orphans} running programs will be unknown")
    });
    let stopped_note = shared.keeper.stopped_note();
    let notes: Vec<String> = server
        .notes
        .borrow()
        .iter()
        .cloned()
        .chain(stopped_note)
        .chain(keeper_note)
        .chain(losses.take(MAX_LOSSES))
        .collect();
    let status = Daemon::default()
        .pid(std::process::id())
        .pids(
            [std::process::id(), shared.keeper.pid()].into_iter().filter(|pid| *pid != 0).collect::<Vec<_>>(),
        )
        .version(env!("CARGO_PKG_VERSION"))
        .sessions(sessions.iter().filter(|handle| handle.get().is_live()).count() as u64)
        .limits(limits::table(&shared.config))
        .started_at(server.started_at)
        .socket(shared.home.socket().to_string_lossy())
        .state_dir(shared.home.state.to_string_lossy())
        .sandbox(sys::sandbox())
        .notes(notes);
    Reply::Daemon(Box::new(status))
}

pub async fn stop(call: &ServerCall, request: StopDaemon) -> Result<Reply> {
    check_unscoped(call)?;
    let live = call.server.sessions.live_count();
    if live > 0 && !request.kill {
        let sessions = if live == 1 { "1 session is".into() } else { format!("{live} sessions are") };
        return Err(ErrorCode::Busy.because(format!(
            "{sessions} live: `pterm daemon stop --kill` ends everything, `pterm daemon restart` nothing"
        )));
    }
    server::stop(&call.server).await;
    Ok(Reply::Done)
}

pub async fn restart(call: &ServerCall) -> Result<Reply> {
    check_unscoped(call)?;
    server::restart(&call.server).await.map(|()| Reply::Done)
}

fn check_unscoped(call: &ServerCall) -> Result<()> {
    match call.peer.identity.scope {
        Some(_) => Err(ErrorCode::Denied.because("a client with a scope has no say over the daemon")),
        None => Ok(()),
    }
}
