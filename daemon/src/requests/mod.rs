//! Each request, and the function that serves it.

mod daemon;
mod events;
mod inspect;
mod layout;
mod manage;
mod new;
mod open;
mod read;
mod run;
mod scroll;
mod view;
mod write;

use pterm_proto::reply::Reply;
use pterm_proto::request::{Effect, Request, Resume, Wait};
use pterm_proto::{ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::server::Call;
use crate::wait::{self, Subject, Watch};

/// Where a call stood. The client hands it to the next daemon, which may be a later version.
#[derive(Serialize, Deserialize)]
pub enum Token {
    Watch(Watch),
    Reading(read::Reading),
}

pub async fn serve(call: &Call, request: Request) -> Result<Reply> {
    match request.effect() {
        Effect::Reads => call.unless_cancelled(dispatch(call, request)).await,
        Effect::Changes if call.peer.identity.read_only => {
            Err(ErrorCode::Denied.because("this client is read-only: it can look, and change nothing"))
        }
        // These run to their end, and let go only where they wait.
        Effect::Changes | Effect::Attaches => dispatch(call, request).await,
    }
}

/// The large futures are boxed, so that a small request does not pay for them.
async fn dispatch(call: &Call, request: Request) -> Result<Reply> {
    let server = &call.server;
    match request {
        Request::List(request) => inspect::list(call, request).await,
        Request::Inspect(request) => inspect::inspect(call, request).await,
        Request::Look(request) => inspect::look(call, request).await,
        Request::New(request) => Box::pin(new::new(call, request)).await,
        Request::Run(request) => Box::pin(run::run(call, request)).await,
        Request::Write(request) => Box::pin(write::write(call, request)).await,
        Request::Wait(request) => Box::pin(wait(call, request)).await,
        Request::Read(request) => Box::pin(read::read(call, request)).await,
        Request::Resume(request) => Box::pin(resume(call, request)).await,
        Request::Kill(request) => server.changing(manage::kill(call, request)).await,
        Request::Remove(request) => server.changing(manage::remove(call, request)).await,
        Request::Restart(request) => Box::pin(server.changing(manage::restart(call, request))).await,
        Request::Clear(request) => manage::clear(call, request).await,
        Request::Rename(request) => manage::rename(call, request).await,
        Request::Resize(request) => manage::resize(call, request).await,
        Request::Open(request) => Box::pin(server.changing(open::open(call, request))).await,
        Request::Split(request) => Box::pin(server.changing(layout::split(call, request))).await,
        Request::Arrange(request) => layout::arrange(call, request),
        Request::Layouts(_) => Ok(layout::layouts(call)),
        Request::Detach(request) => open::detach(call, request),
        Request::View(request) => call.unless_cancelled(view::view(call, request)).await,
        Request::Lines(request) => scroll::lines(call, request).await,
        Request::Find(request) => scroll::find(call, request).await,
        Request::Clipboard(request) => scroll::clipboard(call, request),
        Request::Events(request) => events::events(call, request).await,
        Request::Status(_) => Ok(daemon::status(call)),
        Request::StopDaemon(request) => server.changing(daemon::stop(call, request)).await,
        Request::RestartDaemon(_) => daemon::restart(call),
        _ => Err(ErrorCode::Unsupported.because("this daemon does not serve that request")),
    }
}

async fn wait(call: &Call, request: Wait) -> Result<Reply> {
    wait::check(&request.wait)?;
    let handle = call.session(&request.session).await?;
    let watch = Watch::new(&mut handle.get(), Subject::Session, request.wait)?;
    watch.run(call, &handle, None).await
}

async fn resume(call: &Call, request: Resume) -> Result<Reply> {
    match postcard::from_bytes(&request.token) {
        Ok(Token::Watch(mut watch)) => {
            let handle = call.session(&watch.session.to_string()).await?;
            watch.feeds_stdin &= !call.peer.identity.read_only;
            watch.run(call, &handle, None).await
        }
        Ok(Token::Reading(reading)) => reading.run(call).await,
        Err(_) => {
            Err(ErrorCode::Interrupted
                .because("the daemon was replaced by one that cannot go on with this call"))
        }
    }
}
