//! The fast path: simple lines go to history as they are, and only the last few are ever emulated.
//!
//! A simple line is text, tabs and SGR, ends in CRLF, and leaves no background colour on the pen.
//! It may also erase to its end, as grep and gcc do, if it has no background colour at all.

use std::mem::take;

use memchr::{memchr, memchr_iter, memchr2, memrchr, memrchr_iter};
use pterm_proto::Size;
use pterm_proto::view::{Color, Row, Style};
use serde::{Deserialize, Serialize};

use super::parser::{MAX_SEQUENCE, OutputParser, skip_text};
use super::terminal::Terminal;
use super::{parse_line, sgr};

/// An unfinished line is scanned anew with each read, so a longer one takes the full path.
const MAX_UNFINISHED: usize = 32 << 10;
const MAX_HELD: usize = 256 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LazyLines {
    /// Whole lines in stored form.
    lines: Vec<u8>,
    count: u64,
    /// The pen after `lines`.
    pen: Style,
    /// The start of the next line as it came, simple so far.
    unfinished: Vec<u8>,
}

enum Scan {
    /// The text is `len` bytes long, and the next line starts at `next`.
    Line {
        len: usize,
        next: usize,
        escapes: Escapes,
    },
    Unfinished,
    NotSimple,
}

#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    None,
    /// The last SGR is a reset, so the others need not be read.
    Closed,
    Open,
    Erasing,
}

impl LazyLines {
    pub fn new(pen: Style) -> Self {
        Self { pen, ..Self::default() }
    }

    /// Takes simple lines from the front of `bytes`, and returns the rest.
    pub fn hold<'a>(&mut self, mut bytes: &'a [u8]) -> &'a [u8] {
        if !self.unfinished.is_empty() {
            let (end, rest) = bytes.split_at(memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1));
            let mut line = take(&mut self.unfinished);
            line.extend_from_slice(end);
            if line.len() > MAX_UNFINISHED || !self.hold(&line).is_empty() {
                line.truncate(line.len() - end.len());
                self.unfinished = line;
                return bytes;
            }
            bytes = rest;
        }
        let (valid, is_only_cut) = match simdutf8::compat::from_utf8(bytes) {
            Ok(_) => (bytes.len(), true),
            Err(error) => (error.valid_up_to(), error.error_len().is_none()),
        };
        let mut is_plain = self.pen == Style::default();
        let mut at = 0;
        loop {
            match scan(&bytes[at..valid]) {
                Scan::Line { len, next, escapes: Escapes::None | Escapes::Closed } if is_plain => {
                    self.lines.extend_from_slice(&bytes[at..at + len]);
                    at += next;
                }
                Scan::Line { len, next, escapes } if self.follow_pen(&bytes[at..at + len], escapes) => {
                    is_plain = self.pen == Style::default();
                    at += next;
                }
                // A cut character after a CR or inside a sequence is no part of a simple line.
                Scan::Unfinished if is_only_cut && (valid == bytes.len() || is_whole(&bytes[at..valid])) => {
                    self.unfinished.extend_from_slice(&bytes[at..]);
                    return &[];
                }
                _ => return &bytes[at..],
            }
            self.lines.push(b'\n');
            self.count += 1;
        }
    }

    /// Stores a line whose pen comes from the last or goes on to the next, if it proves simple.
    fn follow_pen(&mut self, line: &[u8], escapes: Escapes) -> bool {
        let start = self.lines.len();
        write_change(&Style::default(), &self.pen, &mut self.lines);
        let mut pen = self.pen.clone();
        let mut had_background = false;
        let mut rest = line;
        while let Some(escape) = memchr(0x1b, rest)
            && let Some(len) = memchr2(b'm', b'K', &rest[escape..])
        {
            let end = escape + len;
            if rest[end] == b'm' {
                sgr::apply(&rest[escape + 2..end], &mut pen);
                had_background |= pen.background != Color::Default;
            }
            self.lines.extend_from_slice(&rest[..if rest[end] == b'm' { end + 1 } else { escape }]);
            rest = &rest[end + 1..];
        }
        if pen.background != Color::Default || had_background && escapes == Escapes::Erasing {
            self.lines.truncate(start);
            return false;
        }
        self.lines.extend_from_slice(rest);
        write_change(&pen, &Style::default(), &mut self.lines);
        self.pen = pen;
        true
    }

    /// Commits the lines that can no longer show. Returns whether the others are few enough to hold.
    pub fn commit_old_lines(&mut self, terminal: &mut Terminal) -> bool {
        let size = terminal.size();
        if (self.count > 4 * u64::from(size.rows) || self.lines.len() > MAX_HELD / 2)
            && let Some((start, kept)) = self.last_two_screenfuls(size)
        {
            terminal.commit_screen();
            terminal.assembler.add_counted_lines(&self.lines[..start], self.count.saturating_sub(kept));
            self.lines.drain(..start);
            self.count = kept;
        }
        self.lines.len() <= MAX_HELD
    }

    /// The offset and count of the lines that fill two screens. Replaying the first screenful takes the
    /// cursor to the bottom, so that the second scrolls in with the right background colours.
    fn last_two_screenfuls(&self, size: Size) -> Option<(usize, u64)> {
        let mut ends = memrchr_iter(b'\n', &self.lines);
        let mut end = ends.next()?;
        let (mut rows, mut count) = (0, 0);
        for before in ends {
            rows += min_rows(&self.lines[before + 1..end], size.cols.into());
            count += 1;
            if rows >= 2 * usize::from(size.rows) {
                return Some((before + 1, count));
            }
            end = before;
        }
        None
    }

    pub fn replay(self, parser: &mut OutputParser, terminal: &mut Terminal) {
        let mut start = 0;
        for end in memchr_iter(b'\n', &self.lines) {
            parser.advance(&self.lines[start..end], terminal);
            parser.advance(b"\r\n", terminal);
            start = end + 1;
        }
        terminal.buffer.cursor.pen = self.pen;
        parser.advance(&self.unfinished, terminal);
    }

    pub fn write_lines(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.lines);
        let last = self.unfinished_row();
        if !last.0.is_empty() {
            let mut line = String::new();
            last.write_styled(&mut line);
            out.extend(line.bytes().chain([b'\n']));
        }
    }

    /// How many lines are held, or `None` if an unfinished line follows them.
    pub fn whole_lines(&self) -> Option<u64> {
        self.unfinished.is_empty().then_some(self.count)
    }

    fn unfinished_row(&self) -> Row {
        let mut line = Vec::new();
        write_change(&Style::default(), &self.pen, &mut line);
        let whole_characters = self.unfinished.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        line.extend_from_slice(whole_characters.trim_end_matches('\r').as_bytes());
        parse_line(&line)
    }
}

fn write_change(from: &Style, to: &Style, out: &mut Vec<u8>) {
    let mut change = String::new();
    to.write_change(from, &mut change);
    out.extend_from_slice(change.as_bytes());
}

/// Whether an unfinished simple line ends where text could follow.
fn is_whole(line: &[u8]) -> bool {
    !line.ends_with(b"\r") && memrchr(0x1b, line).is_none_or(|at| memchr2(b'm', b'K', &line[at..]).is_some())
}

/// A lower bound on the rows that `line` takes. Short lines count as one, to save scanning them.
fn min_rows(line: &[u8], cols: usize) -> usize {
    if line.len() < 1024 || memchr(0x1b, line).is_some() {
        return 1;
    }
    (line.iter().filter(|byte| (b' '..=b'~').contains(byte)).count() / cols).max(1)
}

/// Reads the first line of `bytes`, which are valid UTF-8.
#[inline]
fn scan(bytes: &[u8]) -> Scan {
    let mut escapes = Escapes::None;
    let mut at = 0;
    loop {
        at = skip_text(bytes, at);
        match bytes[at..] {
            [b'\r', b'\n', ..] => return Scan::Line { len: at, next: at + 2, escapes },
            [0x1b, b'[', b'0', b'm', ..] if escapes != Escapes::Erasing => {
                escapes = Escapes::Closed;
                at += 4;
            }
            [0x1b, b'[', b'K', ..] => {
                escapes = Escapes::Erasing;
                at += 3;
            }
            [0x1b, b'[', ref rest @ ..] => {
                let len = rest.iter().take_while(|byte| (b'0'..=b';').contains(byte)).count();
                match rest.get(len) {
                    _ if len >= MAX_SEQUENCE => return Scan::NotSimple,
                    Some(b'm') if escapes == Escapes::Erasing => {}
                    Some(b'm') => escapes = if len == 0 { Escapes::Closed } else { Escapes::Open },
                    Some(_) => return Scan::NotSimple,
                    None => return Scan::Unfinished,
                }
                at += len + 3;
            }
            // A terminal inside a terminal, as with `ssh -t`, adds a CR of its own.
            [b'\r', b'\r', b'\n', ..] => return Scan::Line { len: at, next: at + 3, escapes },
            [b'\t', ..] | [0xc2, 0xa0..=0xff, ..] => at += 1,
            [] | [0x1b | b'\r'] | [b'\r', b'\r'] => return Scan::Unfinished,
            _ => return Scan::NotSimple,
        }
    }
}
