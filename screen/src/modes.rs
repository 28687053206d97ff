//! Setting, reading and resetting modes.

use std::mem::take;

use pterm_proto::view::{Modes, Mouse, MouseEncoding};

use super::parser::Csi;
use super::terminal::{CursorState, Margins, Terminal, TerminalSettings};

/// How many titles or sets of keyboard flags a stack keeps.
const MAX_PUSHED: usize = 16;
const KITTY_FLAGS: u16 = 0b11111;

const MICE: [Mouse; 4] = [Mouse::Press, Mouse::Click, Mouse::Drag, Mouse::Motion];
const ENCODINGS: [MouseEncoding; 2] = [MouseEncoding::Utf8, MouseEncoding::Sgr];

impl Terminal {
    pub fn set_mode(&mut self, mode: u16, on: bool) {
        match mode {
            4 => self.settings.insert_mode = on,
            20 => self.settings.newline_mode = on,
            _ => {}
        }
    }

    pub fn mode(&self, mode: u16) -> Option<bool> {
        match mode {
            4 => Some(self.settings.insert_mode),
            20 => Some(self.settings.newline_mode),
            _ => None,
        }
    }

    pub fn set_dec_mode(&mut self, mode: u16, on: bool) {
        let modes = &mut self.settings.modes;
        match mode {
            1 => modes.cursor_keys = on,
            // DECCOLM. The width is not the program's to choose, but the side effects are expected.
            3 if self.settings.allows_deccolm => {
                self.margins = Margins::whole(self.size());
                self.clear_screen();
                self.go_to(0, 0);
            }
            6 => {
                self.buffer.cursor.origin = on;
                self.go_to(0, 0);
            }
            7 => self.settings.no_autowrap = !on,
            25 => modes.cursor_hidden = !on,
            40 => self.settings.allows_deccolm = on,
            47 | 1047 if on => self.show_alternate(),
            47 | 1047 => {
                if let Some(cursor) = self.show_main() {
                    self.buffer.cursor = cursor;
                }
            }
            66 => modes.keypad = on,
            69 => {
                self.settings.side_margins = on;
                if !on {
                    self.margins.cols = 0..self.size().cols;
                }
            }
            1004 => modes.focus = on,
            1048 if on => self.save_cursor(),
            1048 => self.restore_cursor(),
            1049 if on && self.hidden_main.is_none() => {
                self.save_cursor();
                self.show_alternate();
            }
            1049 if !on => drop(self.show_main()),
            2004 => modes.bracketed_paste = on,
            2026 => self.settings.synchronizing = on,
            2027 => self.settings.grapheme_mode = on,
            2031 => self.settings.reports_theme = on,
            _ => {
                if let Some(mouse) = MICE.into_iter().find(|mouse| *mouse as u16 == mode) {
                    modes.mouse = if on { mouse } else { Mouse::Off };
                } else if let Some(encoding) = ENCODINGS.into_iter().find(|encoding| *encoding as u16 == mode)
                    && (on || modes.mouse_encoding == encoding)
                {
                    modes.mouse_encoding = if on { encoding } else { MouseEncoding::Bytes };
                }
            }
        }
    }

    pub fn dec_mode(&self, mode: u16) -> Option<bool> {
        let modes = &self.settings.modes;
        Some(match mode {
            1 => modes.cursor_keys,
            6 => self.buffer.cursor.origin,
            7 => !self.settings.no_autowrap,
            9 | 1000 | 1002 | 1003 => modes.mouse as u16 == mode,
            25 => !modes.cursor_hidden,
            40 => self.settings.allows_deccolm,
            47 | 1047 | 1049 => modes.alternate,
            66 => modes.keypad,
            69 => self.settings.side_margins,
            1004 => modes.focus,
            1005 | 1006 => modes.mouse_encoding as u16 == mode,
            2004 => modes.bracketed_paste,
            2026 => self.settings.synchronizing,
            2027 => self.settings.grapheme_mode,
            2031 => self.settings.reports_theme,
            _ => return None,
        })
    }

    /// `CSI > u` pushes, `CSI < u` pops and `CSI = u` changes the flags of the kitty keyboard protocol.
    pub fn change_kitty_keys(&mut self, csi: &Csi) {
        let TerminalSettings { modes, pushed_keys, .. } = &mut self.settings;
        let flags = (csi.get(0) & KITTY_FLAGS) as u8;
        modes.kitty_keys = match (csi.marker, csi.count(1)) {
            (b'>', _) => {
                push(pushed_keys, modes.kitty_keys);
                flags
            }
            (b'<', _) => {
                let kept = pushed_keys.len().checked_sub(csi.count(0).into());
                let under = pushed_keys.drain(kept.unwrap_or(0)..).next();
                kept.and(under).unwrap_or(0)
            }
            (_, 2) => modes.kitty_keys | flags,
            (_, 3) => modes.kitty_keys & !flags,
            _ => flags,
        };
    }

    /// `which` is 1 for the icon's name alone, which is not kept.
    pub fn stack_title(&mut self, is_push: bool, which: u16) {
        let TerminalSettings { title, pushed_titles, .. } = &mut self.settings;
        match (which, is_push) {
            (1, _) => {}
            (_, true) => push(pushed_titles, title.clone()),
            (_, false) => *title = pushed_titles.pop().unwrap_or_else(|| take(title)),
        }
    }

    /// Soft reset (DECSTR): resets modes and margins, and keeps the text.
    pub fn soft_reset(&mut self) {
        let (settings, cursor) = (&mut self.settings, &mut self.buffer.cursor);
        (settings.modes.cursor_hidden, settings.modes.cursor_keys, settings.modes.keypad) =
            (false, false, false);
        (settings.modes.modify_other_keys, settings.modes.cursor_shape) = Default::default();
        (settings.insert_mode, settings.no_autowrap, settings.side_margins) = (false, false, false);
        *cursor = CursorState::default().row(cursor.row).col(cursor.col).wrap_pending(cursor.wrap_pending);
        self.buffer.saved = CursorState::default();
        self.margins = Margins::whole(self.size());
    }

    /// Leaves the alternate screen for a program that died on it, with the input modes that it had set.
    pub fn abandon_alternate(&mut self) {
        if self.show_main().is_some() {
            let TerminalSettings { modes, hidden_keys, .. } = &mut self.settings;
            hidden_keys.clear();
            *modes = Modes::default().kitty_keys(modes.kitty_keys).bracketed_paste(modes.bracketed_paste);
        }
    }

    /// Full reset (RIS).
    pub fn reset(&mut self) {
        self.events.push(super::ScreenEvent::Status(super::StatusSignal::Reset));
        self.show_main();
        self.reset_settings();
        self.buffer.cursor = CursorState::default();
        self.clear_screen();
    }

    /// Resets all that a program can set, but for the cursor.
    pub fn reset_settings(&mut self) {
        let old = take(&mut self.settings);
        (self.settings.mark_key, self.settings.colors.viewer) = (old.mark_key, old.colors.viewer);
        (self.settings.shell_modes, self.settings.recall_floor) = (old.shell_modes, old.recall_floor);
        self.margins = Margins::whole(self.size());
        self.buffer.saved = CursorState::default();
    }
}

fn push<T>(stack: &mut Vec<T>, item: T) {
    if stack.len() >= MAX_PUSHED {
        stack.remove(0);
    }
    stack.push(item);
}
