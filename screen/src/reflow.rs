//! Resizing. The main screen's lines are printed anew at the new width; the alternate one is cropped.

use std::mem::{replace, take};

use pterm_proto::Size;
use pterm_proto::view::{Row, Span, Style, Wrap, cells, is_plain_ascii};

use super::assembler::parse_line;
use super::grid::Grid;
use super::printed::split_at;
use super::terminal::{CursorState, LastMove, Margins, ScreenBuffer, Terminal};

impl Terminal {
    /// Returns how many more blank rows there now are under the main screen's text.
    pub fn resize(&mut self, size: Size) -> u16 {
        self.settings.open_cluster.clear();
        self.settings.is_resized = true;
        let blank_before = self.blank_rows();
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
        self.blank_rows().saturating_sub(blank_before)
    }

    fn blank_rows(&mut self) -> u16 {
        self.on_main(|main| main.size().rows - main.rows_in_use().max(main.buffer.cursor.row + 1))
    }

    /// Shows the end of `lines`, the last ones of history, in up to `rows` new rows at the top of the main
    /// screen. They are no longer committed then.
    pub fn recall(&mut self, lines: &[Vec<u8>], rows: u16) {
        let size = Size { rows: rows.min(self.blank_rows()) + 1, ..self.size() };
        if size.rows < Size::MIN.rows {
            return;
        }
        let partial = self.assembler.take_partial_line();
        if self.assembler.is_in_line() {
            return;
        }
        // A screen of that height takes the lines, and commits again what does not fit.
        let mut above = Self::new(size, self.assembler.committed() - lines.len() as u64);
        for line in lines {
            above.reprint(&parse_line(line.strip_suffix(b"\n").unwrap_or(line)));
            above.line_feed();
            above.carriage_return();
        }
        if !partial.0.is_empty() {
            above.reprint(&partial);
            above.wrap(if above.buffer.cursor.wrap_pending { Wrap::Full } else { Wrap::Early });
        }
        above.assembler.drain_into(&mut Vec::new());
        self.assembler = above.assembler;
        let count = above.buffer.cursor.row;
        self.on_main(|main| {
            let (rows, ScreenBuffer { grid, cursor, saved }) = (main.size().rows, &mut main.buffer);
            grid.scroll(0..rows, count, false, &Style::default());
            grid.swap_top_rows(&mut above.buffer.grid, count);
            cursor.row += count;
            saved.row = (saved.row + count).min(rows - 1);
        });
    }

    /// Keeps each row as it is, and row `used - 1` on the screen.
    fn crop(&mut self, size: Size, used: u16) {
        self.remove_top_rows(used.saturating_sub(size.rows));
        let is_same_width = size.cols == self.size().cols;
        let buffer = &mut self.buffer;
        buffer.grid.crop(size);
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
        for Span { text, style } in &text.0 {
            if is_plain_ascii(text) {
                let mut rest = text.as_str();
                while !rest.is_empty() {
                    wraps += usize::from(self.wrap_before(1));
                    let room = self.size().cols - self.buffer.cursor.end_col();
                    let (part, after) = rest.split_at(rest.len().min(room.into()));
                    self.put(part, part.len() as u16, Some(style));
                    rest = after;
                }
                continue;
            }
            for (cell, width) in cells(text, style) {
                wraps += usize::from(self.wrap_before(width));
                self.buffer.cursor.pen.clone_from(style);
                match cell {
                    "\t" => self.tab(),
                    _ if style.cluster_width().is_some() => self.put(cell, width, None),
                    _ => self.print_as_is(cell),
                }
            }
        }
        self.buffer.cursor.pen = Style::default();
        wraps
    }

    /// Wraps if `width` columns do not fit in the row. Returns whether it did.
    fn wrap_before(&mut self, width: u16) -> bool {
        let wraps = self.buffer.cursor.end_col() + width > self.size().cols;
        if wraps {
            // A wrap under a background colour would fill the next row with it.
            self.buffer.cursor.pen = Style::default();
            self.wrap(if self.buffer.cursor.wrap_pending { Wrap::Full } else { Wrap::Early });
        }
        wraps
    }
}
