//! Waiting on several sessions, for the first that has a reason.

use std::future::poll_fn;
use std::task::Poll;

use pterm_proto::reply::{Reason, Reply};
use pterm_proto::{ErrorCode, Result};

use super::{Sink, Waiter, empty_output};
use crate::session::Handle;

/// Returns the answer of the wait that ends first. Among those that end at once, the earliest listed wins.
///
/// The other sessions keep their output unread.
pub async fn first_of(mut waits: Vec<(Handle, Waiter)>, sink: &impl Sink) -> Result<Reply> {
    let _watching: Vec<_> = waits.iter().map(|(handle, _)| handle.watch()).collect();
    // Nothing can be streamed until it is known whose output is wanted.
    let streams = waits.iter_mut().fold(false, |_, (_, waiter)| std::mem::take(&mut waiter.until.stream));
    let mut racing: Vec<_> =
        waits.iter_mut().map(|(handle, waiter)| Box::pin(waiter.wait(sink, handle))).collect();
    let (index, outcome) = poll_fn(|context| {
        let ended =
            racing.iter_mut().enumerate().filter_map(|(index, wait)| match wait.as_mut().poll(context) {
                Poll::Ready(outcome) => Some((index, outcome)),
                Poll::Pending => None,
            });
        // With no time to wait, a session that has a reason still goes before those that time out.
        let first = ended.min_by_key(|(_, outcome)| matches!(outcome, Ok((Reason::Timeout, _))));
        first.map_or(Poll::Pending, Poll::Ready)
    })
    .await;
    drop(racing);
    let (reason, matched) = outcome?;
    let names: Vec<String> = waits.iter().map(|(handle, _)| handle.get().name().into()).collect();
    let (handle, waiter) =
        waits.get_mut(index).ok_or_else(|| ErrorCode::Failed.because("there is no session"))?;
    let output = if reason == Reason::Timeout {
        let waited = (pterm_proto::Timestamp::now() - waiter.began).as_millis() as u64;
        let mut output = empty_output(&handle.get()).reason(reason).duration_ms(waited);
        output.notes.push(format!("the time ran out for all of {}", names.join(", ")));
        output
    } else {
        waiter.until.stream = streams;
        waiter.answer(sink, handle, reason, matched).await?
    };
    Ok(Reply::Output(Box::new(output)))
}
