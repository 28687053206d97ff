//! Goes through the lines of a selection, a stretch at a time, and puts those it wants on a sheet.

use std::ops::Range;

use pterm_proto::Line;
use regex::bytes::Regex;

use super::reader::{Missing, Reader, Stretch};
use super::search::Matches;
use super::selection::{Progress, Seek, Stage};
use super::sheet::{self, Full, Sheet};
use super::{Selection, text};

pub struct Walk<'a> {
    selection: &'a Selection,
    regex: Option<&'a Regex>,
    /// The line after the last one that it may reach.
    pub end: Line,
    pub progress: Progress,
    /// Stretches that are known to hold no match.
    pub clear: Vec<Range<Line>>,
}

impl<'a> Walk<'a> {
    /// Takes up `selection` where it stands, among the lines before `next`.
    pub fn new(selection: &'a Selection, regex: Option<&'a Regex>, next: Line) -> Self {
        let end = selection.to.map_or(next, |to| to.min(next));
        let progress = selection.progress.clone().unwrap_or_else(|| {
            let from = selection.from.max(Line(1));
            let stage = match (selection.head, selection.tail) {
                (Some(head), _) => Stage::Head(head),
                (None, Some(tail)) => Stage::Seek(Seek::new(end, tail, u64::MAX)),
                (None, None) => Stage::Rest,
            };
            Progress::default().stage(stage).at(from).floor(from)
        });
        Self { selection, regex, end, progress, clear: Vec::new() }
    }

    /// Walks until nothing is left, and says so, or until the reader has read `work` bytes.
    pub fn run(&mut self, reader: &mut Reader, sheet: &mut Sheet, work: usize) -> Result<bool, Full> {
        while reader.work() < work {
            let at = self.progress.at;
            match self.progress.stage {
                Stage::Done => return Ok(true),
                Stage::Head(0) if at >= self.progress.show_to => self.leave_head(),
                Stage::Seek(mut seek) => match self.seek(reader, &mut seek) {
                    Some(start) => self.begin_tail(start, sheet)?,
                    None => self.progress.stage = Stage::Seek(seek),
                },
                _ if at >= self.end => return Ok(true),
                _ if at >= self.progress.show_to
                    && let Some(next) = self.end_of_clear(reader, at) =>
                {
                    self.progress.at = next.min(self.end);
                }
                stage => {
                    let end = match (stage, self.regex) {
                        (Stage::Head(left), None) if at >= reader.snapshot.first() => self.end.min(at + left),
                        _ => self.end,
                    };
                    self.show(reader.first_of(at..end), sheet)?;
                }
            }
        }
        Ok(false)
    }

    /// Where a stretch around `at` ends that holds no match, if one is quick to find.
    fn end_of_clear(&self, reader: &mut Reader, at: Line) -> Option<Line> {
        let known = self.clear.iter().find(|lines| lines.contains(&at)).map(|lines| lines.end);
        known.or_else(|| reader.without_match(at, self.regex?))
    }

    fn leave_head(&mut self) {
        let tail = self.selection.tail.map(|tail| Seek::new(self.end, tail, u64::MAX));
        self.progress.stage = tail.map_or(Stage::Done, Stage::Seek);
    }

    fn begin_tail(&mut self, start: Line, sheet: &mut Sheet) -> Result<(), Full> {
        let skipped = self.progress.at..start;
        if !skipped.is_empty() {
            if self.selection.head.is_some() {
                sheet.note(skipped.start, &sheet::omitted(&skipped, self.selection))?;
                self.progress.truncated = true;
            }
            (self.progress.at, self.progress.floor) = (start, start);
        }
        self.progress.stage = Stage::Rest;
        Ok(())
    }

    /// Counts one more stretch backward. Once the tail has its fill, returns where it starts.
    pub fn seek(&self, reader: &mut Reader, seek: &mut Seek) -> Option<Line> {
        let (floor, end) = (self.progress.at, seek.counted.min(self.end));
        if self.regex.is_none() && seek.bytes == u64::MAX {
            return Some((end - seek.lines).max(floor));
        }
        if end <= floor {
            return Some(floor);
        }
        let Stretch { lines, text } = reader.last_of(floor..end);
        seek.counted = lines.start;
        let plain = text::plain(text.unwrap_or_default());
        let found: Vec<_> = match self.regex {
            Some(regex) => Matches::new(regex, &plain).collect(),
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

    fn show(&mut self, Stretch { lines, text }: Stretch, sheet: &mut Sheet) -> Result<(), Full> {
        let stored = match text {
            Ok(stored) => stored,
            Err(why) => return self.show_missing(lines, why, sheet),
        };
        let plain =
            if self.selection.color && self.regex.is_none() { stored.into() } else { text::plain(stored) };
        let shown = if self.selection.color { stored } else { &plain };
        match self.regex {
            Some(regex) => self.show_matches(lines, Matches::new(regex, &plain), shown, sheet),
            None => self.show_all(lines, shown, sheet),
        }
    }

    fn show_missing(&mut self, lines: Range<Line>, why: Missing, sheet: &mut Sheet) -> Result<(), Full> {
        if let Some(note) = sheet::gone(&lines, why) {
            sheet.note(lines.start, &note)?;
            self.progress.truncated = true;
        }
        if why == Missing::Unreadable && self.regex.is_none() {
            self.count(lines.end - lines.start);
        }
        (self.progress.at, self.progress.floor) = (lines.end, lines.end);
        Ok(())
    }

    fn show_all(&mut self, lines: Range<Line>, text: &[u8], sheet: &mut Sheet) -> Result<(), Full> {
        let is_verbatim = !(self.selection.numbers || (self.selection.color && text::is_styled(text)));
        if !is_verbatim || sheet.lines(lines.start, text).is_err() {
            for line in text::split(text) {
                sheet.line(self.progress.at, false, self.selection.numbers.then_some(':'), line)?;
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
        matches: Matches,
        mut text: &[u8],
        sheet: &mut Sheet,
    ) -> Result<(), Full> {
        let context = u64::from(self.selection.context);
        let mut matches = matches.map(|(index, _)| lines.start + index).peekable();
        // The line that `text` starts with.
        let mut reached = lines.start;
        while self.progress.at < lines.end {
            let has_head = self.progress.stage == Stage::Head(0);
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
                    // Its context starts in an earlier stretch.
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
            sheet.line(at, parted, sign, line)?;
            self.pass(at + 1);
            if is_match {
                self.count(1);
                self.progress.show_to = at + 1 + context;
            }
        }
        Ok(())
    }

    /// Notes that the lines up to `next` are on the sheet.
    fn pass(&mut self, next: Line) {
        self.progress.first_shown.get_or_insert(self.progress.at);
        (self.progress.at, self.progress.floor) = (next, next);
    }

    fn count(&mut self, lines: u64) {
        if let Stage::Head(left) = &mut self.progress.stage {
            *left = left.saturating_sub(lines);
        }
    }
}

impl Seek {
    pub fn new(end: Line, lines: u64, bytes: u64) -> Self {
        Self { counted: end, lines, bytes, taken: None }
    }
}
