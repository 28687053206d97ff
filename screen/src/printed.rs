//! A row's text as it was printed, which cells forget: tabs, trailing spaces, long runs of marks.

use std::ops::Range;

use pterm_proto::view::{Color, Row, Span, Style, cells, text_width};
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

    /// Takes back `cell`, which is `width` wide. Returns whether the text ended with it.
    pub fn pop(&mut self, cell: &str, width: u16) -> bool {
        let Some(last) = self.text.0.last_mut().filter(|last| last.text.ends_with(cell)) else {
            return false;
        };
        last.text.truncate(last.text.len() - cell.len());
        self.text.0.pop_if(|last| last.text.is_empty());
        self.end -= width;
        true
    }

    pub fn is_full(&self) -> bool {
        self.zero_width_bytes >= MAX_ZERO_WIDTH_BYTES
    }
}

/// The column after one of a span's [`cells`], when it is printed at `col` of a row that has `cols`.
pub fn advance(col: u16, (cell, width): (&str, u16), cols: u16) -> u16 {
    if cell == "\t" {
        (col - col % INTERVAL).saturating_add(INTERVAL).min(cols - 1).max(col)
    } else {
        col.saturating_add(width)
    }
}

/// The columns that a span with no tabs takes.
pub fn span_width(span: &Span) -> u16 {
    let summed = || {
        if span.text.is_ascii() {
            span.text.len().min(u16::MAX.into()) as u16
        } else {
            text_width(&span.text)
        }
    };
    span.style.cluster_width().unwrap_or_else(summed)
}

pub fn row_width(row: &Row) -> u16 {
    row.0.iter().map(span_width).fold(0, u16::saturating_add)
}

pub fn append_blanks(row: &mut Row, count: u16, background: Color) {
    if count > 0 {
        append(row, &" ".repeat(count.into()), &Style { background, ..Style::default() });
    }
}

/// Appends some columns of a row with no tabs. Half of a wide character becomes a blank.
pub fn append_columns(out: &mut Row, row: &Row, cols: Range<u16>) {
    let mut col = 0u16;
    for span in row.0.iter().take_while(|_| !cols.is_empty()) {
        let end = col.saturating_add(span_width(span));
        if cols.start <= col && end <= cols.end {
            append(out, &span.text, &span.style);
        } else if cols.start < end && col < cols.end {
            for (cell, width) in cells(&span.text, &span.style) {
                match col.saturating_add(width).min(cols.end).saturating_sub(col.max(cols.start)) {
                    inside if inside == width => append(out, cell, &span.style),
                    inside => append_blanks(out, inside, Color::Default),
                }
                col = col.saturating_add(width);
            }
        }
        col = end;
    }
}

pub fn append(row: &mut Row, text: &str, style: &Style) {
    match row.0.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.style == *style && style.cluster_width().is_none() => last.text.push_str(text),
        _ => row.0.push(Span { text: text.into(), style: style.clone() }),
    }
}

/// Splits a row's text at column `col`. Also returns the column where the first part ends.
pub fn split_at(row: &Row, col: u16, cols: u16) -> (Row, Row, u16) {
    let (mut before, mut after, mut end) = (Row::default(), Row::default(), 0);
    for span in &row.0 {
        let mut length = 0;
        for cell in cells(&span.text, &span.style) {
            let next = advance(end, cell, cols);
            if !after.0.is_empty() || next > col || col == 0 {
                break;
            }
            (end, length) = (next, length + cell.0.len());
        }
        let (left, right) = span.text.split_at(length);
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
