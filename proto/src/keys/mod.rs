//! Keys, and the table that gives each its names and its form on the wire.

mod encode;
mod names;
#[cfg(test)]
mod tests;

use std::ops::BitOr;

pub use encode::{ALL_KEYS, ALTERNATE_KEYS, PASTE_END, PASTE_START};

/// A key with its modifiers. Build one with [`Key::new`], so that equal keys compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub code: Code,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// The character that the key types, with Shift already applied.
    Char(char),
    Enter,
    Tab,
    Backspace,
    Esc,
    Up,
    Down,
    Right,
    Left,
    Home,
    End,
    Insert,
    Delete,
    PageUp,
    PageDown,
    /// From 1 to 12.
    F(u8),
}

/// The bits are those of an escape sequence's modifier parameter, less one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers(pub u8);

impl Modifiers {
    pub const NONE: Self = Self(0);
    pub const SHIFT: Self = Self(1);
    pub const ALT: Self = Self(2);
    pub const CTRL: Self = Self(4);
    pub const SUPER: Self = Self(8);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// How a key goes on the wire.
#[derive(Clone, Copy)]
enum Form {
    /// One character.
    Text(char),
    /// `CSI letter`, or `SS3 letter` in cursor-key mode.
    Cursor(char),
    /// `SS3 letter`.
    Function(char),
    /// `CSI number ~`.
    Tilde(u8),
}

/// Each key's names, its own first.
const KEYS: [(Code, Form, &[&str]); 27] = [
    (Code::Char(' '), Form::Text(' '), &["Space", "Spacebar"]),
    (Code::Enter, Form::Text('\r'), &["Enter", "Return", "Ret", "CR"]),
    (Code::Tab, Form::Text('\t'), &["Tab"]),
    (Code::Backspace, Form::Text('\x7f'), &["Backspace", "BSpace", "BS"]),
    (Code::Esc, Form::Text('\x1b'), &["Esc", "Escape"]),
    (Code::Up, Form::Cursor('A'), &["Up", "ArrowUp", "UpArrow"]),
    (Code::Down, Form::Cursor('B'), &["Down", "ArrowDown", "DownArrow"]),
    (Code::Right, Form::Cursor('C'), &["Right", "ArrowRight", "RightArrow"]),
    (Code::Left, Form::Cursor('D'), &["Left", "ArrowLeft", "LeftArrow"]),
    (Code::Home, Form::Cursor('H'), &["Home"]),
    (Code::End, Form::Cursor('F'), &["End"]),
    (Code::Insert, Form::Tilde(2), &["Insert", "Ins", "IC"]),
    (Code::Delete, Form::Tilde(3), &["Delete", "Del", "DC"]),
    (Code::PageUp, Form::Tilde(5), &["PageUp", "PgUp", "PPage"]),
    (Code::PageDown, Form::Tilde(6), &["PageDown", "PgDn", "PgDown", "NPage"]),
    (Code::F(1), Form::Function('P'), &["F1"]),
    (Code::F(2), Form::Function('Q'), &["F2"]),
    (Code::F(3), Form::Function('R'), &["F3"]),
    (Code::F(4), Form::Function('S'), &["F4"]),
    (Code::F(5), Form::Tilde(15), &["F5"]),
    (Code::F(6), Form::Tilde(17), &["F6"]),
    (Code::F(7), Form::Tilde(18), &["F7"]),
    (Code::F(8), Form::Tilde(19), &["F8"]),
    (Code::F(9), Form::Tilde(20), &["F9"]),
    (Code::F(10), Form::Tilde(21), &["F10"]),
    (Code::F(11), Form::Tilde(23), &["F11"]),
    (Code::F(12), Form::Tilde(24), &["F12"]),
];

/// A name says nothing of the keyboard, so Shift acts on punctuation as on a US one.
const UNSHIFTED: &str = "`1234567890-=[]\\;',./";
const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

impl Key {
    /// The key in its one form: a control character is the key that types it, and Shift is part of a character.
    pub fn new(code: Code, modifiers: Modifiers) -> Self {
        let Code::Char(c) = code else { return Self { code, modifiers } };
        let typed_by = KEYS.iter().find(|(_, form, _)| matches!(form, Form::Text(text) if *text == c));
        match (typed_by, c) {
            (Some((code, ..)), _) => Self { code: *code, modifiers },
            (None, '\0') => Self::new(Code::Char(' '), modifiers | Modifiers::CTRL),
            (None, '\x01'..='\x1f') => {
                let letter = char::from(c as u8 + 0x40).to_ascii_lowercase();
                Self::new(Code::Char(letter), modifiers | Modifiers::CTRL)
            }
            _ if modifiers.contains(Modifiers::SHIFT) => {
                Self { code: Code::Char(shifted(c)), modifiers: modifiers.without(Modifiers::SHIFT) }
            }
            _ => Self { code, modifiers },
        }
    }
}

fn shifted(c: char) -> char {
    swap(c, UNSHIFTED, SHIFTED).unwrap_or_else(|| single(c.to_uppercase()).unwrap_or(c))
}

fn swap(c: char, from: &str, to: &str) -> Option<char> {
    to.chars().nth(from.find(c)?)
}

fn single(mut chars: impl Iterator<Item = char>) -> Option<char> {
    chars.next().filter(|_| chars.next().is_none())
}

impl From<Code> for Key {
    fn from(code: Code) -> Self {
        Self::new(code, Modifiers::NONE)
    }
}
