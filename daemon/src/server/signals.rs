//! What signals mean to the daemon.
//!
//! SIGTERM or SIGHUP to the daemon alone restarts it, and SIGTERM to a background keeper alone only
//! replaces that. A shutdown signals both, in either order, and ends everything.

use std::rc::Rc;

use tokio::signal::unix::Signal;

use super::{Server, shutdown};
use crate::clock::Monotonic;
use crate::keeper::HeldEntry;
use crate::session::loss::SHUTDOWN_WINDOW;

/// The keeper holds the time of the last signal under this key, since the daemon that got it restarts.
pub const KEY: &str = "daemon-signalled";

pub fn watch(server: &Rc<Server>, [mut terminate, mut hang_up]: [Signal; 2], last: Option<HeldEntry>) {
    server.shutdown.signalled_at.set(last.and_then(|held| postcard::from_bytes(&held.note).ok()));
    let server = server.clone();
    crate::task::spawn(async move {
        let keeper = &server.shared.keeper;
        loop {
            tokio::select! {
                _ = terminate.recv() => on_signal(&server),
                _ = hang_up.recv() => on_signal(&server),
                () = keeper.signalled.notified() => check_for_shutdown(&server),
                () = keeper.terminated.notified() => shutdown::go_down(&server),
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
    let times = [server.shutdown.signalled_at.get(), server.shared.keeper.signalled_at()];
    if times.iter().all(|time| time.is_some_and(|time| time.elapsed() < SHUTDOWN_WINDOW)) {
        shutdown::go_down(server);
    }
}
