//! Work that must not hold up the daemon's thread: searches, long reads, and a user's paths.

use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

/// The most threads that compute, and the most that wait for a file system.
pub const MAX_THREADS: usize = 256;

/// A computation that takes longer than this stops keeping the next one from starting.
const TURN: Duration = Duration::from_millis(20);

/// Runs `work` on another thread. Dropping the future does not stop it, so long work must check a flag.
///
/// Only a few jobs start at a time. A hundred at once would take the CPUs from the daemon's thread.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let turn = TURNS.acquire().await;
    let mut job = spawn_blocking(work);
    let early = timeout(TURN, &mut job).await;
    drop(turn);
    let outcome = match early {
        Ok(outcome) => outcome,
        Err(_) => job.await,
    };
    outcome.map_err(|error| ErrorCode::Failed.because(format!("a read failed: {error}")))?
}

/// Runs `work`, which touches a user's paths, on a thread that may never come back from a hung mount.
pub async fn on_user_paths<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static THREADS: Semaphore = Semaphore::const_new(MAX_THREADS);
    let Ok(thread) = THREADS.try_acquire() else {
        return Err(ErrorCode::Limit
            .because("too many calls wait for a file system that does not answer: mend or unmount it"));
    };
    or_inline(move || (work(), thread).0).await
}

/// Runs `work` on a thread of its own. Where the system has no thread to spare, `work` runs here instead,
/// since ending processes and starting a shell are the ways out of such a shortage.
pub async fn or_inline<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (give, take) = std::sync::mpsc::sync_channel::<Box<dyn FnOnce() + Send>>(1);
    let (done, result) = tokio::sync::oneshot::channel();
    let job = move || drop(done.send(work()));
    match std::thread::Builder::new().spawn(move || take.recv().map(|job| job())) {
        Ok(_) => drop(give.send(Box::new(job))),
        Err(_) => job(),
    }
    // Only a panic in `work` drops the sender, and a panic ends the daemon wherever it happens.
    result.await.expect("offloaded work panicked")
}
