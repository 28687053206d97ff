//! The requests that are on their way, and whether the person's next input must wait for one of them.

use std::pin::Pin;

use tokio::task::JoinSet;

use super::Continuation;

#[derive(Default)]
pub struct PendingRequests {
    /// Each call ends with what to do next, and whether input waited for it.
    calls: JoinSet<(Continuation, bool)>,
    awaited: usize,
    /// What to do once the overview has reached a version. Input waits for these too.
    unconfirmed: Vec<(u64, Continuation)>,
}

impl PendingRequests {
    pub fn holds_input(&self) -> bool {
        self.awaited > 0 || !self.unconfirmed.is_empty()
    }

    pub fn spawn(&mut self, awaited: bool, call: impl Future<Output = Continuation> + Send + 'static) {
        self.awaited += usize::from(awaited);
        // Boxed, so that tokio's code for a task is compiled once.
        let call: Pin<Box<dyn Future<Output = _> + Send>> = Box::pin(async move { (call.await, awaited) });
        self.calls.spawn(call);
    }

    /// Waits for any call to end. Returns `None` at once if none is on its way.
    pub async fn next(&mut self) -> Option<Continuation> {
        let (then, awaited) = self.calls.join_next().await?.ok()?;
        self.awaited -= usize::from(awaited);
        Some(then)
    }

    pub fn await_version(&mut self, version: u64, then: Continuation) {
        self.unconfirmed.push((version, then));
    }

    /// Takes out what waited for `version` or an earlier one.
    pub fn confirmed(&mut self, version: u64) -> Vec<Continuation> {
        self.unconfirmed.extract_if(.., |(awaited, _)| *awaited <= version).map(|(_, then)| then).collect()
    }
}
