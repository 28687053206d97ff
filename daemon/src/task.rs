//! Starting the daemon's tasks and threads.

use std::pin::Pin;

use tokio::task::JoinHandle;

/// Runs `work` beside everything else.
///
/// A panic in it ends the daemon. The next one recovers every session, whereas this one would go
/// on without, say, the task that reads a program's output.
pub fn spawn<T: 'static>(work: impl Future<Output = T> + 'static) -> JoinHandle<T> {
    // Boxed, so that tokio's code for a task is compiled once and not for each caller.
    spawn_boxed(Box::pin(work))
}

fn spawn_boxed<T: 'static>(work: Pin<Box<dyn Future<Output = T>>>) -> JoinHandle<T> {
    struct ExitOnPanic;
    impl Drop for ExitOnPanic {
        fn drop(&mut self) {
            if std::thread::panicking() {
                std::process::exit(101);
            }
        }
    }
    tokio::task::spawn_local(async {
        let _guard = ExitOnPanic;
        work.await
    })
}

/// Runs `work` on a thread of its own. Where the system has no thread to spare, `work` runs here instead,
/// since ending processes and starting a shell are the ways out of such a shortage.
pub fn start_thread(work: impl FnOnce() + Send + 'static) {
    start_boxed(Box::new(work));
}

fn start_boxed(work: Box<dyn FnOnce() + Send>) {
    let (give, take) = std::sync::mpsc::sync_channel::<Box<dyn FnOnce() + Send>>(1);
    match std::thread::Builder::new().spawn(move || take.recv().map(|work| work())) {
        Ok(_) => drop(give.send(work)),
        Err(_) => work(),
    }
}

/// Like [`start_thread`], and returns the result.
pub async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (done, result) = tokio::sync::oneshot::channel();
    start_thread(move || drop(done.send(work())));
    // Only a panic drops the sender, and a panic ends the daemon wherever it happens.
    result.await.expect("work on another thread panicked")
}
