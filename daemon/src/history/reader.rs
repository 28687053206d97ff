//! Hands out a snapshot's lines a stretch at a time, from disk or from memory.

use std::ops::Range;
use std::sync::atomic::Ordering;

use pterm_proto::Line;

use super::segment::Window;
use super::{Snapshot, text};

/// Lines that are all there, or all missing.
pub struct Stretch<'a> {
    pub lines: Range<Line>,
    pub text: Result<&'a [u8], Missing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    /// Someone asked for that.
    Cleared,
    /// They were the oldest when a limit was reached.
    Dropped,
    Unreadable,
}

pub struct Reader<'a> {
    pub snapshot: &'a Snapshot,
    window: Option<Window>,
    /// The bytes read through earlier windows.
    work: usize,
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, window: None, work: 0 }
    }

    /// How many bytes it has read from disk.
    pub fn work(&self) -> usize {
        self.work + self.window.as_ref().map_or(0, |window| window.work)
    }

    /// The first stretch of `lines`, which is not an empty range and ends within the snapshot.
    pub fn first_of(&mut self, lines: Range<Line>) -> Stretch<'_> {
        let stretch = self.around(lines.start);
        // One loss is named once, however many blocks and files it took.
        if let Err(Missing::Unreadable) = stretch.text {
            let mut end = stretch.lines.end;
            while end < lines.end
                && let Stretch { lines: more, text: Err(Missing::Unreadable) } = self.around(end)
            {
                end = more.end;
            }
            let lost = lines.start..end.min(lines.end);
            self.snapshot.shared.note_unreadable(&lost);
            return Stretch { lines: lost, text: Err(Missing::Unreadable) };
        }
        self.around(lines.start).within(lines)
    }

    /// The last stretch of `lines`, which is not an empty range and ends within the snapshot.
    pub fn last_of(&mut self, lines: Range<Line>) -> Stretch<'_> {
        self.around(lines.end - 1).within(lines)
    }

    fn around(&mut self, line: Line) -> Stretch<'_> {
        let snapshot = self.snapshot;
        if line >= snapshot.written {
            return Stretch { lines: snapshot.written..snapshot.next, text: Ok(&snapshot.recent) };
        }
        let following = snapshot.segments.partition_point(|segment| segment.first <= line);
        let Some(&segment) = snapshot.segments[..following].last() else {
            return match line < snapshot.cleared {
                true => Stretch { lines: Line(0)..snapshot.cleared, text: Err(Missing::Cleared) },
                false => Stretch { lines: snapshot.cleared..snapshot.first(), text: Err(Missing::Dropped) },
            };
        };
        let bounds =
            segment.first..snapshot.segments.get(following).map_or(snapshot.written, |next| next.first);
        if let Some(other) = self.window.take_if(|window| window.segment.first != segment.first) {
            self.work += other.work;
        }
        let window = self.window.get_or_insert_with(|| snapshot.shared.window(segment));
        let gap = match window.find(line, bounds.end) {
            Ok(block) => {
                let [before, after] = window.readable(&block);
                let gap = before.0.end..after.0.start;
                if let Some((lines, bytes)) = [before, after].into_iter().find(|part| part.0.contains(&line))
                {
                    return Stretch { lines, text: Ok(&window.body(&block)[bytes]) }.within(bounds);
                }
                gap
            }
            Err(gap) => gap,
        };
        let is_dropped = line.0 < snapshot.shared.first.load(Ordering::Acquire);
        let why = if is_dropped { Missing::Dropped } else { Missing::Unreadable };
        Stretch { lines: gap.start.min(line)..gap.end.max(line + 1), text: Err(why) }.within(bounds)
    }
}

impl Stretch<'_> {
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
