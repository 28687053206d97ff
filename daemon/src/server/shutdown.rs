//! The daemon's two ways out: a restart, which ends nothing, and a stop.

use std::cell::Cell;
use std::time::Duration;

use pterm_proto::reply::EndedBy;
use pterm_proto::view::Notice;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::Server;
use crate::session;

/// How long requests that are changing something get to finish, and queued hooks to start.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default, PartialEq)]
enum DaemonState {
    #[default]
    Serving,
    Restarting,
    Stopping,
}

#[derive(Default)]
pub struct Shutdown {
    state: Cell<DaemonState>,
    /// How many requests are in the midst of changing something.
    delays: Cell<usize>,
    /// Tells the main loop that the daemon is to exit now.
    due: Notify,
}

impl Shutdown {
    pub fn is_serving(&self) -> bool {
        self.state.get() == DaemonState::Serving
    }

    /// Keeps the daemon from exiting while `change` runs, for up to [`GRACE`].
    pub async fn delay<T>(&self, change: impl Future<Output = T>) -> T {
        struct DelayGuard<'a>(&'a Cell<usize>);
        impl Drop for DelayGuard<'_> {
            fn drop(&mut self) {
                self.0.update(|count| count - 1);
            }
        }
        self.delays.update(|count| count + 1);
        let _guard = DelayGuard(&self.delays);
        change.await
    }

    pub fn restart(&self) {
        if self.is_serving() {
            self.state.set(DaemonState::Restarting);
        }
        self.due.notify_one();
    }

    pub(super) async fn due(&self) {
        self.due.notified().await;
    }
}

/// Ends every session, takes the socket away, and has the daemon stop.
pub async fn stop(server: &Server) {
    server.shutdown.state.set(DaemonState::Stopping);
    let mut kills = JoinSet::new();
    for handle in server.sessions.all() {
        handle.get().viewers().tell(&Notice::Detach("the daemon was stopped".into()));
        kills.spawn_local(session::kill(handle, EndedBy::Kill, false));
    }
    for error in kills.join_all().await.into_iter().filter_map(Result::err) {
        tracing::warn!("{error}");
    }
    let _ = std::fs::remove_file(server.shared.home.socket());
    server.shutdown.due.notify_one();
}

pub(super) async fn exit(Server { shutdown, shared, sessions, .. }: &Server) -> ! {
    let give_up = Instant::now() + GRACE;
    while (shutdown.delays.get() > 0 || shared.hooks.has_queue()) && Instant::now() < give_up {
        sleep(Duration::from_millis(1)).await;
    }
    // The answers to those requests are yet to be written.
    sleep(Duration::from_millis(1)).await;
    tokio::task::yield_now().await;
    let restart = shutdown.state.get() == DaemonState::Restarting;
    for handle in sessions.all() {
        handle.get().rest();
        session::hand_over(&handle.get());
        if !restart {
            let _ = std::fs::remove_file(shared.agent_link(handle.id));
        }
    }
    if !restart {
        let _ = std::fs::remove_dir_all(shared.memory_dir());
    }
    tracing::info!("the daemon {}", if restart { "restarts" } else { "stops" });
    shared.keeper.part(restart);
    // Dropping the sessions would have the keeper close their pipes too.
    std::process::exit(0)
}
