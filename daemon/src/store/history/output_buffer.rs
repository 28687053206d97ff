//! The text of a reply: lines, and the notes that stand in for lines, within a budget of bytes.

use std::io::{self, Write};
use std::ops::Range;

use pterm_proto::Line;

use super::reader::Missing;
use super::{Hint, Selection, text};

/// What happens to a first line that is longer than the budget.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlong {
    Whole,
    Cut,
}

/// The budget allows no more.
pub struct Full;

pub struct OutputBuffer {
    text: Vec<u8>,
    room: usize,
    overlong: Overlong,
    /// The first line in the buffer, shown or named in a note.
    pub first: Option<Line>,
    has_line: bool,
    pub is_cut: bool,
    /// Rows are passed over until they add up to this many bytes.
    skip: usize,
    /// The length of all rows that were passed over, and of the last one.
    pub skipped: (usize, usize),
}

impl OutputBuffer {
    pub fn new(room: usize, overlong: Overlong) -> Self {
        let text = Vec::new();
        Self { text, room, overlong, first: None, has_line: false, is_cut: false, skip: 0, skipped: (0, 0) }
    }

    pub fn skipping(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.text).unwrap_or_else(|text| String::from_utf8_lossy(text.as_bytes()).into())
    }

    /// Adds many lines as they are, if all of them fit.
    pub fn lines(&mut self, first: Line, lines: &[u8]) -> Result<(), Full> {
        if self.skipped.0 < self.skip || self.text.len() + lines.len() > self.room {
            return Err(Full);
        }
        self.has_line = true;
        self.push(first, &[lines]);
        Ok(())
    }

    /// Adds a line after a `--` that parts it from the group before, and its number with a sign.
    pub fn line(&mut self, number: Line, parted: bool, sign: Option<char>, line: &[u8]) -> Result<(), Full> {
        let line = &*text::restyled(line);
        let mut prefix = io::Cursor::new([0; 32]);
        // Neither can outgrow the buffer.
        let _ = prefix.write_all(if parted { b"--\n" } else { b"" });
        let _ = sign.map(|sign| write!(prefix, "{number}{sign}"));
        let prefix = &prefix.get_ref()[..prefix.position() as usize];
        let length = prefix.len() + line.len();
        if self.passes_over(length) {
            return Ok(());
        }
        let left = self.room.saturating_sub(self.text.len());
        if length <= left || (!self.has_line && self.overlong == Overlong::Whole) {
            self.push(number, &[prefix, line]);
        } else if !self.has_line
            || (self.overlong == Overlong::Cut && length > self.room && left > self.room / 2)
        {
            let line =
                cut(&String::from_utf8_lossy(&text::plain(line)), number, left.saturating_sub(prefix.len()));
            self.is_cut |= line.1;
            self.push(number, &[prefix, line.0.as_bytes()]);
            // The cut line used up the budget. A few spare bytes must not decide whether another follows.
            self.room = 0;
        } else {
            return Err(Full);
        }
        self.has_line = true;
        Ok(())
    }

    pub fn note(&mut self, first: Line, note: &str) -> Result<(), Full> {
        if self.passes_over(note.len()) {
            return Ok(());
        }
        if self.first.is_some() && self.text.len() + note.len() > self.room {
            return Err(Full);
        }
        self.push(first, &[note.as_bytes()]);
        Ok(())
    }

    fn passes_over(&mut self, length: usize) -> bool {
        let passes = self.skipped.0 < self.skip;
        if passes {
            self.skipped = (self.skipped.0 + length, length);
        }
        passes
    }

    fn push(&mut self, first: Line, parts: &[&[u8]]) {
        self.first.get_or_insert(first);
        parts.iter().for_each(|part| self.text.extend_from_slice(part));
    }
}

/// Both ends of a line in about `room` bytes, and whether that is less than the line.
fn cut(line: &str, number: Line, room: usize) -> (String, bool) {
    const MIN_KEPT: usize = 16;
    let note = |bytes| format!(" … {bytes} bytes of line {number} omitted … ");
    let longest_note = note(line.len()).len();
    let kept = room.saturating_sub(longest_note).max(MIN_KEPT);
    if line.len() <= kept + longest_note {
        return (line.into(), false);
    }
    let (start, end) = (line.floor_char_boundary(kept / 2), line.ceil_char_boundary(line.len() - kept / 2));
    ([&line[..start], &note(end - start), &line[end..]].concat(), true)
}

/// `line 4` or `lines 4-9`.
pub fn name(lines: &Range<Line>) -> String {
    match lines.end - lines.start {
        0 | 1 => format!("line {}", lines.start),
        _ => format!("lines {}-{}", lines.start, lines.end - 1),
    }
}

/// Names lines that can still be read, and how.
pub fn omitted(lines: &Range<Line>, selection: &Selection) -> String {
    let line = lines.start;
    let (since, grep) = match selection.hint {
        Hint::Cli => (format!("read --since {line}"), "read --grep RE"),
        Hint::Mcp => (format!("read(since={line})"), "read(grep=…)"),
        Hint::Http => (format!("read?since={line}"), "read?grep=…"),
    };
    match selection.grep {
        Some(_) => format!("… {} omitted: {since} with the same grep …\n", name(lines)),
        None => format!("… {} omitted: {since} or {grep} …\n", name(lines)),
    }
}

/// Names lines that are gone, unless `clear` removed them on purpose.
pub fn gone(lines: &Range<Line>, why: Missing) -> Option<String> {
    let why = match why {
        Missing::Cleared | Missing::Folded => return None,
        Missing::Dropped => "dropped at the history limit",
        Missing::Unreadable => "lost to a full disk or a damaged or missing file",
    };
    Some(format!("… {} omitted: {why} …\n", name(lines)))
}
