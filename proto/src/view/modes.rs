//! The modes of a program that a viewer mirrors onto its own terminal.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

record! {
    /// The default is a terminal as a shell expects to find it.
    #[derive(Copy, Eq)]
    pub lenient struct Modes {
        /// The cursor is hidden (DECTCEM is off).
        cursor_hidden: bool,
        /// The cursor's shape (DECSCUSR).
        cursor_shape: CursorShape,
        /// Cursor keys send application sequences (DECCKM).
        cursor_keys: bool,
        /// The keypad sends application sequences (DECKPAM).
        keypad: bool,
        /// Pastes come between markers (mode 2004).
        bracketed_paste: bool,
        /// Changes of focus are reported (mode 1004).
        focus: bool,
        /// Which mouse events are reported.
        mouse: Mouse,
        /// How they are reported.
        mouse_encoding: MouseEncoding,
        /// The flags of the kitty keyboard protocol.
        kitty_keys: u8,
        /// The level of xterm's modifyOtherKeys.
        modify_other_keys: u8,
        /// The alternate screen shows. This one is not mirrored.
        alternate: bool,
    }
}

/// The parameter of DECSCUSR: 0 for the terminal's own, then block, underline and bar, each
/// blinking and steady.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CursorShape(pub u8);

/// Each variant reports all that those before it do. The values are the DEC modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mouse {
    #[default]
    Off = 0,
    Press = 9,
    Click = 1000,
    Drag = 1002,
    Motion = 1003,
}

/// The values are the DEC modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MouseEncoding {
    #[default]
    Bytes = 0,
    Utf8 = 1005,
    Sgr = 1006,
}

impl Modes {
    /// Appends the sequences that take a terminal from the modes `from` to these.
    pub fn write_change(&self, from: &Self, out: &mut String) {
        let switches = [
            (25, !from.cursor_hidden, !self.cursor_hidden),
            (1, from.cursor_keys, self.cursor_keys),
            (2004, from.bracketed_paste, self.bracketed_paste),
            (1004, from.focus, self.focus),
        ];
        for (mode, _, on) in switches.into_iter().filter(|(_, was, is)| was != is) {
            let _ = write!(out, "\x1b[?{mode}{}", if on { 'h' } else { 'l' });
        }
        let choices = [
            (from.mouse as u16, self.mouse as u16),
            (from.mouse_encoding as u16, self.mouse_encoding as u16),
        ];
        for (was, is) in choices.into_iter().filter(|(was, is)| was != is) {
            for (mode, action) in [(was, 'l'), (is, 'h')].into_iter().filter(|(mode, _)| *mode != 0) {
                let _ = write!(out, "\x1b[?{mode}{action}");
            }
        }
        if self.keypad != from.keypad {
            out.push_str(if self.keypad { "\x1b=" } else { "\x1b>" });
        }
        if self.cursor_shape != from.cursor_shape {
            let _ = write!(out, "\x1b[{} q", self.cursor_shape.0);
        }
        if self.kitty_keys != from.kitty_keys {
            let _ = write!(out, "\x1b[={}u", self.kitty_keys);
        }
        if self.modify_other_keys != from.modify_other_keys {
            let _ = write!(out, "\x1b[>4;{}m", self.modify_other_keys);
        }
    }
}
