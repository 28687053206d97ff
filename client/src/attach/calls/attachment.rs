//! The call that makes this client an attached one. It is made anew whenever the connection breaks.

use std::time::Duration;

use pterm_proto::overview::{Attach, Destination};
use pterm_proto::reply::Reply;
use pterm_proto::view::Feed;
use pterm_proto::{ErrorCode, Result, revision};
use tokio::sync::watch;
use tokio::time::sleep;

use super::{AppEvent, Backend, Task, legacy};

const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// Why an attachment ended without an error.
pub enum AttachmentEnd {
    /// An enclosing client switched in this one's place.
    Switched,
    /// The request has changed in a way that needs a new call.
    Outdated,
}

impl Backend {
    /// `request` always holds what to send now: the client's size, and after the first update its place.
    pub fn attach(&self, mut request: watch::Receiver<Attach>) -> Task {
        let calls = self.clone();
        self.spawn(async move {
            let mut is_renewal = false;
            loop {
                // The revision is asked each time, since a restart may bring a newer daemon.
                let outcome = match calls.client.daemon_revision().await {
                    Ok(revision::FIRST) => legacy::serve(&calls, &mut request).await,
                    Ok(_) => calls.stay_attached(&mut request, is_renewal).await,
                    Err(error) => Err(error),
                };
                is_renewal = matches!(outcome, Ok(AttachmentEnd::Outdated));
                match outcome {
                    Ok(AttachmentEnd::Switched) => return AppEvent::Switched,
                    Ok(AttachmentEnd::Outdated) => {}
                    Err(error) if error.code == ErrorCode::Interrupted && request.borrow().reconnect => {
                        calls.emit(AppEvent::Disconnected).await;
                        sleep(RETRY_INTERVAL).await;
                    }
                    Err(error) => return AppEvent::Gone(error),
                }
            }
        })
    }

    /// A renewal sizes the window at once, where a client that only comes back waits until it types.
    async fn stay_attached(
        &self,
        request: &mut watch::Receiver<Attach>,
        is_renewal: bool,
    ) -> Result<AttachmentEnd> {
        let mut sent = request.borrow_and_update().clone();
        sent.reconnect &= !is_renewal;
        let mut call = self.client.call(sent.clone()).await?;
        let mut reply = call.next().await;
        if sent.reconnect && reply.as_ref().is_err_and(|error| error.code == ErrorCode::NotFound) {
            // The session was removed while this client was away.
            call = self.client.call(sent.clone().to(Destination::LastUsed)).await?;
            reply = call.next().await;
        }
        if matches!(reply.as_ref().map_err(Clone::clone)?, Some(Reply::Done)) {
            return Ok(AttachmentEnd::Switched);
        }
        self.emit(AppEvent::Connected(None)).await;
        let feeder = call.feeder();
        loop {
            match reply? {
                Some(Reply::Update(update)) => self.emit(AppEvent::Update(update)).await,
                Some(Reply::Order(order)) => self.emit(AppEvent::Order(order)).await,
                Some(_) => {}
                None => return Err(ErrorCode::Interrupted.because("the daemon ended the attachment")),
            }
            reply = loop {
                tokio::select! {
                    reply = call.next() => break reply,
                    Ok(()) = request.changed() => {}
                }
                let now = request.borrow_and_update().clone();
                if now.pane_titles != sent.pane_titles {
                    return Ok(AttachmentEnd::Outdated);
                }
                if std::mem::replace(&mut sent.size, now.size) != now.size {
                    feeder.send(Feed::Size(now.size)).await?;
                }
            };
        }
    }
}
