//! Requests that look at sessions as they are now.

use std::time::{Duration, Instant};

use pterm_proto::reply::Reply;
use pterm_proto::request::{Inspect, List, Look};
use pterm_proto::{ErrorCode, Result};

use crate::limits::SYNCHRONIZED;
use crate::server::ServerCall;
use crate::session::describe;

const LIST_TURN: Duration = Duration::from_millis(2);

pub async fn list(call: &ServerCall, request: List) -> Result<Reply> {
    let (mut listed, mut turn) = (Vec::new(), Instant::now());
    for handle in call.sessions() {
        // Each session that has run lately costs some looks at its processes.
        if turn.elapsed() > LIST_TURN {
            tokio::task::yield_now().await;
            turn = Instant::now();
        }
        let mut session = handle.get();
        if session.is_live() || (request.finished && !session.is_removed()) {
            session.probe();
            listed.push(describe::summary(&session));
        }
    }
    Ok(Reply::Sessions(listed))
}

pub async fn inspect(call: &ServerCall, request: Inspect) -> Result<Reply> {
    if request.env && call.peer.identity.read_only {
        return Err(
            ErrorCode::Denied.because("this client is read-only, and an environment may hold secrets")
        );
    }
    let handle = call.session(&request.session).await?;
    let (processes, env) = describe::process_details(&handle, request.env).await;
    handle.screen_ready().await;
    let mut session = handle.get();
    session.probe();
    Ok(Reply::Info(Box::new(describe::info(&mut session, processes).env(env))))
}

pub async fn look(call: &ServerCall, request: Look) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    handle.catch_up().await;
    handle.until(SYNCHRONIZED, |session| !session.screen().is_synchronizing() || !session.is_live()).await;
    let screen = describe::screen(&mut handle.get(), request.color);
    Ok(Reply::Screen(screen))
}
