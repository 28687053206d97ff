//! The main screen as the open end of history: its lines, places in them, and committing them.

use std::mem::take;

use pterm_proto::Line;
use pterm_proto::view::{Style, Wrap};

use super::assembler::LineAssembler;
use super::printed::split_at;
use super::terminal::{CursorState, LastMove, Margins, ScreenBuffer, Terminal};
use super::{Position, ScreenEvent};

impl Terminal {
    /// Whether `row` goes on with the line of the row above.
    pub fn continues_line(&self, row: u16) -> bool {
        match row.checked_sub(1) {
            Some(above) => self.buffer.grid.row(above).wrap != Wrap::No,
            None => self.buffer.grid.has_history() && self.assembler.is_in_line(),
        }
    }

    /// Makes `row` the first of its line.
    pub fn start_line_at(&mut self, row: u16) {
        match row.checked_sub(1) {
            Some(above) => self.buffer.grid.row_mut(above).wrap = Wrap::No,
            None if self.buffer.grid.has_history() => self.assembler.end_line(),
            None => {}
        }
    }

    /// Writes the first `count` rows to history. The caller takes them off the screen.
    pub fn commit_rows(&mut self, count: u16) {
        write_rows(&mut self.buffer, count, &mut self.assembler);
    }

    /// Commits all that is above the cursor, and starts at the top of a blank screen.
    pub fn commit_screen(&mut self) {
        let row = take(&mut self.buffer.cursor.row);
        if row > 0 {
            self.commit_rows(row);
            self.buffer.grid.erase_rows(0..self.size().rows, &Style::default());
        }
    }

    pub fn clear_screen(&mut self) {
        if self.buffer.grid.has_history() {
            let mut rows = (0..self.size().rows).rev();
            let last = rows.find(|row| self.buffer.grid.row(*row).ended || self.buffer.grid.has_text(*row));
            let count = last.map_or(0, |last| self.start_of_prompt(last).unwrap_or(last + 1));
            self.commit_rows(count);
            self.assembler.end_line();
            let before = self.assembler.position().line;
            // Gemini CLI answers a resize by clearing only the screen before it prints everything again.
            if take(&mut self.settings.scrollback_erased) | take(&mut self.settings.is_resized) {
                self.begin_reprint(before);
            }
            self.settings.recall_floor = before;
        }
        self.buffer.grid.erase_rows(0..self.size().rows, &self.blank());
    }

    pub fn begin_reprint(&mut self, before: Line) {
        if std::mem::replace(&mut self.settings.reprint_from, before) != before {
            self.events.push(ScreenEvent::ScrollbackErased { before });
        }
    }

    /// The first row of `row`'s line, if that is a prompt still in use. A shell that clears the
    /// screen there draws the line again, and history should not have it twice.
    fn start_of_prompt(&mut self, row: u16) -> Option<u16> {
        let prompt = self.settings.prompt.filter(|_| !self.buffer.grid.row(row).ended)?;
        self.first_row_of_line(row).filter(|first| self.position_at(*first, 0, 0).line == prompt)
    }

    fn first_row_of_line(&self, row: u16) -> Option<u16> {
        (0..=row).rfind(|row| !self.continues_line(*row))
    }

    pub fn commit_above_cursor(&mut self) {
        self.on_main(|main| {
            let first = main.first_row_of_line(main.buffer.cursor.row);
            main.remove_top_rows(first.unwrap_or(0));
            main.settings.recall_floor = main.assembler.position().next_line();
        });
    }

    /// Scrolls `count` rows out of the screen, and the cursors with them.
    pub fn remove_top_rows(&mut self, count: u16) {
        if count == 0 {
            return;
        }
        if self.buffer.grid.has_history() {
            self.commit_rows(count);
        }
        self.buffer.grid.scroll(0..self.size().rows, count, true, &Style::default());
        for cursor in [&mut self.buffer.cursor, &mut self.buffer.saved] {
            cursor.row = cursor.row.saturating_sub(count);
        }
    }

    /// How many rows have text, or lie above the cursor or above a row that has.
    pub fn rows_in_use(&mut self) -> u16 {
        let (rows, cursor) = (self.size().rows, self.buffer.cursor.row);
        (cursor..rows).rfind(|row| self.buffer.grid.has_text(*row)).map_or(cursor, |last| last + 1)
    }

    pub fn open_lines(&mut self) -> Vec<u8> {
        self.on_main(|main| {
            let (mut assembler, count) = (main.assembler.clone(), main.rows_in_use());
            let ScreenBuffer { grid, cursor, .. } = &mut main.buffer;
            for row in 0..count {
                // The space that ends a prompt is a part of it.
                assembler.write(&grid.text(row, if row == cursor.row { cursor.end_col() } else { 0 }));
                if grid.row(row).wrap == Wrap::No {
                    assembler.end_line();
                }
            }
            assembler.into_lines()
        })
    }

    pub fn position(&mut self) -> Position {
        self.on_main(|main| {
            let (row, end_col) = (main.buffer.cursor.row, main.buffer.cursor.end_col());
            main.position_at(row, end_col, end_col)
        })
    }

    /// The place in history of a cell, or of the end of its row's text. Blanks count up to column `keep`.
    fn position_at(&mut self, row: u16, col: u16, keep: u16) -> Position {
        let cols = self.size().cols;
        let last = split_at(&self.buffer.grid.text(row, keep), col, cols).0;
        let mut counter = self.assembler.counter();
        for row in 0..row {
            counter.add(&self.buffer.grid.text(row, 0));
            if self.buffer.grid.row(row).wrap == Wrap::No {
                counter.end_line();
            }
        }
        counter.add(&last);
        counter.position().unwrap_or_else(|| {
            let mut assembler = self.assembler.clone();
            write_rows(&mut self.buffer, row, &mut assembler);
            assembler.write(&last);
            assembler.position()
        })
    }

    /// Goes to the start of an empty line under all text of the main screen. Returns where that text ends.
    pub fn go_to_fresh_line(&mut self) -> Position {
        self.abandon_alternate();
        let (size, used) = (self.size(), self.rows_in_use());
        self.drop_stale_margins();
        let is_on_text = used > self.buffer.cursor.row;
        let row = if is_on_text { used - 1 } else { used };
        let end = self.position_at(row, u16::MAX, 0);
        self.go_to(row, 0);
        if is_on_text {
            self.buffer.grid.row_mut(row).wrap = Wrap::No;
            self.line_feed();
        }
        let row = self.buffer.cursor.row;
        self.start_line_at(row);
        // Blanks that were drawn over the row would cost the next line its tabs.
        self.buffer.grid.erase(row, 0..size.cols, &Style::default());
        end
    }

    /// Margins that a program left behind must not keep later lines from history.
    pub fn drop_stale_margins(&mut self) {
        let (size, used) = (self.size(), self.rows_in_use());
        let rows = &self.margins.rows;
        if rows.start > 0 || rows.end <= used.min(size.rows - 1) || self.has_side_margins() {
            self.margins = Margins::whole(size);
        }
    }

    pub fn line_feed(&mut self) {
        if take(&mut self.settings.last_move) == LastMove::Reflowed {
            let mut rows = self.buffer.cursor.row..self.size().rows;
            let last = rows.find(|row| self.buffer.grid.row(*row).wrap == Wrap::No);
            self.go_to(last.unwrap_or(u16::MAX), 0);
        }
        self.buffer.grid.row_mut(self.buffer.cursor.row).ended = true;
        (self.settings.repeatable, self.settings.scrollback_erased) = (None, false);
        self.index();
    }

    pub fn mark(&mut self, payload: &str) {
        self.reset_after_command(payload);
        self.settings.is_resized = false;
        let wants_line = payload.split(';').any(|field| field == "nl");
        let at = if wants_line { self.go_to_fresh_line() } else { self.position() };
        // The blank rows above must outlast a clear, or later text would get a place before the mark.
        self.on_main(|main| {
            if let Some(above) = main.buffer.cursor.row.checked_sub(1) {
                main.buffer.grid.row_mut(above).ended = true;
            }
        });
        self.settings.prompt = (payload.split(';').next() == Some("A")).then_some(at.line);
        self.events.push(ScreenEvent::Mark { payload: payload.into(), at });
    }

    pub fn start_over(&mut self) {
        self.show_main();
        self.reset_settings();
        (self.settings.shell_modes, self.selections) = Default::default();
        let CursorState { row, col, .. } = self.buffer.cursor;
        self.buffer.cursor = CursorState::default().row(row).col(col);
        self.go_to_fresh_line();
    }
}

fn write_rows(buffer: &mut ScreenBuffer, count: u16, assembler: &mut LineAssembler) {
    for row in 0..count {
        assembler.write(&buffer.grid.text(row, 0));
        if buffer.grid.row(row).wrap == Wrap::No {
            assembler.end_line();
        }
    }
}
