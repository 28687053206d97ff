//! Waiting on behalf of a call, and going on with a call that an earlier daemon began.

use pterm_proto::reply::Reply;
use pterm_proto::request::{Resume, Wait};
use pterm_proto::{ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::grep::Searching;
use super::read::Reading;
use crate::server::ServerCall;
use crate::session::{Handle, name, read_mark};
use crate::store::history::Hint;
use crate::wait::{self, Sink, Subject, Waiter};

/// Where a call stood. The client hands it to the next daemon, which may be a later version.
#[derive(Serialize, Deserialize)]
pub enum ResumeToken {
    Waiter(Waiter),
    Reading(Reading),
    Searching(Searching),
    FirstOf(Vec<Waiter>),
}

impl Sink for ServerCall {
    async fn send_progress(&self, reply: Option<Reply>, waiter: &Waiter) -> Result<()> {
        self.send_resumable(reply, &ResumeToken::Waiter(waiter.clone())).await
    }

    fn on_delivery(&self, action: impl FnOnce() + 'static) {
        if !self.peer.identity.read_only {
            ServerCall::on_delivery(self, action);
        }
    }

    fn hint(&self) -> Hint {
        self.peer.hint()
    }
}

pub async fn wait(call: &ServerCall, request: Wait) -> Result<Reply> {
    wait::check(Some(&request.wait)).await?;
    if !request.others.is_empty() || name::is_glob(&request.session) {
        return wait_for_first(call, request).await;
    }
    let handle = call.session(&request.session).await?;
    handle.screen_ready().await;
    let waiter = Waiter::new(&mut handle.get(), Subject::Session, request.wait)?;
    waiter.run(call, &handle, None).await
}

async fn wait_for_first(call: &ServerCall, Wait { session, wait, others, .. }: Wait) -> Result<Reply> {
    if wait.since.is_some() {
        return Err(ErrorCode::Invalid.because("`since` is a line of one session: name only that"));
    }
    let items = [vec![session], others].concat();
    let mut handles = call.select(&items)?;
    // A caller can drop a name from a list once it has that result, but not from a glob.
    let named: Vec<_> = items.iter().filter_map(|item| Some(call.lookup(item).ok()?.id)).collect();
    let is_wanted = |handle: &Handle| named.contains(&handle.id) || !read_mark::is_reported(&handle.get());
    if handles.iter().any(is_wanted) {
        handles.retain(is_wanted);
    }
    handles.sort_by_cached_key(|handle| {
        let session = handle.get();
        (read_mark::is_reported(&session), session.record().last_active_at)
    });
    let waiters = handles.iter().map(|handle| Waiter::new(&mut handle.get(), Subject::Session, wait.clone()));
    race(call, waiters.collect::<Result<_>>()?).await
}

async fn race(call: &ServerCall, waiters: Vec<Waiter>) -> Result<Reply> {
    call.send_resumable(None, &ResumeToken::FirstOf(waiters.clone())).await?;
    let waits = waiters.into_iter().map(|waiter| Ok((call.by_id(waiter.session)?, waiter)));
    wait::first_of(waits.collect::<Result<_>>()?, call).await
}

pub async fn resume(call: &ServerCall, request: Resume) -> Result<Reply> {
    match postcard::from_bytes(&request.token) {
        Ok(ResumeToken::Waiter(mut waiter)) => {
            let handle = call.session(&waiter.session.to_string()).await?;
            waiter.feeds_stdin &= !call.peer.identity.read_only;
            waiter.run(call, &handle, None).await
        }
        Ok(ResumeToken::Reading(reading)) => reading.run(call).await,
        Ok(ResumeToken::Searching(searching)) => searching.run(call).await,
        Ok(ResumeToken::FirstOf(waiters)) => race(call, waiters).await,
        Err(_) => {
            Err(ErrorCode::Interrupted
                .because("the daemon was replaced by one that cannot go on with this call"))
        }
    }
}
