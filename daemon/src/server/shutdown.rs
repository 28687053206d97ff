//! The daemon's ways out. A restart ends nothing, a stop kills every session, and going down with the
//! machine leaves them lost, to be restored at the next start.

use std::cell::Cell;
use std::time::Duration;

use pterm_proto::reply::EndedBy;
use pterm_proto::view::Notice;
use pterm_proto::{ErrorCode, Result};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::{Server, signals};
use crate::clock::Monotonic;
use crate::session::{self, early_ends, loss, rest};
use crate::{keeper, sys, task};

/// How long requests that are changing something get to finish, and queued hooks to start.
const GRACE: Duration = Duration::from_secs(3);

/// How long programs have to save their work when the machine goes down. Docker allows 10 s in all.
const PROGRAM_GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default, PartialEq)]
enum DaemonState {
    #[default]
    Serving,
    Restarting,
    Stopping,
    GoingDown,
}

#[derive(Default)]
pub struct Shutdown {
    state: Cell<DaemonState>,
    /// How many requests are in the midst of changing something.
    delays: Cell<usize>,
    /// Tells the main loop that the daemon is to exit now.
    due: Notify,
    /// When this daemon, or one before it, got SIGTERM or SIGHUP, while that may be part of a shutdown.
    pub(super) signalled_at: Cell<Option<Monotonic>>,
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

    pub(super) async fn due(&self) {
        self.due.notified().await;
    }
}

/// Has the daemon make way for the installed binary, unless that cannot run.
pub async fn restart(server: &Server) -> Result<()> {
    task::on_thread(keeper::check_installed).await.map_err(|problem| {
        ErrorCode::Failed.because(format!("{problem}: the running daemon goes on; install pterm again"))
    })?;
    if server.shutdown.is_serving() {
        server.shutdown.state.set(DaemonState::Restarting);
        server.shutdown.due.notify_one();
    }
    Ok(())
}

/// Ends every session, takes the socket away, and has the daemon stop.
pub async fn stop(server: &Server) {
    server.shutdown.state.set(DaemonState::Stopping);
    let mut kills = Vec::new();
    for handle in server.sessions.all() {
        handle.get().viewers().tell(&Notice::Detach("the daemon was stopped".into()));
        kills.push(task::spawn(session::kill(handle, EndedBy::Kill, false)));
    }
    for kill in kills {
        if let Ok(Err(error)) = kill.await {
            tracing::warn!("{error}");
        }
    }
    server.sessions.all().iter().for_each(|handle| loss::confirm_end(&mut handle.get()));
    let _ = std::fs::remove_file(server.shared.home.socket());
    server.shutdown.due.notify_one();
}

/// Has the daemon end because the machine, the container or the service does.
pub(super) fn go_down(server: &Server) {
    if server.shutdown.state.get() != DaemonState::Stopping {
        server.shutdown.state.set(DaemonState::GoingDown);
        server.shared.going_down.set(true);
        server.shutdown.due.notify_one();
    }
}

/// Stores every session first, since SIGKILL may come at any moment, and then ends the programs.
async fn lose_sessions(server: &Server) {
    let _ = std::fs::remove_file(server.shared.home.socket());
    let mut endings = Vec::new();
    for handle in server.sessions.all() {
        handle.get().viewers().tell(&Notice::Detach("the daemon was stopped".into()));
        rest::store_all(&mut handle.get());
        let running = handle.get().running().map(|program| program.process());
        let Some(leader) = running.or_else(|| early_ends::program(&handle.get())) else { continue };
        endings.push(task::spawn(async move {
            sys::hang_up_session(leader, PROGRAM_GRACE).await;
            handle.until(Duration::from_secs(1), |session| !session.is_live()).await;
        }));
    }
    for ending in endings {
        let _ = ending.await;
    }
}

pub(super) async fn exit(server: &Server) -> ! {
    let Server { shutdown, shared, sessions, .. } = server;
    let give_up = Instant::now() + GRACE;
    let is_busy = || shutdown.delays.get() > 0 || shared.hooks.has_queue();
    while is_busy() && !shared.going_down.get() && Instant::now() < give_up {
        sleep(Duration::from_millis(1)).await;
    }
    // The answers to those requests are yet to be written.
    sleep(Duration::from_millis(1)).await;
    tokio::task::yield_now().await;
    signals::check_for_shutdown(server);
    if shared.going_down.get() {
        lose_sessions(server).await;
    }
    shared.service_clock.save_if_older(Duration::ZERO);
    let restart = shutdown.state.get() == DaemonState::Restarting;
    for handle in sessions.all() {
        rest::store_all(&mut handle.get());
        session::hand_over(&handle.get());
        if !restart {
            let _ = std::fs::remove_file(shared.agent_link(handle.id));
        }
    }
    if restart {
        early_ends::hand_over(&sessions.all(), &shared.keeper);
    } else {
        let _ = std::fs::remove_dir_all(shared.memory_dir());
        let _ = std::fs::remove_file(shared.home.pid_file());
    }
    tracing::info!("the daemon {}", if restart { "restarts" } else { "stops" });
    shared.keeper.part(restart);
    // Dropping the sessions would have the keeper close their pipes too.
    std::process::exit(0)
}
