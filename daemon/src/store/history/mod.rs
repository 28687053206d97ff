//! A session's numbered lines, in append-only segments on disk. Memory does not grow with them.
//!
//! [`History`] writes, on the daemon's thread. A [`Snapshot`] reads, on any.

mod block;
mod excerpt;
mod files;
mod lookahead;
mod new_copy;
mod output_buffer;
mod read_buffer;
mod reader;
mod reprints;
mod search;
mod segment;
mod selection;
mod snapshot;
mod styled;
#[cfg(test)]
mod tests;
mod text;
mod walk;

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pterm_proto::Line;

pub use self::excerpt::{Excerpt, Keep};
pub use self::reprints::Reprints;
pub use self::search::pattern;
use self::segment::{Segment, SegmentWindow};
pub use self::selection::{Hint, Selection};
pub use self::snapshot::Snapshot;
pub use self::text::{fingerprint, plain};
use crate::store::segment_files::SegmentFiles;

/// How much of the latest output stays readable, in memory, while the disk refuses it.
const MAX_UNWRITTEN: usize = 256 << 10;

/// The segment files, and what is known of their losses. A history shares this with its snapshots.
#[derive(Debug)]
struct HistoryFiles {
    files: SegmentFiles,
    /// The first line as of now, by which a reader tells a dropped segment from a lost one.
    first: AtomicU64,
    loss: Mutex<Option<String>>,
}

impl HistoryFiles {
    fn window(&self, segment: Segment) -> SegmentWindow {
        SegmentWindow::open(&self.files.path(segment.first.0), segment)
    }

    fn loss(&self) -> MutexGuard<'_, Option<String>> {
        self.loss.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records a loss, unless an earlier one is recorded: that note may name the real cause.
    fn note_unreadable(&self, lines: &Range<Line>) {
        self.loss().get_or_insert_with(|| {
            format!(
                "History has lost {}: a file is damaged, missing or was never written.",
                output_buffer::name(lines)
            )
        });
    }
}

#[derive(Debug)]
pub struct History {
    shared: Arc<HistoryFiles>,
    /// At most one empty file, named for the line at which the history was last cleared.
    clear_marks: SegmentFiles,
    cleared: Line,
    limit: u64,
    segments: Vec<Segment>,
    /// The lines from `written` up to `next`.
    pending: Vec<u8>,
    written: Line,
    next: Line,
    /// Whether the last block was found torn, which is no loss if a replay writes it again.
    torn: bool,
    /// Why the last write failed.
    write_error: Option<String>,
}

impl History {
    pub fn open(dir: &Path, limit: u64) -> Self {
        let (files, clear_marks) = (SegmentFiles::new(dir, "history"), SegmentFiles::new(dir, "cleared"));
        let [stored, marks] = SegmentFiles::list([&files, &clear_marks]);
        let cleared = Line(marks.files.last().map_or(1, |mark| mark.0.max(1)));
        let segments = stored.files.iter().map(|&(first, length)| Segment { first: Line(first), length });
        let newer = "History that a newer pterm stored is left alone: upgrade to read it.";
        let loss = Mutex::new(stored.newer.then(|| newer.to_owned()));
        let mut history = Self {
            shared: Arc::new(HistoryFiles { files, first: AtomicU64::new(1), loss }),
            clear_marks,
            cleared,
            limit,
            segments: segments.filter(|segment| segment.first.0 > 0).collect(),
            pending: Vec::new(),
            written: cleared,
            next: cleared,
            torn: false,
            write_error: None,
        };
        // Finishes a `clear` that a crash interrupted.
        history.drop_segments(history.segments.partition_point(|segment| segment.first < cleared));
        if let Some(&last) = history.segments.last() {
            let mut window = history.shared.window(last);
            let block = window.last_block();
            history
                .continue_at(block.as_ref().map_or(last.first, |block| block.header.next().max(last.first)));
            if let Some(block) = block
                && let [(readable, _), _] = window.readable(&block)
                && readable.end < history.next
            {
                history.torn = true;
            }
        }
        history
    }

    /// Adds whole lines in their stored form.
    pub fn append(&mut self, mut lines: &[u8]) {
        let size = self.block_size();
        while !lines.is_empty() {
            // Lines that the disk refused wait in front, so each further block's worth is a retry.
            let room = size - self.pending.len() % size;
            let (taken, rest) = lines.split_at(text::through(lines, room - 1));
            self.pending.extend_from_slice(taken);
            self.next = self.next + text::count(taken);
            if taken.len() >= room {
                self.flush();
            }
            lines = rest;
        }
    }

    pub fn flush(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        self.write_error = self.write_block().err().map(|error| error.to_string());
        if let Some(error) = &self.write_error
            && let Some(excess @ 1..) = self.pending.len().checked_sub(MAX_UNWRITTEN)
        {
            if self.segments.is_empty() {
                // Listed with no file, so that a read names its lines as lost and not as dropped.
                self.segments.push(Segment { first: self.written, length: 0 });
            }
            let dropped = text::through(&self.pending, excess - 1);
            self.written = self.written + text::count(&self.pending[..dropped]);
            self.pending.drain(..dropped);
            *self.shared.loss() =
                Some(format!("History has lost lines before line {}: {error}.", self.written));
        }
    }

    /// Flushes, and frees the buffer except for lines that could not be written.
    pub fn rest(&mut self) {
        self.flush();
        self.pending.shrink_to_fit();
    }

    /// Makes `next` the next line: drops the lines from there on, or notes those before it as lost.
    pub fn rewind(&mut self, next: Line) {
        if next > self.next {
            self.flush();
            self.shared.note_unreadable(&(self.next..next));
            if self.segments.is_empty() {
                self.persist_numbering();
            }
            self.continue_at(next);
            // An empty block keeps the number. Where the disk refuses it, the checkpoint does.
            let _ = self.write_block();
        } else if next >= self.written {
            self.pending.truncate(text::length_of(&self.pending, next - self.written));
            self.next = next;
        } else {
            self.cut_at(next);
        }
    }

    /// The oldest line that is kept.
    pub fn first(&self) -> Line {
        self.segments.first().map_or(self.written, |segment| segment.first)
    }

    pub fn next(&self) -> Line {
        self.next
    }

    /// The size of the history on disk, once it is flushed.
    pub fn bytes(&self) -> u64 {
        self.segments.iter().map(|segment| segment.length).sum::<u64>() + self.pending.len() as u64
    }

    /// Drops all lines. Their numbers are not used again.
    pub fn clear(&mut self) {
        self.mark_cleared(self.next);
        self.continue_at(self.next);
        self.drop_segments(self.segments.len());
        self.pending = Vec::new();
        self.torn = false;
        self.write_error = None;
        *self.shared.loss() = None;
    }

    /// Drops the oldest segment, and says how many bytes that freed: 0 once nothing is left.
    pub fn drop_oldest(&mut self) -> u64 {
        let Some(oldest) = self.segments.iter().position(|segment| segment.length > 0) else { return 0 };
        let freed = self.segments[oldest].length;
        if oldest + 1 == self.segments.len() && self.segments[oldest].first < self.written {
            self.persist_numbering();
        }
        self.drop_segments(oldest + 1);
        freed
    }

    /// Whether a snapshot exists, whose reader a [`rewind`](Self::rewind) would leave with holes.
    pub fn is_being_read(&self) -> bool {
        Arc::strong_count(&self.shared) > 1
    }

    pub fn loss(&self) -> Option<String> {
        let write_error =
            |error| format!("History cannot be written, so only its latest lines are kept: {error}.");
        (self.shared.loss().clone())
            .or_else(|| self.write_error.as_ref().map(write_error))
            .or_else(|| self.torn.then(|| "History has lost some lines: its last file is torn.".into()))
    }

    /// All lines as of now, and after them `open_lines`: those that are still on the screen.
    pub fn snapshot(&mut self, open_lines: impl Into<Arc<[u8]>>) -> Snapshot {
        let open = open_lines.into();
        let next = self.next + text::count(&open);
        Snapshot {
            shared: self.shared.clone(),
            segments: self.segments.clone(),
            cleared: self.cleared,
            written: self.written,
            unwritten: self.pending.clone(),
            committed: self.next,
            open,
            folded: Vec::new(),
            next,
        }
    }
}
