//! What a running program did lately, and whether the kernel says that it waits for input.

use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use pterm_proto::reply::{ProgramState, State};
use pterm_screen::Screen;
use rustix::process::Pid;
use tokio::time::Instant;

use super::InputSource;
use super::program::RunningProgram;
use super::report::StatusReport;
use crate::clock::thread_cpu_time;
use crate::sys::{self, IdleCache, InputWait, PromptHint, ScreenHints};

/// A program that redraws while it waits, as `top` does, is not announced as running in between.
const REDRAW: Duration = Duration::from_secs(1);
/// After this long with nothing happening, a shell at its prompt has no typed-ahead input left.
const TYPE_AHEAD: Duration = Duration::from_millis(250);
/// The shortest time between two events for notifications.
const NOTIFY_INTERVAL: Duration = Duration::from_millis(100);

/// A probe that takes longer than this, as of a program with hundreds of threads, is followed by a pause
/// of so many times its cost.
const COSTLY_PROBE: Duration = Duration::from_millis(1);
const PAUSE_PER_COST: u32 = 30;

pub struct Activity {
    began: Instant,
    output_at: Option<Instant>,
    input_at: Option<Instant>,
    /// When the program last got input or a signal, either of which may end its command.
    nudged_at: Option<Instant>,
    /// The result of the last probe. Any input or output resets it.
    wait: InputWait,
    probed_at: Instant,
    /// The CPU time of the last probe.
    probe_cost: Duration,
    idle_wait: IdleCache<InputWait>,
    /// Kept so that a sleeping screen can sleep on.
    prompt: Option<PromptHint>,
    /// The state that listeners last heard of.
    announced: State,
    /// When output or a person's key interrupted the announced wait for input.
    waited_at: Option<Instant>,
    notified_at: Option<Instant>,
    person_typing: bool,
    entered_at: Option<Instant>,
    /// When the work began that the program has not come to wait after.
    working_since: Option<Instant>,
    report: Option<StatusReport>,
    person_key_at: Option<Instant>,
}

impl Activity {
    pub(super) fn new() -> Self {
        let (began, wait, announced) = (Instant::now(), InputWait::Busy, State::Starting);
        let (output_at, input_at, nudged_at, prompt, waited_at, notified_at, person_typing) =
            Default::default();
        Self {
            began,
            output_at,
            input_at,
            nudged_at,
            wait,
            probed_at: began,
            probe_cost: Duration::ZERO,
            idle_wait: IdleCache::default(),
            prompt,
            announced,
            waited_at,
            notified_at,
            entered_at: None,
            working_since: Some(began),
            report: None,
            person_typing,
            person_key_at: None,
        }
    }

    /// When the last input or output came, or the program started.
    pub(super) fn last(&self) -> Instant {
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

    /// Whether pterm itself has signalled the program lately.
    pub(super) fn was_signalled_within(&self, time: Duration) -> bool {
        self.nudged_at > self.input_at && self.was_nudged_within(time)
    }

    /// Whether a person is in the midst of a line, and so needs no hook to learn that the program waits.
    pub(super) fn is_person_typing(&self) -> bool {
        self.person_typing
    }

    /// Whether the program waits: by its own report where it has made one, else by the kernel's answer.
    pub(super) fn wait(&self) -> InputWait {
        match (self.report().map(StatusReport::waits), self.wait) {
            (Some(false), _) => InputWait::Busy,
            (Some(true), InputWait::Busy) => InputWait::Waiting { password: false },
            (_, kernel) => kernel,
        }
    }

    /// The report of the program in the foreground.
    pub fn report(&self) -> Option<&StatusReport> {
        self.report.as_ref().filter(|report| report.is_in_foreground())
    }

    pub(super) fn note_report(&mut self, state: Option<ProgramState>, group: Option<Pid>) {
        self.report = state.map(|state| StatusReport::new(state, group, self.report));
    }

    /// When the turn last changed hands between a reporting program and whoever types to it.
    pub(super) fn turn(&self) -> Option<Instant> {
        self.input_at.max(Some(self.report()?.at))
    }

    pub(super) fn had_input_within(&self, time: Duration) -> bool {
        self.input_at.is_some_and(|at| at.elapsed() < time)
    }

    /// Whether something was typed after the last Enter.
    pub(super) fn has_open_line(&self) -> bool {
        self.input_at > self.entered_at
    }

    pub(super) fn was_active_within(&self, time: Duration) -> bool {
        self.last().elapsed() < time
    }

    /// Whether the program started, or was last given a line, within this time.
    pub(super) fn has_begun_within(&self, time: Duration) -> bool {
        self.entered_at.unwrap_or(self.began).elapsed() < time
    }

    /// Notes that the program has come to wait. The first time after an Enter, returns how long it worked.
    pub(super) fn finish_work(&mut self) -> Duration {
        self.working_since.take().map(|since| self.last() - since).unwrap_or_default()
    }

    /// Whether a probe has shown that the program has dealt with all of its input.
    pub(super) fn has_settled(&self) -> bool {
        self.wait != InputWait::Busy || self.probed_at > self.last() + TYPE_AHEAD
    }

    /// Asks the kernel whether `program` waits for input. Returns whether that took a look at the cells.
    pub(super) fn probe(&mut self, program: &RunningProgram, screen: &mut Screen) -> bool {
        let (process, io, looked) = (program.process(), program.io(), self.prompt.is_none());
        self.report.iter_mut().for_each(|report| report.check_foreground(io.master()));
        let keyboard = io.keyboard().filter(|keyboard| keyboard.is_empty());
        // A program that has said that it is at rest may well animate its screen, or hide its prompt.
        let (modes, quiet) = (screen.modes(), self.turn().unwrap_or(self.last()).elapsed());
        let shown = *self
            .prompt
            .get_or_insert_with(|| PromptHint::of(screen.char_before_cursor(), modes.cursor_hidden));
        let prompt = if self.report().is_some() { PromptHint::Likely } else { shown };
        let inspect = |input: &OwnedFd| match io.master() {
            Some(master) => {
                sys::probe(process, master, ScreenHints { alternate: modes.alternate, prompt, quiet })
            }
            None => sys::probe_pipe(process, input.as_fd(), io.outputs()),
        };
        self.probe_cost = Duration::ZERO;
        let input = keyboard.and_then(|keyboard| keyboard.descriptor());
        self.wait = input.map_or(InputWait::Busy, |input| {
            self.idle_wait.get(process, quiet, || {
                let (began, wait) = (thread_cpu_time(), inspect(&input));
                self.probe_cost = thread_cpu_time() - began;
                wait
            })
        });
        self.probed_at = Instant::now();
        if let Some(report) = self.report.as_mut().filter(|_| keyboard.is_some()) {
            report.confirm(self.wait != InputWait::Busy, self.input_at, self.entered_at);
        }
        looked
    }

    /// When to probe next. Entering a read raises no event, so this backs off but never stops.
    pub(super) fn next_probe(&self, has_waiters: bool) -> Instant {
        let [soonest, latest] = if has_waiters { [1, 200] } else { [50, 3000] }.map(Duration::from_millis);
        // Output says nothing of a program that reports, and a spinner must not have it probed at each frame.
        let last = self.turn().unwrap_or(self.last());
        let from = last.max(self.probed_at);
        let cool_off =
            if self.probe_cost > COSTLY_PROBE { self.probe_cost * PAUSE_PER_COST } else { Duration::ZERO };
        (from + ((from - last) / 2).clamp(soonest, latest)).max(self.probed_at + cool_off)
    }

    pub(super) fn note_output(&mut self) {
        (self.output_at, self.prompt) = (Some(Instant::now()), None);
        self.interrupt_wait();
    }

    pub(super) fn note_input(&mut self, source: InputSource, entered: bool) {
        (self.input_at, self.probe_cost) = (Some(Instant::now()), Duration::ZERO);
        self.nudged_at = self.input_at.filter(|_| source != InputSource::Run);
        self.person_key_at = if source == InputSource::Person { self.input_at } else { self.person_key_at };
        if entered || source == InputSource::Run {
            (self.entered_at, self.working_since) = (self.input_at, self.input_at);
        }
        self.person_typing = source == InputSource::Person && !entered;
        self.interrupt_wait();
        self.report.iter_mut().for_each(StatusReport::note_input);
        self.waited_at = self.waited_at.filter(|_| self.person_typing);
    }

    pub(super) fn note_signal(&mut self) {
        self.nudged_at = Some(Instant::now());
        self.interrupt_wait();
    }

    fn interrupt_wait(&mut self) {
        if std::mem::replace(&mut self.wait, InputWait::Busy) != InputWait::Busy {
            self.waited_at = (self.announced == State::Waiting).then(Instant::now);
        }
    }

    /// Takes in the present state, and returns whether it is news for listeners.
    pub(super) fn announce(&mut self, state: State) -> bool {
        let may_redraw = self.report().is_none() || self.person_typing;
        let redrawing =
            state == State::Running && may_redraw && self.waited_at.is_some_and(|at| at.elapsed() < REDRAW);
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
