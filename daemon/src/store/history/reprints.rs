//! Folding away a transcript that its program has printed again.
//!
//! An agent CLI erases the scrollback and prints everything anew, at each resize for one. History
//! keeps both copies under their numbers, and reads skip those lines of the old copy that the new one
//! repeats, in order. Blanks and box drawing do not count, so a paragraph that wraps anew still matches.

use std::ops::Range;

use memchr::memmem;
use pterm_proto::{Line, record};

use super::{Snapshot, text};

/// The most ranges that stay folded. Older ones show again.
const MAX_FOLDS: usize = 1024;
/// How much of each copy one comparison reads.
const MAX_COMPARED: usize = 256 << 10;
/// How far into the new copy a line is looked for, past text that the old copy lacks.
const MAX_SKIPPED: usize = 8 << 10;
/// A line with fewer bytes is too common to be recognised as a mere part of another.
const DISTINCTIVE: usize = 12;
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
        (self.old, self.copy, self.new) = ((self.copy, line), line, line);
    }

    /// Another command starts at `line`, and repeats nothing from before.
    pub fn begin_command(&mut self, line: Line) {
        (self.old, self.copy) = (Default::default(), line);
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
        let mut folded = self.folded.clone();
        while self.is_comparing() {
            let (first_old, old) = read(snapshot, self.old.0..self.old.1);
            let (first_new, new) = read(snapshot, self.new..end);
            let (mut copy, before) = (NewCopy::new(&new), self.old.0);
            let keys: Vec<Vec<u8>> = old.iter().map(|line| words(line).concat().into_bytes()).collect();
            // A line with no words folds with the line before it or after it.
            let (mut wordless_from, mut is_folding) = (first_old, false);
            folded.clone_from(&self.folded);
            for (index, key) in keys.iter().enumerate() {
                let next = first_old + index as u64 + 1;
                if !key.is_empty() {
                    is_folding = copy.take(key, keys.get(index + 1).map_or(&[], Vec::as_slice));
                }
                if is_folding {
                    add_fold(&mut folded, wordless_from..next);
                }
                if is_folding || !key.is_empty() {
                    wordless_from = next;
                }
                match copy.lines_used().map(|count| first_new + count) {
                    Some(used) if is_folding && !key.is_empty() && used <= committed => {
                        (self.old.0, self.new) = (next, used)
                    }
                    _ => {}
                }
            }
            self.folded = folded.iter().map(|&(start, end)| (start, end.min(self.old.0))).collect();
            self.folded.retain(|(start, end)| start < end);
            if self.old.0 == before && committed - self.new > MAX_UNMATCHED {
                self.old = Default::default();
                self.folded.clone_from(&folded);
            }
            let has_read_all =
                first_old + old.len() as u64 >= self.old.1 && first_new + new.len() as u64 >= end;
            if self.old.0 == before || has_read_all {
                break;
            }
        }
        folded
    }
}

fn read(snapshot: &Snapshot, lines: Range<Line>) -> (Line, Vec<Vec<u8>>) {
    let start = lines.start.max(snapshot.first());
    snapshot.lines(start, (lines.end - start).min(MAX_COMPARED as u64) as usize, MAX_COMPARED)
}

fn add_fold(folded: &mut Vec<(Line, Line)>, lines: Range<Line>) {
    match folded.last_mut() {
        Some((_, end)) if *end >= lines.start => *end = lines.end,
        _ => folded.push((lines.start, lines.end)),
    }
    if folded.len() > MAX_FOLDS {
        folded.remove(0);
    }
}

fn words(stored: &[u8]) -> Vec<String> {
    let is_gap = |c: char| c.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&c);
    let plain = text::plain(stored);
    String::from_utf8_lossy(&plain).split(is_gap).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The words of the new copy with nothing between them, and how many of them are matched.
#[derive(Default)]
struct NewCopy {
    text: Vec<u8>,
    word_ends: Vec<usize>,
    line_ends: Vec<usize>,
    used: usize,
}

impl NewCopy {
    fn new(lines: &[Vec<u8>]) -> Self {
        let mut copy = Self::default();
        for line in lines {
            for word in words(line) {
                copy.text.extend(word.bytes());
                copy.word_ends.push(copy.text.len());
            }
            copy.line_ends.push(copy.text.len());
        }
        copy
    }

    /// Finds an old line's words, and uses them up. `following` is the next old line's.
    fn take(&mut self, key: &[u8], following: &[u8]) -> bool {
        let rest = &self.text[self.used..self.text.len().min(self.used + MAX_SKIPPED + key.len())];
        let found = memmem::find_iter(rest, key).map(|at| self.used + at).find(|&start| {
            let end = start + key.len();
            let is_edge = |ends: &[usize], at: usize| at == 0 || ends.binary_search(&at).is_ok();
            // A program may wrap a long word in its middle.
            let ends_word = is_edge(&self.word_ends, end)
                || key.len() >= DISTINCTIVE
                    && !following.is_empty()
                    && self.text[end..].starts_with(following);
            is_edge(&self.line_ends, start) && is_edge(&self.line_ends, end)
                || ends_word
                    && (start == self.used || key.len() >= DISTINCTIVE && is_edge(&self.word_ends, start))
        });
        found.inspect(|start| self.used = start + key.len()).is_some()
    }

    /// How many lines are used up, unless the last match ended within one.
    fn lines_used(&self) -> Option<u64> {
        let index = self.line_ends.partition_point(|end| *end < self.used);
        (self.line_ends.get(index) == Some(&self.used)).then_some(index as u64 + 1)
    }
}
