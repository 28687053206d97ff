//! What a session is doing, from its shell's marks and the kernel's word; never from silence alone.

use std::os::fd::AsFd;
use std::time::Duration;

use pterm_proto::Timestamp;
use pterm_proto::reply::{EventKind, State};
use tokio::time::Instant;

use super::{Life, Phase, Session, Typist};
use crate::sys::{self, Sight, Verdict};

/// A program that redraws while it waits, as `top` does, is not announced as running in between.
const REDRAW: Duration = Duration::from_secs(1);
/// After this long with nothing happening, a shell at its prompt has no typed-ahead input left.
const TYPE_AHEAD: Duration = Duration::from_millis(250);

/// What happened lately.
pub struct Activity {
    pub output_at: Option<Instant>,
    pub input_at: Option<Instant>,
    /// When it last got input or a signal, which may well end its command.
    pub nudged_at: Option<Instant>,
    began: Instant,
    /// The kernel's last word, which any input or output voids.
    verdict: Verdict,
    judged_at: Instant,
    /// Whether the cursor stands at what may be a prompt. Kept so that a sleeping screen can sleep on.
    prompt: Option<bool>,
    announced: State,
    /// When output or a person's key broke into the announced wait for input.
    waited_at: Option<Instant>,
    notified_at: Option<Instant>,
    /// Whether a person is typing, who needs no hook to learn that the program waits.
    pub(super) person_typing: bool,
}

impl Activity {
    pub(super) fn new() -> Self {
        Self {
            output_at: None,
            input_at: None,
            nudged_at: None,
            began: Instant::now(),
            verdict: Verdict::Busy,
            judged_at: Instant::now(),
            prompt: None,
            announced: State::Starting,
            waited_at: None,
            notified_at: None,
            person_typing: false,
        }
    }

    /// When the last input or output came, or the program started.
    pub fn last(&self) -> Instant {
        self.output_at.max(self.input_at).unwrap_or(self.began)
    }

    pub(super) fn announced(&self) -> State {
        self.announced
    }

    pub(super) fn may_notify(&mut self) -> bool {
        let may = self.notified_at.is_none_or(|at| at.elapsed() > Duration::from_millis(100));
        self.notified_at = if may { Some(Instant::now()) } else { self.notified_at };
        may
    }
}

impl Session {
    pub fn state(&self) -> State {
        let shell = self.record.run.dialect.map(|_| self.transcript.commands.phase);
        match &self.life {
            Life::Over | Life::Removed => self.record.run.end.as_ref().map_or(State::Lost, |end| end.state),
            Life::Spawning if shell.is_some() => State::Starting,
            _ if self.is_at_prompt() => State::Idle,
            _ if self.activity.verdict != Verdict::Busy && shell != Some(Phase::Between) => State::Waiting,
            _ if shell == Some(Phase::Starting) => State::Starting,
            _ => State::Running,
        }
    }

    pub fn wants_password(&self) -> bool {
        self.state() == State::Waiting && self.activity.verdict == Verdict::Waiting { password: true }
    }

    pub(super) fn is_at_prompt(&self) -> bool {
        let commands = &self.transcript.commands;
        self.record.run.dialect.is_some()
            && commands.phase == Phase::Prompt
            && !commands.owes_prompt(&self.record)
    }

    /// Whether a shell is at its prompt and has dealt with all its input.
    pub fn is_ready(&self) -> bool {
        let input = self.record.input;
        let answered = !input.given || (input.prompts < self.transcript.commands.prompts && !input.ahead);
        self.state() == State::Idle
            && (answered
                || self.activity.verdict != Verdict::Busy
                || self.activity.judged_at > self.activity.last() + TYPE_AHEAD)
    }

    /// Asks the kernel whether the program waits for input.
    pub fn judge(&mut self) {
        let Life::Live(live) = &self.life else { return };
        if self.is_ready() {
            return;
        }
        let before = (self.state(), self.activity.verdict);
        let keyboard = live.wiring.keyboard().filter(|keyboard| keyboard.is_empty());
        let screen = &mut self.transcript.screen;
        let looked = self.activity.prompt.is_none();
        self.activity.verdict =
            match (live.wiring.master(), keyboard.and_then(|keyboard| keyboard.descriptor())) {
                (_, None) => Verdict::Busy,
                (None, Some(stdin)) => sys::judge_pipe(live.process, stdin.as_fd(), &live.wiring.outputs),
                (Some(master), _) => {
                    let modes = screen.modes();
                    let prompt = *self
                        .activity
                        .prompt
                        .get_or_insert_with(|| modes.cursor_hidden || screen.has_text_before_cursor());
                    let quiet = self.activity.last().elapsed();
                    sys::judge(live.process, master, Sight { alternate: modes.alternate, prompt, quiet })
                }
            };
        self.activity.judged_at = Instant::now();
        if self.state() == State::Waiting {
            self.transcript.release_held();
        }
        self.announce_state();
        if looked || self.is_ready() || before != (self.state(), self.activity.verdict) {
            self.stir();
        }
    }

    /// When to judge next.
    /// Entering a read raises no event, so this backs off but never stops while anyone cares.
    pub(super) fn judgement_due(&self) -> Option<Instant> {
        let (soonest, latest) = match self.waiters {
            _ if !matches!(self.life, Life::Live(_)) || self.is_ready() => return None,
            0 if self.state() == State::Idle || !self.host.has_listeners() => return None,
            0 => (50, 3000),
            _ => (1, 200),
        };
        let from = self.activity.last().max(self.activity.judged_at);
        let pause = (from - self.activity.last()) / 2;
        Some(from + pause.clamp(Duration::from_millis(soonest), Duration::from_millis(latest)))
    }

    pub(super) fn note_output(&mut self) {
        self.activity.output_at = Some(Instant::now());
        self.activity.prompt = None;
        self.note_activity();
    }

    pub(super) fn note_input(&mut self, typist: Typist, entered: bool) {
        self.activity.input_at = Some(Instant::now());
        self.activity.nudged_at = self.activity.input_at.filter(|_| typist != Typist::Run);
        if typist == Typist::Person {
            self.host.last_key.set(Some((self.record.id, std::time::Instant::now())));
        }
        self.activity.person_typing = typist == Typist::Person && !entered;
        self.note_activity();
        if !self.activity.person_typing {
            self.activity.waited_at = None;
        }
    }

    pub fn note_signal(&mut self) {
        self.activity.nudged_at = Some(Instant::now());
        self.note_activity();
    }

    fn note_activity(&mut self) {
        if std::mem::replace(&mut self.activity.verdict, Verdict::Busy) != Verdict::Busy {
            self.activity.waited_at = (self.activity.announced == State::Waiting).then(Instant::now);
        }
        self.record.last_active_at = Timestamp::now();
        // Only input and output put its rest off. Looks would let a poller do that for ever.
        self.rest_at = None;
        self.save_later();
    }

    /// Tells listeners of a live session's new state.
    pub(super) fn announce_state(&mut self) {
        let state = self.state();
        let redrawing =
            state == State::Running && self.activity.waited_at.is_some_and(|at| at.elapsed() < REDRAW);
        if redrawing || state.is_finished() {
            return;
        }
        self.activity.waited_at = None;
        if std::mem::replace(&mut self.activity.announced, state) != state {
            self.emit(EventKind::State, |event| event);
        }
    }

    /// Starts from the present state, without announcing it.
    pub(super) fn begin_activity(&mut self) {
        self.activity = Activity::new();
        self.activity.announced = self.state();
    }
}
