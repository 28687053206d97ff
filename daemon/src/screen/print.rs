//! Printing text at the cursor: wrapping, inserting and tabs.

use pterm_proto::view::char_width;

use super::charset::draw_line;
use super::grid::Wrap;
use super::source::Source;
use super::terminal::{Arrival, Terminal};

/// The most that REP repeats: the widest row. Programs use it within a row.
const MAX_REPEAT: u16 = pterm_proto::Size::MAX.cols;

impl Terminal {
    /// Prints text that has no C0 controls.
    pub fn print(&mut self, text: &str) {
        if self.page.cursor.charsets.is_ascii() {
            self.print_as_is(text);
        } else {
            self.print_as_is(&text.chars().map(draw_line).collect::<String>());
        }
    }

    pub fn repeat(&mut self, count: u16) {
        if let Some(c) = self.settings.repeatable {
            self.print_as_is(&c.encode_utf8(&mut [0; 4]).repeat(count.min(MAX_REPEAT).into()));
        }
    }

    pub fn print_as_is(&mut self, mut text: &str) {
        while let Some(first) = text.chars().next() {
            let len = match char_width(first) {
                0 if first.is_control() => first.len_utf8(),
                0 => {
                    self.wrap_if_source_is_full();
                    let (cursor, len) = (&self.page.cursor, first.len_utf8());
                    self.page.grid.write(cursor.row, cursor.reach(), &text[..len], 0, &cursor.pen);
                    len
                }
                width if self.make_room(width) => self.print_in_row(text),
                _ => first.len_utf8(),
            };
            self.settings.arrival = Arrival::Ordinary;
            text = &text[len..];
        }
    }

    /// The column where the cursor's row ends.
    pub fn right_edge(&self) -> u16 {
        if self.page.cursor.col < self.margins.cols.end { self.margins.cols.end } else { self.size().cols }
    }

    /// Wraps where a character of this width needs it. Returns whether it then fits.
    fn make_room(&mut self, width: u16) -> bool {
        if self.page.cursor.pending && !self.settings.truncating {
            self.wrap(Wrap::Full);
        }
        let (row, col) = (self.page.cursor.row, self.page.cursor.col);
        if col + width > self.right_edge() && !self.settings.truncating {
            self.page.grid.erase(row, col..col + 1, &self.blank());
            self.wrap(Wrap::Early);
        }
        let fits = self.page.cursor.col + width <= self.right_edge();
        self.page.cursor.pending = !fits;
        fits
    }

    /// Prints the characters that take columns and fit. Returns their length.
    fn print_in_row(&mut self, text: &str) -> usize {
        let (row, col, edge) = (self.page.cursor.row, self.page.cursor.col, self.right_edge());
        let room = edge - col;
        let most = text.len().min(room.into());
        let mut len = if text.as_bytes()[..most].is_ascii() { most } else { 0 };
        let mut used = len as u16;
        for c in text[len..].chars() {
            match char_width(c) {
                width if width > 0 && used + width <= room => {
                    (len, used) = (len + c.len_utf8(), used + width)
                }
                _ => break,
            }
        }
        let is_at_end = self.page.grid.row(row).whole_source().is_some_and(|source| source.end == col);
        if self.settings.inserting && !is_at_end {
            self.page.grid.shift(row, col..edge, used, false, &self.blank());
        }
        let cursor = &mut self.page.cursor;
        self.page.grid.write(row, col, &text[..len], used, &cursor.pen);
        (cursor.col, cursor.pending) = if used == room { (edge - 1, true) } else { (col + used, false) };
        self.settings.repeatable = text[..len].chars().next_back();
        len
    }

    pub fn wrap(&mut self, wrap: Wrap) {
        let row = self.page.cursor.row;
        let has_next_row = row + 1 < self.size().rows || row + 1 == self.margins.rows.end;
        if has_next_row && !self.has_side_margins() {
            self.page.grid.row_mut(row).wrap = wrap;
        }
        self.index();
        self.carriage_return();
    }

    /// Marks and tabs at the margin take no column, so only this bounds a row's source.
    fn wrap_if_source_is_full(&mut self) {
        if self.page.grid.row(self.page.cursor.row).source().is_some_and(Source::is_full) {
            self.wrap(Wrap::Full);
            // Under the scrolling region there may be no next row.
            self.page.grid.row_mut(self.page.cursor.row).forget_full_source();
        }
    }

    pub fn tab(&mut self) {
        self.wrap_if_source_is_full();
        let (last, cursor) = (self.right_edge() - 1, &mut self.page.cursor);
        let from = cursor.reach();
        if !cursor.pending {
            cursor.col = self.settings.tabs.after(cursor.col, 1, last);
        }
        if self.settings.tabs.are_standard() && last + 1 == self.page.grid.size().cols {
            self.page.grid.note_tab(cursor.row, from, cursor.reach(), &cursor.pen);
        }
    }
}
