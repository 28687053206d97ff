//! Scrolling and erasing, and what each means for the lines on the screen.

use pterm_proto::view::Wrap;

use super::terminal::{LastMove, Terminal};

impl Terminal {
    pub fn index(&mut self) {
        let below = self.buffer.cursor.row + 1;
        if below == self.margins.rows.end {
            self.scroll_up(1);
        } else if below < self.size().rows {
            self.buffer.cursor.row = below;
        }
    }

    pub fn reverse_index(&mut self) {
        if self.buffer.cursor.row == self.margins.rows.start {
            self.scroll(self.margins.rows.start, 1, false);
        } else {
            self.buffer.cursor.row = self.buffer.cursor.row.saturating_sub(1);
        }
    }

    /// Scrolls the region up. Whole rows that leave the top of the main screen go to history.
    pub fn scroll_up(&mut self, count: u16) {
        let rows = self.margins.rows.clone();
        if rows.start > 0 || !self.buffer.grid.has_history() || self.has_side_margins() {
            return self.scroll(rows.start, count, true);
        }
        self.commit_rows(count.min(rows.end));
        self.buffer.grid.scroll(rows, count, true, &self.blank());
    }

    /// Scrolls the region from `top` on. What leaves it is lost.
    pub fn scroll(&mut self, top: u16, count: u16, up: bool) {
        let (rows, blank) = (top..self.margins.rows.end, self.blank());
        self.start_line_at(top);
        if self.has_side_margins() {
            self.buffer.grid.scroll_block(rows.clone(), self.margins.cols.clone(), count, up, &blank);
        } else {
            self.buffer.grid.scroll(rows.clone(), count, up, &blank);
        }
        self.buffer.grid.row_mut(rows.end - 1).wrap = Wrap::No;
    }

    pub fn has_side_margins(&self) -> bool {
        self.margins.cols != (0..self.size().cols)
    }

    /// Erase in line (EL). With a wrap pending the cursor is past the last column, and has nothing after it.
    pub fn erase_in_row(&mut self, part: u16) {
        let ((row, col), cols) = (self.buffer.cursor.place(), self.size().cols);
        let erased = match part {
            0 if self.buffer.cursor.end_col() < cols => self.buffer.cursor.end_col()..cols,
            1 => 0..col + 1,
            2 => 0..cols,
            _ => return,
        };
        // Line editors force a wrap by printing a space, which they then erase.
        let is_forced_wrap =
            || self.buffer.grid.row(row).printed().is_some_and(|s| s.end == 1 && s.text.text() == " ");
        if erased == (0..cols) && !is_forced_wrap() {
            self.start_line_at(row);
        }
        self.buffer.grid.erase(row, erased, &self.blank());
    }

    /// Erase in display (ED). A whole screen goes to history first; erasing a part is only a redraw.
    pub fn erase_in_screen(&mut self, part: u16) {
        let ((row, col), size, blank) = (self.buffer.cursor.place(), self.size(), self.blank());
        match part {
            0 if self.settings.last_move == LastMove::Homed && (row, col) == (0, 0) => self.clear_screen(),
            0 => {
                if col == 0 {
                    self.start_line_at(row);
                }
                self.erase_in_row(0);
                self.buffer.grid.erase_rows(row + 1..size.rows, &blank);
            }
            1 => {
                self.start_line_at(0);
                self.buffer.grid.erase_rows(0..row, &blank);
                self.erase_in_row(1);
            }
            2 => self.clear_screen(),
            // History is not the program's to erase. It may be about to print those lines again, though.
            3 if self.buffer.grid.has_history() => {
                let before = self.assembler.position().line;
                let has_text = (0..size.rows).any(|row| self.buffer.grid.has_text(row));
                (self.settings.recall_floor, self.settings.scrollback_erased) = (before, has_text);
                if !has_text {
                    self.begin_reprint(before);
                }
            }
            _ => {}
        }
    }
}
