//! Some neighbouring cells of one row: plain styled text until they are drawn over, then vt100's.

use std::ops::Range;

use pterm_proto::view::{Color, Row, Span, Style, char_width};

use super::model::RowModel;
use super::printed::{append, append_blanks, append_columns, row_width};

/// A cell takes no further marks once it has this many bytes. The longest emoji has 35.
pub const MAX_CELL_BYTES: usize = 64;
/// Each span is an allocation, so text that is printed in more styles than this is cheaper in a model.
const MAX_SPANS: usize = 3;

/// Columns in its methods count from the start of the strip.
pub struct Strip {
    /// Its place in the row.
    pub cols: Range<u16>,
    content: StripContent,
}

enum StripContent {
    /// `text` takes `end` columns, and blanks with the background `fill` follow it.
    Text {
        text: Row,
        end: u16,
        fill: Color,
    },
    Model(Box<RowModel>),
}

impl Strip {
    pub fn blank(cols: Range<u16>, fill: Color) -> Self {
        Self { cols, content: StripContent::Text { text: Row::default(), end: 0, fill } }
    }

    /// `text` is what a read of cells gave, and is no wider than `cols`.
    pub fn with_text(cols: Range<u16>, text: Row) -> Self {
        Self { cols, content: StripContent::Text { end: row_width(&text), text, fill: Color::Default } }
    }

    pub fn width(&self) -> u16 {
        self.cols.end - self.cols.start
    }

    #[cfg(test)]
    pub fn style_bytes(&self) -> usize {
        if let StripContent::Model(model) = &self.content { model.table_bytes() } else { 0 }
    }

    /// Prints whole cells that are `width` wide and fit.
    pub fn write(&mut self, col: u16, new: &str, width: u16, style: &Style) {
        match &mut self.content {
            // Links go to the model, which bounds the memory that their copies take.
            StripContent::Text { text, end, fill }
                if *end <= col && style.link.is_none() && text.0.len() < MAX_SPANS =>
            {
                append_blanks(text, col - *end, *fill);
                append(text, new, style);
                *end = col + width;
            }
            _ => _ = self.model().write(col, new, style),
        }
    }

    /// Adds characters of no width to the cell before `col`, which is not 0.
    pub fn combine(&mut self, col: u16, marks: &str) {
        if let StripContent::Text { text, end, .. } = &mut self.content
            && *end == col
            && let Some(Span { text, style }) = text.0.last_mut()
        {
            let base = text.rfind(|c| char_width(c) > 0).filter(|_| style.cluster_width().is_none());
            return push_marks(text, base.unwrap_or(0), marks);
        }
        let (model, mut cell) = (self.model(), Row::default());
        let start = model.start_of_cell(col - 1);
        model.read(start..col, &mut cell);
        if let Some(Span { mut text, style }) = cell.0.pop() {
            push_marks(&mut text, 0, marks);
            model.write(start, &text, &style);
        }
    }

    pub fn erase(&mut self, cols: Range<u16>, blank: &Style) {
        let reaches_end = cols.end == self.width();
        match &mut self.content {
            _ if reaches_end && cols.start == 0 => *self = Self::blank(self.cols.clone(), blank.background),
            StripContent::Text { end, fill, .. } if *end <= cols.start && *fill == blank.background => {}
            StripContent::Text { text, end, fill } if *end <= cols.start && reaches_end => {
                append_blanks(text, cols.start - *end, *fill);
                (*end, *fill) = (cols.start, blank.background);
            }
            _ => self.model().erase(cols, blank),
        }
    }

    /// Appends exactly `cols` to `out`.
    pub fn read(&mut self, cols: Range<u16>, out: &mut Row) {
        match &mut self.content {
            StripContent::Text { text, end, fill } => {
                append_columns(out, text, cols.start..cols.end.min(*end));
                append_blanks(out, cols.end.saturating_sub(cols.start.max(*end)), *fill);
            }
            StripContent::Model(model) => model.read(cols, out),
        }
    }

    /// Whether it is time to read the row and start again from its text.
    pub fn is_bloated(&self) -> bool {
        matches!(&self.content, StripContent::Model(model) if model.is_bloated())
    }

    pub fn model(&mut self) -> &mut RowModel {
        if let StripContent::Text { text, fill, .. } = &self.content {
            let (width, mut model) = (self.width(), Box::new(RowModel::new(self.width())));
            let end = text.0.iter().fold(0, |col, span| model.write(col, &span.text, &span.style));
            if *fill != Color::Default && end < width {
                model.erase(end..width, &Style { background: *fill, ..Style::default() });
            }
            self.content = StripContent::Model(model);
        }
        match &mut self.content {
            StripContent::Model(model) => model,
            StripContent::Text { .. } => unreachable!("the text has just become a model"),
        }
    }
}

/// Adds marks to the cell that starts at the offset `cell` of `text`, as far as it has room.
fn push_marks(text: &mut String, cell: usize, marks: &str) {
    for mark in marks.chars() {
        if text.len() - cell >= MAX_CELL_BYTES {
            break;
        }
        text.push(mark);
    }
}
