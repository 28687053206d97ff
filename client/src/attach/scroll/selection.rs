//! What is selected between an anchor and the cursor, and copying it.

use std::ops::Range;

use pterm_proto::Line;
use pterm_proto::view::{LONGEST_COPY, Lines};

use super::cache::{CharPos, Fetch, LineCache, RowPos};
use super::text::WrappedLine;

/// A copy only goes forward, so it takes history in larger pages than the view does.
const PAGE: u32 = 5000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Characters,
    Lines,
    Block,
}

/// One end of a selection. A block needs the column, which may lie past the end of a short line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caret {
    pub spot: CharPos,
    pub column: u16,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SelectedRange {
    shape: Shape,
    start: Caret,
    end: Caret,
}

impl SelectedRange {
    pub fn new(shape: Shape, one: Caret, other: Caret) -> Self {
        Self { shape, start: one.min(other), end: one.max(other) }
    }

    /// The selected bytes of a row of `text`, unless the row is outside the selection.
    pub fn within(&self, text: &WrappedLine, place: RowPos) -> Option<Range<usize>> {
        let (start, end, row) = (self.start.spot, self.end.spot, text.row(place.row));
        if !(start.line..=end.line).contains(&place.line) {
            return None;
        }
        let from = if place.line == start.line { text.split(start.at).0.len() } else { 0 };
        let to = if place.line == end.line { end.at } else { text.text.len() };
        let (left, right) = (self.start.column.min(self.end.column), self.start.column.max(self.end.column));
        match self.shape {
            Shape::Lines => Some(row),
            _ if !(text.row_of(from)..=text.row_of(to)).contains(&place.row) => None,
            Shape::Characters => Some(from.max(row.start)..text.after(to).min(row.end)),
            Shape::Block => Some(text.between_columns(place.row, left, right)),
        }
    }
}

/// A copy in the making, which may need many pages of history.
#[derive(Debug)]
pub struct PendingCopy {
    selection: SelectedRange,
    next: Line,
    text: String,
}

impl PendingCopy {
    pub fn new(selection: SelectedRange) -> Self {
        Self { selection, next: selection.start.spot.line, text: String::new() }
    }

    /// Takes in one more line. Returns the copy when it is whole, or already too long.
    pub fn advance(&mut self, cache: &LineCache) -> Result<Option<String>, Fetch> {
        let (line, shape) = (self.next, self.selection.shape);
        let text = cache.text(line).map_err(|_| Fetch::Lines(Lines::default().from(line).count(PAGE)))?;
        for range in (0..=text.last_row()).filter_map(|row| self.selection.within(text, RowPos { line, row }))
        {
            self.text.push_str(text.text.get(range).unwrap_or_default());
            if shape == Shape::Block {
                self.text.push('\n');
            }
        }
        if shape != Shape::Block {
            self.text.push('\n');
        }
        self.next = cache.after(line);
        if line < self.selection.end.spot.line && self.text.len() <= LONGEST_COPY {
            return Ok(None);
        }
        // The blank rows at the foot of the screen are no part of the output.
        let copied = self.text.trim_end_matches('\n');
        Ok(Some(if shape == Shape::Lines { format!("{copied}\n") } else { copied.into() }))
    }
}
