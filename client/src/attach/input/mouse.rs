//! What a mouse report means, and how a program wants to hear of it.

use pterm_proto::view::{Modes, Mouse, MouseEncoding};

use super::MouseReport;
use pterm_paint::geometry::Point;

const MODIFIERS: u16 = 0b1_1100;
const MOTION: u16 = 32;
const NO_BUTTON: u16 = 3;

/// What pterm itself acts on. The button is the left one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MouseAction {
    Press,
    Drag,
    Release,
    Wheel { up: bool },
    Other,
}

impl MouseReport {
    pub fn point(self) -> Point {
        Point { x: self.x, y: self.y }
    }

    pub fn action(self) -> MouseAction {
        match self.code & !MODIFIERS {
            _ if self.released => MouseAction::Release,
            0 => MouseAction::Press,
            MOTION => MouseAction::Drag,
            wheel @ (64 | 65) => MouseAction::Wheel { up: wheel == 64 },
            _ => MouseAction::Other,
        }
    }

    /// Whether one of the three buttons went down.
    pub fn is_press(self) -> bool {
        !self.released && self.code & !MODIFIERS < NO_BUTTON
    }

    pub fn is_hover(self) -> bool {
        self.code & !MODIFIERS == MOTION | NO_BUTTON
    }

    /// This report, moved to `at`, as a terminal in these modes would send it, if at all.
    pub fn encode(self, at: Point, modes: &Modes) -> Option<Vec<u8>> {
        let needed = match self.code & !MODIFIERS {
            _ if self.is_hover() => Mouse::Motion,
            code if code & MOTION != 0 => Mouse::Drag,
            code if code > NO_BUTTON || self.released => Mouse::Click,
            _ => Mouse::Press,
        };
        if modes.mouse < needed {
            return None;
        }
        let code = if modes.mouse == Mouse::Press { self.code & !MODIFIERS } else { self.code };
        let (x, y) = (at.x + 1, at.y + 1);
        // The older encodings do not say which button was released.
        let fields = [if self.released { code & MODIFIERS | NO_BUTTON } else { code }, x, y].map(|n| n + 32);
        let fields = match modes.mouse_encoding {
            MouseEncoding::Sgr => {
                return Some(format!("\x1b[<{code};{x};{y}{}", if self.released { 'm' } else { 'M' }).into());
            }
            MouseEncoding::Utf8 => String::from_utf16(&fields).ok()?.into_bytes(),
            MouseEncoding::Bytes => fields.iter().map(|&n| u8::try_from(n).ok()).collect::<Option<_>>()?,
        };
        Some([b"\x1b[M", &fields[..]].concat())
    }
}
