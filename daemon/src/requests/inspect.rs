//! Requests that look at sessions as they are now.

use pterm_proto::reply::Reply;
use pterm_proto::request::{Inspect, List, Look};
use pterm_proto::{ErrorCode, Result};

use crate::limits::SYNCHRONIZED;
use crate::server::Call;
use crate::session::Life;

pub async fn list(call: &Call, request: List) -> Result<Reply> {
    let mut listed = Vec::new();
    for (index, handle) in call.sessions().into_iter().enumerate() {
        // Each live one costs some reads of /proc.
        if index % 32 == 31 {
            tokio::task::yield_now().await;
        }
        let mut session = handle.get();
        if session.is_live() || (request.finished && !matches!(session.life, Life::Removed)) {
            session.judge();
            listed.push(session.summary());
        }
    }
    Ok(Reply::Sessions(listed))
}

pub async fn inspect(call: &Call, request: Inspect) -> Result<Reply> {
    if request.env && call.peer.identity.read_only {
        return Err(
            ErrorCode::Denied.because("this client is read-only, and an environment may hold secrets")
        );
    }
    let handle = call.session(&request.session).await?;
    let mut session = handle.get();
    session.judge();
    Ok(Reply::Info(Box::new(session.info(request.env))))
}

pub async fn look(call: &Call, request: Look) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    handle.get().catch_up();
    handle
        .until(SYNCHRONIZED, |session| !session.transcript.screen.is_synchronizing() || !session.is_live())
        .await;
    let screen = handle.get().screen(request.color);
    Ok(Reply::Screen(screen))
}
