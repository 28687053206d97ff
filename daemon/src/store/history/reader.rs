//! Hands out a snapshot's lines in runs, from disk or from memory.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::atomic::Ordering;

use pterm_proto::Line;
use regex::bytes::Regex;

use super::search::MatchingLines;
use super::segment::{Segment, SegmentWindow};
use super::{Snapshot, styled, text};

/// Lines that are all there, or all missing.
pub struct LineRun<'a> {
    pub lines: Range<Line>,
    pub text: Result<&'a [u8], Missing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    /// `pterm clear` removed them.
    Cleared,
    /// They were the oldest when a limit was reached.
    Dropped,
    Unreadable,
    /// Their program has printed them again.
    Folded,
}

pub struct LineReader<'a> {
    pub snapshot: &'a Snapshot,
    window: Option<SegmentWindow>,
    /// The prefilter for the one pattern that this reader searches for, made at the first styled block.
    prefilter: OnceCell<Option<styled::Prefilter>>,
}

impl<'a> LineReader<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, window: None, prefilter: OnceCell::new() }
    }

    /// How many bytes this reader has read from disk.
    pub fn work(&self) -> usize {
        self.window.as_ref().map_or(0, |window| window.work)
    }

    /// The first run of `lines`, which is not an empty range and ends within the snapshot.
    pub fn first_of(&mut self, lines: Range<Line>) -> LineRun<'_> {
        let run = self.around(lines.start);
        // One loss is named once, however many blocks and files it took.
        if let Err(Missing::Unreadable) = run.text {
            let mut end = run.lines.end;
            while end < lines.end
                && let LineRun { lines: more, text: Err(Missing::Unreadable) } = self.around(end)
            {
                end = more.end;
            }
            let lost = lines.start..end.min(lines.end);
            self.snapshot.shared.note_unreadable(&lost);
            return LineRun { lines: lost, text: Err(Missing::Unreadable) };
        }
        self.around(lines.start).within(lines)
    }

    /// The last run of `lines`, which is not an empty range and ends within the snapshot.
    pub fn last_of(&mut self, lines: Range<Line>) -> LineRun<'_> {
        self.around(lines.end - 1).within(lines)
    }

    /// Where the block around `line` ends, if it is on disk and has no match.
    ///
    /// Such a block is not checked for damage: that is a fifth of a search's time, and nothing of it
    /// is shown.
    pub fn without_match(&mut self, line: Line, regex: &Regex) -> Option<Line> {
        let (segment, bounds) = self.snapshot.segment_of(line)?;
        let window = window_on(&mut self.window, self.snapshot, segment);
        let block = window.find(line, bounds.end).ok()?;
        let body = window.body(&block);
        let prefilter =
            text::is_styled(body).then(|| self.prefilter.get_or_init(|| styled::prefilter(regex)));
        let may_match = match prefilter {
            Some(Some(prefilter)) => prefilter.is_match(body),
            _ => MatchingLines::new(regex, &text::plain(body)).next().is_some(),
        };
        (body.len() == block.header.length && !may_match).then(|| block.header.next().min(bounds.end))
    }

    fn around(&mut self, line: Line) -> LineRun<'_> {
        let folded = &self.snapshot.folded;
        let (earlier, later) = folded.split_at(folded.partition_point(|(_, end)| *end <= line));
        match later.first() {
            Some(&(start, end)) if start <= line => LineRun { lines: start..end, text: Err(Missing::Folded) },
            next => {
                let start = earlier.last().map_or(Line(0), |(_, end)| *end);
                self.stored_around(line).within(start..next.map_or(Line(u64::MAX), |(start, _)| *start))
            }
        }
    }

    fn stored_around(&mut self, line: Line) -> LineRun<'_> {
        let snapshot = self.snapshot;
        if line >= snapshot.committed {
            return LineRun { lines: snapshot.committed..snapshot.next, text: Ok(&snapshot.open) };
        }
        if line >= snapshot.written {
            return LineRun { lines: snapshot.written..snapshot.committed, text: Ok(&snapshot.unwritten) };
        }
        let Some((segment, bounds)) = snapshot.segment_of(line) else {
            return match line < snapshot.cleared {
                true => LineRun { lines: Line(0)..snapshot.cleared, text: Err(Missing::Cleared) },
                false => LineRun { lines: snapshot.cleared..snapshot.first(), text: Err(Missing::Dropped) },
            };
        };
        let window = window_on(&mut self.window, snapshot, segment);
        let gap = match window.find(line, bounds.end) {
            Ok(block) => {
                let [before, after] = window.readable(&block);
                let gap = before.0.end..after.0.start;
                if let Some((lines, bytes)) = [before, after].into_iter().find(|part| part.0.contains(&line))
                {
                    return LineRun { lines, text: Ok(&window.body(&block)[bytes]) }.within(bounds);
                }
                gap
            }
            Err(gap) => gap,
        };
        let is_dropped = line.0 < snapshot.shared.first.load(Ordering::Acquire);
        let why = if is_dropped { Missing::Dropped } else { Missing::Unreadable };
        LineRun { lines: gap.start.min(line)..gap.end.max(line + 1), text: Err(why) }.within(bounds)
    }
}

/// Moves `window` to `segment`, unless it is there.
fn window_on<'a>(
    window: &'a mut Option<SegmentWindow>,
    snapshot: &Snapshot,
    segment: Segment,
) -> &'a mut SegmentWindow {
    let moved = match window.take() {
        Some(same) if same.segment.first == segment.first => same,
        Some(other) => snapshot.shared.window(segment).following(other),
        None => snapshot.shared.window(segment),
    };
    window.insert(moved)
}

impl Snapshot {
    /// The segment that `line` belongs in, and all lines that do.
    fn segment_of(&self, line: Line) -> Option<(Segment, Range<Line>)> {
        let (earlier, later) =
            self.segments.split_at(self.segments.partition_point(|segment| segment.first <= line));
        let segment = *earlier.last().filter(|_| line < self.written)?;
        Some((segment, segment.first..later.first().map_or(self.written, |next| next.first)))
    }
}

impl LineRun<'_> {
    fn within(self, bounds: Range<Line>) -> Self {
        let lines = self.lines.start.max(bounds.start)..self.lines.end.min(bounds.end);
        let text = self.text.map(|all| {
            let rest = &all[text::length_of(all, lines.start - self.lines.start)..];
            if lines.end < self.lines.end {
                &rest[..text::length_of(rest, lines.end - lines.start)]
            } else {
                rest
            }
        });
        Self { lines, text }
    }
}
