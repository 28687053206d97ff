//! The limits that hold across sessions, and giving memory back.

use std::rc::Rc;
use std::time::Duration;

use pterm_proto::Timestamp;
use pterm_proto::reply::State;
use tokio::time::{sleep, timeout};

use super::{Server, workspaces};
use crate::limits::FINISHED_SESSIONS;
use crate::session::{Handle, Purpose, Session};
use crate::sys::child;

/// The shortest time between two rounds.
const ROUND_INTERVAL: Duration = Duration::from_millis(20);
/// So many of the latest one-shot runs outlast older named sessions.
const RECENT_RUNS: usize = 100;

pub(super) async fn run(server: Rc<Server>) {
    while server.shutdown.is_serving() {
        workspaces::close_ended_panes(&server);
        let next_expiry = expire(&server);
        limit_history(&server);
        sleep(ROUND_INTERVAL).await;
        // Memory goes back once things have gone quiet.
        if timeout(10 * ROUND_INTERVAL, server.shared.janitor.notified()).await.is_err() {
            child::release_free_memory();
            let wait = next_expiry.map_or(Duration::MAX, |at| at - Timestamp::now());
            let _ = timeout(wait, server.shared.janitor.notified()).await;
        }
    }
}

/// Removes finished sessions that are too old or too many, and returns when the next one is too old.
fn expire(server: &Server) -> Option<Timestamp> {
    let ended_at = |session: &Session| {
        let in_use = session.is_watched() || !session.is_over();
        session.record().run.end.as_ref().filter(|_| !in_use).map(|end| end.at)
    };
    let mut finished: Vec<(Timestamp, Handle)> = server
        .sessions
        .all()
        .iter()
        .filter_map(|handle| Some((ended_at(&handle.get())?, handle.clone())))
        .collect();
    finished.sort_by_key(|(ended, _)| *ended);
    let keep = server.shared.config.keep_finished;
    let expired = finished.partition_point(|(ended, _)| *ended + keep <= Timestamp::now());
    finished.drain(..expired).for_each(|(_, handle)| server.remove(&handle));
    let next_expiry = finished.first().map(|(ended, _)| *ended + keep);

    finished.retain(|(_, handle)| handle.get().state() != State::Lost);
    let excess = finished.len().saturating_sub(FINISHED_SESSIONS);
    let (runs, named): (Vec<_>, Vec<_>) =
        finished.iter().partition(|(_, handle)| handle.get().record().purpose == Purpose::OneShot);
    let old_runs = &runs[..runs.len().saturating_sub(RECENT_RUNS)];
    old_runs.iter().chain(&named).take(excess).for_each(|(_, handle)| server.remove(handle));
    next_expiry
}

/// Drops the oldest lines of the largest histories, those of finished sessions first.
fn limit_history(server: &Server) {
    let size = |handle: &Handle| handle.get().transcript().history().bytes();
    let mut sessions = server.sessions.all();
    sessions.retain(|handle| !handle.get().record().in_memory);
    let mut excess =
        sessions.iter().map(size).sum::<u64>().saturating_sub(server.shared.config.history_total);
    let fair_share = server.shared.config.history_total / sessions.len().max(1) as u64;
    let priority = |handle: &Handle| {
        let size = size(handle);
        (size > fair_share, !handle.get().is_live(), size)
    };
    while excess > 0
        && let Some(index) = (0..sessions.len()).max_by_key(|index| priority(&sessions[*index]))
    {
        let freed = sessions[index].get().transcript_mut().drop_oldest();
        if freed == 0 {
            sessions.swap_remove(index);
        }
        excess = excess.saturating_sub(freed);
    }
}
