//! A session's numbered lines, in append-only segments on disk. Memory does not grow with them.
//!
//! [`History`] writes, on the daemon's thread. A [`Snapshot`] reads, on any.

mod block;
mod excerpt;
mod reader;
mod search;
mod segment;
mod selection;
mod sheet;
mod snapshot;
mod text;
mod walk;

use std::io::{self, IoSlice};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pterm_proto::Line;

use self::block::Header;
pub use self::excerpt::{Excerpt, Keep};
pub use self::search::pattern;
use self::segment::{Segment, Window};
pub use self::selection::{Hint, Selection};
pub use self::snapshot::Snapshot;
pub use self::text::plain;
use crate::state_file::{self, Series};

/// Lines are written once this many bytes of them wait.
const BLOCK: u64 = 64 << 10;
/// How much of the latest output stays readable, in memory, while the disk refuses it.
const UNWRITTEN: usize = 256 << 10;

/// What a history and its snapshots have in common.
#[derive(Debug)]
struct Shared {
    files: Series,
    /// The first line as of now, by which a reader tells a dropped segment from a lost one.
    first: AtomicU64,
    loss: Mutex<Option<String>>,
}

impl Shared {
    fn window(&self, segment: Segment) -> Window {
        Window::open(&self.files.path(segment.first.0), segment)
    }

    fn set_loss(&self, loss: Option<String>) {
        *self.loss.lock().unwrap_or_else(PoisonError::into_inner) = loss;
    }

    fn note_unreadable(&self, lines: &Range<Line>) {
        let lines = sheet::name(lines);
        self.set_loss(Some(format!(
            "History has lost {lines}: a file is damaged, missing or was never written."
        )));
    }
}

#[derive(Debug)]
pub struct History {
    shared: Arc<Shared>,
    /// At most one empty file, named for the line at which the history was last cleared.
    clearings: Series,
    cleared: Line,
    limit: u64,
    segments: Vec<Segment>,
    /// The lines from `written` up to `next`.
    pending: Vec<u8>,
    written: Line,
    next: Line,
    /// Whether the last block was found torn, which is no loss if a replay writes it again.
    torn: bool,
}

impl History {
    pub fn open(dir: &Path, limit: u64) -> Self {
        let (files, clearings) = (Series::new(dir, "history"), Series::new(dir, "cleared"));
        let [stored, marks] = Series::list([&files, &clearings]);
        let cleared = Line(marks.files.last().map_or(1, |mark| mark.0.max(1)));
        let segments = stored.files.iter().map(|&(first, length)| Segment { first: Line(first), length });
        let newer = "History that a newer pterm stored is left alone: upgrade to read it.";
        let loss = Mutex::new(stored.newer.then(|| newer.to_owned()));
        let mut history = Self {
            shared: Arc::new(Shared { files, first: AtomicU64::new(1), loss }),
            clearings,
            cleared,
            limit,
            segments: segments.filter(|segment| segment.first.0 > 0).collect(),
            pending: Vec::new(),
            written: cleared,
            next: cleared,
            torn: false,
        };
        // A clearing that was cut off.
        history.drop_segments(history.segments.partition_point(|segment| segment.first < cleared));
        if let Some(&last) = history.segments.last() {
            let mut window = history.shared.window(last);
            let block = window.last_block();
            history.go_on_at(block.as_ref().map_or(last.first, |block| block.header.next().max(last.first)));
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
        let Err(error) = self.write_block() else { return };
        let mut loss = format!("History cannot be written: {error}.");
        if let Some(excess @ 1..) = self.pending.len().checked_sub(UNWRITTEN) {
            let dropped = text::through(&self.pending, excess - 1);
            self.written = self.written + text::count(&self.pending[..dropped]);
            self.pending.drain(..dropped);
            loss = format!("History has lost lines before line {}: {error}.", self.written);
        }
        self.shared.set_loss(Some(loss));
    }

    /// Flushes, and frees the buffer but for lines that the disk refuses.
    pub fn rest(&mut self) {
        self.flush();
        self.pending.shrink_to_fit();
    }

    /// Makes `next` the next line: drops the lines from there on, or notes those before it as lost.
    pub fn rewind(&mut self, next: Line) {
        if next > self.next {
            self.flush();
            self.shared.note_unreadable(&(self.next..next));
            self.go_on_at(next);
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

    /// What it takes on disk, once flushed.
    pub fn bytes(&self) -> u64 {
        self.segments.iter().map(|segment| segment.length).sum::<u64>() + self.pending.len() as u64
    }

    /// Drops all lines. Their numbers are not used again.
    pub fn clear(&mut self) {
        self.mark_cleared(self.next);
        self.go_on_at(self.next);
        self.drop_segments(self.segments.len());
        self.pending = Vec::new();
        self.torn = false;
        self.shared.set_loss(None);
    }

    /// Drops the oldest segment, and says how many bytes that freed: 0 once nothing is left.
    pub fn drop_oldest(&mut self) -> u64 {
        let Some(oldest) = self.segments.iter().position(|segment| segment.length > 0) else { return 0 };
        let freed = self.segments[oldest].length;
        if oldest + 1 == self.segments.len() && self.segments[oldest].first < self.written {
            // An empty segment keeps the number. Where the disk refuses it, the checkpoint does.
            let _ = self.begin_segment();
        }
        self.drop_segments(oldest + 1);
        freed
    }

    pub fn loss(&self) -> Option<String> {
        let loss = self.shared.loss.lock().unwrap_or_else(PoisonError::into_inner).clone();
        loss.or_else(|| self.torn.then(|| "History has lost some lines: its last file is torn.".into()))
    }

    /// All lines as of now, and after them `open_lines`: those that are still on the screen.
    pub fn snapshot(&mut self, open_lines: Vec<u8>) -> Snapshot {
        let next = self.next + text::count(&open_lines);
        let recent =
            if self.pending.is_empty() { open_lines } else { [&self.pending[..], &open_lines].concat() };
        Snapshot {
            shared: self.shared.clone(),
            segments: self.segments.clone(),
            cleared: self.cleared,
            written: self.written,
            recent,
            next,
        }
    }

    /// Small enough that dropping one takes little of the history, and that a small limit holds.
    fn segment_size(&self) -> u64 {
        (self.limit / 32).clamp(1 << 10, 64 << 20)
    }

    fn block_size(&self) -> usize {
        BLOCK.min(self.segment_size()) as usize
    }

    fn go_on_at(&mut self, next: Line) {
        self.pending.clear();
        (self.written, self.next) = (next, next);
    }

    fn write_block(&mut self) -> io::Result<()> {
        let file = self.last_file()?;
        let Some(segment) = self.segments.last_mut() else { return Ok(()) };
        let header = Header::of(self.written, self.next - self.written, &self.pending).encode();
        let parts = [header.as_bytes(), &self.pending];
        let length = header.len() + self.pending.len();
        // A short write does not say why, so the rest is tried on its own.
        let outcome = match rustix::io::pwritev(&file, &parts.map(IoSlice::new), segment.length) {
            Ok(all) if all == length => Ok(()),
            _ => file.write_all_at(&parts.concat(), segment.length),
        };
        outcome.inspect_err(|_| drop(file.set_len(segment.length)))?;
        segment.length += length as u64;
        self.go_on_at(self.next);
        while self.bytes() > self.limit && self.segments.len() > 1 {
            self.drop_segments(1);
        }
        Ok(())
    }

    /// The segment that takes the next block. Opening it anew each time notices a deleted one.
    fn last_file(&mut self) -> io::Result<std::fs::File> {
        let Some(&last) = self.segments.last() else { return self.begin_segment() };
        if last.length >= self.segment_size() && last.first < self.written {
            return self.begin_segment();
        }
        match state_file::reopen(&self.shared.files.path(last.first.0)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // They stay listed, so that a read names their lines as lost.
                let is_gone = |segment: &&mut Segment| !self.shared.files.path(segment.first.0).exists();
                let mut first = self.written;
                for gone in self.segments.iter_mut().filter(is_gone) {
                    gone.length = 0;
                    first = first.min(gone.first);
                }
                if first < self.written {
                    self.shared.note_unreadable(&(first..self.written));
                }
                self.begin_segment()
            }
            opened => opened,
        }
    }

    fn begin_segment(&mut self) -> io::Result<std::fs::File> {
        let file = state_file::create(&self.shared.files.path(self.written.0))?;
        self.segments.pop_if(|segment| segment.first == self.written);
        self.segments.push(Segment { first: self.written, length: 0 });
        Ok(file)
    }

    fn drop_segments(&mut self, count: usize) {
        let dropped: Vec<_> = self.segments.drain(..count).collect();
        self.shared.first.store(self.first().0, Ordering::Release);
        dropped.iter().for_each(|segment| self.shared.files.remove(segment.first.0));
    }

    fn mark_cleared(&mut self, line: Line) {
        if line != self.cleared {
            // Without the mark, a read only names the cleared lines as dropped.
            let _ = state_file::create(&self.clearings.path(line.0));
            self.clearings.remove(std::mem::replace(&mut self.cleared, line).0);
        }
    }

    /// Drops the lines from `next` on, some of which are on disk.
    fn cut_at(&mut self, next: Line) {
        let mut end = self.written;
        while let Some(later) = self.segments.pop_if(|segment| segment.first >= next) {
            self.shared.files.remove(later.first.0);
            end = later.first;
        }
        self.mark_cleared(self.cleared.min(next));
        self.go_on_at(next);
        self.torn = false;
        let Some(last) = self.segments.last_mut() else { return };
        let mut window = self.shared.window(*last);
        let block = match window.find(next, end) {
            Err(gap) if next < end => window.find(gap.end, end),
            found => found,
        };
        let Ok(block) = block else { return };
        last.length = block.offset;
        // What stays behind is overwritten, block by block.
        let _ =
            state_file::reopen(&self.shared.files.path(last.first.0)).map(|file| file.set_len(block.offset));
        if block.header.first < next {
            let [(lines, bytes), _] = window.readable(&block);
            let kept = &window.body(&block)[bytes];
            self.go_on_at(lines.start);
            self.append(&kept[..text::length_of(kept, next - lines.start)]);
            self.flush();
            self.rewind(next);
        }
    }
}
