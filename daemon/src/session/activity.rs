//! What a running program did lately, and whether the kernel says that it waits for input.

use std::os::fd::AsFd;
use std::time::Duration;

use pterm_proto::reply::State;
use tokio::time::Instant;

use super::InputSource;
use super::program::RunningProgram;
use crate::screen::Screen;
use crate::sys::{self, Sight, Verdict};

/// A program that redraws while it waits, as `top` does, is not announced as running in between.
const REDRAW: Duration = Duration::from_secs(1);
/// After this long with nothing happening, a shell at its prompt has no typed-ahead input left.
const TYPE_AHEAD: Duration = Duration::from_millis(250);
/// The shortest time between two events for notifications.
const NOTIFY_INTERVAL: Duration = Duration::from_millis(100);

pub struct Activity {
    began: Instant,
    output_at: Option<Instant>,
    input_at: Option<Instant>,
    /// When the program last got input or a signal, either of which may end its command.
    nudged_at: Option<Instant>,
    /// The result of the last probe. Any input or output resets it.
    wait: Verdict,
    probed_at: Instant,
    /// Whether the cursor stands at what may be a prompt. Kept so that a sleeping screen can sleep on.
    prompt: Option<bool>,
    /// The state that listeners last heard of.
    announced: State,
    /// When output or a person's key interrupted the announced wait for input.
    waited_at: Option<Instant>,
    notified_at: Option<Instant>,
    person_typing: bool,
    person_key_at: Option<Instant>,
}

impl Activity {
    pub(super) fn new() -> Self {
        let (began, wait, announced) = (Instant::now(), Verdict::Busy, State::Starting);
        let (output_at, input_at, nudged_at, prompt, waited_at, notified_at, person_typing) =
            Default::default();
        Self {
            began,
            output_at,
            input_at,
            nudged_at,
            wait,
            probed_at: began,
            prompt,
            announced,
            waited_at,
            notified_at,
            person_typing,
            person_key_at: None,
        }
    }

    /// When the last input or output came, or the program started.
    fn last(&self) -> Instant {
        self.output_at.max(self.input_at).unwrap_or(self.began)
    }

    pub fn output_at(&self) -> Option<Instant> {
        self.output_at
    }

    pub fn has_output_since_input(&self) -> bool {
        self.output_at >= self.input_at
    }

    pub fn was_nudged_within(&self, time: Duration) -> bool {
        self.nudged_at.is_some_and(|at| at.elapsed() < time)
    }

    pub fn has_person_typed_within(&self, time: Duration) -> bool {
        self.person_key_at.is_some_and(|at| at.elapsed() < time)
    }

    /// Whether a person is in the midst of a line, and so needs no hook to learn that the program waits.
    pub(super) fn is_person_typing(&self) -> bool {
        self.person_typing
    }

    pub(super) fn wait(&self) -> Verdict {
        self.wait
    }

    /// Whether a probe has shown that the program has dealt with all of its input.
    pub(super) fn has_settled(&self) -> bool {
        self.wait != Verdict::Busy || self.probed_at > self.last() + TYPE_AHEAD
    }

    /// Asks the kernel whether `program` waits for input. Returns whether that took a look at the cells.
    pub(super) fn probe(&mut self, program: &RunningProgram, screen: &mut Screen) -> bool {
        let (process, io, looked) = (program.process(), program.io(), self.prompt.is_none());
        let keyboard = io.keyboard().filter(|keyboard| keyboard.is_empty());
        self.wait = match (io.master(), keyboard.and_then(|keyboard| keyboard.descriptor())) {
            (_, None) => Verdict::Busy,
            (None, Some(stdin)) => sys::judge_pipe(process, stdin.as_fd(), io.outputs()),
            (Some(master), _) => {
                let (modes, quiet) = (screen.modes(), self.last().elapsed());
                let prompt = *self
                    .prompt
                    .get_or_insert_with(|| modes.cursor_hidden || screen.has_text_before_cursor());
                sys::judge(process, master, Sight { alternate: modes.alternate, prompt, quiet })
            }
        };
        self.probed_at = Instant::now();
        looked && self.prompt.is_some()
    }

    /// When to probe next. Entering a read raises no event, so this backs off but never stops.
    pub(super) fn next_probe(&self, has_waiters: bool) -> Instant {
        let [soonest, latest] = if has_waiters { [1, 200] } else { [50, 3000] }.map(Duration::from_millis);
        let from = self.last().max(self.probed_at);
        from + ((from - self.last()) / 2).clamp(soonest, latest)
    }

    pub(super) fn note_output(&mut self) {
        (self.output_at, self.prompt) = (Some(Instant::now()), None);
        self.interrupt_wait();
    }

    pub(super) fn note_input(&mut self, source: InputSource, entered: bool) {
        self.input_at = Some(Instant::now());
        self.nudged_at = self.input_at.filter(|_| source != InputSource::Run);
        self.person_key_at = if source == InputSource::Person { self.input_at } else { self.person_key_at };
        self.person_typing = source == InputSource::Person && !entered;
        self.interrupt_wait();
        self.waited_at = self.waited_at.filter(|_| self.person_typing);
    }

    pub(super) fn note_signal(&mut self) {
        self.nudged_at = Some(Instant::now());
        self.interrupt_wait();
    }

    fn interrupt_wait(&mut self) {
        if std::mem::replace(&mut self.wait, Verdict::Busy) != Verdict::Busy {
            self.waited_at = (self.announced == State::Waiting).then(Instant::now);
        }
    }

    /// Takes in the present state, and returns whether it is news for listeners.
    pub(super) fn announce(&mut self, state: State) -> bool {
        let redrawing = state == State::Running && self.waited_at.is_some_and(|at| at.elapsed() < REDRAW);
        if redrawing || state.is_finished() {
            return false;
        }
        self.waited_at = None;
        std::mem::replace(&mut self.announced, state) != state
    }

    pub(super) fn may_notify(&mut self) -> bool {
        let may = self.notified_at.is_none_or(|at| at.elapsed() > NOTIFY_INTERVAL);
        self.notified_at = if may { Some(Instant::now()) } else { self.notified_at };
        may
    }
}
