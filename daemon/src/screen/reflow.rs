//! Resizing. The main screen's lines are printed anew at the new width; the alternate one is cropped.

use std::mem::{replace, take};

use pterm_proto::Size;
use pterm_proto::view::{Row, Style, char_width};

use super::grid::{Grid, Wrap};
use super::printed::split_at;
use super::terminal::{CursorState, LastMove, Margins, Terminal};

impl Terminal {
    pub fn resize(&mut self, size: Size) {
        if self.hidden_main.is_some() {
            self.crop(size, self.buffer.cursor.row + 1);
        }
        self.on_main(|main| {
            if size.cols == main.size().cols {
                let used = main.rows_in_use().max(main.buffer.cursor.row + 1);
                main.crop(size, used);
            } else {
                main.reflow(size);
            }
        });
        self.margins = Margins::whole(size);
    }

    /// Keeps each row as it is, and row `used - 1` on the screen.
    fn crop(&mut self, size: Size, used: u16) {
        self.remove_top_rows(used.saturating_sub(size.rows));
        let is_same_width = size.cols == self.size().cols;
        let buffer = &mut self.buffer;
        buffer.grid = Grid::from_rows(size, buffer.grid.has_history(), buffer.grid.export_rows());
        buffer.grid.row_mut(size.rows - 1).wrap = Wrap::No;
        for cursor in [&mut buffer.cursor, &mut buffer.saved] {
            cursor.wrap_pending &= is_same_width;
            cursor.keep_within(size);
        }
    }

    fn reflow(&mut self, size: Size) {
        let count = self.rows_in_use().max(self.buffer.cursor.row + 1);
        let mut old = replace(&mut self.buffer.grid, Grid::new(size, true));
        let (cursor, mut settings) = (take(&mut self.buffer.cursor), take(&mut self.settings));
        if cursor.end_col() == 0 && old.row(cursor.row).wrap == Wrap::No && !settings.modes.alternate {
            settings.last_move = LastMove::Reflowed;
        }
        self.margins = Margins::whole(size);

        let start = self.assembler.take_partial_line();
        self.reprint(&start);
        // The cursor's new place, and how many rows down the printing has gone since.
        let (mut place, mut descent) = (CursorState::default(), 0);
        for row in 0..count {
            let goes_on = old.row(row).wrap != Wrap::No;
            if row == cursor.row {
                let cols = old.size().cols;
                let (before, after, end) = split_at(&old.text(row, 0), cursor.end_col(), cols);
                self.reprint(&before);
                if self.buffer.cursor.wrap_pending && !after.0.is_empty() {
                    self.wrap(Wrap::Full);
                }
                place = self.buffer.cursor.clone();
                if after.0.is_empty() {
                    place.col += cursor.end_col() - end;
                }
                descent = self.reprint(&after);
            } else {
                descent += self.reprint(&old.text(row, 0));
            }
            if !goes_on && row + 1 < count {
                self.buffer.grid.row_mut(self.buffer.cursor.row).ended = old.row(row).ended;
                self.index();
                self.carriage_return();
                descent += 1;
            }
        }

        let row = usize::from(self.buffer.cursor.row).saturating_sub(descent) as u16;
        let buffer = &mut self.buffer;
        let was_saved_here = (buffer.saved.row, buffer.saved.col) == (cursor.row, cursor.col);
        buffer.cursor = cursor.row(row).col(place.col).wrap_pending(place.wrap_pending);
        buffer.cursor.keep_within(size);
        if was_saved_here {
            (buffer.saved.row, buffer.saved.col) = (buffer.cursor.row, buffer.cursor.col);
        }
        buffer.saved.wrap_pending = was_saved_here && buffer.cursor.wrap_pending;
        buffer.saved.keep_within(size);
        self.settings = settings;
    }

    /// Prints a piece of a line. Returns how often it wrapped.
    fn reprint(&mut self, text: &Row) -> usize {
        let mut wraps = 0;
        for span in &text.0 {
            // A wrap under a background colour would fill the next row with it.
            for c in span.text.chars() {
                let end_col = self.buffer.cursor.end_col();
                let width = char_width(c);
                if end_col + width > self.size().cols {
                    self.buffer.cursor.pen = Style::default();
                    self.wrap(if self.buffer.cursor.wrap_pending { Wrap::Full } else { Wrap::Early });
                    wraps += 1;
                }
                if self.buffer.cursor.pen != span.style {
                    self.buffer.cursor.pen.clone_from(&span.style);
                }
                if c == '\t' { self.tab() } else { self.print_as_is(c.encode_utf8(&mut [0; 4])) }
            }
        }
        self.buffer.cursor.pen = Style::default();
        wraps
    }
}
