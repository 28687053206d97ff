//! What each control, escape sequence and control sequence does.
//!
//! The reference is xterm's "Control Sequences". Whatever is not listed here is ignored.

use std::ops::Range;

use pterm_proto::view::CursorShape;

use super::parser::Csi;
use super::terminal::{LastMove, Margins, Terminal};
use super::{ScreenEvent, sgr};

impl Terminal {
    pub fn control(&mut self, byte: u8) {
        self.settings.open_cluster.clear();
        match byte {
            0x07 if self.events.last() != Some(&ScreenEvent::Bell) => self.events.push(ScreenEvent::Bell),
            0x08 => self.go_by(0, -1),
            b'\t' => self.tab(),
            b'\n' | 0x0b | 0x0c => {
                self.line_feed();
                if self.settings.newline_mode {
                    self.carriage_return();
                }
            }
            b'\r' => self.carriage_return(),
            0x0e => self.buffer.cursor.charsets.shift_to(1),
            0x0f => self.buffer.cursor.charsets.shift_to(0),
            _ => {}
        }
    }

    pub fn escape(&mut self, intermediates: &[u8], action: u8) {
        self.settings.open_cluster.clear();
        match (intermediates, action) {
            ([], b'7') => self.save_cursor(),
            ([], b'8') => self.restore_cursor(),
            ([], b'=' | b'>') => self.settings.modes.keypad = action == b'=',
            ([], b'D') => self.line_feed(),
            ([], b'E') => {
                self.line_feed();
                self.carriage_return();
            }
            ([], b'H') => self.set_tab_stop(true),
            ([], b'M') => self.reverse_index(),
            ([], b'Z') => self.identify(),
            ([], b'c') => self.reset(),
            ([], b'n' | b'o') => self.buffer.cursor.charsets.shift_to(action - b'n' + 2),
            ([slot @ b'('..=b'+'], name) => self.buffer.cursor.charsets.designate(*slot, name),
            ([b'#'], b'8') => {
                self.clear_screen();
                self.buffer.grid.fill("E");
            }
            _ => {}
        }
    }

    pub fn csi(&mut self, csi: &Csi) {
        // Lazy lines leave out an erase to the end of the line, so that one must not end a cluster.
        if (csi.marker, csi.params, csi.action) != (0, &[], b'K') {
            self.settings.open_cluster.clear();
        }
        match (csi.marker, csi.intermediates, csi.action) {
            (0, [], b'm') => sgr::apply(csi.params, &mut self.buffer.cursor.pen),
            (0, [], b'A'..=b'I' | b'Z' | b'`' | b'a' | b'd' | b'e' | b'f') => self.move_cursor(csi),
            (0, [], b'@' | b'L' | b'M' | b'P' | b'S' | b'T' | b'X' | b'b') => {
                self.edit(csi.action, csi.count(0))
            }
            (0, [], b'J') => self.erase_in_screen(csi.get(0)),
            (0, [], b'K') => self.erase_in_row(csi.get(0)),
            (0, [], b'g') if csi.get(0) == 0 => self.set_tab_stop(false),
            (0, [], b'g') if csi.get(0) == 3 => self.settings.tabs.clear(),
            (0, [], b'h' | b'l') => csi.numbers().for_each(|mode| self.set_mode(mode, csi.action == b'h')),
            (b'?', [], b'h' | b'l') => {
                csi.numbers().for_each(|mode| self.set_dec_mode(mode, csi.action == b'h'))
            }
            (0, [], b'r') => {
                if let Some(rows) = margins(csi, self.size().rows) {
                    self.margins.rows = rows;
                    self.go_to(0, 0);
                }
            }
            (0, [], b's') if self.settings.side_margins => {
                if let Some(cols) = margins(csi, self.size().cols) {
                    self.margins.cols = cols;
                    self.go_to(0, 0);
                }
            }
            (0, [], b's') => self.save_cursor(),
            (0, [], b'u') => self.restore_cursor(),
            (0, [], b't') if matches!(csi.get(0), 22 | 23) => self.stack_title(csi.get(0) == 22, csi.get(1)),
            (0, [b'!'], b'p') => self.soft_reset(),
            (0, [b' '], b'q') if csi.get(0) <= 6 => {
                self.settings.modes.cursor_shape = CursorShape(csi.get(0) as u8)
            }
            (b'>', [], b'm') if csi.get(0) == 4 || csi.params.is_empty() => {
                self.settings.modes.modify_other_keys = csi.get(1).min(3) as u8;
            }
            (b'>', [], b'n') if csi.get(0) == 4 => self.settings.modes.modify_other_keys = 0,
            (b'<'..=b'>', [], b'u') => self.change_kitty_keys(csi),
            _ => self.answer(csi),
        }
    }

    fn move_cursor(&mut self, csi: &Csi) {
        let ((row, col), count, area) = (self.buffer.cursor.place(), csi.count(0), self.area());
        let nth = |range: &Range<u16>, nth: u16| range.start.saturating_add(nth - 1);
        let steps = i32::from(count);
        match csi.action {
            b'A' => self.go_by(-steps, 0),
            b'B' | b'e' => self.go_by(steps, 0),
            b'C' | b'a' => self.go_by(0, steps),
            b'D' => self.go_by(0, -steps),
            b'E' | b'F' => {
                self.go_by(if csi.action == b'E' { steps } else { -steps }, 0);
                self.carriage_return();
            }
            b'G' | b'`' => self.go_to(row, nth(&area.cols, count)),
            b'd' => self.go_to(nth(&area.rows, count), col),
            b'I' => self.go_to(row, self.settings.tabs.after(col, count, self.right_edge() - 1)),
            b'Z' => self.go_to(row, self.settings.tabs.before(col, count)),
            _ => {
                self.go_to(nth(&area.rows, count), nth(&area.cols, csi.count(1)));
                if self.buffer.cursor.place() == (0, 0) {
                    self.settings.last_move = LastMove::Homed;
                }
            }
        }
    }

    fn edit(&mut self, action: u8, count: u16) {
        let ((row, col), blank) = (self.buffer.cursor.place(), self.blank());
        let Margins { rows, cols } = self.margins.clone();
        match action {
            b'@' | b'P' if cols.contains(&col) => {
                self.buffer.grid.shift(row, col..cols.end, count, action == b'P', &blank);
            }
            b'L' | b'M' if rows.contains(&row) && cols.contains(&col) => {
                self.scroll(row, count, action == b'M')
            }
            b'S' => self.scroll_up(count),
            b'T' => self.scroll(rows.start, count, false),
            b'X' => self.buffer.grid.erase(row, col..col.saturating_add(count).min(self.size().cols), &blank),
            b'b' => self.repeat(count),
            _ => {}
        }
    }

    pub fn save_cursor(&mut self) {
        self.buffer.saved.clone_from(&self.buffer.cursor);
    }

    pub fn restore_cursor(&mut self) {
        self.buffer.cursor.clone_from(&self.buffer.saved);
    }

    fn set_tab_stop(&mut self, is_stop: bool) {
        self.settings.tabs.set(self.buffer.cursor.col, is_stop);
        self.settings.tabs.notice_standard(self.size().cols);
    }
}

/// The first and last row or column that `csi` names, if they make a region of two or more.
fn margins(csi: &Csi, all: u16) -> Option<Range<u16>> {
    let end = if csi.get(1) == 0 { all } else { csi.get(1).min(all) };
    (csi.count(0) < end).then(|| csi.count(0) - 1..end)
}
