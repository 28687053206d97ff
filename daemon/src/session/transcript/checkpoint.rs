//! Taking checkpoints of a transcript, recovering from them, and dropping the raw output that they cover.

use std::path::Path;
use std::time::Duration;

use pterm_proto::{Line, record};
use pterm_screen::Screen;
use serde_bytes::ByteBuf;

use super::{Folding, Stream, Transcript, blank_screen};
use crate::inbox::Statuses;
use crate::session::commands::Commands;
use crate::session::merger::StreamMerger;
use crate::session::record::Record;
use crate::store::journal::Journal;
use crate::store::state_file::LoadError;

/// How much output a recovery replays at most.
const CHECKPOINT_EVERY: u64 = 1 << 20;
/// How long the emulation of that output may have taken.
pub const MAX_REPLAY_TIME: Duration = Duration::from_millis(500);
/// A pause in the output is worth a checkpoint of at most this many times the output since the last one.
const MAX_AMPLIFICATION: u64 = 64;

record! {
    pub lenient struct Checkpoint {
        offsets: [u64; 2],
        /// The screen's first line, which is still of use if the snapshot is not.
        committed: Line,
        screen: ByteBuf,
        commands: Commands,
        merger: StreamMerger,
        /// The screen has taken lines back, which the history may still hold.
        has_recalled: bool,
        folding: Folding,
        statuses: Statuses,
    }
}

impl Transcript {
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
                this.feed(stream, &bytes);
                this.take_effects(record);
            }
        }
        this.recorder.end_replay(&mut this.commands);
        (this.saved, this.snapshot_bytes) = (checkpoint.offsets, checkpoint.screen.len() as u64);
        if this.damage.is_some() {
            this.checkpoint();
        }
        Some(this)
    }

    /// How much output a recovery would replay.
    pub(super) fn unsaved(&self) -> u64 {
        self.bytes_out().saturating_sub(self.saved.iter().sum())
    }

    pub fn needs_checkpoint(&self) -> bool {
        // A replay cannot count the lines in a gap that a full disk left, so it must start after it.
        let has_resumed = |(journal, offset): (&Journal, u64)| journal.has_resumed_since(offset);
        let is_slow_to_replay = self.replay_time >= MAX_REPLAY_TIME;
        self.unsaved() >= CHECKPOINT_EVERY
            || is_slow_to_replay
            || self.journals.iter().zip(self.saved).any(has_resumed)
    }

    pub fn checkpoint(&mut self) {
        let snapshot = self.screen_mut().snapshot();
        self.store_checkpoint(snapshot);
    }

    pub(super) fn store_checkpoint(&mut self, snapshot: Vec<u8>) {
        let checkpoint = self.take_checkpoint(snapshot);
        // A replay takes one pipe after the other, and so cannot restore the order of their lines.
        self.worth_saving = if self.merger.is_some() { 0 } else { self.snapshot_bytes / MAX_AMPLIFICATION };
        if let Err(error) = self.state_file.store(&checkpoint) {
            tracing::debug!("cannot store a checkpoint: {error}");
        }
        for (journal, offset) in self.journals.iter_mut().zip(self.saved) {
            journal.trim(offset);
        }
    }

    pub(super) fn take_checkpoint(&mut self, snapshot: Vec<u8>) -> Checkpoint {
        self.snapshot_bytes = snapshot.len() as u64;
        self.history.flush();
        (self.saved, self.replay_time) = (self.offsets(), Duration::ZERO);
        Checkpoint {
            offsets: self.saved,
            committed: self.screen.committed(),
            screen: snapshot.into(),
            commands: self.commands.clone(),
            merger: self.merger.clone().unwrap_or_default(),
            folding: self.folding.clone(),
            statuses: self.statuses.clone(),
            has_recalled: self.screen.committed() < self.history.next(),
        }
    }

    pub fn checkpoint_if_unsaved(&mut self) {
        self.finish_job();
        if self.unsaved() > 0 {
            self.checkpoint();
        }
    }

    /// Drops the oldest file of raw output, and returns how many bytes that freed.
    pub fn drop_oldest_raw(&mut self) -> u64 {
        let drop_saved = |this: &mut Self| {
            this.journals.iter_mut().zip(this.saved).map(|(journal, saved)| journal.drop_oldest(saved)).sum()
        };
        match drop_saved(self) {
            0 if self.unsaved() > 0 => {
                let before = self.raw_bytes();
                self.checkpoint();
                before - self.raw_bytes() + drop_saved(self)
            }
            freed => freed,
        }
    }

    /// What the journals take on disk.
    pub fn raw_bytes(&self) -> u64 {
        self.journals.iter().map(Journal::bytes).sum()
    }

    /// What all of the transcript takes on disk.
    pub fn disk_bytes(&self) -> u64 {
        self.raw_bytes() + self.history.bytes() + self.recorder.log().bytes() + self.state_file.bytes()
    }
}
