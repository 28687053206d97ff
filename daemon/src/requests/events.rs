//! Streaming what happens.

use pterm_proto::reply::Reply;
use pterm_proto::request::Events;
use pterm_proto::{ErrorCode, Result};
use tokio::sync::broadcast::error::RecvError;

use crate::server::Call;

pub async fn events(call: &Call, request: Events) -> Result<Reply> {
    // A name also stands for a later session that takes it.
    let followed =
        request.session.as_ref().map(|name| call.lookup(name).map(|handle| (name, handle.id))).transpose()?;
    let mut events = call.server.host.events.subscribe();
    // Until now there may have been nobody to keep their states fresh for.
    call.sessions().iter().for_each(|handle| handle.get().wake());
    call.send(Reply::Ready).await?;
    loop {
        match events.recv().await {
            Ok(event)
                if call.sees(&event.session)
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
