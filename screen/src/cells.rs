//! The cells of a screen, kept row by row so that no sequence costs as much as the whole screen.
//!
//! Scrolling moves rows, and erasing drops them. Scrolling between side margins cuts each row into
//! [`Strip`]s at the margins, and from then on moves only the strips between them.

use std::mem::swap;
use std::ops::Range;

use pterm_proto::Size;
use pterm_proto::compact::Sort;
use pterm_proto::view::{Color, Row, Style};

use super::printed::{append_blanks, append_columns, row_width, trim_end};
use super::strip::Strip;

/// Every span carries its own copy of its link, so a row shows only this much of them.
const MAX_ROW_LINKS: usize = 16 << 10;
const MAX_STRIPS: usize = 16;
/// vt100 moves the rest of the row once for each cell of a shift, so a longer shift copies the row instead.
const MAX_MODEL_SHIFT: u16 = 8;

pub struct Cells {
    cols: u16,
    /// Each row's strips from left to right. A blank row may have none.
    rows: Vec<Vec<Strip>>,
}

impl Cells {
    pub fn new(size: Size) -> Self {
        Self { cols: size.cols, rows: (0..size.rows).map(|_| Vec::new()).collect() }
    }

    #[cfg(test)]
    pub fn style_bytes(&self) -> usize {
        self.rows.iter().flatten().map(Strip::style_bytes).sum()
    }

    /// Prints whole cells that are `width` wide and fit in the row.
    pub fn write(&mut self, row: u16, col: u16, text: &str, width: u16, style: &Style) {
        let strip = self.strip_over(row, col..col + width);
        strip.write(col - strip.cols.start, text, width, style);
    }

    /// Adds characters of no width to the cell before `col`.
    pub fn combine(&mut self, row: u16, col: u16, marks: &str) {
        if col > 0 {
            let strip = self.strip_over(row, col - 1..col);
            strip.combine(col - strip.cols.start, marks);
        }
    }

    pub fn erase(&mut self, row: u16, cols: Range<u16>, blank: &Style) {
        if cols == (0..self.cols) {
            self.rows[usize::from(row)].clear();
            if blank.background == Color::Default {
                return;
            }
        }
        for strip in self.strips(row) {
            if let Some(part) = part_of(strip, &cols) {
                strip.erase(part, blank);
            }
        }
    }

    /// Moves the cells in `cols` by `count`, which is no more than their number, and blanks those left free.
    pub fn shift(&mut self, row: u16, cols: Range<u16>, count: u16, left: bool, blank: &Style) {
        let (near, far) = (cols.start, cols.end - count);
        let (lost, free) = if left { (near, far) } else { (far, near) };
        if count <= MAX_MODEL_SHIFT {
            self.strip_over(row, 0..self.cols).model().shift(lost, free, count);
            return self.erase(row, free..free + count, blank);
        }
        let mut text = Row::default();
        self.append_to(&mut text, row, 0..cols.start);
        append_blanks(&mut text, if left { 0 } else { count }, blank.background);
        self.append_to(&mut text, row, if left { near + count..cols.end } else { near..far });
        append_blanks(&mut text, if left { count } else { 0 }, blank.background);
        self.append_to(&mut text, row, cols.end..self.cols);
        self.set_row(row, text);
    }

    /// Moves the part `cols` of some rows up or down by `count`, which is less than their number.
    /// What leaves at one end comes back at the other, for the caller to erase.
    pub fn rotate(&mut self, rows: Range<u16>, cols: Range<u16>, count: u16, up: bool) {
        let range = usize::from(rows.start)..usize::from(rows.end);
        if cols == (0..self.cols) {
            let rows = &mut self.rows[range];
            return if up { rows.rotate_left(count.into()) } else { rows.rotate_right(count.into()) };
        }
        let indices: Vec<usize> = rows.map(|row| self.isolate(row, cols.clone())).collect();
        let (rows, count) = (&mut self.rows[range], usize::from(count));
        let steps = rows.len() - count;
        for upper in (0..steps).map(|step| if up { step } else { steps - 1 - step }) {
            let (above, below) = rows.split_at_mut(upper + count);
            swap(&mut above[upper][indices[upper]], &mut below[0][indices[upper + count]]);
        }
    }

    /// A whole row, less the plain blanks at its end.
    pub fn read(&mut self, row: u16) -> Row {
        let mut text = Row::default();
        if !self.rows[usize::from(row)].is_empty() {
            self.append_to(&mut text, row, 0..self.cols);
        }
        let mut link_bytes = 0;
        for span in &mut text.0 {
            link_bytes += span.style.link.as_deref().map_or(0, str::len);
            span.style.link.take_if(|_| link_bytes > MAX_ROW_LINKS);
        }
        trim_end(&mut text, |style| *style == Style::default());
        text
    }

    /// Replaces a row with what [`Self::read`] gave, at this width or another.
    pub fn set_row(&mut self, row: u16, mut text: Row) {
        if row_width(&text) > self.cols {
            let whole = std::mem::take(&mut text);
            append_columns(&mut text, &whole, 0..self.cols);
        }
        self.rows[usize::from(row)] = vec![Strip::with_text(0..self.cols, text)];
    }

    /// Cuts off what lies outside `size`, and adds blanks where it is larger.
    pub fn crop(&mut self, size: Size) {
        self.rows.resize_with(size.rows.into(), Vec::new);
        if size.cols != self.cols {
            let texts: Vec<Row> = (0..size.rows).map(|row| self.read(row)).collect();
            self.cols = size.cols;
            (0..).zip(texts).for_each(|(row, text)| self.set_row(row, text));
        }
    }

    pub fn swap_top_rows(&mut self, other: &mut Self, count: usize) {
        self.rows[..count].swap_with_slice(&mut other.rows[..count]);
    }

    fn append_to(&mut self, out: &mut Row, row: u16, cols: Range<u16>) {
        for strip in self.strips(row) {
            if let Some(part) = part_of(strip, &cols) {
                strip.read(part, out);
            }
        }
    }

    fn strips(&mut self, row: u16) -> &mut Vec<Strip> {
        let strips = &mut self.rows[usize::from(row)];
        if strips.is_empty() {
            strips.reserve_exact(1);
            strips.push(Strip::blank(0..self.cols, Color::Default));
        }
        strips
    }

    /// A strip that covers all of `cols`. Where none does, the row becomes one strip again.
    fn strip_over(&mut self, row: u16, cols: Range<u16>) -> &mut Strip {
        let covers = |strip: &Strip| strip.cols.start <= cols.start && cols.end <= strip.cols.end;
        let index = self.strips(row).iter().position(|strip| covers(strip) && !strip.is_bloated());
        if index.is_none() {
            let text = self.read(row);
            self.set_row(row, text);
        }
        &mut self.rows[usize::from(row)][index.unwrap_or(0)]
    }

    /// Makes exactly `cols` a strip of the row, and returns its index there.
    fn isolate(&mut self, row: u16, cols: Range<u16>) -> usize {
        let strips = self.strips(row);
        if let Some(index) = strips.iter().position(|strip| strip.cols == cols) {
            return index;
        }
        let edges = strips.iter().map(|strip| strip.cols.end).filter(|edge| !cols.contains(edge));
        let mut edges: Vec<u16> = edges.take(MAX_STRIPS).chain([0, cols.start, cols.end]).collect();
        edges.push(self.cols);
        edges.order();
        edges.dedup();
        let strips = edges.windows(2).map(|pair| {
            let mut text = Row::default();
            self.append_to(&mut text, row, pair[0]..pair[1]);
            trim_end(&mut text, |style| *style == Style::default());
            Strip::with_text(pair[0]..pair[1], text)
        });
        self.rows[usize::from(row)] = strips.collect();
        edges.partition_point(|edge| *edge < cols.start)
    }
}

/// The part of `cols` that lies in `strip`, counted from the strip's start.
fn part_of(strip: &Strip, cols: &Range<u16>) -> Option<Range<u16>> {
    let (start, end) = (cols.start.max(strip.cols.start), cols.end.min(strip.cols.end));
    (start < end).then(|| start - strip.cols.start..end - strip.cols.start)
}
