//! Resizing. The main screen's lines are printed anew at the new width; the alternate one is cropped.

use std::mem::{replace, take};

use pterm_proto::Size;
use pterm_proto::view::{Row, Style, char_width};

use super::grid::{Grid, Wrap};
use super::source::split_at;
use super::terminal::{Arrival, Cursor, Margins, Terminal};

impl Terminal {
    pub fn resize(&mut self, size: Size) {
        if self.hidden.is_some() {
            self.crop(size, self.page.cursor.row + 1);
        }
        self.on_main(|main| {
            if size.cols == main.size().cols {
                let used = main.rows_in_use().max(main.page.cursor.row + 1);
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
        let page = &mut self.page;
        page.grid = Grid::from_picture(size, page.grid.has_history(), page.grid.picture());
        page.grid.row_mut(size.rows - 1).wrap = Wrap::No;
        for cursor in [&mut page.cursor, &mut page.saved] {
            cursor.pending &= is_same_width;
            cursor.keep_within(size);
        }
    }

    fn reflow(&mut self, size: Size) {
        let count = self.rows_in_use().max(self.page.cursor.row + 1);
        let mut old = replace(&mut self.page.grid, Grid::new(size, true));
        let (cursor, mut settings) = (take(&mut self.page.cursor), take(&mut self.settings));
        if cursor.reach() == 0 && old.row(cursor.row).wrap == Wrap::No && !settings.modes.alternate {
            settings.arrival = Arrival::Reflowed;
        }
        self.margins = Margins::whole(size);

        let start = self.scribe.take_back();
        self.reprint(&start);
        // The cursor's new place, and how many rows down the printing has gone since.
        let (mut place, mut descent) = (Cursor::default(), 0);
        for row in 0..count {
            let goes_on = old.row(row).wrap != Wrap::No;
            if row == cursor.row {
                let cols = old.size().cols;
                let (before, after, end) = split_at(&old.text(row, 0), cursor.reach(), cols);
                self.reprint(&before);
                if self.page.cursor.pending && !after.0.is_empty() {
                    self.wrap(Wrap::Full);
                }
                place = self.page.cursor.clone();
                if after.0.is_empty() {
                    place.col += cursor.reach() - end;
                }
                descent = self.reprint(&after);
            } else {
                descent += self.reprint(&old.text(row, 0));
            }
            if !goes_on && row + 1 < count {
                self.page.grid.row_mut(self.page.cursor.row).ended = old.row(row).ended;
                self.index();
                self.carriage_return();
                descent += 1;
            }
        }

        let row = usize::from(self.page.cursor.row).saturating_sub(descent) as u16;
        let page = &mut self.page;
        let was_saved_here = (page.saved.row, page.saved.col) == (cursor.row, cursor.col);
        page.cursor = cursor.row(row).col(place.col).pending(place.pending);
        page.cursor.keep_within(size);
        if was_saved_here {
            (page.saved.row, page.saved.col) = (page.cursor.row, page.cursor.col);
        }
        page.saved.pending = was_saved_here && page.cursor.pending;
        page.saved.keep_within(size);
        self.settings = settings;
    }

    /// Prints a piece of a line. Returns how often it wrapped.
    fn reprint(&mut self, text: &Row) -> usize {
        let mut wraps = 0;
        for span in &text.0 {
            // A wrap under a background colour would fill the next row with it.
            for c in span.text.chars() {
                let reach = self.page.cursor.reach();
                let width = char_width(c);
                if reach + width > self.size().cols {
                    self.page.cursor.pen = Style::default();
                    self.wrap(if self.page.cursor.pending { Wrap::Full } else { Wrap::Early });
                    wraps += 1;
                }
                if self.page.cursor.pen != span.style {
                    self.page.cursor.pen.clone_from(&span.style);
                }
                if c == '\t' { self.tab() } else { self.print_as_is(c.encode_utf8(&mut [0; 4])) }
            }
        }
        self.page.cursor.pen = Style::default();
        wraps
    }
}
