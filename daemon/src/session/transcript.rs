//! A session's output on its way: journal → screen → history.
//!
//! A checkpoint holds the state that the journal produced up to some offset. Recovery loads it and replays
//! the rest. So whatever changes the screen without passing through the journal takes a checkpoint.

mod folding;

use std::path::Path;

use folding::Folding;
use pterm_proto::reply::ProgramStatus;
use pterm_proto::{Line, Size, record};
use serde::{Deserialize, Serialize};

use super::commands::{Commands, Context};
use super::merger::StreamMerger;
use super::record::Record;
use super::recorder::Recorder;
use crate::inbox::{StatusChange, Statuses};
use crate::screen::{Effects, Event, Screen, StatusSignal};
use crate::shell::{Dialect, Mark};
use crate::store::command_log::{CommandEnd, CommandLog, LogSnapshot, ShellCommand};
use crate::store::history::{History, Snapshot};
use crate::store::journal::Journal;
use crate::store::state_file::{LoadError, StateFile};

/// How much output a recovery replays at most.
const CHECKPOINT_EVERY: u64 = 1 << 20;

/// The most history that a resize reads to fill the rows that it frees.
const MAX_RECALLED_BYTES: usize = 256 << 10;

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

record! {
    lenient struct Checkpoint {
        offsets: [u64; 2],
        /// The screen's first line, which is still of use if the snapshot is not.
        committed: Line,
        screen: Vec<u8>,
        commands: Commands,
        merger: StreamMerger,
        /// The screen has taken lines back, which the history may still hold.
        has_recalled: bool,
        folding: Folding,
        statuses: Statuses,
    }
}

pub struct Transcript {
    journals: [Journal; 2],
    screen: Screen,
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
}

/// What the session must do about a piece of output.
#[derive(Default)]
pub struct OutputEffects {
    pub replies: Vec<u8>,
    /// The screen's events, except for shell marks.
    pub events: Vec<Event>,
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
        }
    }

    /// Recovers what an earlier daemon stored. Returns `None` if a newer release stored it.
    pub fn recover(dir: &Path, limit: u64, record: &Record) -> Option<Self> {
        let mut this = Self::new(dir, limit, record);
        let checkpoint = match this.state_file.load::<Checkpoint>() {
            Ok(checkpoint) => checkpoint,
            Err(LoadError::Newer) => return None,
            Err(LoadError::Damaged) => None,
        };
        let starts = this.journals.each_ref().map(Journal::start);
        let checkpoint = checkpoint.unwrap_or_else(|| Checkpoint::default().committed(Line(1)));
        this.commands = checkpoint.commands;
        this.recorder.start_replay(&mut this.commands);
        this.folding = checkpoint.folding;
        this.statuses = checkpoint.statuses;
        this.merger = this.merger.map(|_| checkpoint.merger);

        // Where the journal cannot write history's last lines again, they stay, at the risk of a repeat.
        let ends = this.offsets();
        let replayable =
            (0..2).all(|index| (starts[index]..=ends[index]).contains(&checkpoint.offsets[index]));
        let screen = match checkpoint.screen.as_slice() {
            [] => Some(blank_screen(record, Line(1))),
            snapshot => Screen::restore(snapshot),
        };
        let is_replay_empty = ends == checkpoint.offsets && !checkpoint.has_recalled;
        let behind = checkpoint.committed < this.history.next() && (!replayable || is_replay_empty);
        if !replayable || screen.is_none() {
            this.damage =
                Some("its stored screen or raw output was damaged, so lines may be missing or repeated");
        }
        this.screen = match screen {
            Some(screen) if !behind => screen,
            _ => blank_screen(record, this.history.next().max(checkpoint.committed)),
        };
        this.history.rewind(this.screen.committed());
        for stream in Stream::BOTH {
            let mut offset = checkpoint.offsets[stream as usize];
            if offset > ends[stream as usize] {
                this.journals[stream as usize].skip_to(offset);
            }
            while let (at, bytes) = this.journals[stream as usize].read(offset, 64 << 10)
                && !bytes.is_empty()
            {
                offset = at + bytes.len() as u64;
                this.show(stream, &bytes, record);
            }
        }
        this.recorder.end_replay(&mut this.commands);
        this.saved = checkpoint.offsets;
        if this.damage.is_some() {
            this.checkpoint();
        }
        Some(this)
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    /// The screen, for looking at its cells, which wakes a sleeping one.
    pub fn screen_mut(&mut self) -> &mut Screen {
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
        let mut ended = Vec::new();
        let mut context = Context { record, recorder: &mut self.recorder, ended: &mut ended };
        self.commands.end_all(end.to(self.screen.position()), &mut context);
        self.checkpoint();
        ended.pop()
    }

    pub fn offsets(&self) -> [u64; 2] {
        self.journals.each_ref().map(Journal::end)
    }

    pub fn bytes_out(&self) -> u64 {
        self.offsets().iter().sum()
    }

    /// Interprets bytes that are in the journal already.
    pub fn show(&mut self, stream: Stream, bytes: &[u8], record: &Record) -> OutputEffects {
        match &mut self.merger {
            None => self.screen.feed(bytes, &mut self.effects),
            Some(merger) => {
                let mut merged = Vec::new();
                merger.add(stream, bytes, &mut merged);
                self.screen.feed(&merged, &mut self.effects);
            }
        }
        self.commit();
        self.folding.follow(&self.effects.events, record, &mut self.screen, &mut self.history);
        let prompts = self.commands.prompts;
        let mut effects =
            OutputEffects { replies: std::mem::take(&mut self.effects.replies), ..OutputEffects::default() };
        for event in self.effects.events.drain(..) {
            match event {
                Event::Mark { payload, at } => match Mark::parse(&payload) {
                    Some((Mark::Reading { dialect }, _)) => effects.reader = Some(dialect),
                    Some((mark, from)) => {
                        let mut context =
                            Context { record, recorder: &mut self.recorder, ended: &mut effects.ended };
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
                Event::Status(signal) => self.statuses.follow(signal, &mut effects.status),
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
        change(&mut self.screen, &mut self.effects);
        self.alterations += 1;
        self.commit();
        self.checkpoint();
    }

    pub fn resize(&mut self, size: Size) {
        let freed = self.screen.resize(size, &mut self.effects);
        self.alterations += 1;
        self.commit();
        self.recall(freed);
        // The checkpoint has the recalled lines before the history gives them up.
        self.checkpoint();
        if self.screen.committed() < self.history.next() {
            self.history.rewind(self.screen.committed());
        }
    }

    /// Brings the last lines of the history back to a screen that has gained `rows` blank rows.
    fn recall(&mut self, rows: u16) {
        if rows == 0 || self.history.is_being_read() {
            return;
        }
        let (wanted, snapshot) = (self.screen.recallable(rows), self.history.snapshot(Vec::new()));
        let count = (wanted.end - wanted.start) as usize;
        let (from, lines) = snapshot.lines(wanted.start, count, MAX_RECALLED_BYTES);
        // A line that could not be read must not come back as blank.
        let is_whole = from + lines.len() as u64 == wanted.end && self.history.loss().is_none();
        let is_short = lines.iter().all(|line| line.len() <= MAX_RECALLED_BYTES);
        self.screen.recall(if is_whole && is_short { &lines } else { &[] }, rows);
    }

    /// Makes ready for another program.
    pub fn start_over(&mut self, pipe: bool) {
        self.commands.start_over();
        self.statuses = Statuses::default();
        self.folding.start_over(&mut self.screen, &mut self.history);
        self.merger = pipe.then(StreamMerger::default);
        self.alter(Screen::start_over);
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
        self.screen.clear(&mut self.effects);
        self.alterations += 1;
        self.commit();
        self.commands.clear();
        let checkpoint = self.take_checkpoint();
        let _ = self.state_file.replace(&checkpoint);
        self.history.clear();
        self.recorder.log_mut().clear();
        self.journals.iter_mut().for_each(Journal::clear);
    }

    /// How much output a recovery would replay.
    fn unsaved(&self) -> u64 {
        self.bytes_out().saturating_sub(self.saved.iter().sum())
    }

    pub fn needs_checkpoint(&self) -> bool {
        // A replay cannot count the lines in a gap that a full disk left, so it must start after it.
        let has_resumed = |(journal, offset): (&Journal, u64)| journal.has_resumed_since(offset);
        self.unsaved() >= CHECKPOINT_EVERY || self.journals.iter().zip(self.saved).any(has_resumed)
    }

    pub fn checkpoint(&mut self) {
        let checkpoint = self.take_checkpoint();
        if let Err(error) = self.state_file.store(&checkpoint) {
            tracing::debug!("cannot store a checkpoint: {error}");
        }
        for (journal, offset) in self.journals.iter_mut().zip(self.saved) {
            journal.trim(offset);
        }
    }

    fn take_checkpoint(&mut self) -> Checkpoint {
        self.history.flush();
        self.saved = self.offsets();
        Checkpoint {
            offsets: self.saved,
            committed: self.screen.committed(),
            screen: self.screen.snapshot(),
            commands: self.commands.clone(),
            merger: self.merger.clone().unwrap_or_default(),
            folding: self.folding.clone(),
            statuses: self.statuses.clone(),
            has_recalled: self.screen.committed() < self.history.next(),
        }
    }

    /// Stores what is unsaved, and gives up descriptors and buffers.
    pub fn rest(&mut self) {
        self.release_held();
        if self.unsaved() > 0 {
            self.checkpoint();
        }
        self.history.rest();
        self.recorder.log_mut().rest();
        self.journals.iter_mut().for_each(Journal::rest);
        self.effects = Effects::default();
    }

    /// All lines as they are now, those on the screen included.
    pub fn snapshot(&mut self) -> Snapshot {
        let open = self.screen.open_lines();
        self.snapshot_with(open)
    }

    /// Like [`snapshot`](Self::snapshot), without the lines on the screen from `end` on.
    pub fn snapshot_before(&mut self, end: Line) -> Snapshot {
        let Some(last) = (end - self.screen.committed()).checked_sub(1) else {
            return self.snapshot_with(Vec::new());
        };
        let mut open = self.screen.open_lines();
        let length = memchr::memchr_iter(b'\n', &open).nth(last as usize).map_or(open.len(), |end| end + 1);
        open.truncate(length);
        self.snapshot_with(open)
    }

    fn snapshot_with(&mut self, open_lines: Vec<u8>) -> Snapshot {
        self.folding.apply(self.history.snapshot(open_lines), self.history.next())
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
