//! Folding away a transcript that its program has printed again.
//!
//! An agent CLI erases the scrollback and prints everything anew, at each resize for one. History
//! keeps both copies under their numbers, and reads skip those lines of the old copy that the new one
//! repeats, in order. Blanks and box drawing do not count, so a paragraph that wraps anew still matches.

use std::ops::Range;

use pterm_proto::{Line, record};

use super::Snapshot;
use super::new_copy::{NewCopy, Words};

/// The most ranges that stay folded. Older ones show again.
const MAX_FOLDS: usize = 1024;
/// How much of each copy one comparison reads.
const MAX_COMPARED: usize = 256 << 10;
/// A new copy that has gone on for this many lines without a match is no longer a reprint.
const MAX_UNMATCHED: u64 = 500;

record! {
    /// Which lines are folded, and how far the comparison has come. It is part of the checkpoint.
    pub lenient struct Reprints {
        /// Each range as its first line and the one after it, in order.
        folded: Vec<(Line, Line)>,
        /// The first line of the copy that is being printed.
        copy: Line,
        /// The lines of the copy before it that may yet be repeated.
        old: (Line, Line),
        /// The first line of the new copy that has not been used for a match.
        new: Line,
        /// The start of the earliest copy from which each has repeated some of the one before.
        first_copy: Line,
    }
}

impl Reprints {
    pub fn is_comparing(&self) -> bool {
        self.old.0 < self.old.1
    }

    /// Whether so many new lines wait that the comparison should not be left to the next read.
    pub fn is_behind(&self, committed: Line) -> bool {
        self.is_comparing() && committed - self.new > 2 * MAX_UNMATCHED
    }

    /// The scrollback was erased, so a new copy starts at `line`.
    pub fn begin_copy(&mut self, line: Line) {
        if self.new <= self.copy {
            self.first_copy = self.copy;
        }
        (self.old, self.copy, self.new) = ((self.copy, line), line, line);
    }

    /// Another command starts at `line`, and repeats nothing from before.
    pub fn begin_command(&mut self, line: Line) {
        (self.old, self.copy, self.new) = (Default::default(), line, line);
    }

    /// Compares for the last time, with the lines of `snapshot` before `end`.
    pub fn finish(&mut self, snapshot: &Snapshot, end: Line) {
        self.folded = self.compare(snapshot, end, end);
        self.old = Default::default();
    }

    /// Returns all that is folded, given the lines of `snapshot` before `end`. Lines from `committed`
    /// on are on the screen and may still change, so what they repeat is compared again next time.
    pub fn compare(&mut self, snapshot: &Snapshot, committed: Line, end: Line) -> Vec<(Line, Line)> {
        self.folded.retain(|(_, end)| *end > snapshot.first());
        let mut found = Vec::new();
        while self.is_comparing() {
            let (old, new) = (read(snapshot, self.old.0..self.old.1), read(snapshot, self.new..end));
            let (first_new, before) = (self.new.max(snapshot.first()), self.old.0);
            let has_read_all = before.max(snapshot.first()) + old.len() as u64 >= self.old.1
                && first_new + new.len() as u64 >= end;
            let mut copy = NewCopy::new(&new);
            let old = if self.new == self.copy { self.aligned(snapshot, old, &mut copy) } else { old };
            found.clear();
            // A line with no words folds with the line before it or after it.
            let (mut wordless_from, mut is_folding) = (None, false);
            for (index, line) in old.iter().enumerate() {
                let (next, has_words, following) =
                    (line.number + 1, !line.text.is_empty(), old.get(index + 1));
                if has_words {
                    is_folding = copy.take(line, following);
                }
                let from = *wordless_from.get_or_insert(line.number);
                if is_folding {
                    add_fold(&mut found, from..next);
                }
                wordless_from
                    .take_if(|_| is_folding || has_words || following.is_some_and(|it| it.number != next));
                match copy.lines_used().map(|count| first_new + count) {
                    Some(used) if is_folding && has_words && used <= committed && next > before => {
                        (self.old.0, self.new) = (next, used)
                    }
                    _ => {}
                }
            }
            if self.old.0 != before {
                let settled = found.iter().map(|&(start, end)| start..end.min(self.old.0));
                settled.for_each(|lines| add_fold(&mut self.folded, lines));
            } else if committed - self.new > MAX_UNMATCHED {
                self.old = Default::default();
                found.iter().for_each(|&(start, end)| add_fold(&mut self.folded, start..end));
            }
            if self.old.0 == before || has_read_all {
                break;
            }
        }
        let mut folded = self.folded.clone();
        found.into_iter().for_each(|(start, end)| add_fold(&mut folded, start..end));
        folded
    }

    /// The lines to look for at the start of a new copy.
    ///
    /// Gemini CLI prints as much of its transcript as suits the size, so a copy may start before the `old` one,
    /// with lines that only earlier copies had, or in the middle of it.
    fn aligned(&self, snapshot: &Snapshot, mut old: Vec<Words>, copy: &mut NewCopy) -> Vec<Words> {
        if let Some(first) = old.iter().find(|line| line.is_distinctive())
            && copy.anchor_at(first)
        {
            let mut earlier = self.left_by_earlier_copies(snapshot);
            copy.drop_left_out(&mut earlier);
            earlier.extend(old);
            return earlier;
        }
        copy.drop_left_out(&mut old);
        old
    }

    /// The last lines before the old copy that are not folded.
    fn left_by_earlier_copies(&self, snapshot: &Snapshot) -> Vec<Words> {
        let (mut left, mut end, mut bytes) = (Vec::new(), self.old.0, 0);
        for &(fold_start, fold_end) in self.folded.iter().rev().chain([&(Line(0), Line(0))]) {
            let start = fold_end.max(self.first_copy).max(end - (MAX_UNMATCHED - left.len() as u64));
            let lines =
                if start < end && bytes < MAX_COMPARED { read(snapshot, start..end) } else { Vec::new() };
            bytes += lines.iter().map(|line| line.text.len()).sum::<usize>();
            left.extend(lines.into_iter().rev());
            end = end.min(fold_start);
        }
        left.reverse();
        left
    }
}

fn read(snapshot: &Snapshot, lines: Range<Line>) -> Vec<Words> {
    let start = lines.start.max(snapshot.first());
    let (first, stored) =
        snapshot.lines(start, (lines.end - start).min(MAX_COMPARED as u64) as usize, MAX_COMPARED);
    (0..).zip(stored).map(|(index, line)| Words::of(first + index, &line)).collect()
}

/// Keeps `folded` in order, and joins the ranges that touch.
fn add_fold(folded: &mut Vec<(Line, Line)>, lines: Range<Line>) {
    if lines.is_empty() {
        return;
    }
    let first = folded.partition_point(|(_, end)| *end < lines.start);
    let touched = folded.drain(first..folded.partition_point(|(start, _)| *start <= lines.end));
    let joined = touched.fold((lines.start, lines.end), |all, fold| (all.0.min(fold.0), all.1.max(fold.1)));
    folded.insert(first, joined);
    if folded.len() > MAX_FOLDS {
        folded.remove(0);
    }
}
