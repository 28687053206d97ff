//! What happens to a session because time passes. An idle one that nobody watches sets no timer.

use std::time::Duration;

use pterm_proto::Timestamp;
use pterm_proto::reply::{EndedBy, State};
use tokio::time::Instant;

use super::{Handle, Life, Session};
use crate::sys;

/// How long after its last input or output a session gives up its memory and descriptors.
pub const REST_AFTER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
enum Chore {
    Judge,
    Rest,
    Untap,
    Deadline,
    CommandDeadline,
    Idle,
}

impl Handle {
    pub(super) async fn tend(self) {
        let mut timer = Box::pin(tokio::time::sleep(Duration::ZERO));
        // After a restart, those who were attached have yet to come back.
        let mut spared_at = Timestamp::now();
        while !matches!(self.get().life, Life::Removed) {
            let next = self.get().next_chore(spared_at);
            match next {
                Some((due, chore)) if due <= Instant::now() => self.perform(chore, &mut spared_at),
                Some((due, _)) => {
                    // Most changes only put a chore off, and then the timer can stay as it is.
                    if timer.is_elapsed() || due < timer.deadline() {
                        timer.as_mut().reset(due);
                    }
                    tokio::select! { () = &mut timer => {}, () = self.changed() => {} }
                }
                None => {
                    // Dropping the timer is the only way to take it off the clock.
                    timer.set(tokio::time::sleep(Duration::ZERO));
                    self.changed().await;
                }
            }
        }
    }

    fn perform(&self, chore: Chore, spared_at: &mut Timestamp) {
        let mut session = self.get();
        let kill = |session: &mut Session, by| {
            session.record.run.ended_by = Some(by);
            crate::task::spawn(self.clone().kill(by, false));
        };
        match chore {
            Chore::Judge => session.judge(),
            Chore::Rest => session.rest(),
            Chore::Untap => session.untap(),
            Chore::Deadline => kill(&mut session, EndedBy::Deadline),
            Chore::CommandDeadline => {
                session.record.staged.iter_mut().for_each(|staged| staged.overdue = true);
                session.save();
                crate::task::spawn(self.clone().end_command());
            }
            Chore::Idle if session.is_unused() => kill(&mut session, EndedBy::Idle),
            Chore::Idle => *spared_at = Timestamp::now(),
        }
    }

    /// Ends the shell's running command. A shell that will not let go of it is replaced.
    async fn end_command(self) {
        let (process, staged) = {
            let session = self.get();
            let (Life::Live(live), Some(staged)) = (&session.life, &session.record.staged) else { return };
            (live.process, staged.clone())
        };
        let Some((_, since)) = staged.deadline else { return };
        for _ in 0..3 {
            sys::end_job(process, since).await;
            let ended = |session: &mut Session| session.running_staged() != Some(staged.number);
            if self.until(Duration::from_millis(700), ended).await {
                return;
            }
        }
        sys::end_session(process, true).await;
    }
}

impl Session {
    fn next_chore(&self, spared_at: Timestamp) -> Option<(Instant, Chore)> {
        // Far-off times are looked at again, in case the clock was set meanwhile.
        let at = |time: Timestamp| {
            Instant::now() + (time - Timestamp::now()).min(Duration::from_secs(365 * 86_400))
        };
        let running = matches!(self.life, Life::Live(_)) && self.record.run.ended_by.is_none();
        let staged = self
            .record
            .staged
            .as_ref()
            .filter(|staged| !staged.overdue && self.running_staged() == Some(staged.number));
        let used_at = self.record.last_active_at.max(spared_at);
        let chores = [
            (self.judgement_due(), Chore::Judge),
            (self.rest_at, Chore::Rest),
            (self.tap.as_ref().filter(|_| self.waiters == 0).map(|tap| tap.grace), Chore::Untap),
            (self.record.run.deadline.filter(|_| running).map(at), Chore::Deadline),
            (
                staged.and_then(|staged| staged.deadline).filter(|_| running).map(|(time, _)| at(time)),
                Chore::CommandDeadline,
            ),
            (self.host.config.idle_timeout.filter(|_| running).map(|limit| at(used_at + limit)), Chore::Idle),
        ];
        chores.into_iter().filter_map(|(due, chore)| Some((due?, chore))).min_by_key(|(due, _)| *due)
    }

    fn running_staged(&self) -> Option<u64> {
        self.transcript.commands.running()?.number
    }

    /// Whether nobody is attached or waiting, and nothing in it is at work, in the background either.
    fn is_unused(&mut self) -> bool {
        self.judge();
        let Life::Live(live) = &self.life else { return false };
        let still = match self.state() {
            State::Idle => sys::members(live.process).len() <= 1,
            state => state == State::Waiting,
        };
        still && self.viewers.attached() == 0 && self.waiters == 0
    }
}
