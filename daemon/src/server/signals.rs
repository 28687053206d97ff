//! What signals mean to the daemon.
//!
//! SIGTERM or SIGHUP to the daemon alone restarts it, and SIGTERM to a background keeper alone only
//! replaces that. A shutdown signals both, in either order, and ends everything.
//!
//! A signal counts until a timer forgets it, and not by its age. On a starved machine the daemon can be
//! seconds late in seeing the second of two signals that were sent together.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use tokio::signal::unix::Signal;
use tokio::time::{sleep, sleep_until};

use super::{Server, shutdown};
use crate::clock::Monotonic;
use crate::keeper::HeldEntry;
use crate::session::loss::SHUTDOWN_WINDOW;

/// The keeper holds the time of the last signal under this key, since the daemon that got it restarts.
pub const KEY: &str = "daemon-signalled";

pub fn watch(server: &Rc<Server>, [mut terminate, mut hang_up]: [Signal; 2], last: Option<HeldEntry>) {
    server.shutdown.signalled_at.set(last.and_then(|held| postcard::from_bytes(&held.note).ok()));
    forget_old(server);
    let server = server.clone();
    crate::task::spawn(async move {
        let keeper = &server.shared.keeper;
        loop {
            tokio::select! {
                biased;
                _ = terminate.recv() => on_signal(&server),
                _ = hang_up.recv() => on_signal(&server),
                () = keeper.signalled.notified() => check_for_shutdown(&server),
                () = keeper.terminated.notified() => shutdown::go_down(&server),
                () = window_passed(&server) => forget_old(&server),
            }
        }
    });
}

fn on_signal(server: &Rc<Server>) {
    let now = Monotonic::now();
    server.shutdown.signalled_at.set(Some(now));
    server.shared.keeper.hold(KEY, postcard::to_stdvec(&now).unwrap_or_default(), Vec::new());
    check_for_shutdown(server);
    let server = server.clone();
    crate::task::spawn(async move {
        if let Err(error) = shutdown::restart(&server).await {
            tracing::warn!("{error}");
        }
    });
}

/// Goes down if both the daemon and the keeper have just been signalled.
pub fn check_for_shutdown(server: &Server) {
    if signal_times(server).iter().all(|time| time.get().is_some()) {
        shutdown::go_down(server);
    }
}

fn signal_times(server: &Server) -> [&Cell<Option<Monotonic>>; 2] {
    [&server.shutdown.signalled_at, &server.shared.keeper.signalled_at]
}

/// Returns once a signal is too old to be part of a shutdown.
async fn window_passed(server: &Server) {
    let Some(first) = signal_times(server).into_iter().filter_map(Cell::get).min() else {
        return std::future::pending().await;
    };
    sleep_until((first + SHUTDOWN_WINDOW).instant()).await;
    // One more round of the event loop delivers what came while the daemon was held up.
    sleep(Duration::from_millis(1)).await;
}

fn forget_old(server: &Server) {
    for time in signal_times(server) {
        time.update(|time| time.filter(|time| time.elapsed() < SHUTDOWN_WINDOW));
    }
}
