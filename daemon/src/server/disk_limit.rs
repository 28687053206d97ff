//! Keeps all sessions' output on disk within `history_total`.
//!
//! Raw bytes give way first, since the history has the same text. They keep a quarter of the total,
//! so that `read --raw` goes on working for the latest sessions once the total is used up.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use pterm_config::Config;

use super::Server;
use crate::session::{Handle, Session, Transcript};

/// How long one round deletes. The next round goes on.
const TURN: Duration = Duration::from_millis(5);

pub struct DiskLimit {
    total: u64,
}

impl DiskLimit {
    pub fn new(server: &Server) -> Self {
        let total = server.shared.config.history_total;
        // A typo in the config must not cut what is stored down to the default.
        let is_in_doubt = server.shared.config_in_doubt && total == Config::default().history_total;
        Self {
            total: if is_in_doubt { total.max(sum(&on_disk(server), Transcript::disk_bytes)) } else { total },
        }
    }

    pub fn enforce(&self, server: &Server) {
        let sessions = on_disk(server);
        let mut excess = sum(&sessions, Transcript::disk_bytes).saturating_sub(self.total);
        if excess == 0 {
            return;
        }
        let give_up = Instant::now() + TURN;
        let spare_raw = sum(&sessions, Transcript::raw_bytes).saturating_sub(self.total / 4);
        // A client that streams a program's output may not have had its raw bytes yet.
        let raw_priority = |session: &Session| {
            let is_needed = session.record().run.streamed || (!session.is_live() && session.is_watched());
            let key = (!session.is_live(), Reverse(session.record().last_active_at));
            (!is_needed && session.transcript().raw_bytes() > 0).then_some(key)
        };
        let fair_share = self.total / sessions.len() as u64;
        let history_priority = |session: &Session| {
            let size = session.transcript().history().bytes();
            (size > 0).then_some((size > fair_share, !session.is_live() && !session.is_watched(), size))
        };
        excess = excess.saturating_sub(free(
            &sessions,
            excess.min(spare_raw),
            give_up,
            raw_priority,
            Transcript::drop_oldest_raw,
        ));
        excess = excess.saturating_sub(free(
            &sessions,
            excess,
            give_up,
            history_priority,
            Transcript::drop_oldest,
        ));
        free(&sessions, excess, give_up, raw_priority, Transcript::drop_oldest_raw);
        if Instant::now() >= give_up {
            server.shared.janitor.notify_one();
        }
    }
}

fn on_disk(server: &Server) -> Vec<Handle> {
    Vec::from_iter(server.sessions.all().into_iter().filter(|handle| !handle.get().record().in_memory))
}

fn sum(sessions: &[Handle], size: fn(&Transcript) -> u64) -> u64 {
    sessions.iter().map(|handle| size(handle.get().transcript())).sum()
}

/// Calls `drop_some` on the session of the highest priority until `wanted` bytes are freed. Returns how many are.
fn free<K: Ord>(
    sessions: &[Handle],
    wanted: u64,
    give_up: Instant,
    priority: impl Fn(&Session) -> Option<K>,
    drop_some: fn(&mut Transcript) -> u64,
) -> u64 {
    let rank = |index: usize| Some((priority(&sessions[index].get())?, index));
    let (mut queue, mut freed) =
        (std::collections::BinaryHeap::from_iter((0..sessions.len()).filter_map(rank)), 0);
    while freed < wanted
        && Instant::now() < give_up
        && let Some((_, index)) = queue.pop()
    {
        let bytes = drop_some(sessions[index].get().transcript_mut());
        queue.extend(rank(index).filter(|_| bytes > 0));
        freed += bytes;
    }
    freed
}
