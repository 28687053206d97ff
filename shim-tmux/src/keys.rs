//! Keys by tmux's names. These are fewer than pterm's own, and the difference matters: `send-keys` types
//! a word such as `Return` or `a-b` letter by letter.

use pterm_proto::keys::{Code, Key, Modifiers};

/// Each key's names, with the one that tmux prints first.
const NAMES: [(Code, &str); 15] = [
    (Code::Char(' '), "Space"),
    (Code::Enter, "Enter KPEnter"),
    (Code::Tab, "Tab"),
    (Code::Backspace, "BSpace"),
    (Code::Esc, "Escape"),
    (Code::Up, "Up"),
    (Code::Down, "Down"),
    (Code::Left, "Left"),
    (Code::Right, "Right"),
    (Code::Home, "Home"),
    (Code::End, "End"),
    (Code::Insert, "IC Insert"),
    (Code::Delete, "DC Delete"),
    (Code::PageUp, "PPage PageUp PgUp"),
    (Code::PageDown, "NPage PageDown PgDn"),
];

const MODIFIERS: [(Modifiers, &str); 3] =
    [(Modifiers::CTRL, "C-"), (Modifiers::ALT, "M-"), (Modifiers::SHIFT, "S-")];

/// How the names start that tmux lets one bind, but that are no keys of a keyboard.
const NOT_KEYS: [&str; 9] =
    ["Mouse", "Wheel", "SecondClick", "DoubleClick", "TripleClick", "Focus", "Paste", "User", "Any"];

pub fn parse(text: &str) -> Option<Key> {
    if let Some(digits) = text.strip_prefix("0x") {
        return Some(Code::Char(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?).into());
    }
    let (modifiers, name) = split_modifiers(text);
    if name.eq_ignore_ascii_case("BTab") {
        return Some(Key::new(Code::Tab, modifiers | Modifiers::SHIFT));
    }
    let is_named = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let keypad = name.strip_prefix("KP").filter(|key| "0123456789/*-+.".contains(key));
    let code = match keypad.unwrap_or(name).parse::<char>() {
        Ok(c) if modifiers.contains(Modifiers::CTRL) => Code::Char(c.to_ascii_lowercase()),
        Ok(c) => Code::Char(c),
        Err(_) => match NAMES.iter().find(|(_, names)| is_named(names)) {
            Some((code, _)) => *code,
            None => (1..=12).find(|n| is_named(&format!("F{n}"))).map(Code::F)?,
        },
    };
    Some(Key::new(code, modifiers))
}

fn split_modifiers(mut name: &str) -> (Modifiers, &str) {
    let mut modifiers = Modifiers::NONE;
    if name.len() > 1 && name.starts_with('^') {
        (modifiers, name) = (Modifiers::CTRL, &name[1..]);
    }
    while let Some((start, rest)) = name.split_at_checked(2).filter(|(_, rest)| !rest.is_empty())
        && let Some((modifier, _)) = MODIFIERS.iter().find(|(_, known)| known.eq_ignore_ascii_case(start))
    {
        (modifiers, name) = (modifiers | *modifier, rest);
    }
    (modifiers, name)
}

/// The one spelling of anything that tmux can bind, or of `None`.
pub fn canonical(text: &str) -> Option<String> {
    let Some(Key { code, modifiers }) = parse(text) else {
        let is_known = NOT_KEYS.iter().any(|start| split_modifiers(text).1.starts_with(start));
        return if text.eq_ignore_ascii_case("None") {
            Some("None".into())
        } else {
            is_known.then(|| text.into())
        };
    };
    let named = NAMES.iter().find(|(known, _)| *known == code).and_then(|(_, names)| names.split(' ').next());
    let (modifiers, name) = match (code, named) {
        (Code::Tab, _) if modifiers.contains(Modifiers::SHIFT) => {
            (modifiers.without(Modifiers::SHIFT), "BTab".into())
        }
        (Code::F(number), _) => (modifiers, format!("F{number}")),
        (Code::Char(c @ 'A'..='Z'), _) if modifiers.contains(Modifiers::CTRL) => {
            (modifiers | Modifiers::SHIFT, c.to_ascii_lowercase().into())
        }
        (Code::Char(c), None) => (modifiers, c.into()),
        (_, named) => (modifiers, named?.into()),
    };
    let held = MODIFIERS.iter().filter(|(modifier, _)| modifiers.contains(*modifier));
    Some(held.map(|(_, prefix)| *prefix).chain([&*name]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_has_one_spelling_which_pterm_reads_as_the_same_key() {
        let spellings = [
            ("^A", "C-a"),
            ("m-c-LEFT", "C-M-Left"),
            ("PgUp", "PPage"),
            ("s-tab", "BTab"),
            ("C--", "C--"),
            ("0x20", "Space"),
        ];
        for (text, expected) in spellings {
            assert_eq!(canonical(text).as_deref(), Some(expected));
            assert_eq!(expected.parse().ok(), parse(text));
        }
    }

    #[test]
    fn a_word_that_only_pterm_takes_for_a_key_is_text() {
        for text in ["Return", "Esc", "a-b", "Ctrl+c", "<Up>", "F13", "", "C-", "KP"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
