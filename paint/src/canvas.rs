//! A grid of cells on which panes and pterm's own borders and status line are composed.

use std::ops::Range;

use pterm_proto::Size;
use pterm_proto::view::{Row, Style, Wrap, cells, is_plain_ascii, shorten, text_width};

use crate::geometry::Rect;
use crate::looks::{CellLook, LookId, Looks};

/// One cell of the canvas. It is small and `Copy`, since each paint compares whole rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub base: char,
    pub look: LookId,
    /// 0 for a cell that a wide character to its left covers.
    pub width: u8,
    /// Whether its look has marks.
    pub has_marks: bool,
}

impl Cell {
    pub const BLANK: Self = Self::blank(LookId::PLAIN);

    const fn blank(look: LookId) -> Self {
        Self { base: ' ', look, width: 1, has_marks: false }
    }
}

pub struct Canvas {
    pub(crate) rows: Vec<Vec<Cell>>,
    /// The rows that were drawn on since the last paint.
    pub(crate) touched: Vec<bool>,
    /// Whether each row's line goes on in the next. Drawing on a row ends that.
    pub(crate) wraps: Vec<Wrap>,
    pub(crate) looks: Looks,
    size: Size,
}

impl Default for Canvas {
    fn default() -> Self {
        Self::new(Size::MIN)
    }
}

impl Canvas {
    pub fn new(size: Size) -> Self {
        let row = vec![Cell::BLANK; size.cols.into()];
        let count = size.rows.into();
        Self {
            rows: vec![row; count],
            touched: vec![true; count],
            wraps: vec![Wrap::No; count],
            looks: Looks::default(),
            size,
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn area(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.size.cols, height: self.size.rows }
    }

    pub fn fill(&mut self, area: Rect, style: &Style) {
        let look = self.looks.of_style(style);
        for y in area.y..area.bottom().min(self.size.rows) {
            self.erase(y, area.x, area.right(), look);
        }
    }

    /// Writes along the top row of `area`, and leaves out what does not fit.
    pub fn writer(&mut self, area: Rect) -> RowWriter<'_> {
        let fits = area.height > 0 && area.y < self.size.rows;
        let right = if fits { area.right().min(self.size.cols) } else { 0 };
        RowWriter { canvas: self, y: area.y, x: area.x.into(), left: area.x, right, last: None }
    }

    /// Replaces the top row of `area` with a session's row, less its first `crop` columns.
    pub fn draw_row(&mut self, area: Rect, row: &Row, crop: u16) {
        let mut writer = self.writer(area).crop(crop);
        row.0.iter().for_each(|span| _ = writer.text(&span.text, &span.style));
        writer.advance(usize::MAX, LookId::PLAIN);
    }

    /// Ends the line in every row.
    pub fn clear_wraps(&mut self) {
        self.touched.fill(true);
        self.wraps.fill(Wrap::No);
    }

    /// Notes how the top row of `area` wraps. A terminal can only join rows that span its whole width.
    pub fn set_wrap(&mut self, area: Rect, wrap: Wrap) {
        if area.width == self.size.cols && area.height > 0 && area.y + 1 < self.size.rows {
            self.wraps[usize::from(area.y)] = wrap;
        }
    }

    /// Gives all that is in `area` one style, so that it recedes behind what is drawn next.
    pub fn fade(&mut self, area: Rect, style: &Style) {
        let (faded, looks) = (self.looks.of_style(style), &mut self.looks);
        for (row, touched) in
            self.rows.iter_mut().zip(&mut self.touched).take(area.bottom().into()).skip(area.y.into())
        {
            for cell in row.iter_mut().take(area.right().into()).skip(area.x.into()) {
                let with_marks = || CellLook { style: style.clone(), marks: looks[cell.look].marks.clone() };
                cell.look = cell.has_marks.then(with_marks).map_or(faded, |look| looks.add(look));
            }
            *touched = true;
        }
    }

    /// Drops the looks that no cell has any more, once there are many.
    pub(crate) fn collect_looks(&mut self) {
        if self.looks.is_bloated() {
            self.looks.retain(self.rows.iter_mut().flatten().map(|cell| &mut cell.look));
        }
    }

    /// Blanks the columns `from..to`, and the rest of any wide character that they cut.
    fn erase(&mut self, y: u16, from: u16, to: u16, look: LookId) {
        let row = &mut self.rows[usize::from(y)];
        let (from, to) = (usize::from(from), usize::from(to).min(row.len()));
        if from >= to {
            return;
        }
        let start = row[..=from].iter().rposition(|cell| cell.width > 0).unwrap_or(0);
        let end = to + row[to..].iter().take_while(|cell| cell.width == 0).count();
        for x in (start..from).chain(to..end) {
            row[x] = Cell::blank(self.looks.of_style(&self.looks[row[x].look].style.clone()));
        }
        row[from..to].fill(Cell::blank(look));
        (self.touched[usize::from(y)], self.wraps[usize::from(y)]) = (true, Wrap::No);
    }
}

pub struct RowWriter<'a> {
    canvas: &'a mut Canvas,
    y: u16,
    /// Left of `left` while it passes over text that is cropped.
    x: i32,
    left: u16,
    right: u16,
    /// The cell that a combining mark would join.
    last: Option<usize>,
}

impl RowWriter<'_> {
    /// Leaves out the first `columns` of what is written.
    pub fn crop(mut self, columns: u16) -> Self {
        self.x -= i32::from(columns);
        self
    }

    /// The column of the next character.
    pub fn x(&self) -> u16 {
        self.x.clamp(0, self.right.into()) as u16
    }

    /// How many columns are left.
    pub fn room(&self) -> u16 {
        self.right - self.x()
    }

    /// Control characters are dropped here, so that none can reach the terminal as text.
    pub fn text(&mut self, text: &str, style: &Style) -> &mut Self {
        let look = self.canvas.looks.of_style(&style.for_text());
        if style.cluster_width().is_none() && is_plain_ascii(text) {
            self.put_ascii(text.as_bytes(), look);
            return self;
        }
        for (cell, width) in cells(text, style) {
            let mut chars = cell.chars().filter(|c| !c.is_control());
            if width > 0
                && let Some(base) = chars.next()
            {
                self.put(base, width, look);
            }
            chars.for_each(|mark| self.mark(mark));
        }
        self
    }

    /// Writes `text` in exactly `width` columns: padded, or cut short with an ellipsis.
    pub fn column(&mut self, text: &str, width: u16, style: &Style) -> &mut Self {
        let width = width.min(self.room());
        let text = shorten(text, width);
        self.text(&text, style).text(&" ".repeat((width - text_width(&text)).into()), style)
    }

    /// Moves on by `width`, and blanks the columns passed. Returns those of them that show.
    fn advance(&mut self, width: usize, look: LookId) -> Range<usize> {
        let (from, to) = (self.x, self.x.saturating_add(width.try_into().unwrap_or(i32::MAX)));
        let [start, end] = [from, to].map(|x| x.max(self.left.into()).min(self.right.into()) as u16);
        self.x = to;
        if start < end {
            self.canvas.erase(self.y, start, end, look);
        }
        start.into()..end.into()
    }

    fn put_ascii(&mut self, text: &[u8], look: LookId) {
        let (from, shown) = (self.x, self.advance(text.len(), look));
        if !text.is_empty() {
            self.last = shown.clone().last().filter(|_| self.x == shown.end as i32);
        }
        if !shown.is_empty() {
            let text = &text[(shown.start as i32 - from) as usize..];
            let cells = &mut self.canvas.rows[usize::from(self.y)][shown];
            cells.iter_mut().zip(text).for_each(|(cell, byte)| cell.base = char::from(*byte));
        }
    }

    fn put(&mut self, base: char, width: u16, look: LookId) {
        let Range { start, end } = self.advance(width.into(), look);
        self.last = None;
        if end - start == usize::from(width) {
            let cells = &mut self.canvas.rows[usize::from(self.y)][start..end];
            cells.iter_mut().for_each(|cell| cell.width = 0);
            (cells[0].base, cells[0].width) = (base, width as u8);
            self.last = Some(start);
        }
    }

    fn mark(&mut self, mark: char) {
        const MAX_MARK_BYTES: usize = 64;
        let Some(x) = self.last else { return };
        let (cell, looks) = (&mut self.canvas.rows[usize::from(self.y)][x], &mut self.canvas.looks);
        let mut look = looks[cell.look].clone();
        if look.marks.len() < MAX_MARK_BYTES {
            look.marks.push(mark);
        }
        (cell.look, cell.has_marks) = (looks.add(look), true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(canvas: &Canvas) -> String {
        canvas.rows[0].iter().filter(|cell| cell.width > 0).map(|cell| cell.base).collect()
    }

    #[test]
    fn no_half_of_a_wide_character_is_left() {
        let (mut canvas, plain) = (Canvas::new(Size { cols: 6, rows: 1 }), Style::default());
        let area = canvas.area();
        canvas.writer(area).crop(1).text("漢字漢字", &plain);
        assert_eq!(shown(&canvas), " 字漢 ");
        canvas.writer(Rect { x: 2, width: 2, ..area }).text("abc", &plain);
        assert_eq!(shown(&canvas), "  ab  ");
    }

    #[test]
    fn a_column_is_padded_or_cut_to_its_width() {
        let (mut canvas, plain) = (Canvas::new(Size { cols: 9, rows: 1 }), Style::default());
        let area = canvas.area();
        canvas.writer(area).column("a\x1b", 3, &plain).column("漢字漢", 4, &plain).text("|", &plain);
        assert_eq!(shown(&canvas), "a  漢… | ");
    }
}
