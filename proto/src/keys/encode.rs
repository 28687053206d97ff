//! The bytes that a terminal sends for a key.
//!
//! They follow xterm's "PC-Style Function Keys" and modifyOtherKeys, and the kitty keyboard
//! protocol. They depart from kitty in one way: a key is only pressed, never released.

use super::{Code, Form, KEYS, Key, Modifiers, SHIFTED, UNSHIFTED, single, swap};
use crate::view::Modes;

/// The brackets around a paste, for a program that asked for them.
pub const PASTE_START: &str = "\x1b[200~";
pub const PASTE_END: &str = "\x1b[201~";

/// The flags of the kitty keyboard protocol that change what a press sends.
const DISAMBIGUATE: u8 = 1;
pub const ALTERNATE_KEYS: u8 = 4;
pub const ALL_KEYS: u8 = 8;
const ASSOCIATED_TEXT: u8 = 16;

impl Modifiers {
    fn parameter(self) -> u16 {
        u16::from(self.0) + 1
    }
}

impl Key {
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
        if self.code == Code::Tab
            && (self.modifiers == Modifiers::SHIFT || (has(Modifiers::SHIFT) && level == 0))
        {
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
