//! Starting a session.

use pterm_proto::intent::{Place, Slot, Spawn, Target};
use pterm_proto::peer::Kind;
use pterm_proto::reply::Reply;
use pterm_proto::request::{New, Program};
use pterm_proto::{Result, Timestamp};

use super::{panes, run};
use crate::server::{self, ServerCall, SessionPlan, allow};
use crate::session::{Handle, Record, describe};
use crate::wait::{self, Subject, Waiter};

pub async fn new(call: &ServerCall, mut request: New) -> Result<Reply> {
    let began = Timestamp::now();
    let until = request.wait.take();
    wait::check(until.as_ref()).await?;
    let note = run::directory_note(call, &request.start).filter(|_| request.start.program == Program::Shell);
    let handle = call.server.shutdown.delay(find_or_create(call, request)).await?;
    let Some(until) = until else { return Ok(Reply::Output(Box::new(wait::empty_output(&handle.get())))) };
    let waiter =
        Waiter::new(&mut handle.get(), Subject::Session, until)?.began(began).notes(Vec::from_iter(note));
    let started = Reply::Session(Box::new(describe::summary(&handle.get())));
    call.unless_cancelled(waiter.run(call, &handle, Some(started))).await
}

async fn find_or_create(call: &ServerCall, mut request: New) -> Result<Handle> {
    if let Some(workspace) = request.workspace {
        let place = Place::Window(Slot::default().workspace(Target::WorkspaceName(workspace)));
        let spawn = Spawn::default().place(place).name(request.name).start(request.start);
        return panes::start_in_pane(call, spawn.resume(request.resume).if_missing(request.if_missing)).await;
    }
    allow::check_start(call, &mut request.start)?;
    if let Some(name) = request.name.as_ref().filter(|_| request.if_missing)
        && let Some(handle) = call.session_if_any(name).await.filter(|handle| handle.get().is_live())
    {
        return Ok(handle);
    }
    let record = Record::default().resume(request.resume).personal(call.peer.identity.kind == Kind::Person);
    // An agent expects the tools that its MCP server was started with, such as those of a virtualenv.
    let record = record.skips_login(call.peer.identity.kind == Kind::Agent);
    server::create(
        call,
        SessionPlan { name: request.name, start: request.start, record, ..SessionPlan::default() },
    )
    .await
}
