//! Starting the daemon's tasks.

use tokio::task::JoinHandle;

/// Runs `work` beside everything else.
///
/// A panic in it ends the daemon. The next one recovers every session, whereas this one would go
/// on without, say, the task that reads a program's output.
pub fn spawn<T: 'static>(work: impl Future<Output = T> + 'static) -> JoinHandle<T> {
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
