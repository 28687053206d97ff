//! Keys by name, and the bytes that a terminal sends for them.
//!
//! The bytes follow xterm's "PC-Style Function Keys" and modifyOtherKeys, and the kitty keyboard
//! protocol. They depart from kitty in one way: a key is only pressed, never released.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use crate::text::did_you_mean;
use crate::view::Modes;
use crate::{Error, ErrorCode, Result};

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

    fn parameter(self) -> u16 {
        u16::from(self.0) + 1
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

/// Each modifier's names, its own first.
const MODIFIERS: [(Modifiers, &[&str]); 4] = [
    (Modifiers::CTRL, &["C", "Ctrl", "Control"]),
    (Modifiers::ALT, &["M", "Alt", "Meta", "A", "Option", "Opt"]),
    (Modifiers::SUPER, &["Super", "Cmd", "Win"]),
    (Modifiers::SHIFT, &["S", "Shift"]),
];

/// A name says nothing of the keyboard, so Shift acts on punctuation as on a US one.
const UNSHIFTED: &str = "`1234567890-=[]\\;',./";
const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

/// The flags of the kitty keyboard protocol that change what a press sends.
const DISAMBIGUATE: u8 = 1;
const ALTERNATE_KEYS: u8 = 4;
const ALL_KEYS: u8 = 8;
const ASSOCIATED_TEXT: u8 = 16;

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

    /// What a terminal in these modes sends for this key.
    pub fn encode(&self, modes: &Modes) -> Vec<u8> {
        let form = match (self.code, KEYS.iter().find(|(code, ..)| *code == self.code)) {
            (Code::Char(c), _) => Form::Text(c),
            (_, Some((_, form, _))) => *form,
            (_, None) => return Vec::new(),
        };
        let kitty = modes.kitty_keys & (DISAMBIGUATE | ALL_KEYS) != 0;
        let plain = self.modifiers == Modifiers::NONE;
        let parameter = self.modifiers.parameter();
        let form = if kitty && self.code == Code::F(3) { Form::Tilde(13) } else { form };
        match form {
            Form::Text(c) if kitty => self.kitty_text(c, modes.kitty_keys),
            Form::Text(c) => self.xterm_text(c, modes.modify_other_keys),
            Form::Cursor(letter) | Form::Function(letter) if !plain => format!("\x1b[1;{parameter}{letter}"),
            Form::Cursor(letter) if modes.cursor_keys && !kitty => format!("\x1bO{letter}"),
            Form::Function(letter) if !kitty => format!("\x1bO{letter}"),
            Form::Cursor(letter) | Form::Function(letter) => format!("\x1b[{letter}"),
            Form::Tilde(number) if plain => format!("\x1b[{number}~"),
            Form::Tilde(number) => format!("\x1b[{number};{parameter}~"),
        }
        .into_bytes()
    }

    fn kitty_text(self, c: char, flags: u8) -> String {
        let types = !c.is_control() && self.modifiers.without(Modifiers::SHIFT) == Modifiers::NONE;
        let as_ever = types || (self.modifiers == Modifiers::NONE && self.code != Code::Esc);
        if as_ever && flags & ALL_KEYS == 0 {
            return c.into();
        }
        let (base, modifiers) = self.pressed(c);
        let mut fields = u32::from(base).to_string();
        if base != c && flags & ALTERNATE_KEYS != 0 {
            fields += &format!(":{}", u32::from(c));
        }
        if types && flags & ASSOCIATED_TEXT != 0 {
            fields += &format!(";{};{}", modifiers.parameter(), u32::from(c));
        } else if modifiers != Modifiers::NONE {
            fields += &format!(";{}", modifiers.parameter());
        }
        format!("\x1b[{fields}u")
    }

    fn xterm_text(self, c: char, level: u8) -> String {
        let has = |modifier| self.modifiers.contains(modifier);
        if self.code == Code::Tab && self.modifiers == Modifiers::SHIFT {
            return "\x1b[Z".into();
        }
        let control = control_character(c).filter(|_| has(Modifiers::CTRL));
        let loses_a_modifier =
            has(Modifiers::SHIFT) || has(Modifiers::SUPER) || (has(Modifiers::CTRL) && control.is_none());
        if (level == 1 && loses_a_modifier) || (level > 1 && self.modifiers != Modifiers::NONE) {
            return format!("\x1b[27;{};{}~", self.pressed(c).1.parameter(), u32::from(c));
        }
        has(Modifiers::ALT).then_some('\x1b').into_iter().chain([control.unwrap_or(c)]).collect()
    }

    /// The key that types `c` as it is labelled without Shift, and all that is held with it.
    fn pressed(self, c: char) -> (char, Modifiers) {
        let base = swap(c, SHIFTED, UNSHIFTED).unwrap_or_else(|| single(c.to_lowercase()).unwrap_or(c));
        (base, if base == c { self.modifiers } else { self.modifiers | Modifiers::SHIFT })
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

/// What Ctrl makes of `c` on a terminal with no extended keys.
fn control_character(c: char) -> Option<char> {
    Some(match c {
        '@'..='~' => char::from(c as u8 & 0x1f),
        ' ' | '2' => '\0',
        '3'..='7' => char::from(c as u8 - b'3' + 0x1b),
        '/' | '-' => '\x1f',
        '8' | '?' => '\x7f',
        '\x7f' => '\x08',
        _ => return None,
    })
}

impl From<Code> for Key {
    fn from(code: Code) -> Self {
        Self::new(code, Modifiers::NONE)
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut name = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(text);
        let mut modifiers = Modifiers::NONE;
        // `Alt+X` is written as keys are labelled, while tmux's `M-X` means a capital.
        let mut as_labelled = false;
        loop {
            if let Some(rest) = name.strip_prefix('^').filter(|rest| !rest.is_empty()) {
                (name, modifiers) = (rest, modifiers | Modifiers::CTRL);
            } else if let Some((word, rest)) =
                name.split_once(['-', '+']).filter(|(_, rest)| !rest.is_empty())
                && let Some((modifier, _)) = MODIFIERS.iter().find(|(_, names)| is_one_of(word.trim(), names))
            {
                as_labelled |= word.len() > 1;
                (name, modifiers) = (if rest == " " { rest } else { rest.trim() }, modifiers | *modifier);
            } else {
                break;
            }
        }
        if let Some(c) = single(name.chars()) {
            let any_case = as_labelled || modifiers.contains(Modifiers::CTRL);
            return Ok(Self::new(Code::Char(if any_case { c.to_ascii_lowercase() } else { c }), modifiers));
        }
        let word = name.replace(['-', '_', ' '], "");
        if is_one_of(&word, &["BTab", "BackTab"]) {
            return Ok(Self::new(Code::Tab, modifiers | Modifiers::SHIFT));
        }
        let known = KEYS.iter().find(|(.., names)| is_one_of(&word, names));
        known.map(|(code, ..)| Self::new(*code, modifiers)).ok_or_else(|| unknown(text, name))
    }
}

fn is_one_of(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

/// `name` is what is left of `text` after the modifiers that were understood.
fn unknown(text: &str, name: &str) -> Error {
    let mut hint = did_you_mean(name, KEYS.iter().flat_map(|(.., names)| names.iter().copied()));
    if let (Some((word, _)), true) = (name.split_once(['-', '+']), hint.is_empty()) {
        hint = did_you_mean(word, MODIFIERS.iter().flat_map(|(_, names)| names.iter().copied()));
    }
    ErrorCode::Invalid.because(format!(
        "unknown key {text:?}{hint}: give one character, or a name such as Enter, Esc, Up, F5, C-c or M-x"
    ))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = KEYS.iter().find(|(code, ..)| *code == self.code);
        let (name, modifiers) = match (self.code, named) {
            (_, Some((.., names))) => (names[0].to_owned(), self.modifiers),
            // `C-A` would read back as `C-a`.
            (Code::Char(c @ 'A'..='Z'), _) if self.modifiers.without(Modifiers::ALT) != Modifiers::NONE => {
                (c.to_ascii_lowercase().into(), self.modifiers | Modifiers::SHIFT)
            }
            (Code::Char(c), _) => (c.into(), self.modifiers),
            (code, None) => (format!("{code:?}"), self.modifiers),
        };
        let held = MODIFIERS.iter().filter(|(modifier, _)| modifiers.contains(*modifier));
        f.pad(&(held.map(|(_, names)| format!("{}-", names[0])).collect::<String>() + &name))
    }
}

#[cfg(test)]
mod tests;
