//! Joins rows into numbered lines of history, in their stored form.
//!
//! A stored line is UTF-8 that ends in LF. Its only other controls are tabs, SGR and OSC 8 ended by
//! ST. It starts from the default pen and ends on it.

use std::mem::take;

use memchr::memchr_iter;
use pterm_proto::Line;
use pterm_proto::view::{Row, Style};
use serde::{Deserialize, Serialize};

use super::printed::append;
use super::{Position, sgr};

/// The most bytes of text in a line. A longer one goes on in the next.
pub const MAX_LINE: usize = 1 << 20;
/// Styles can outweigh text many times, so a line also ends once it has this size with them.
const MAX_STORED: usize = 4 * MAX_LINE;
/// Buffers shrink to this after a long line.
const SPARE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineAssembler {
    /// The number of the first line in `finished`.
    committed: Line,
    finished: Vec<u8>,
    finished_count: u64,
    /// The line whose start has left the screen and whose end has not.
    open: Option<PartialLine>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct PartialLine {
    stored: String,
    text_len: usize,
    pen: Style,
}

impl LineAssembler {
    pub fn new(first: Line) -> Self {
        Self { committed: first, ..Self::default() }
    }

    pub fn committed(&self) -> Line {
        self.committed
    }

    /// Where the next text would go.
    pub fn position(&self) -> Position {
        let offset = self.open.as_ref().map_or(0, |open| open.text_len);
        Position { line: self.committed + self.finished_count, offset }
    }

    pub fn counter(&self) -> LineCounter {
        let stored = self.open.as_ref().map_or(0, |open| open.stored.len());
        LineCounter { at: self.position(), stored, may_split: false }
    }

    pub fn is_in_line(&self) -> bool {
        self.open.is_some()
    }

    pub fn write(&mut self, row: &Row) {
        self.open.get_or_insert_default();
        for span in &row.0 {
            let mut text = span.text.as_str();
            while !text.is_empty() {
                let open = self.open.get_or_insert_default();
                let is_full = open.stored.len() >= MAX_STORED;
                let room = if is_full { 0 } else { MAX_LINE.saturating_sub(open.text_len) };
                let (piece, rest) = text.split_at(text.floor_char_boundary(room));
                if !piece.is_empty() && open.pen != span.style {
                    span.style.write_change(&open.pen, &mut open.stored);
                    open.pen.clone_from(&span.style);
                }
                open.stored.push_str(piece);
                open.text_len += piece.len();
                if !rest.is_empty() {
                    self.end_line();
                }
                text = rest;
            }
        }
    }

    /// Ends the open line, if there is one.
    pub fn end_line(&mut self) {
        if let Some(mut open) = self.open.take() {
            Style::default().write_change(&open.pen, &mut open.stored);
            open.stored.push('\n');
            self.add_counted_lines(open.stored.as_bytes(), 1);
        }
    }

    /// Gives the open line back to the screen, if it is short enough to be worth drawing again.
    pub fn take_partial_line(&mut self) -> Row {
        let open = self.open.take_if(|open| open.stored.len() <= SPARE_BYTES);
        open.map(|open| parse_line(open.stored.as_bytes())).unwrap_or_default()
    }

    pub fn add_lines(&mut self, lines: &[u8]) {
        self.add_counted_lines(lines, memchr_iter(b'\n', lines).count() as u64);
    }

    pub fn add_counted_lines(&mut self, lines: &[u8], count: u64) {
        self.finished.extend_from_slice(lines);
        self.finished_count = self.finished_count.saturating_add(count);
    }

    pub fn drain_into(&mut self, lines: &mut Vec<u8>) {
        lines.append(&mut self.finished);
        self.finished.shrink_to(SPARE_BYTES);
        self.committed = self.committed + take(&mut self.finished_count);
    }

    pub fn into_lines(mut self) -> Vec<u8> {
        self.end_line();
        self.finished
    }
}

/// Follows where a [`LineAssembler`] would put text, without copying or styling any of it.
pub struct LineCounter {
    at: Position,
    /// No less than the open line's size in stored form.
    stored: usize,
    may_split: bool,
}

impl LineCounter {
    pub fn add(&mut self, row: &Row) {
        const MAX_STYLE_CHANGE: usize = 96;
        for span in &row.0 {
            self.at.offset += span.text.len();
            self.stored +=
                span.text.len() + MAX_STYLE_CHANGE + span.style.link.as_deref().map_or(0, str::len);
        }
        self.may_split |= self.at.offset > MAX_LINE || self.stored >= MAX_STORED;
    }

    pub fn end_line(&mut self) {
        (self.at, self.stored) = (Position { line: self.at.line + 1, offset: 0 }, 0);
    }

    /// `None` if a line was so long that the assembler may have split it.
    pub fn position(&self) -> Option<Position> {
        (!self.may_split).then_some(self.at)
    }
}

/// Reads one stored line, without its LF. Any other control or sequence is left out.
pub fn parse_line(stored: &[u8]) -> Row {
    let (mut row, mut pen) = (Row::default(), Style::default());
    // Most lines are plain ASCII, and a fold tests many bytes at once.
    if stored.iter().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        append(&mut row, str::from_utf8(stored).unwrap_or_default(), &pen);
        return row;
    }
    let stored = String::from_utf8_lossy(stored);
    for (index, mut piece) in stored.split('\x1b').enumerate() {
        if index > 0 {
            piece = apply_sequence(piece, &mut pen);
        }
        for text in piece.split(|c: char| c.is_control() && c != '\t') {
            append(&mut row, text, &pen);
        }
    }
    row
}

/// Applies the sequence that `piece` starts with, less its ESC, and returns the text after it.
fn apply_sequence<'a>(piece: &'a str, pen: &mut Style) -> &'a str {
    if let Some(link) = piece.strip_prefix("]8;") {
        sgr::apply_link(link, pen);
    } else if let Some(rest) = piece.strip_prefix('[')
        && let Some(len) = rest.find(|c| ('@'..='~').contains(&c))
    {
        if rest[len..].starts_with('m') {
            sgr::apply(&rest.as_bytes()[..len], pen);
        }
        return &rest[len + 1..];
    }
    piece.strip_prefix('\\').unwrap_or_default()
}
