//! Printing text at the cursor: wrapping, inserting and tabs.

use pterm_proto::view::{Style, Wrap, char_width};

use super::charset::draw_line;
use super::printed::PrintedText;
use super::terminal::{LastMove, Terminal};

/// The most that REP repeats: the widest row. Programs use it within a row.
const MAX_REPEAT: u16 = pterm_proto::Size::MAX.cols;

impl Terminal {
    /// Prints text that has no C0 controls.
    pub fn print(&mut self, text: &str) {
        if self.buffer.cursor.charsets.is_ascii() {
            if self.settings.grapheme_mode { self.print_clusters(text) } else { self.print_as_is(text) }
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
                    self.wrap_if_text_is_full();
                    let (cursor, len) = (&self.buffer.cursor, first.len_utf8());
                    self.buffer.grid.write(cursor.row, cursor.end_col(), &text[..len], 0, &cursor.pen);
                    len
                }
                width if self.make_room(width) => self.print_in_row(text),
                _ => first.len_utf8(),
            };
            self.settings.last_move = LastMove::Ordinary;
            text = &text[len..];
        }
    }

    /// The column where the cursor's row ends.
    pub fn right_edge(&self) -> u16 {
        if self.buffer.cursor.col < self.margins.cols.end { self.margins.cols.end } else { self.size().cols }
    }

    /// Wraps where a character of this width needs it. Returns whether it then fits.
    pub fn make_room(&mut self, width: u16) -> bool {
        if self.buffer.cursor.wrap_pending && !self.settings.no_autowrap {
            self.wrap(Wrap::Full);
        }
        let (row, col) = (self.buffer.cursor.row, self.buffer.cursor.col);
        if col + width > self.right_edge() && !self.settings.no_autowrap {
            self.buffer.grid.erase(row, col..col + 1, &self.blank());
            self.wrap(Wrap::Early);
        }
        let fits = self.buffer.cursor.col + width <= self.right_edge();
        self.buffer.cursor.wrap_pending = !fits;
        fits
    }

    /// Prints the characters that take columns and fit. Returns their length.
    fn print_in_row(&mut self, text: &str) -> usize {
        let room = self.right_edge() - self.buffer.cursor.col;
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
        self.put(&text[..len], used, None);
        self.settings.repeatable = text[..len].chars().next_back();
        len
    }

    /// Prints cells that are `width` wide and fit, with the pen unless there is a `style`.
    pub fn put(&mut self, text: &str, width: u16, style: Option<&Style>) {
        let (row, col, edge) = (self.buffer.cursor.row, self.buffer.cursor.col, self.right_edge());
        let is_at_end = self.buffer.grid.row(row).complete_text().is_some_and(|printed| printed.end == col);
        if self.settings.insert_mode && !is_at_end {
            self.buffer.grid.shift(row, col..edge, width, false, &self.blank());
        }
        let cursor = &mut self.buffer.cursor;
        self.buffer.grid.write(row, col, text, width, style.unwrap_or(&cursor.pen));
        (cursor.col, cursor.wrap_pending) =
            if col + width == edge { (edge - 1, true) } else { (col + width, false) };
    }

    pub fn wrap(&mut self, wrap: Wrap) {
        let row = self.buffer.cursor.row;
        let has_next_row = row + 1 < self.size().rows || row + 1 == self.margins.rows.end;
        if has_next_row && !self.has_side_margins() {
            self.buffer.grid.row_mut(row).wrap = wrap;
        }
        self.index();
        self.carriage_return();
    }

    /// Marks and tabs at the margin take no column, so only this wrap bounds a row's printed text.
    fn wrap_if_text_is_full(&mut self) {
        if self.buffer.grid.row(self.buffer.cursor.row).printed().is_some_and(PrintedText::is_full) {
            self.wrap(Wrap::Full);
            // Under the scrolling region there may be no next row.
            self.buffer.grid.row_mut(self.buffer.cursor.row).forget_full_text();
        }
    }

    pub fn tab(&mut self) {
        self.wrap_if_text_is_full();
        let (last, cursor) = (self.right_edge() - 1, &mut self.buffer.cursor);
        let from = cursor.end_col();
        if !cursor.wrap_pending {
            cursor.col = self.settings.tabs.after(cursor.col, 1, last);
        }
        if self.settings.tabs.are_standard() && last + 1 == self.buffer.grid.size().cols {
            self.buffer.grid.note_tab(cursor.row, from, cursor.end_col(), &cursor.pen);
        }
    }
}
