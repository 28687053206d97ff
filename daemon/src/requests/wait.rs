//! Waiting on behalf of a call, and going on with a call that an earlier daemon began.

use pterm_proto::reply::Reply;
use pterm_proto::request::{Resume, Wait};
use pterm_proto::{ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::read::Reading;
use crate::server::Call;
use crate::store::history::Hint;
use crate::wait::{self, Sink, Subject, Waiter};

/// Where a call stood. The client hands it to the next daemon, which may be a later version.
#[derive(Serialize, Deserialize)]
pub enum ResumeToken {
    Waiter(Waiter),
    Reading(Reading),
}

impl Sink for Call {
    async fn send_progress(&self, reply: Option<Reply>, waiter: &Waiter) -> Result<()> {
        self.send_resumable(reply, &ResumeToken::Waiter(waiter.clone())).await
    }

    fn on_delivery(&self, action: impl FnOnce() + 'static) {
        if !self.peer.identity.read_only {
            Call::on_delivery(self, action);
        }
    }

    fn hint(&self) -> Hint {
        self.peer.hint()
    }
}

pub async fn wait(call: &Call, request: Wait) -> Result<Reply> {
    wait::check(&request.wait)?;
    let handle = call.session(&request.session).await?;
    let waiter = Waiter::new(&mut handle.get(), Subject::Session, request.wait)?;
    waiter.run(call, &handle, None).await
}

pub async fn resume(call: &Call, request: Resume) -> Result<Reply> {
    match postcard::from_bytes(&request.token) {
        Ok(ResumeToken::Waiter(mut waiter)) => {
            let handle = call.session(&waiter.session.to_string()).await?;
            waiter.feeds_stdin &= !call.peer.identity.read_only;
            waiter.run(call, &handle, None).await
        }
        Ok(ResumeToken::Reading(reading)) => reading.run(call).await,
        Err(_) => {
            Err(ErrorCode::Interrupted
                .because("the daemon was replaced by one that cannot go on with this call"))
        }
    }
}
