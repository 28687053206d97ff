//! Which key some bytes stand for, in xterm's encodings and in kitty's.

use pterm_proto::keys::{Code, Key, Modifiers};

use super::parser::{ESC, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyEvent {
    Press(Key),
    Release(Key),
    /// Shift or its like, alone.
    Modifier,
    Unknown,
}

impl KeyEvent {
    pub fn of(bytes: &[u8]) -> Self {
        let (modifiers, text) = match bytes {
            [ESC, b'[' | b'O', parameters @ .., last] => {
                return Self::of_sequence(parameters, *last).unwrap_or(Self::Unknown);
            }
            [ESC, text @ ..] if !text.is_empty() => (Modifiers::ALT, text),
            text => (Modifiers::NONE, text),
        };
        let mut characters = str::from_utf8(text).unwrap_or_default().chars();
        match (characters.next(), characters.next()) {
            (Some(c), None) => Self::Press(Key::new(Code::Char(c), modifiers)),
            _ => Self::Unknown,
        }
    }

    /// The text that a key in kitty's encoding says it types, if it says so.
    pub fn text(bytes: &[u8]) -> Option<String> {
        let [ESC, b'[', parameters @ .., b'u'] = bytes else { return None };
        let codes = (0..).map_while(|part| number(parameters, 2, part));
        codes.map(char::from_u32).collect::<Option<String>>().filter(|text| !text.is_empty())
    }

    fn of_sequence(parameters: &[u8], last: u8) -> Option<Self> {
        let number = |field, part| number(parameters, field, part);
        // The higher bits are Caps Lock, Num Lock and their like.
        let mut modifiers = Modifiers((number(1, 0).unwrap_or(1).saturating_sub(1) & 0xf) as u8);
        let code = match (last, number(0, 0)) {
            (b'A'..=b'E', _) if parameters == b"[" => Code::F(last - b'A' + 1),
            (b'A', _) | (b'u', Some(57419)) => Code::Up,
            (b'B', _) | (b'u', Some(57420)) => Code::Down,
            (b'C', _) | (b'u', Some(57418)) => Code::Right,
            (b'D', _) | (b'u', Some(57417)) => Code::Left,
            (b'H', _) | (b'~', Some(1 | 7)) => Code::Home,
            (b'F', _) | (b'~', Some(4 | 8)) => Code::End,
            (b'M', _) | (b'u', Some(57414)) => Code::Enter,
            (b'P'..=b'S', _) => Code::F(last - b'P' + 1),
            (b'Z', _) => return Some(Self::Press(Key::new(Code::Tab, Modifiers::SHIFT))),
            (b'~', Some(2)) => Code::Insert,
            (b'~', Some(3)) => Code::Delete,
            (b'~', Some(5)) => Code::PageUp,
            (b'~', Some(6)) => Code::PageDown,
            (b'~', Some(n @ 11..=15)) => Code::F(n as u8 - 10),
            (b'~', Some(n @ 17..=21)) => Code::F(n as u8 - 11),
            (b'~', Some(n @ 23..=24)) => Code::F(n as u8 - 12),
            (b'~', Some(27)) => Code::Char(char::from_u32(number(2, 0)?)?),
            (b'u', Some(57358..=57360 | 57441..=57454)) => return Some(Self::Modifier),
            // The text counts where it is ASCII, since AltGr and 8 is `[` on a German layout.
            (b'u', _) if let Some(typed @ 0x21..0x7f) = number(2, 0) => {
                modifiers = modifiers.without(Modifiers::SHIFT);
                Code::Char(char::from_u32(typed)?)
            }
            (b'u', Some(plain)) => {
                let shifted = number(0, 1).or(number(2, 0)).filter(|_| modifiers.contains(Modifiers::SHIFT));
                // On a Cyrillic layout, Ctrl with the key in the place of `b` is still Ctrl-b.
                let latin = number(0, 2).filter(|_| plain > 0x7f);
                if shifted.is_some() && latin.is_none() {
                    modifiers = modifiers.without(Modifiers::SHIFT);
                }
                Code::Char(char::from_u32(latin.or(shifted).unwrap_or(plain))?)
            }
            _ => return None,
        };
        let key = Key::new(code, modifiers);
        Some(if number(1, 1) == Some(3) { Self::Release(key) } else { Self::Press(key) })
    }
}
