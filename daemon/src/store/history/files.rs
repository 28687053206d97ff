//! How a history writes, cuts and drops its segment files.

use std::fs::File;
use std::io::{self, IoSlice};
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering;

use pterm_proto::Line;

use super::block::Header;
use super::segment::Segment;
use super::{History, text};
use crate::store::private;

/// Lines are written once this many bytes of them wait.
const BLOCK: u64 = 64 << 10;
const SLOW_TO_DELETE: u64 = 1 << 20;

impl History {
    /// A segment is small enough that dropping it loses little history, and that a small limit holds.
    fn segment_size(&self) -> u64 {
        (self.limit / 32).clamp(1 << 10, 64 << 20)
    }

    pub(super) fn block_size(&self) -> usize {
        BLOCK.min(self.segment_size()) as usize
    }

    pub(super) fn continue_at(&mut self, next: Line) {
        self.pending.clear();
        (self.written, self.next) = (next, next);
    }

    pub(super) fn write_block(&mut self) -> io::Result<()> {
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
        self.continue_at(self.next);
        while self.bytes() > self.limit && self.segments.len() > 1 {
            self.drop_segments(1);
        }
        Ok(())
    }

    /// The segment that takes the next block. Opening it anew each time notices a deleted one.
    fn last_file(&mut self) -> io::Result<File> {
        let Some(&last) = self.segments.last() else { return self.begin_segment() };
        if last.length >= self.segment_size() && last.first < self.written {
            return self.begin_segment();
        }
        match private::reopen(&self.shared.files.path(last.first.0)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // Deleted segments stay listed, so that a read names their lines as lost.
                let is_gone = |segment: &&mut Segment| !self.shared.files.path(segment.first.0).exists();
                let mut first = self.written;
                for gone in self.segments.iter_mut().filter(is_gone) {
                    gone.length = 0;
                    first = first.min(gone.first);
                }
                if first < self.written {
                    self.shared.note_unreadable(&(first..self.written));
                    private::create(&self.shared.files.path(first.0))?;
                }
                self.begin_segment()
            }
            opened => opened,
        }
    }

    fn begin_segment(&mut self) -> io::Result<File> {
        let file = private::create(&self.shared.files.path(self.written.0))?;
        self.segments.pop_if(|segment| segment.first == self.written);
        self.segments.push(Segment { first: self.written, length: 0 });
        Ok(file)
    }

    /// Leaves an empty segment, whose name says where numbering stands.
    pub(super) fn persist_numbering(&mut self) {
        // If this write fails, the session's checkpoint still has the number.
        let _ = self.begin_segment();
    }

    pub(super) fn drop_segments(&mut self, count: usize) {
        let dropped: Vec<_> = self.segments.drain(..count).collect();
        self.shared.first.store(self.first().0, Ordering::Release);
        // Freeing a large file's blocks takes milliseconds, and happens when its last descriptor closes.
        let large = dropped.iter().filter(|segment| segment.length > SLOW_TO_DELETE);
        let open: Vec<File> =
            large.flat_map(|segment| File::open(self.shared.files.path(segment.first.0))).collect();
        dropped.iter().for_each(|segment| self.shared.files.remove(segment.first.0));
        if !open.is_empty() {
            let _ = std::thread::Builder::new().spawn(|| drop(open));
        }
    }

    pub(super) fn mark_cleared(&mut self, line: Line) {
        if line != self.cleared {
            // Without the mark, a read only names the cleared lines as dropped.
            let _ = private::create(&self.clear_marks.path(line.0));
            self.clear_marks.remove(std::mem::replace(&mut self.cleared, line).0);
        }
    }

    /// Drops the lines from `next` on, some of which are on disk.
    pub(super) fn cut_at(&mut self, next: Line) {
        let mut end = self.written;
        while let Some(later) = self.segments.pop_if(|segment| segment.first >= next) {
            self.shared.files.remove(later.first.0);
            end = later.first;
        }
        self.mark_cleared(self.cleared.min(next));
        self.continue_at(next);
        self.torn = false;
        if self.segments.is_empty() && next > self.cleared {
            self.persist_numbering();
        }
        let Some(last) = self.segments.last_mut() else { return };
        let mut window = self.shared.window(*last);
        let block = match window.find(next, end) {
            Err(gap) if next < end => window.find(gap.end, end),
            found => found,
        };
        let Ok(block) = block else { return };
        last.length = block.offset;
        // What stays behind is overwritten, block by block.
        let _ = private::reopen(&self.shared.files.path(last.first.0)).map(|file| file.set_len(block.offset));
        if block.header.first < next {
            let [(lines, bytes), _] = window.readable(&block);
            let kept = &window.body(&block)[bytes];
            self.continue_at(lines.start);
            self.append(&kept[..text::length_of(kept, next - lines.start)]);
            self.flush();
            self.rewind(next);
        }
    }
}
