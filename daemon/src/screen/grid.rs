//! A screenful of cells, and what history needs to know about each row.

use std::borrow::Cow;
use std::ops::Range;

use pterm_proto::Size;
use pterm_proto::view::{Color, Row, Style};
use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::printed::{PrintedText, advance, append, trim_end};

/// How far the style table may outgrow the styles in use.
const SPARE_STYLE_BYTES: usize = 128 << 10;

pub struct Grid {
    size: Size,
    cells: Cells,
    rows: Vec<RowState>,
    /// The alternate screen has no history, and keeps no printed text.
    has_history: bool,
    max_style_bytes: usize,
}

/// What is known about a row. A list of these, from [`Grid::export_rows`], describes a whole grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowState {
    /// The text as it was printed, kept while the row has only been printed from left to right.
    printed: Option<PrintedText>,
    /// The cells show more than the printed text, such as a background colour behind it.
    has_extra_cells: bool,
    pub wrap: Wrap,
    /// A line feed or a mark came after the row, so it is a line even if it is blank.
    pub ended: bool,
    /// The cells as they were last read, until one of them changes.
    cache: Option<Row>,
}

/// Whether a row's line goes on in the next row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    No,
    Full,
    /// The last column is padding: a wide character did not fit.
    Early,
}

impl RowState {
    fn blank(has_history: bool, blank: &Style) -> Self {
        let has_extra_cells = blank.background != Color::Default;
        Self { printed: has_history.then(PrintedText::default), has_extra_cells, ..Self::default() }
    }

    /// The printed text, if it accounts for all that the cells show.
    pub fn complete_text(&self) -> Option<&PrintedText> {
        self.printed.as_ref().filter(|_| !self.has_extra_cells)
    }

    pub fn printed(&self) -> Option<&PrintedText> {
        self.printed.as_ref()
    }

    pub fn forget_full_text(&mut self) {
        self.printed.take_if(|printed| printed.is_full());
    }

    pub fn is_untouched(&self) -> bool {
        !self.ended && self.wrap == Wrap::No && self.complete_text().is_some_and(|s| s.text.0.is_empty())
    }
}

impl Grid {
    pub fn new(size: Size, has_history: bool) -> Self {
        let rows = vec![RowState::blank(has_history, &Style::default()); size.rows.into()];
        Self { size, cells: Cells::new(size), rows, has_history, max_style_bytes: SPARE_STYLE_BYTES }
    }

    /// Draws rows from [`Self::export_rows`] on fresh cells. What does not fit is cut off.
    pub fn from_rows(size: Size, has_history: bool, states: Vec<RowState>) -> Self {
        let mut grid = Self::new(size, has_history);
        for (row, mut state) in (0..size.rows).zip(states) {
            let cache = state.cache.take();
            if let Some(text) = cache.as_ref().or(state.printed().map(|printed| &printed.text)) {
                grid.paint(row, 0..size.cols, text);
            }
            grid.rows[usize::from(row)] = state;
        }
        grid.max_style_bytes += 2 * grid.style_bytes();
        grid
    }

    pub fn export_rows(&mut self) -> Vec<RowState> {
        let states = (0..self.size.rows).map(|row| {
            let cache = self.row(row).complete_text().is_none().then(|| self.shown(row).clone());
            let state = self.row(row);
            RowState { printed: state.printed.clone(), cache, ..*state }
        });
        states.collect()
    }

    pub fn forget_unused_styles(&mut self) {
        if self.style_bytes() > self.max_style_bytes {
            *self = Self::from_rows(self.size, self.has_history, self.export_rows());
        }
    }

    pub fn style_bytes(&self) -> usize {
        self.cells.style_bytes()
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn has_history(&self) -> bool {
        self.has_history
    }

    pub fn row(&self, row: u16) -> &RowState {
        &self.rows[usize::from(row)]
    }

    pub fn row_mut(&mut self, row: u16) -> &mut RowState {
        &mut self.rows[usize::from(row)]
    }

    /// The row as it shows.
    pub fn shown(&mut self, row: u16) -> &Row {
        let state = &mut self.rows[usize::from(row)];
        let is_blank = state.complete_text().is_some_and(|printed| printed.end == 0);
        let read = || if is_blank { Row::default() } else { self.cells.read(row, 0..self.size.cols) };
        state.cache.get_or_insert_with(read)
    }

    /// The row as history has it. Where it was drawn over, blanks after `keep` columns are left out.
    pub fn text(&mut self, row: u16, keep: u16) -> Cow<'_, Row> {
        let cols = self.size.cols;
        if self.row(row).printed.is_some() {
            return self.row(row).printed().map(|printed| Cow::Borrowed(&printed.text)).unwrap_or_default();
        }
        let mut text = self.shown(row).clone();
        trim_end(&mut text, |style| *style == Style { background: style.background, ..Style::default() });
        let keep = match self.row(row).wrap {
            Wrap::No if text.0.is_empty() => 0,
            Wrap::No => keep,
            Wrap::Full => cols,
            Wrap::Early => cols - 1,
        };
        let end = text.0.iter().flat_map(|span| span.text.chars()).fold(0, |col, c| advance(col, c, cols));
        append(&mut text, &" ".repeat(keep.saturating_sub(end).into()), &Style::default());
        Cow::Owned(text)
    }

    pub fn has_text(&mut self, row: u16) -> bool {
        !self.text(row, 0).0.is_empty()
    }

    /// Prints text that is `width` wide and fits in the row, or one character of no width.
    pub fn write(&mut self, row: u16, col: u16, text: &str, width: u16, style: &Style) {
        let state = &mut self.rows[usize::from(row)];
        state.cache = None;
        match &mut state.printed {
            Some(printed) if printed.end == col => printed.push(text, width, style),
            printed => *printed = None,
        }
        if width == 0 {
            return self.cells.combine(row, col, text);
        }
        if col + width == self.size.cols {
            state.wrap = Wrap::No;
        }
        self.cells.write(row, col, text, width, style);
    }

    /// Notes a tab that went from the end of the row's text to `to`.
    pub fn note_tab(&mut self, row: u16, from: u16, to: u16, style: &Style) {
        if let Some(printed) = self.row_mut(row).printed.as_mut().filter(|printed| printed.end == from) {
            printed.push("\t", to - from, style);
        }
    }

    pub fn erase(&mut self, row: u16, cols: Range<u16>, blank: &Style) {
        let state = &mut self.rows[usize::from(row)];
        let is_plain = blank.background == Color::Default;
        if cols.end == self.size.cols {
            state.wrap = Wrap::No;
        }
        let changes_nothing =
            is_plain && state.complete_text().is_some_and(|printed| printed.end <= cols.start);
        if changes_nothing {
            return;
        }
        if cols == (0..self.size.cols) {
            *state = RowState { ended: state.ended, ..RowState::blank(self.has_history, blank) };
        } else {
            state.printed.take_if(|printed| printed.end > cols.start);
            (state.has_extra_cells, state.cache) = (true, None);
        }
        self.cells.erase(row, cols, blank);
    }

    pub fn erase_rows(&mut self, rows: Range<u16>, blank: &Style) {
        if rows == (0..self.size.rows) {
            self.rows.fill(RowState::blank(self.has_history, blank));
            return self.cells.erase_all(blank);
        }
        for row in rows {
            self.erase(row, 0..self.size.cols, blank);
            *self.row_mut(row) = RowState::blank(self.has_history, blank);
        }
    }

    /// Fills the screen with a test pattern, which is no text to history.
    pub fn fill(&mut self, pattern: &str) {
        self.erase_rows(0..self.size.rows, &Style::default());
        let text = pattern.repeat(self.size.cols.into());
        for row in 0..self.size.rows {
            self.cells.write(row, 0, &text, self.size.cols, &Style::default());
            self.row_mut(row).has_extra_cells = true;
        }
    }

    /// Moves the cells in `cols` by `count`, to the left or the right, and blanks those left free.
    pub fn shift(&mut self, row: u16, cols: Range<u16>, count: u16, left: bool, blank: &Style) {
        let count = count.min(cols.end - cols.start);
        let (near, far) = (cols.start, cols.end - count);
        let (lost, free) = if left { (near, far) } else { (far, near) };
        self.cells.delete(row, lost, count);
        self.cells.insert(row, free, count);
        self.cells.erase(row, free..free + count, blank);
        let state = self.row_mut(row);
        (state.printed, state.cache) = (None, None);
    }

    /// Moves whole rows up or down by `count`, and blanks those left free.
    pub fn scroll(&mut self, rows: Range<u16>, count: u16, up: bool, blank: &Style) {
        if usize::from(count) >= rows.len() {
            return self.erase_rows(rows, blank);
        }
        self.cells.scroll(rows.clone(), count, up);
        let states = &mut self.rows[rows.start.into()..rows.end.into()];
        if up {
            states.rotate_left(count.into())
        } else {
            states.rotate_right(count.into())
        }
        for row in if up { rows.end - count..rows.end } else { rows.start..rows.start + count } {
            *self.row_mut(row) = RowState::blank(self.has_history, blank);
            if blank.background != Color::Default {
                self.cells.erase(row, 0..self.size.cols, blank);
            }
        }
    }

    /// Like [`Self::scroll`], between left and right margins, which vt100 lacks.
    pub fn scroll_block(&mut self, rows: Range<u16>, cols: Range<u16>, count: u16, up: bool, blank: &Style) {
        let block: Vec<Row> = rows.clone().map(|row| self.cells.read(row, cols.clone())).collect();
        for (index, row) in rows.enumerate() {
            let from = if up { index.checked_add(count.into()) } else { index.checked_sub(count.into()) };
            match from.and_then(|from| block.get(from)) {
                Some(text) => {
                    self.cells.erase(row, cols.clone(), &Style::default());
                    self.paint(row, cols.clone(), text);
                }
                None => self.cells.erase(row, cols.clone(), blank),
            }
            *self.row_mut(row) = RowState::default();
        }
    }

    /// Draws as much of `text` as fits in `cols`, on the cells alone.
    fn paint(&mut self, row: u16, cols: Range<u16>, text: &Row) {
        let mut col = cols.start;
        for span in &text.0 {
            for (at, c) in span.text.char_indices() {
                let (next, piece) = (advance(col, c, self.size.cols), &span.text[at..at + c.len_utf8()]);
                match next - col {
                    _ if next > cols.end => return,
                    _ if c.is_control() => {}
                    0 => self.cells.combine(row, col, piece),
                    width => self.cells.write(row, col, piece, width, &span.style),
                }
                col = next;
            }
        }
    }
}
