//! A row's text as it was printed, which cells forget: tabs, trailing spaces, long runs of marks.

use pterm_proto::view::{Row, Span, Style, char_width};
use serde::{Deserialize, Serialize};

use super::tabs::INTERVAL;

/// What a row may spend on characters that take no column.
const MAX_ZERO_WIDTH_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PrintedText {
    pub text: Row,
    /// The column after the text.
    pub end: u16,
    zero_width_bytes: usize,
}

impl PrintedText {
    pub fn push(&mut self, text: &str, width: u16, style: &Style) {
        append(&mut self.text, text, style);
        self.end += width;
        if width == 0 {
            self.zero_width_bytes += size_of::<Span>() + style.link.as_deref().map_or(0, str::len);
        }
    }

    pub fn is_full(&self) -> bool {
        self.zero_width_bytes >= MAX_ZERO_WIDTH_BYTES
    }
}

/// The column after `c`, when it is printed at `col` of a row that has `cols`.
pub fn advance(col: u16, c: char, cols: u16) -> u16 {
    if c == '\t' {
        (col - col % INTERVAL).saturating_add(INTERVAL).min(cols - 1).max(col)
    } else {
        col.saturating_add(char_width(c))
    }
}

pub fn append(row: &mut Row, text: &str, style: &Style) {
    match row.0.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.style == *style => last.text.push_str(text),
        _ => row.0.push(Span { text: text.into(), style: style.clone() }),
    }
}

/// Splits a row's text at column `col`. Also returns the column where the first part ends.
pub fn split_at(row: &Row, col: u16, cols: u16) -> (Row, Row, u16) {
    let (mut before, mut after, mut end) = (Row::default(), Row::default(), 0);
    for span in &row.0 {
        let mut fits = |c| {
            let next = advance(end, c, cols);
            let fits = after.0.is_empty() && next <= col && (col > 0 || next > end);
            end = if fits { next } else { end };
            fits
        };
        let (left, right) = span.text.split_at(span.text.find(|c| !fits(c)).unwrap_or(span.text.len()));
        append(&mut before, left, &span.style);
        append(&mut after, right, &span.style);
    }
    (before, after, end)
}

/// Drops the spaces at a row's end whose style `is_blank`.
pub fn trim_end(row: &mut Row, is_blank: impl Fn(&Style) -> bool) {
    while let Some(last) = row.0.last_mut().filter(|last| is_blank(&last.style)) {
        last.text.truncate(last.text.trim_end_matches(' ').len());
        if !last.text.is_empty() {
            break;
        }
        row.0.pop();
    }
}
