//! A history as of one moment, which any thread can read.

use std::ops::Range;
use std::sync::Arc;

use pterm_proto::{Line, Result};
use regex::bytes::Regex;

use super::output_buffer::{OutputBuffer, Overlong};
use super::reader::{LineReader, LineRun};
use super::search::{MatchingLines, pattern};
use super::segment::Segment;
use super::walk::Walk;
use super::{HistoryFiles, Selection, lookahead, text};

/// The most text in a page. A single longer line gets a page of its own.
const PAGE: usize = 256 << 10;
/// How much of the disk a page reads before it returns what it has.
const PAGE_WORK: usize = 16 << 20;
/// So many bytes take less time to read than to hand to another thread and back.
const MAX_INLINE_BYTES: u64 = 256 << 10;

#[derive(Debug)]
pub struct Snapshot {
    pub(super) shared: Arc<HistoryFiles>,
    pub(super) segments: Vec<Segment>,
    pub(super) cleared: Line,
    /// The lines from `written` up to `committed` are in `unwritten`, and the rest in `open`.
    pub(super) written: Line,
    pub(super) unwritten: Vec<u8>,
    pub(super) committed: Line,
    pub(super) open: Arc<[u8]>,
    pub(super) next: Line,
    pub(super) folded: Vec<(Line, Line)>,
}

impl Snapshot {
    /// Makes reads skip these ranges, which [`Reprints`](super::Reprints) gave.
    pub fn with_folded(self, folded: Vec<(Line, Line)>) -> Self {
        Self { folded, ..self }
    }

    pub fn folded(&self) -> &[(Line, Line)] {
        &self.folded
    }

    /// Whether some stored lines have proved unreadable.
    pub fn has_loss(&self) -> bool {
        self.shared.loss().is_some()
    }

    pub fn first(&self) -> Line {
        self.segments.first().map_or(self.written, |segment| segment.first)
    }

    pub fn next(&self) -> Line {
        self.next
    }

    /// Whether the rest of `selection` is little enough work for the daemon's own thread.
    pub fn is_cheap(&self, selection: &Selection) -> bool {
        let end = selection.to.map_or(self.written, |to| to.min(self.written));
        let mut lines = end - selection.position().max(self.first());
        if selection.head.or(selection.tail).is_some() && selection.progress.is_none() {
            lines = lines.min(selection.head.unwrap_or(0).saturating_add(selection.tail.unwrap_or(0)));
        }
        // What a pattern costs, to compile and to run, is the client's choice.
        selection.grep.is_none()
            && lines.saturating_mul(self.line_length()).max(self.open.len() as u64) <= MAX_INLINE_BYTES
    }

    /// The mean length of the lines on disk.
    fn line_length(&self) -> u64 {
        let bytes: u64 = self.segments.iter().map(|segment| segment.length).sum();
        bytes.div_ceil((self.written - self.first()).max(1))
    }

    /// The lines of the page after the one that starts at `at`, where a search has that far to go.
    fn page_after(&self, at: Line) -> Option<Range<Line>> {
        let count = PAGE_WORK as u64 / self.line_length().max(1);
        let start = at.max(self.first()) + count;
        Some(start..self.written.min(start + count)).filter(|lines| !lines.is_empty())
    }

    /// The next piece of `selection`, which may be empty, or `None` once this snapshot has no more.
    ///
    /// The selection remembers how far it has come, and goes on in any later snapshot.
    pub fn page(&self, selection: &mut Selection) -> Result<Option<String>> {
        let regex = selection.grep.as_deref().map(pattern).transpose()?;
        let mut buffer = OutputBuffer::new(PAGE, Overlong::Whole);
        let mut walk = Walk::new(selection, regex.as_ref(), self.next);
        let mut reader = LineReader::new(self);
        let ahead = self.page_after(walk.progress.at).filter(|_| selection.tail.is_none());
        let mut run = |walk: &mut Walk, work| walk.run(&mut reader, &mut buffer, work).ok();
        let outcome = match regex.as_ref().zip(ahead) {
            Some((regex, lines)) => {
                let goes_on = |outcome: &Option<bool>| *outcome == Some(false);
                let (outcome, matchless) =
                    lookahead::run_beside((self, regex, lines), || run(&mut walk, PAGE_WORK), goes_on);
                walk.matchless = matchless;
                if goes_on(&outcome) { run(&mut walk, PAGE_WORK + PAGE_WORK / 8) } else { outcome }
            }
            None => run(&mut walk, PAGE_WORK),
        };
        let is_done = outcome == Some(true);
        selection.progress = Some(walk.progress);
        Ok(Some(buffer.finish()).filter(|text| !(is_done && text.is_empty())))
    }

    /// Up to `count` lines in their stored form, LF included, and the number of the first: `from`, or
    /// the oldest that is kept. Only the first may go over `max_bytes`. Unreadable lines come as empty.
    pub fn lines(&self, from: Line, count: usize, max_bytes: usize) -> (Line, Vec<Vec<u8>>) {
        let from = from.max(self.first()).min(self.next);
        let end = self.next.min(from + count as u64);
        let (mut reader, mut found, mut bytes) = (LineReader::new(self), Vec::new(), 0);
        while let at = from + found.len() as u64
            && at < end
        {
            let LineRun { lines, text } = reader.first_of(at..end);
            let mut stored = text::split(text.unwrap_or_default());
            for _ in 0..lines.end - lines.start {
                let line = stored.next().unwrap_or(b"\n");
                bytes += line.len();
                if bytes > max_bytes && !found.is_empty() {
                    return (from, found);
                }
                found.push(line.to_vec());
            }
        }
        (from, found)
    }

    /// The nearest line whose plain text matches, counting `from` itself.
    pub fn find(&self, regex: &Regex, from: Line, backward: bool) -> Option<Line> {
        let mut left =
            if backward { self.first()..self.next.min(from + 1) } else { from.max(self.first())..self.next };
        let mut reader = LineReader::new(self);
        while !left.is_empty() && !crate::offload::is_cancelled() {
            let LineRun { lines, text } =
                if backward { reader.last_of(left.clone()) } else { reader.first_of(left.clone()) };
            let plain = text::plain(text.unwrap_or_default());
            let mut matches = MatchingLines::new(regex, &plain);
            if let Some((index, _)) = if backward { matches.last() } else { matches.next() } {
                return Some(lines.start + index);
            }
            left = if backward { left.start..lines.start } else { lines.end..left.end };
        }
        None
    }
}
