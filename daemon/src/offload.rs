//! Work that must not hold up the daemon's thread: searches, long reads, and a user's paths.

use std::any::Any;
use std::cell::OnceCell;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::sys;
use crate::task::on_thread;

/// The most threads that compute, and the most that wait for a file system.
const MAX_THREADS: usize = 256;

/// A computation that takes longer than this gets a low priority, and lets the next one start.
const TURN: Duration = Duration::from_millis(20);

/// What the daemon's thread and a computation know of each other.
#[derive(Default)]
struct Job {
    thread: OnceLock<u32>,
    is_cancelled: AtomicBool,
}

struct CancelOnDrop(Arc<Job>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

thread_local! {
    static JOB: OnceCell<Arc<Job>> = const { OnceCell::new() };
}

/// Whether nobody waits for the calling thread's computation any more. Long loops check this.
pub fn is_cancelled() -> bool {
    JOB.with(|job| job.get().is_some_and(|job| job.is_cancelled.load(Ordering::Relaxed)))
}

/// Runs `work` on another thread. Dropping the future cancels it: see [`is_cancelled`].
///
/// Only two jobs run at full priority. A hundred would take the CPUs from the daemon's thread.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let result = compute_erased(Box::new(move || Box::new(work()))).await;
    result.downcast().map_or_else(|_| unreachable!("the result is that of the work"), |result| *result)
}

/// A result that has lost its type, so that the code which waits for it is compiled once.
type ErasedResult = Box<dyn Any + Send>;

async fn compute_erased(work: Box<dyn FnOnce() -> ErasedResult + Send>) -> ErasedResult {
    static THREADS: Semaphore = Semaphore::const_new(MAX_THREADS);
    static TURNS: Semaphore = Semaphore::const_new(2);
    let (thread, turn) = (THREADS.acquire().await, TURNS.acquire().await);
    let (guard, daemons_thread) = (CancelOnDrop(Arc::default()), std::thread::current().id());
    let job = guard.0.clone();
    let mut result = pin!(on_thread(move || {
        let _thread = thread;
        if std::thread::current().id() != daemons_thread {
            job.thread.get_or_init(sys::thread_id);
            JOB.with(|current| drop(current.set(job)));
        }
        work()
    }));
    if let Ok(result) = timeout(TURN, &mut result).await {
        return result;
    }
    guard.0.thread.get().copied().into_iter().for_each(sys::lower_thread_priority);
    drop(turn);
    result.await
}

/// Runs `work`, which touches a user's paths, on a thread that may never come back from a hung mount.
/// After `limit` this fails with an error that names `what`.
pub async fn on_user_paths<T: Send + 'static>(
    what: String,
    limit: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static THREADS: Semaphore = Semaphore::const_new(MAX_THREADS);
    let hung = |cause| ErrorCode::Failed.because(format!("{cause}: if a mount hangs, mend or unmount it"));
    let thread = THREADS.try_acquire().map_err(|_| hung("too many calls wait for a file system".into()))?;
    let result = timeout(limit, on_thread(move || (work(), thread).0)).await;
    result.unwrap_or_else(|_| Err(hung(format!("{what} did not answer within {} s", limit.as_secs()))))
}
