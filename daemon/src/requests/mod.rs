//! Each request, and the function that serves it.

mod attach;
mod daemon;
mod destination;
mod events;
mod grep;
mod inbox;
mod inspect;
mod layout;
mod log;
mod manage;
mod new;
mod open;
mod overview;
mod panes;
mod read;
mod restore;
mod run;
mod scroll;
mod tmux;
mod view;
mod wait;
mod write;

use pterm_proto::reply::Reply;
use pterm_proto::request::{Effect, Request};
use pterm_proto::{ErrorCode, Result};

use crate::server::ServerCall;

pub async fn serve(call: &ServerCall, request: Request) -> Result<Reply> {
    match request.effect() {
        Effect::Reads => call.unless_cancelled(dispatch(call, request)).await,
        Effect::Changes if call.peer.identity.read_only => {
            Err(ErrorCode::Denied.because("this client is read-only: it can look, and change nothing"))
        }
        // A request that changes something runs to its end. Only its waiting can be cancelled.
        Effect::Changes | Effect::Attaches => dispatch(call, request).await,
    }
}

/// The large futures are boxed, so that a small request does not pay for them.
async fn dispatch(call: &ServerCall, request: Request) -> Result<Reply> {
    let server = &call.server;
    match request {
        Request::List(request) => inspect::list(call, request).await,
        Request::Inspect(request) => inspect::inspect(call, request).await,
        Request::Look(request) => inspect::look(call, request).await,
        Request::New(request) => Box::pin(new::new(call, request)).await,
        Request::Run(request) => Box::pin(run::run(call, request)).await,
        Request::Write(request) => Box::pin(write::write(call, request)).await,
        Request::Wait(request) => Box::pin(wait::wait(call, request)).await,
        Request::Read(request) => Box::pin(read::read(call, request)).await,
        Request::Log(request) => Box::pin(log::log(call, request)).await,
        Request::Recap(_) => log::recap(call).await,
        Request::Grep(request) => Box::pin(grep::grep(call, request)).await,
        Request::Resume(request) => Box::pin(wait::resume(call, request)).await,
        Request::Kill(request) => server.shutdown.delay(manage::kill(call, request)).await,
        Request::Remove(request) => server.shutdown.delay(manage::remove(call, request)).await,
        Request::Restart(request) => Box::pin(server.shutdown.delay(manage::restart(call, request))).await,
        Request::Clear(request) => manage::clear(call, request).await,
        Request::Rename(request) => manage::rename(call, request).await,
        Request::Resize(request) => manage::resize(call, request).await,
        Request::Open(request) => Box::pin(server.shutdown.delay(open::open(call, request))).await,
        Request::Split(request) => Box::pin(server.shutdown.delay(layout::split(call, request))).await,
        Request::Arrange(request) => layout::arrange(call, request),
        Request::Layouts(_) => Ok(layout::layouts(call)),
        Request::Survey(request) => Ok(overview::survey(call, request)),
        Request::Subscribe(_) => Box::pin(overview::subscribe(call)).await,
        Request::Attach(request) => Box::pin(attach::attach(call, request)).await,
        Request::Switch(request) => Box::pin(server.shutdown.delay(attach::switch(call, request))).await,
        Request::Tell(request) => attach::tell(call, request),
        Request::Spawn(request) => Box::pin(server.shutdown.delay(panes::spawn(call, request))).await,
        Request::Respawn(request) => Box::pin(server.shutdown.delay(panes::respawn(call, request))).await,
        Request::Edit(request) => Box::pin(server.shutdown.delay(panes::edit(call, request))).await,
        Request::TmuxQuery(request) => Box::pin(tmux::query(call, request)).await,
        Request::TmuxChange(request) => tmux::change(call, request),
        Request::Detach(request) => open::detach(call, request),
        Request::View(request) => call.unless_cancelled(view::view(call, request)).await,
        Request::Lines(request) => scroll::lines(call, request).await,
        Request::Find(request) => scroll::find(call, request).await,
        Request::Clipboard(request) => scroll::clipboard(call, request),
        Request::Events(request) => events::events(call, request).await,
        Request::Inbox(_) => Ok(inbox::inbox(call).await),
        Request::Set(request) => inbox::set(call, request).await,
        Request::Restore(request) => Box::pin(server.shutdown.delay(restore::restore(call, request))).await,
        Request::Status(_) => Ok(daemon::status(call)),
        Request::StopDaemon(request) => server.shutdown.delay(daemon::stop(call, request)).await,
        Request::RestartDaemon(_) => server.shutdown.delay(daemon::restart(call)).await,
        _ => Err(ErrorCode::Unsupported.because("this daemon does not serve that request")),
    }
}
