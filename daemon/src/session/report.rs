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
    waits: bool,
}

impl StatusReport {
    pub fn new(state: ProgramState, group: Option<Pid>, is_first: bool) -> Self {
        let (at, waits) = (Instant::now(), state == ProgramState::Blocked);
        Self { state, at, group, in_foreground: true, is_first, waits }
    }

    pub fn is_in_foreground(&self) -> bool {
        self.in_foreground
    }

    pub fn waits(&self) -> bool {
        self.waits
    }

    /// By when the program will have drawn what goes with the report, such as its question.
    pub fn drawn_at(&self) -> Instant {
        self.at + FOLLOW_UP_TIME
    }

    pub fn note_input(&mut self) {
        self.waits = false;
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
