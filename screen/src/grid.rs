//! A screenful of cells, and what history needs to know about each row.

use std::borrow::Cow;
use std::ops::Range;

use pterm_proto::Size;
use pterm_proto::view::{Color, Row, Style, Wrap, cells, is_plain_ascii};
use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::printed::{PrintedText, advance, append_blanks, row_width, trim_end};

pub struct Grid {
    size: Size,
    cells: Cells,
    rows: Vec<RowState>,
    /// The alternate screen has no history, and keeps no printed text.
    has_history: bool,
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
        Self { size, cells: Cells::new(size), rows, has_history }
    }

    /// Draws rows from [`Self::export_rows`] on fresh cells. What does not fit is cut off.
    pub fn from_rows(size: Size, has_history: bool, states: Vec<RowState>) -> Self {
        let mut grid = Self::new(size, has_history);
        for (row, mut state) in (0..size.rows).zip(states) {
            match (state.cache.take(), state.printed()) {
                (Some(cache), _) => grid.cells.set_row(row, cache),
                (None, Some(printed)) => grid.paint(row, &printed.text),
                (None, None) => {}
            }
            grid.rows[usize::from(row)] = state;
        }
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

    /// Cuts off what lies outside `size`. Only a grid with no history may change its width.
    pub fn crop(&mut self, size: Size) {
        self.rows.resize(size.rows.into(), RowState::blank(self.has_history, &Style::default()));
        if size.cols != self.size.cols {
            self.rows.fill(RowState::default());
        }
        self.cells.crop(size);
        self.size = size;
    }

    /// Exchanges the first `count` rows with those of a grid of the same width.
    pub fn swap_top_rows(&mut self, other: &mut Self, count: u16) {
        self.rows[..count.into()].swap_with_slice(&mut other.rows[..count.into()]);
        self.cells.swap_top_rows(&mut other.cells, count.into());
    }

    #[cfg(test)]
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
        let read = || if is_blank { Row::default() } else { self.cells.read(row) };
        state.cache.get_or_insert_with(read)
    }

    /// The row as history has it. Where it was drawn over, blanks after `keep` columns are left out.
    pub fn text(&mut self, row: u16, keep: u16) -> Cow<'_, Row> {
        let cols = self.size.cols;
        if self.row(row).printed.is_some() {
            return self.row(row).printed().map(|printed| Cow::Borrowed(&printed.text)).unwrap_or_default();
        }
        let wrap = self.row(row).wrap;
        if wrap == Wrap::No
            && keep == 0
            && self.shown(row).0.last().is_none_or(|last| !last.text.ends_with(' '))
        {
            return Cow::Borrowed(self.shown(row));
        }
        let mut text = self.shown(row).clone();
        trim_end(&mut text, |style| *style == Style { background: style.background, ..Style::default() });
        let keep = match wrap {
            Wrap::No if text.0.is_empty() => 0,
            Wrap::No => keep,
            Wrap::Full => cols,
            Wrap::Early => cols - 1,
        };
        let missing = if keep == 0 { 0 } else { keep.saturating_sub(row_width(&text)) };
        append_blanks(&mut text, missing, Color::Default);
        Cow::Owned(text)
    }

    pub fn has_text(&mut self, row: u16) -> bool {
        !self.text(row, 0).0.is_empty()
    }

    /// Prints text that is `width` wide and fits in the row, or characters of no width.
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

    /// Prepares to print over `cell`, the last that was printed, without losing the row's printed text.
    pub fn unprint(&mut self, row: u16, cols: Range<u16>, cell: &str) {
        let state = self.row_mut(row);
        state.printed.take_if(|printed| printed.end != cols.end || !printed.pop(cell, cols.end - cols.start));
    }

    /// Erases cells that [`Self::unprint`] has taken out of the printed text.
    pub fn erase_cells(&mut self, row: u16, cols: Range<u16>, blank: &Style) {
        self.row_mut(row).cache = None;
        self.cells.erase(row, cols, blank);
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
        for row in rows {
            self.cells.erase(row, 0..self.size.cols, blank);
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
        self.cells.shift(row, cols.clone(), count.min(cols.end - cols.start), left, blank);
        let state = self.row_mut(row);
        (state.printed, state.cache) = (None, None);
    }

    /// Moves whole rows up or down by `count`, and blanks those left free.
    pub fn scroll(&mut self, rows: Range<u16>, count: u16, up: bool, blank: &Style) {
        if usize::from(count) >= rows.len() {
            return self.erase_rows(rows, blank);
        }
        self.cells.rotate(rows.clone(), 0..self.size.cols, count, up);
        let states = &mut self.rows[rows.start.into()..rows.end.into()];
        if up {
            states.rotate_left(count.into())
        } else {
            states.rotate_right(count.into())
        }
        self.erase_rows(incoming(rows, count, up), blank);
    }

    /// Like [`Self::scroll`], between left and right margins.
    pub fn scroll_block(&mut self, rows: Range<u16>, cols: Range<u16>, count: u16, up: bool, blank: &Style) {
        let count = count.min(rows.end - rows.start);
        if usize::from(count) < rows.len() {
            self.cells.rotate(rows.clone(), cols.clone(), count, up);
        }
        incoming(rows.clone(), count, up).for_each(|row| self.cells.erase(row, cols.clone(), blank));
        self.rows[rows.start.into()..rows.end.into()].fill_with(RowState::default);
    }

    /// Draws as much of a row's printed text as fits, on the cells alone.
    fn paint(&mut self, row: u16, text: &Row) {
        let mut col = 0;
        for span in &text.0 {
            if is_plain_ascii(&span.text)
                && (1..=usize::from(self.size.cols - col)).contains(&span.text.len())
            {
                self.cells.write(row, col, &span.text, span.text.len() as u16, &span.style);
                col += span.text.len() as u16;
                continue;
            }
            for (cell, width) in cells(&span.text, &span.style) {
                let next = advance(col, (cell, width), self.size.cols);
                // Marks go on one by one, so that the cell's limit holds.
                let is_whole = span.style.cluster_width().is_some();
                let marks =
                    if is_whole { cell.len() } else { cell.ceil_char_boundary(usize::from(width > 0)) };
                if next > self.size.cols {
                    return;
                } else if width > 0 {
                    self.cells.write(row, col, &cell[..marks], width, &span.style);
                }
                if marks < cell.len() && !cell.starts_with(char::is_control) {
                    self.cells.combine(row, next, &cell[marks..]);
                }
                col = next;
            }
        }
    }
}

/// The rows that a scroll by `count` leaves free.
fn incoming(rows: Range<u16>, count: u16, up: bool) -> Range<u16> {
    if up { rows.end - count..rows.end } else { rows.start..rows.start + count }
}
