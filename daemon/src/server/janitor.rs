//! The limits that hold across sessions, and giving memory back.

use std::rc::Rc;
use std::time::Duration;

use pterm_config::Config;
use pterm_proto::compact::Sort;
use pterm_proto::reply::State;
use tokio::time::{sleep, timeout};

use super::disk_limit::DiskLimit;
use super::{Server, workspaces};
use crate::limits::FINISHED_SESSIONS;
use crate::session::{Purpose, Session, loss};

/// The shortest time between two rounds.
const ROUND_INTERVAL: Duration = Duration::from_millis(20);
/// A busy daemon stores its service clock this often. An idle one does so only when it exits.
const CLOCK_SAVE_INTERVAL: Duration = Duration::from_secs(60);
/// How many sessions one round removes. The next round goes on.
const MAX_REMOVALS: usize = 16;
/// So many of the latest one-shot runs outlast older named sessions.
const RECENT_RUNS: usize = 100;

pub(super) async fn run(server: Rc<Server>) {
    let disk_limit = DiskLimit::new(&server);
    while server.shutdown.is_serving() {
        workspaces::close_ended_panes(&server);
        let next_expiry = expire(&server);
        disk_limit.enforce(&server);
        server.shared.service_clock.save_if_older(CLOCK_SAVE_INTERVAL);
        sleep(ROUND_INTERVAL).await;
        // Memory goes back once things have gone quiet.
        if timeout(10 * ROUND_INTERVAL, server.shared.janitor.notified()).await.is_err() {
            crate::sys::release_free_memory();
            let wait = next_expiry.unwrap_or(Duration::MAX);
            let _ = timeout(wait, server.shared.janitor.notified()).await;
        }
    }
}

/// Removes finished sessions that are too old or too many. Returns how soon the next one is too old.
fn expire(server: &Server) -> Option<Duration> {
    let ended_at = |session: &Session| {
        let must_stay = session.is_watched() || !session.is_over() || loss::is_unshown_loss(session);
        let end = session.record().run.end.as_ref()?;
        (!must_stay && !end.may_be_shutdown).then_some(end.service_time)
    };
    let all = server.sessions.all();
    let mut finished: Vec<_> =
        all.iter().filter_map(|handle| Some((ended_at(&handle.get())?, handle))).collect();
    finished.order_by_key(|(ended, _)| *ended);
    let shared = &server.shared;
    // A typo in the config must not delete what the user asked to keep for longer than the default.
    let is_in_doubt =
        shared.config_in_doubt && shared.config.keep_finished == Config::default().keep_finished;
    let keep = if is_in_doubt { Duration::MAX } else { shared.config.keep_finished };
    let time_left = |ended: Duration| ended.saturating_add(keep).saturating_sub(shared.service_clock.now());
    let expired = finished.partition_point(|(ended, _)| time_left(*ended).is_zero());
    let mut doomed = Vec::from_iter(finished.drain(..expired).map(|(_, handle)| handle));
    let next_expiry = finished.first().map(|(ended, _)| time_left(*ended));

    finished.retain(|(_, handle)| handle.get().state() != State::Lost);
    let excess = finished.len().saturating_sub(FINISHED_SESSIONS);
    let (runs, named): (Vec<_>, Vec<_>) =
        finished.iter().partition(|(_, handle)| handle.get().record().purpose == Purpose::OneShot);
    let old_runs = &runs[..runs.len().saturating_sub(RECENT_RUNS)];
    doomed.extend(old_runs.iter().chain(&named).take(excess).map(|(_, handle)| *handle));
    if doomed.len() > MAX_REMOVALS {
        shared.janitor.notify_one();
    }
    doomed.into_iter().take(MAX_REMOVALS).for_each(|handle| server.remove(handle));
    next_expiry
}
