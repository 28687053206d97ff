//! When a program's own report of its status makes its session wait for input.
//!
//! A report stands until the next one, so right after input it still tells of the turn before.

use std::os::fd::BorrowedFd;
use std::time::Duration;

use pterm_proto::reply::ProgramState;
use rustix::process::Pid;
use rustix::termios::tcgetpgrp;
use tokio::time::Instant;

/// How long a program gets to report that it has begun to work on its input.
const REACTION_TIME: Duration = Duration::from_millis(1500);
/// How long a program gets after a report to draw what goes with it, or to exit.
const FOLLOW_UP_TIME: Duration = Duration::from_millis(200);
/// Claude Code and Codex report a question at once, but keep it off the screen for up to this long after
/// the last key in their prompt box. A key that comes meanwhile goes to the box, and answers nothing.
const TYPING_GUARD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct StatusReport {
    pub state: ProgramState,
    pub at: Instant,
    /// The foreground process group at the time, which is taken to have made the report. `None` if the
    /// report speaks for any job.
    group: Option<Pid>,
    in_foreground: bool,
    /// Whether the program has only just come up, and may yet begin on a task from its command line.
    is_first: bool,
    /// The latest time at which a key may have reached the program's prompt box.
    typed_at: Option<Instant>,
    waits: bool,
}

impl StatusReport {
    pub fn new(state: ProgramState, group: Option<Pid>, before: Option<Self>) -> Self {
        let (at, waits) = (Instant::now(), state == ProgramState::Blocked);
        // Input is paced and may be read late, so the start of a turn tells best when its Enter arrived.
        let typed_at = before.and_then(|before| match before.state {
            ProgramState::Working | ProgramState::Blocked => before.typed_at,
            _ => Some(at),
        });
        Self { state, at, group, in_foreground: true, is_first: before.is_none(), typed_at, waits }
    }

    pub fn is_in_foreground(&self) -> bool {
        self.in_foreground
    }

    pub fn waits(&self) -> bool {
        self.waits
    }

    /// By when the program will have drawn what goes with the report, such as its question.
    pub fn drawn_at(&self) -> Instant {
        let guard_ends =
            self.typed_at.filter(|_| self.state == ProgramState::Blocked).map(|at| at + TYPING_GUARD);
        guard_ends.map_or(self.at, |end| end.max(self.at)) + FOLLOW_UP_TIME
    }

    pub fn note_input(&mut self) {
        self.waits = false;
        if self.state == ProgramState::Working {
            self.typed_at = Some(Instant::now());
        }
    }

    pub fn check_foreground(&mut self, master: Option<BorrowedFd>) {
        self.in_foreground = self.group.is_none() || foreground_group(master) == self.group;
    }

    /// Decides whether the program waits. `takes_input` is the kernel's answer, and `entered_at` the
    /// time of the last Enter.
    pub fn confirm(&mut self, takes_input: bool, input_at: Option<Instant>, entered_at: Option<Instant>) {
        let stays = takes_input && Instant::now() > self.drawn_at();
        let (is_plausible, reacts_from) = match self.state {
            ProgramState::Working => (false, None),
            // Any key may be the answer.
            ProgramState::Blocked => (true, input_at),
            // Codex reports this between a prompt and the work on it.
            ProgramState::Idle => (stays, entered_at.max(self.is_first.then_some(self.at))),
            _ => (stays, entered_at.filter(|at| *at > self.at)),
        };
        self.waits |= is_plausible && reacts_from.is_none_or(|at| at.elapsed() > REACTION_TIME);
    }
}

/// `None` where the kernel does not tell. A guess would drop a report whenever a background job starts.
pub fn foreground_group(master: Option<BorrowedFd>) -> Option<Pid> {
    tcgetpgrp(master?).ok()
}

#[cfg(test)]
mod tests {
    use ProgramState::{Blocked, Done, Idle, Working};

    use super::*;

    fn after(states: &[ProgramState]) -> StatusReport {
        states.iter().fold(None, |before, state| Some(StatusReport::new(*state, None, before))).unwrap()
    }

    fn is_guarded(report: StatusReport) -> bool {
        report.drawn_at() > report.at + FOLLOW_UP_TIME
    }

    #[test]
    fn only_a_question_soon_after_typing_gets_longer_to_be_drawn() {
        assert!(is_guarded(after(&[Idle, Working, Blocked])) && is_guarded(after(&[Done, Blocked])));
        assert!(!is_guarded(after(&[Idle, Working, Done])) && !is_guarded(after(&[Working, Blocked])));

        let mut long_at_work = after(&[Idle, Working]);
        long_at_work.typed_at = Some(long_at_work.at - TYPING_GUARD);
        assert!(!is_guarded(StatusReport::new(Blocked, None, Some(long_at_work))));
        long_at_work.note_input();
        assert!(is_guarded(StatusReport::new(Blocked, None, Some(long_at_work))));
    }

    #[test]
    fn an_answer_does_not_delay_the_next_question() {
        let mut asking = after(&[Blocked]);
        asking.note_input();
        assert!(!is_guarded(StatusReport::new(Blocked, None, Some(asking))));
    }
}
