//! A grid of cells on which panes and pterm's own borders and status line are composed.

use pterm_proto::Size;
use pterm_proto::view::{Row, Style, Wrap, cells, shorten, text_width};

use crate::geometry::Rect;

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub base: char,
    /// The further code points of its cluster.
    pub marks: Option<Box<str>>,
    /// 0 for a cell that a wide character to its left covers.
    pub width: u8,
    pub style: Style,
}

impl Cell {
    pub fn blank(style: Style) -> Self {
        Self { base: ' ', marks: None, width: 1, style }
    }
}

pub struct Canvas {
    pub rows: Vec<Vec<Cell>>,
    /// The rows that were drawn on since the last paint.
    pub touched: Vec<bool>,
    /// Whether each row's line goes on in the next. Drawing on a row ends that.
    pub wraps: Vec<Wrap>,
    size: Size,
}

impl Default for Canvas {
    fn default() -> Self {
        Self::new(Size::MIN)
    }
}

impl Canvas {
    pub fn new(size: Size) -> Self {
        let row = vec![Cell::blank(Style::default()); size.cols.into()];
        let count = size.rows.into();
        Self { rows: vec![row; count], touched: vec![true; count], wraps: vec![Wrap::No; count], size }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn area(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.size.cols, height: self.size.rows }
    }

    pub fn fill(&mut self, area: Rect, style: &Style) {
        for y in area.y..area.bottom().min(self.size.rows) {
            self.erase(y, area.x, area.right(), style);
        }
    }

    /// Writes along the top row of `area`, and leaves out what does not fit.
    pub fn pen(&mut self, area: Rect) -> Pen<'_> {
        let fits = area.height > 0 && area.y < self.size.rows;
        let right = if fits { area.right().min(self.size.cols) } else { 0 };
        Pen { canvas: self, y: area.y, x: area.x.into(), left: area.x, right, last: None }
    }

    /// Replaces the top row of `area` with a session's row, less its first `crop` columns.
    pub fn draw_row(&mut self, area: Rect, row: &Row, crop: u16) {
        self.fill(area, &Style::default());
        let mut pen = self.pen(area).crop(crop);
        row.0.iter().for_each(|span| _ = pen.text(&span.text, &span.style));
    }

    /// Notes how the top row of `area` wraps. A terminal can only join rows that span its whole width.
    pub fn set_wrap(&mut self, area: Rect, wrap: Wrap) {
        if area.width == self.size.cols && area.height > 0 && area.y + 1 < self.size.rows {
            self.wraps[usize::from(area.y)] = wrap;
        }
    }

    /// Gives all that is in `area` one style, so that it recedes behind what is drawn next.
    pub fn fade(&mut self, area: Rect, style: &Style) {
        for (row, touched) in
            self.rows.iter_mut().zip(&mut self.touched).take(area.bottom().into()).skip(area.y.into())
        {
            row.iter_mut()
                .take(area.right().into())
                .skip(area.x.into())
                .for_each(|cell| cell.style = style.clone());
            *touched = true;
        }
    }

    /// Blanks the columns `from..to`, and the rest of any wide character that they cut.
    fn erase(&mut self, y: u16, from: u16, to: u16, style: &Style) {
        let row = &mut self.rows[usize::from(y)];
        let (from, to) = (usize::from(from), usize::from(to).min(row.len()));
        if from >= to {
            return;
        }
        let start = row[..=from].iter().rposition(|cell| cell.width > 0).unwrap_or(0);
        let end = to + row[to..].iter().take_while(|cell| cell.width == 0).count();
        for x in (start..from).chain(to..end) {
            row[x] = Cell::blank(std::mem::take(&mut row[x].style));
        }
        row[from..to].fill(Cell::blank(style.clone()));
        (self.touched[usize::from(y)], self.wraps[usize::from(y)]) = (true, Wrap::No);
    }
}

pub struct Pen<'a> {
    canvas: &'a mut Canvas,
    y: u16,
    /// Left of `left` while it passes over text that is cropped.
    x: i32,
    left: u16,
    right: u16,
    /// The cell that a combining mark would join.
    last: Option<u16>,
}

impl Pen<'_> {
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
        let look = style.for_text();
        for (cell, width) in cells(text, style) {
            let mut chars = cell.chars().filter(|c| !c.is_control());
            if width > 0
                && let Some(base) = chars.next()
            {
                self.put(base, width, &look);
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

    fn put(&mut self, base: char, width: u16, style: &Style) {
        let (from, to) = (self.x, self.x.saturating_add(width.into()));
        let [start, end] = [from, to].map(|x| x.max(self.left.into()).min(self.right.into()) as u16);
        (self.x, self.last) = (to, None);
        if start == end {
            return;
        }
        self.canvas.erase(self.y, start, end, style);
        if end - start == width {
            let cells = &mut self.canvas.rows[usize::from(self.y)][start.into()..end.into()];
            cells.iter_mut().for_each(|cell| cell.width = 0);
            (cells[0].base, cells[0].width) = (base, width as u8);
            self.last = Some(start);
        }
    }

    fn mark(&mut self, mark: char) {
        const MAX_MARK_BYTES: usize = 64;
        let Some(x) = self.last else { return };
        let cell = &mut self.canvas.rows[usize::from(self.y)][usize::from(x)];
        let mut marks = cell.marks.take().map(String::from).unwrap_or_default();
        if marks.len() < MAX_MARK_BYTES {
            marks.push(mark);
        }
        cell.marks = Some(marks.into());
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
        canvas.pen(area).crop(1).text("漢字漢字", &plain);
        assert_eq!(shown(&canvas), " 字漢 ");
        canvas.pen(Rect { x: 2, width: 2, ..area }).text("abc", &plain);
        assert_eq!(shown(&canvas), "  ab  ");
    }

    #[test]
    fn a_column_is_padded_or_cut_to_its_width() {
        let (mut canvas, plain) = (Canvas::new(Size { cols: 9, rows: 1 }), Style::default());
        let area = canvas.area();
        canvas.pen(area).column("a\x1b", 3, &plain).column("漢字漢", 4, &plain).text("|", &plain);
        assert_eq!(shown(&canvas), "a  漢… | ");
    }
}
