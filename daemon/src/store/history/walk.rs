//! Goes through the lines of a selection, a run at a time, and puts those it wants in a buffer.

use std::ops::Range;

use pterm_proto::Line;
use regex::bytes::Regex;

use super::output_buffer::{Full, OutputBuffer, gone, omitted};
use super::reader::{LineReader, LineRun, Missing};
use super::search::MatchingLines;
use super::selection::{Progress, Seek, Step};
use super::{Selection, text};

pub struct Walk<'a> {
    selection: &'a Selection,
    regex: Option<&'a Regex>,
    /// The line after the last one that the walk may reach.
    pub end: Line,
    pub progress: Progress,
    /// Ranges that are known to hold no match.
    pub matchless: Vec<Range<Line>>,
}

impl<'a> Walk<'a> {
    /// Resumes `selection` where it stands, among the lines before `next`.
    pub fn new(selection: &'a Selection, regex: Option<&'a Regex>, next: Line) -> Self {
        let end = selection.to.map_or(next, |to| to.min(next));
        let progress = selection.progress.clone().unwrap_or_else(|| {
            let from = selection.from.max(Line(1));
            let step = match (selection.head, selection.tail) {
                (Some(head), _) => Step::Head(head),
                (None, Some(tail)) => Step::Seek(Seek::new(end, tail, u64::MAX)),
                (None, None) => Step::Rest,
            };
            Progress::default().step(step).at(from).floor(from)
        });
        Self { selection, regex, end, progress, matchless: Vec::new() }
    }

    /// Walks until the reader has read `work` bytes. Returns true if the selection ended before that.
    pub fn run(
        &mut self,
        reader: &mut LineReader,
        buffer: &mut OutputBuffer,
        work: usize,
    ) -> Result<bool, Full> {
        while reader.work() < work {
            if crate::offload::is_cancelled() {
                return Err(Full);
            }
            let at = self.progress.at;
            match self.progress.step {
                Step::Done => return Ok(true),
                Step::Head(0) if at >= self.progress.show_to => self.leave_head(),
                Step::Seek(mut seek) => match self.seek(reader, &mut seek) {
                    Some(start) => self.begin_tail(start, buffer)?,
                    None => self.progress.step = Step::Seek(seek),
                },
                _ if at >= self.end => return Ok(true),
                _ if at >= self.progress.show_to
                    && let Some(next) = self.end_of_matchless(reader, at) =>
                {
                    self.progress.at = next.min(self.end);
                }
                step => {
                    let end = match (step, self.regex) {
                        (Step::Head(left), None) if at >= reader.snapshot.first() => self.end.min(at + left),
                        _ => self.end,
                    };
                    self.show(reader.first_of(at..end), buffer)?;
                }
            }
        }
        Ok(false)
    }

    /// Where a run around `at` ends that holds no match, if one is quick to find.
    fn end_of_matchless(&self, reader: &mut LineReader, at: Line) -> Option<Line> {
        let known = self.matchless.iter().find(|lines| lines.contains(&at)).map(|lines| lines.end);
        known.or_else(|| reader.without_match(at, self.regex?))
    }

    fn leave_head(&mut self) {
        let tail = self.selection.tail.map(|tail| Seek::new(self.end, tail, u64::MAX));
        self.progress.step = tail.map_or(Step::Done, Step::Seek);
    }

    fn begin_tail(&mut self, start: Line, buffer: &mut OutputBuffer) -> Result<(), Full> {
        let skipped = self.progress.at..start;
        if !skipped.is_empty() {
            if self.selection.head.is_some() {
                buffer.note(skipped.start, &omitted(&skipped, self.selection))?;
                self.progress.truncated = true;
            }
            (self.progress.at, self.progress.floor) = (start, start);
        }
        self.progress.step = Step::Rest;
        Ok(())
    }

    /// Counts one more run backward. Once the tail is long enough, returns where it starts.
    pub fn seek(&self, reader: &mut LineReader, seek: &mut Seek) -> Option<Line> {
        let (floor, end) = (self.progress.at, seek.counted.min(self.end));
        let is_unfolded = reader.snapshot.folded.last().is_none_or(|(_, last)| *last <= end - seek.lines);
        if self.regex.is_none() && seek.bytes == u64::MAX && is_unfolded {
            return Some((end - seek.lines).max(floor));
        }
        if end <= floor || crate::offload::is_cancelled() {
            return Some(floor);
        }
        let LineRun { lines, text } = reader.last_of(floor..end);
        seek.counted = lines.start;
        let plain = text::plain(text.unwrap_or_default());
        let found: Vec<_> = match self.regex {
            Some(regex) => MatchingLines::new(regex, &plain).collect(),
            None => (0..).zip(text::split(&plain).map(<[u8]>::len)).collect(),
        };
        let context = if self.regex.is_some() { self.selection.context.into() } else { 0 };
        for (index, length) in found.into_iter().rev() {
            let line = lines.start + index;
            if seek.lines == 0 || seek.bytes == 0 {
                return Some(seek.taken.map_or(self.end, |taken| (taken - context).max(line + 1)));
            }
            seek.lines -= 1;
            // `u64::MAX` stands for no budget, and stays.
            seek.bytes =
                if seek.bytes == u64::MAX { seek.bytes } else { seek.bytes.saturating_sub(length as u64) };
            seek.taken = Some(line);
        }
        None
    }

    fn show(&mut self, LineRun { lines, text }: LineRun, buffer: &mut OutputBuffer) -> Result<(), Full> {
        let stored = match text {
            Ok(stored) => stored,
            Err(why) => return self.show_missing(lines, why, buffer),
        };
        let plain =
            if self.selection.color && self.regex.is_none() { stored.into() } else { text::plain(stored) };
        let shown = if self.selection.color { stored } else { &plain };
        match self.regex {
            Some(regex) => self.show_matches(lines, MatchingLines::new(regex, &plain), shown, buffer),
            None => self.show_all(lines, shown, buffer),
        }
    }

    fn show_missing(
        &mut self,
        lines: Range<Line>,
        why: Missing,
        buffer: &mut OutputBuffer,
    ) -> Result<(), Full> {
        if let Some(note) = gone(&lines, why) {
            buffer.note(lines.start, &note)?;
            self.progress.truncated = true;
        }
        if why == Missing::Unreadable && self.regex.is_none() {
            self.count(lines.end - lines.start);
        }
        (self.progress.at, self.progress.floor) = (lines.end, lines.end);
        Ok(())
    }

    fn show_all(&mut self, lines: Range<Line>, text: &[u8], buffer: &mut OutputBuffer) -> Result<(), Full> {
        let is_verbatim = !(self.selection.numbers || (self.selection.color && text::is_styled(text)));
        if !is_verbatim || buffer.lines(lines.start, text).is_err() {
            for line in text::split(text) {
                buffer.line(self.progress.at, false, self.selection.numbers.then_some(':'), line)?;
                self.count(1);
                self.pass(self.progress.at + 1);
            }
        }
        self.count(lines.end - self.progress.at);
        self.pass(lines.end);
        Ok(())
    }

    fn show_matches(
        &mut self,
        lines: Range<Line>,
        matches: MatchingLines,
        mut text: &[u8],
        buffer: &mut OutputBuffer,
    ) -> Result<(), Full> {
        let context = u64::from(self.selection.context);
        let mut matches = matches.map(|(index, _)| lines.start + index).peekable();
        // The line that `text` starts with.
        let mut reached = lines.start;
        while self.progress.at < lines.end {
            let has_head = self.progress.step == Step::Head(0);
            if self.progress.at >= self.progress.show_to {
                if has_head {
                    break;
                }
                let Some(&found) = matches.peek() else {
                    self.progress.at = lines.end;
                    break;
                };
                self.progress.at = (found - context).max(self.progress.floor);
                self.progress.show_to = found + 1;
                if self.progress.at < reached {
                    // Its context starts in an earlier run.
                    break;
                }
            }
            let at = self.progress.at;
            let is_match = matches.next_if_eq(&at).is_some();
            if is_match && has_head {
                self.progress.show_to = at;
                break;
            }
            text = &text[text::length_of(text, at - reached)..];
            let (line, rest) = text.split_at(text::through(text, 0));
            (text, reached) = (rest, at + 1);
            let sign = self.selection.numbers.then_some(if is_match { ':' } else { '-' });
            let parted = context > 0 && at > self.progress.floor && self.progress.first_shown.is_some();
            buffer.line(at, parted, sign, line)?;
            self.pass(at + 1);
            if is_match {
                self.count(1);
                self.progress.show_to = at + 1 + context;
            }
        }
        Ok(())
    }

    /// Notes that the lines up to `next` are in the buffer.
    fn pass(&mut self, next: Line) {
        self.progress.first_shown.get_or_insert(self.progress.at);
        (self.progress.at, self.progress.floor) = (next, next);
    }

    fn count(&mut self, lines: u64) {
        if let Step::Head(left) = &mut self.progress.step {
            *left = left.saturating_sub(lines);
        }
    }
}

impl Seek {
    pub fn new(end: Line, lines: u64, bytes: u64) -> Self {
        Self { counted: end, lines, bytes, taken: None }
    }
}
