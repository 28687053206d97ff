//! A selection cut to a budget, with what is left out named.

use std::ops::Range;

use pterm_proto::{Line, Result};
use regex::bytes::Regex;

use super::output_buffer::{self, OutputBuffer, Overlong};
use super::reader::LineReader;
use super::search::pattern;
use super::selection::{Progress, Seek, Step};
use super::walk::Walk;
use super::{Selection, Snapshot};

/// What stays of a selection that is over its budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Both ends, and more of the tail.
    Ends,
    /// The start, to page forward from.
    Start,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub text: String,
    /// The first line of the text.
    pub from: Line,
    /// The line at which a further read should start.
    pub next: Line,
    /// Whether the text names something as left out.
    pub truncated: bool,
}

impl Snapshot {
    /// `selection` in at most `max_bytes`, or in the least that shows a line and names the rest.
    pub fn excerpt(&self, selection: &Selection, max_bytes: usize, keep: Keep) -> Result<Excerpt> {
        let regex = selection.grep.as_deref().map(pattern).transpose()?;
        let mut builder = ExcerptBuilder { reader: LineReader::new(self), regex: regex.as_ref() };
        let whole = builder.draft(selection, OutputBuffer::new(max_bytes, Overlong::Cut));
        let from = whole.progress.first_shown.unwrap_or(whole.progress.at);
        if whole.is_complete {
            let truncated = whole.progress.truncated || whole.buffer.is_cut;
            return Ok(Excerpt { text: whole.buffer.finish(), from, next: whole.progress.at, truncated });
        }
        let start = whole.buffer.first.unwrap_or(from);
        let end = builder.end_of(selection, whole);
        let room = max_bytes.saturating_sub(output_buffer::omitted(&(end..end + end.0), selection).len());
        let front = Selection { from: start, to: Some(end), tail: None, progress: None, ..selection.clone() };
        let mut tail = None;
        if keep == Keep::Ends {
            let least = builder.draft(&front, OutputBuffer::new(room / 3, Overlong::Cut));
            tail = Some(builder.tail(
                selection,
                least.progress.at..end,
                room.saturating_sub(least.buffer.length()),
            ));
        }
        let resumes = tail.as_ref().and_then(|tail| tail.first).unwrap_or(end);
        let tail = tail.map(OutputBuffer::finish).unwrap_or_default();
        let head = builder
            .draft(&front.to(resumes), OutputBuffer::new(room.saturating_sub(tail.len()), Overlong::Cut));
        let omitted = head.progress.at..resumes;
        let note =
            if omitted.is_empty() { String::new() } else { output_buffer::omitted(&omitted, selection) };
        let next = if keep == Keep::Ends { end } else { omitted.start };
        Ok(Excerpt { text: head.buffer.finish() + &note + &tail, from, next, truncated: true })
    }
}

struct ExcerptBuilder<'a> {
    reader: LineReader<'a>,
    regex: Option<&'a Regex>,
}

/// As much of a selection as a buffer took.
struct Draft {
    buffer: OutputBuffer,
    progress: Progress,
    is_complete: bool,
}

impl ExcerptBuilder<'_> {
    fn draft(&mut self, selection: &Selection, mut buffer: OutputBuffer) -> Draft {
        let mut walk = Walk::new(selection, self.regex, self.reader.snapshot.next);
        let is_complete = walk.run(&mut self.reader, &mut buffer, usize::MAX).is_ok();
        Draft { buffer, progress: walk.progress, is_complete }
    }

    /// Goes through a selection and keeps none of it.
    fn measure(&mut self, selection: &Selection) -> Draft {
        self.draft(selection, OutputBuffer::new(0, Overlong::Cut).skipping(usize::MAX))
    }

    /// The line after the last one of `selection`, of which `begun` is the start.
    fn end_of(&mut self, selection: &Selection, begun: Draft) -> Line {
        let end = Walk::new(selection, self.regex, self.reader.snapshot.next).end;
        match (begun.progress.step, selection.tail, self.regex) {
            (Step::Head(left), None, None) => end.min(begun.progress.at + left),
            (Step::Head(_), None, Some(_)) => {
                self.measure(&selection.clone().progress(begun.progress)).progress.at
            }
            _ => end,
        }
    }

    /// As much of the end of `selection` as lies in `lines` and fits in `room`.
    fn tail(&mut self, selection: &Selection, lines: Range<Line>, room: usize) -> OutputBuffer {
        let rest = Selection { head: None, tail: None, progress: None, ..selection.clone() };
        let rest = rest.from(lines.start).to(lines.end);
        let walk = Walk::new(&rest, self.regex, lines.end);
        let mut seek = Seek::new(lines.end, selection.tail.unwrap_or(u64::MAX), room as u64);
        let start = loop {
            if let Some(start) = walk.seek(&mut self.reader, &mut seek) {
                break start;
            }
        };
        // The seek counted neither numbers, styles nor context, so it went too far if anything.
        let rest = rest.from(start);
        let (all, last) = self.measure(&rest).buffer.skipped;
        let excess = all.saturating_sub(room.max(last));
        self.draft(&rest, OutputBuffer::new(room, Overlong::Cut).skipping(excess)).buffer
    }
}
