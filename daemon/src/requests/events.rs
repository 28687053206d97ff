//! Streaming what happens.

use pterm_proto::reply::Reply;
use pterm_proto::request::Events;
use pterm_proto::{ErrorCode, Result};
use tokio::sync::broadcast::error::RecvError;

use crate::server::ServerCall;

pub async fn events(call: &ServerCall, request: Events) -> Result<Reply> {
    // A name also stands for a later session that takes it.
    let followed =
        request.session.as_ref().map(|name| call.lookup(name).map(|handle| (name, handle.id))).transpose()?;
    let mut events = call.server.shared.events.subscribe();
    // Sessions are probed only while someone listens, so their timers must look again.
    call.sessions().iter().for_each(|handle| drop(handle.watch()));
    call.send(Reply::Ready).await?;
    loop {
        match events.recv().await {
            Ok(event)
                if call.peer.sees(&event.session)
                    && followed.is_none_or(|(name, id)| event.id == id || event.session == *name) =>
            {
                call.send(Reply::Event(Box::new((*event).clone()))).await?;
            }
            Ok(_) => {}
            Err(RecvError::Lagged(_)) => call.send(Reply::Ready).await?,
            Err(RecvError::Closed) => return Err(ErrorCode::Unavailable.because("the daemon has stopped")),
        }
    }
}
