//! Reading and writing the names of keys, as tmux and as keyboards spell them.

use std::fmt;
use std::str::FromStr;

use super::{Code, KEYS, Key, Modifiers, single};
use crate::text::did_you_mean;
use crate::{Error, ErrorCode, Result};

/// Each modifier's names, its own first.
const MODIFIERS: [(Modifiers, &[&str]); 4] = [
    (Modifiers::CTRL, &["C", "Ctrl", "Control"]),
    (Modifiers::ALT, &["M", "Alt", "Meta", "A", "Option", "Opt"]),
    (Modifiers::SUPER, &["Super", "Cmd", "Win"]),
    (Modifiers::SHIFT, &["S", "Shift"]),
];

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
