//! A session's output on its way: journal → screen → history.
//!
//! A checkpoint holds the state that the journal produced up to some offset. Recovery loads it and replays
//! the rest. So whatever changes the screen without passing through the journal takes a checkpoint.

mod checkpoint;
mod folding;
mod screen_job;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use checkpoint::MAX_REPLAY_TIME;
use folding::Folding;
use pterm_proto::reply::ProgramStatus;
use pterm_proto::{Line, Size};
use pterm_screen::{Effects, Position, Screen, ScreenEvent, StatusSignal};
use screen_job::{ScreenJob, ScreenWork};
use serde::{Deserialize, Serialize};

use super::backlog::{Backlog, slice_length};
use super::commands::{Commands, MarkContext};
use super::merger::StreamMerger;
use super::record::Record;
use super::recorder::Recorder;
use super::screen_cache::ScreenCache;
use crate::inbox::{StatusChange, Statuses};
use crate::shell::{Dialect, Mark};
use crate::store::command_log::{CommandEnd, CommandLog, LogSnapshot, ShellCommand};
use crate::store::history::{History, Snapshot, fingerprint};
use crate::store::journal::Journal;
use crate::store::state_file::StateFile;

/// How long one read is emulated before other sessions get a turn.
const EMULATION_TURN: Duration = Duration::from_millis(2);

/// An output stream. Sessions on a terminal have only `Output`; piped ones also have `Errors`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stream {
    Output,
    Errors,
}

impl Stream {
    pub const BOTH: [Self; 2] = [Self::Output, Self::Errors];

    pub(super) fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

pub struct Transcript {
    journals: [Journal; 2],
    /// A placeholder while there is a job, so whatever needs the cells first calls `finish_job`.
    screen: Screen,
    job: Option<ScreenJob>,
    history: History,
    commands: Commands,
    recorder: Recorder,
    merger: Option<StreamMerger>,
    folding: Folding,
    statuses: Statuses,
    state_file: StateFile,
    /// The offsets of the last checkpoint.
    saved: [u64; 2],
    /// What recovery could not bring back.
    damage: Option<&'static str>,
    alterations: u64,
    effects: Effects,
    backlog: Option<Backlog>,
    cache: ScreenCache,
    /// How long the emulation since the last checkpoint took.
    replay_time: Duration,
    /// How much output makes the next pause worth a checkpoint.
    worth_saving: u64,
    /// The length of the screen's part of the last checkpoint.
    snapshot_bytes: u64,
}

/// What the session must do about a piece of output.
#[derive(Default)]
pub struct OutputEffects {
    pub replies: Vec<u8>,
    /// The screen's events, except for shell marks.
    pub events: Vec<ScreenEvent>,
    pub ended: Vec<ShellCommand>,
    /// The dialect of a shell that has begun to read code from the terminal.
    pub reader: Option<Dialect>,
    pub status: StatusChange,
}

impl Transcript {
    pub fn new(dir: &Path, limit: u64, record: &Record) -> Self {
        Self {
            journals: ["output", "errors"].map(|name| Journal::open(dir, name)),
            screen: blank_screen(record, Line(1)),
            job: None,
            history: History::open(dir, limit),
            commands: Commands::default(),
            recorder: Recorder::new(CommandLog::open(dir, limit)),
            merger: record.pipe.then(StreamMerger::default),
            folding: Folding::default(),
            statuses: Statuses::default(),
            state_file: StateFile::new(dir.join("checkpoint")),
            saved: [0; 2],
            damage: None,
            alterations: 0,
            effects: Effects::default(),
            backlog: None,
            cache: ScreenCache::default(),
            replay_time: Duration::ZERO,
            worth_saving: 0,
            snapshot_bytes: 0,
        }
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    /// The screen, for looking at its cells, which wakes a sleeping one.
    pub fn screen_mut(&mut self) -> &mut Screen {
        self.finish_job();
        &mut self.screen
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn commands(&self) -> &Commands {
        &self.commands
    }

    /// What the programs report of themselves.
    pub fn status(&self) -> Option<ProgramStatus> {
        self.statuses.current()
    }

    pub fn command_log(&self) -> LogSnapshot {
        self.commands.log(&self.recorder)
    }

    pub fn journal(&mut self, stream: Stream) -> &mut Journal {
        &mut self.journals[stream as usize]
    }

    /// Drops the oldest lines of the history, and returns how many bytes that freed.
    pub fn drop_oldest(&mut self) -> u64 {
        self.history.drop_oldest()
    }

    /// Ends the running command, if there is one, because its shell has ended.
    pub fn end_with_shell(&mut self, end: CommandEnd, record: &Record) -> Option<ShellCommand> {
        self.commands.in_memory().find(|command| command.end.is_none())?;
        self.finish_job();
        let mut ended = Vec::new();
        let mut context = MarkContext { record, recorder: &mut self.recorder, ended: &mut ended };
        self.commands.end_all(end.to(self.screen.position()), &mut context);
        self.checkpoint();
        ended.pop()
    }

    /// How much of each stream has reached the screen.
    pub fn offsets(&self) -> [u64; 2] {
        let mut offsets = self.journals.each_ref().map(Journal::end);
        self.backlog
            .iter()
            .for_each(|backlog| offsets[backlog.stream as usize] -= backlog.bytes.len() as u64);
        offsets
    }

    pub fn bytes_out(&self) -> u64 {
        self.offsets().iter().sum()
    }

    pub fn has_backlog(&self) -> bool {
        self.backlog.is_some()
    }

    /// The caller must pass this to [`show`](Self::show) before it reads more.
    pub fn take_backlog(&mut self) -> Option<Backlog> {
        self.finish_job();
        self.backlog.take()
    }

    /// Interprets bytes that are in the journal already. Those that take too long become the backlog.
    pub fn show(&mut self, stream: Stream, mut bytes: &[u8], record: &Record) -> OutputEffects {
        self.finish_job();
        let began = Instant::now();
        while !bytes.is_empty() && self.backlog.is_none() {
            let slice;
            (slice, bytes) = bytes.split_at(slice_length(bytes, self.screen.size()));
            self.feed(stream, slice);
            self.backlog = (!bytes.is_empty() && began.elapsed() > EMULATION_TURN)
                .then(|| Backlog { stream, bytes: bytes.to_vec() });
        }
        self.replay_time += began.elapsed();
        self.take_effects(record)
    }

    fn feed(&mut self, stream: Stream, bytes: &[u8]) {
        match &mut self.merger {
            None => self.screen.feed(bytes, &mut self.effects),
            Some(merger) => {
                let mut merged = Vec::new();
                merger.add(stream, bytes, &mut merged);
                self.screen.feed(&merged, &mut self.effects);
            }
        }
    }

    fn take_effects(&mut self, record: &Record) -> OutputEffects {
        self.commit();
        // A replay does not repeat all that an event causes, so the next pause stores its result.
        self.worth_saving = if self.effects.events.is_empty() { self.worth_saving } else { 0 };
        self.folding.follow(&self.effects.events, record, &mut self.screen, &mut self.history);
        let prompts = self.commands.prompts;
        let mut effects =
            OutputEffects { replies: std::mem::take(&mut self.effects.replies), ..OutputEffects::default() };
        for event in self.effects.events.drain(..) {
            match event {
                ScreenEvent::Mark { payload, at } => match Mark::parse(&payload) {
                    Some((Mark::Reading { dialect }, _)) => effects.reader = Some(dialect),
                    Some((mark, from)) => {
                        let mut context =
                            MarkContext { record, recorder: &mut self.recorder, ended: &mut effects.ended };
                        let (prompts, logged) = (self.commands.prompts, self.commands.logged);
                        self.commands.follow(mark, from, at, &mut context);
                        if self.commands.prompts > prompts {
                            self.statuses.follow(StatusSignal::Prompt, &mut effects.status);
                        } else if self.commands.logged > logged {
                            // A result must not pass for that of the next command.
                            self.statuses.follow(StatusSignal::Reset, &mut effects.status);
                        }
                    }
                    None => {}
                },
                ScreenEvent::Status(signal) => self.statuses.follow(signal, &mut effects.status),
                event => effects.events.push(event),
            }
        }
        // A prompt comes in one write with its mark.
        if self.commands.prompts > prompts {
            self.commands.prompt_end = self.screen.position().line;
        }
        effects
    }

    fn commit(&mut self) {
        if !self.effects.lines.is_empty() {
            self.history.append(&self.effects.lines);
            self.effects.lines.clear();
        }
    }

    /// Changes the screen other than by output.
    fn alter(&mut self, change: impl FnOnce(&mut Screen, &mut Effects)) {
        self.finish_job();
        change(&mut self.screen, &mut self.effects);
        self.alterations += 1;
        self.commit();
        self.checkpoint();
    }

    pub fn resize(&mut self, size: Size) {
        self.finish_job();
        self.alterations += 1;
        let may_recall = !self.history.is_being_read() && self.history.loss().is_none();
        let history = may_recall.then(|| Box::new(self.history.snapshot(Vec::new())));
        self.start_job(ScreenWork::Resize { size, history });
    }

    /// Makes ready for another program.
    pub fn start_over(&mut self, pipe: bool) {
        self.finish_job();
        self.commands.start_over();
        self.statuses = Statuses::default();
        self.folding.start_over(&mut self.screen, &mut self.history);
        self.merger = pipe.then(StreamMerger::default);
        self.alter(Screen::start_over);
    }

    /// Resets the terminal under a program that goes on. What it showed goes to history.
    pub fn reset_screen(&mut self) {
        self.alter(|screen, effects| {
            screen.start_over(effects);
            screen.clear(effects);
        });
    }

    /// Shows what one pipe wrote while the other was in mid-line.
    pub fn release_held(&mut self) {
        if let Some(merger) = self.merger.as_mut().filter(|merger| merger.is_holding()) {
            let mut merged = Vec::new();
            merger.flush(&mut merged);
            self.alter(|screen, effects| screen.feed(&merged, effects));
        }
    }

    pub fn clear(&mut self) {
        self.finish_job();
        self.screen.clear(&mut self.effects);
        self.alterations += 1;
        self.commit();
        self.commands.clear();
        let snapshot = self.screen.snapshot();
        let checkpoint = self.take_checkpoint(snapshot);
        let _ = self.state_file.replace(&checkpoint);
        self.history.clear();
        self.recorder.log_mut().clear();
        self.journals.iter_mut().for_each(Journal::clear);
        // The backlog is no longer in the journal, so its first turn must take a checkpoint.
        self.replay_time = if self.has_backlog() { MAX_REPLAY_TIME } else { Duration::ZERO };
    }

    /// Gives up descriptors and buffers, and the grid too if the screen `sleeps`. Takes a checkpoint if that
    /// is worth its size, or if no more output will come.
    pub fn rest(&mut self, sleeps: bool, is_final: bool) {
        self.finish_job();
        self.release_held();
        (self.cache, self.effects) = Default::default();
        let checkpoint = self.unsaved() > if is_final { 0 } else { self.worth_saving };
        if sleeps && !self.screen.is_asleep() {
            self.start_job(ScreenWork::Sleep { checkpoint });
        } else if checkpoint {
            self.start_checkpoint();
        }
        self.history.rest();
        self.recorder.log_mut().rest();
        self.journals.iter_mut().for_each(Journal::rest);
    }

    /// All lines as they are now, those on the screen included.
    pub fn snapshot(&mut self) -> Snapshot {
        self.finish_job();
        let open = self.cache.at(self.version()).open_lines(&mut self.screen);
        self.snapshot_with(open)
    }

    /// Like [`snapshot`](Self::snapshot), without the lines on the screen from `end` on.
    pub fn snapshot_before(&mut self, end: Line) -> Snapshot {
        self.finish_job();
        let Some(last) = (end - self.screen.committed()).checked_sub(1) else {
            return self.snapshot_with(Arc::default());
        };
        let open = self.cache.at(self.version()).open_lines(&mut self.screen);
        let length = memchr::memchr_iter(b'\n', &open).nth(last as usize).map_or(open.len(), |end| end + 1);
        self.snapshot_with(open[..length].into())
    }

    fn snapshot_with(&mut self, open_lines: Arc<[u8]>) -> Snapshot {
        self.folding.apply(self.history.snapshot(open_lines), self.history.next())
    }

    /// The fingerprints of up to `count` lines from `first` on.
    pub fn fingerprints(&mut self, first: Line, count: u64) -> Vec<u32> {
        if count == 0 {
            return Vec::new();
        }
        let (snapshot, count) = (self.snapshot(), count as usize);
        let committed = self.screen.committed();
        if first < committed || snapshot.folded().last().is_some_and(|(_, end)| *end > first) {
            return snapshot.lines(first, count, usize::MAX).1.iter().map(|line| fingerprint(line)).collect();
        }
        let open = self.cache.at(self.version()).fingerprints(&mut self.screen);
        open.iter().skip((first - committed) as usize).take(count).copied().collect()
    }

    /// Where the main screen's cursor is.
    pub fn position(&mut self) -> Position {
        self.finish_job();
        self.cache.at(self.version()).position(&mut self.screen)
    }

    /// The rows that show, as plain text.
    pub fn screen_text(&mut self) -> Arc<[String]> {
        self.finish_job();
        self.cache.at(self.version()).text(&mut self.screen)
    }

    /// A number that changes whenever the screen may have.
    pub fn version(&self) -> u64 {
        self.bytes_out() + self.alterations
    }

    /// What was lost, a sentence each.
    pub fn losses(&self) -> Vec<String> {
        let journals = self.journals.iter().filter_map(Journal::loss).chain(self.recorder.log().loss());
        self.history.loss().into_iter().chain(journals).chain(self.damage.map(String::from)).collect()
    }
}

fn blank_screen(record: &Record, first: Line) -> Screen {
    let mut screen = Screen::new(record.size.clamped(), first);
    screen.set_mark_key(&record.mark_key);
    screen
}
