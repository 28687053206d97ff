//! A session: one program, its screen and its history.
//!
//! [`Session`] joins parts that each keep their own rules: the stored record, the program, the
//! transcript, the activity and the viewers. The functions in `start`, `input`, `output`, `timers` and
//! `exit` carry one kind of event through those parts.
//!
//! All of the daemon is one thread. A session is borrowed only between `await`s, so a task that checks
//! it and then awaits [`Handle::changed`] misses nothing.

mod activity;
mod backlog;
mod backpressure;
mod canonical_line;
mod changes;
pub mod command_log;
mod commands;
pub mod describe;
pub mod early_ends;
mod environment;
mod events;
pub mod exec;
mod exit;
mod fingerprints;
mod handle;
mod input;
mod input_queue;
mod interrupted;
pub mod late_hooks;
pub mod loss;
mod merger;
pub mod name;
pub mod needs;
mod output;
pub mod paths;
mod program;
mod program_io;
mod program_name;
mod pty_writer;
pub mod read_mark;
mod record;
mod recorder;
mod report;
pub mod rest;
mod restart;
mod screen_cache;
mod shared;
mod signals;
mod spool;
mod start;
mod stored;
mod timers;
mod transcript;
mod viewers;

use std::rc::Rc;

use activity::Activity;
use backpressure::Backpressure;
use changes::Changes;
pub use commands::{Commands, Phase};
pub use environment::refresh_agent;
pub use events::emit;
pub use exit::kill;
pub use fingerprints::Fingerprints;
pub use handle::Handle;
pub use input::{InputSource, LastInput, write_input};
pub use input_queue::{InputChunk, InputQueue};
pub use interrupted::{interrupted, is_restorable};
pub use output::read_stranded;
use program::{Lifecycle, RunningProgram};
pub use program_io::KeeperKey;
use pterm_proto::peer::Kind;
use pterm_proto::reply::{EventKind, State};
use pterm_proto::{ErrorCode, Result, Size};
use pterm_screen::Screen;
pub use record::{Purpose, Record, Staged, abridge, is_abridged, spell};
pub use restart::{restart, restart_key, resume_restart};
pub use shared::Shared;
pub use signals::signal_job;
pub use spool::OutputSpool;
pub use start::{StartOptions, hand_over, start, start_beside, take_over};
use stored::StoredRecord;
pub use transcript::{Stream, Transcript};
pub use viewers::{Viewer, ViewerRole, Viewers};

use crate::shell::stage::HookedShell;
pub use crate::store::command_log::{CommandEnd, ShellCommand};
use crate::store::state_file::StateFile;
use crate::sys::{InputWait, ProcessId};

pub struct Session {
    shared: Rc<Shared>,
    changes: Rc<Changes>,
    record: StoredRecord,
    lifecycle: Lifecycle,
    /// The program that ended last, by which the jobs that it left are found.
    ended_program: Option<ProcessId>,
    transcript: Transcript,
    activity: Activity,
    viewers: Viewers,
    backpressure: Backpressure,
    last_input: Option<LastInput>,
    read: read_mark::ReadState,
    /// Whether the program has ended, or is about to, only to be started again.
    restarting: bool,
    /// The name of its workspace and the number of its window, for lists to show.
    window: Option<(String, u32)>,
    /// The size that the screen takes once it is back from another thread.
    next_size: Option<Size>,
}

impl Session {
    /// A session with no program, as yet or any more.
    pub fn new(shared: Rc<Shared>, record: Record, file: StateFile, transcript: Transcript) -> Self {
        let changes = Rc::new(Changes::new(record.id, shared.woken.clone()));
        let (viewers, backpressure, last_input, read, restarting) = Default::default();
        let record = StoredRecord::new(record, file, Rc::clone(&changes));
        let (lifecycle, activity) = (Lifecycle::Finished, Activity::new());
        Self {
            shared,
            changes,
            record,
            lifecycle,
            ended_program: None,
            transcript,
            activity,
            viewers,
            backpressure,
            last_input,
            read,
            restarting,
            window: None,
            next_size: None,
        }
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn name(&self) -> &str {
        &self.record.name
    }

    /// Changes the record, stores it and wakes those who watch the session.
    pub fn update(&mut self, change: impl FnOnce(&mut Record)) {
        self.record.update(change);
    }

    /// Like [`update`](Self::update), for a change that the input which follows it will store.
    pub fn update_before_input(&mut self, change: impl FnOnce(&mut Record)) {
        self.record.update_later(change);
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Reading may wake the screen and open files, so this schedules the rest that undoes that.
    pub fn transcript_mut(&mut self) -> &mut Transcript {
        self.changes.schedule_rest();
        &mut self.transcript
    }

    pub fn screen(&self) -> &Screen {
        self.transcript.screen()
    }

    pub fn screen_mut(&mut self) -> &mut Screen {
        self.transcript_mut().screen_mut()
    }

    pub fn commands(&self) -> &Commands {
        self.transcript.commands()
    }

    /// The innermost shell that has pterm's hooks.
    pub fn shell(&self) -> Option<HookedShell> {
        self.commands().shell(&self.record)
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn last_input(&self) -> Option<&LastInput> {
        self.last_input.as_ref()
    }

    pub fn viewers(&self) -> &Viewers {
        &self.viewers
    }

    pub fn running(&self) -> Option<&RunningProgram> {
        if let Lifecycle::Running(program) = &self.lifecycle { Some(program) } else { None }
    }

    /// The running program, or the error that says what to do about there being none.
    pub fn program(&mut self) -> Result<&mut RunningProgram> {
        let (name, state) = (&self.record.name, self.state());
        match &mut self.lifecycle {
            Lifecycle::Running(program) => Ok(program),
            _ => Err(ErrorCode::Finished
                .because(format!("session {name:?} has finished ({state}): read its output, or restart it"))),
        }
    }

    /// Where typed input goes.
    pub fn keyboard(&mut self) -> Result<Rc<InputQueue>> {
        let keyboard = self.program()?.io().keyboard().cloned();
        keyboard.ok_or_else(|| ErrorCode::Finished.because("the program's input is closed"))
    }

    pub fn is_spawning(&self) -> bool {
        matches!(self.lifecycle, Lifecycle::Spawning)
    }

    pub fn is_live(&self) -> bool {
        self.is_spawning() || self.running().is_some()
    }

    /// Whether the program has ended, and is not about to start again.
    pub fn is_over(&self) -> bool {
        !self.is_live() && !self.restarting
    }

    pub fn is_removed(&self) -> bool {
        matches!(self.lifecycle, Lifecycle::Removed)
    }

    /// Whether a viewer or a wait is on the session.
    pub fn is_watched(&self) -> bool {
        self.changes.has_waiters() || !self.viewers.is_empty()
    }

    /// The state comes from the shell's marks and from the kernel, never from silence alone.
    pub fn state(&self) -> State {
        let shell = self.shell().map(|_| self.commands().phase);
        match &self.lifecycle {
            _ if !self.is_live() => self.record.run.end.as_ref().map_or(State::Lost, |end| end.state),
            Lifecycle::Spawning if shell.is_some() => State::Starting,
            _ if self.is_at_prompt() => State::Idle,
            _ if self.activity.wait() != InputWait::Busy && shell != Some(Phase::Between) => State::Waiting,
            _ if shell == Some(Phase::Starting) => State::Starting,
            _ => State::Running,
        }
    }

    pub fn wants_password(&self) -> bool {
        self.state() == State::Waiting && self.activity.wait() == InputWait::Waiting { password: true }
    }

    fn is_at_prompt(&self) -> bool {
        let commands = self.commands();
        self.shell().is_some() && commands.phase == Phase::Prompt && !commands.owes_prompt(&self.record)
    }

    /// Whether a shell is at its prompt and has dealt with all its input.
    pub fn is_ready(&self) -> bool {
        let input = self.record.input;
        let answered = !input.given || (input.prompts < self.commands().prompts && !input.ahead);
        self.state() == State::Idle && (answered || self.activity.has_settled())
    }

    /// Brings the state up to date, by asking the kernel whether the program waits for input.
    pub fn probe(&mut self) {
        let Lifecycle::Running(program) = &self.lifecycle else { return };
        if self.is_ready() || self.transcript.has_backlog() || self.transcript.is_screen_away() {
            return;
        }
        let before = (self.state(), self.activity.wait());
        if self.activity.probe(program, self.transcript.screen_mut()) {
            self.changes.schedule_rest();
        }
        if self.state() == State::Waiting {
            self.transcript.release_held();
            late_hooks::hook_after_exec(self);
        }
        events::announce_state(self);
        let has_changed = before != (self.state(), self.activity.wait());
        if has_changed || (self.record.needs.prompt().is_some() && self.state() != State::Waiting) {
            needs::assess(self);
        }
        if has_changed || self.is_ready() {
            self.changes.wake();
        }
    }

    /// Takes some pending output ahead of time, so that what is looked at next is up to date.
    pub fn catch_up(&mut self) {
        output::read_ahead(self, 16 << 10);
    }

    /// Notes who is about to type. Input from a hook fires no hook.
    pub fn note_writer(&mut self, unattached: Option<Kind>, is_hook: bool) {
        self.record.update_later(|record| record.hookless = is_hook);
        unattached.into_iter().for_each(|kind| self.viewers.note_writer(kind));
    }

    pub fn note_signal(&mut self) {
        self.activity.note_signal();
        self.record.note_activity(0);
    }

    pub fn add_viewer(&mut self, role: ViewerRole) -> Rc<Viewer> {
        if !role.preview {
            loss::note_shown(self);
        }
        self.changes.wake();
        self.viewers.add(role, self.changes.clone())
    }

    /// Changes the viewers, and takes the size that `change` returns.
    pub fn update_viewers(&mut self, change: impl FnOnce(&mut Viewers) -> Option<Size>) {
        change(&mut self.viewers).into_iter().for_each(|size| self.resize(size));
        if self.viewers.is_seen() {
            needs::update(self, |needs| needs.mark_seen());
        }
        self.changes.schedule_rest();
        self.changes.wake();
    }

    pub fn resize(&mut self, size: Size) {
        self.next_size = None;
        if size == self.screen().size() || self.is_removed() {
            return;
        }
        // What the program wrote for the old size is read at the old size.
        self.catch_up();
        if self.transcript.is_screen_away() {
            self.next_size = Some(size);
            return self.changes.wake();
        }
        self.transcript.resize(size);
        self.running().into_iter().for_each(|program| program.io().resize(size));
        signals::announce_size(self);
        self.record.update_later(|record| record.size = size);
    }

    pub fn set_window(&mut self, window: Option<(String, u32)>) {
        if self.window != window {
            self.window = window;
            self.changes.wake();
        }
    }

    pub fn rename(&mut self, mut name: String) {
        self.record.update(|record| std::mem::swap(&mut record.name, &mut name));
        emit(self, EventKind::Renamed, |event| event.message(name));
    }

    /// Holds the program back for a client that streams all of its output from here on.
    pub fn hold_output(&mut self) {
        self.backpressure.engage(self.transcript.bytes_out(), &self.record, &self.shared);
    }

    /// Notes that the streaming client has had the first `amount` bytes of output.
    pub fn pass_output(&mut self, amount: u64) {
        if self.backpressure.holds(self.transcript.bytes_out()) {
            self.changes.wake();
        }
        self.backpressure.pass(amount);
    }

    pub fn release_output(&mut self) {
        self.backpressure = Backpressure::Off;
        self.record.update_later(|record| record.run.streamed = false);
    }

    /// Ends the session's tasks and its storing, before its files are deleted.
    pub fn mark_removed(&mut self) {
        self.transcript.finish_job();
        self.lifecycle = Lifecycle::Removed;
        self.record.stop_storing();
    }
}
