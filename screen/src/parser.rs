//! Cuts a program's output into text, controls and sequences, after the DEC parser of vt100.net.
//!
//! The `vte` crate does not fit here: its state cannot be stored, it holds an OSC of any length,
//! and what it makes of UTF-8 depends on where a read ends.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::terminal::Terminal;

/// An escape or control sequence with this many bytes before its last is ignored.
pub const MAX_SEQUENCE: usize = 256;
/// An OSC or DCS string with this many bytes is ignored, and also ends at a line feed.
pub const MAX_STRING: usize = 1 << 20;

/// A program that believes it runs in tmux wraps sequences for the terminal in a DCS that starts so,
/// and doubles each ESC. The body is read as any output, where a doubled ESC counts as one.
const TMUX_PASSTHROUGH: &[u8] = b"tmux;";

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutputParser {
    state: ParserState,
    /// The body of the sequence so far, or the start of a character.
    held: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum ParserState {
    #[default]
    Ground,
    Character,
    Escape,
    Csi,
    Osc,
    Dcs,
    /// SOS, PM or APC, which mean nothing here.
    OtherString,
}

/// A control sequence: `ESC [`, marker, parameters, intermediates, action.
pub struct Csi<'a> {
    /// One of `<=>?`, or 0.
    pub marker: u8,
    pub params: &'a [u8],
    pub intermediates: &'a [u8],
    pub action: u8,
}

impl<'a> Csi<'a> {
    fn new(body: &'a [u8], action: u8) -> Self {
        let (marker, body) = match body {
            [marker @ b'<'..=b'?', rest @ ..] => (*marker, rest),
            _ => (0, body),
        };
        let len = body.iter().take_while(|byte| (b'0'..=b';').contains(byte)).count();
        Self { marker, params: &body[..len], intermediates: &body[len..], action }
    }

    pub fn numbers(&self) -> impl Iterator<Item = u16> + 'a {
        self.params.split(|byte| *byte == b';').map(number)
    }

    /// The parameter at `index`, or 0.
    pub fn get(&self, index: usize) -> u16 {
        self.numbers().nth(index).unwrap_or(0)
    }

    /// The parameter at `index`, where none and 0 mean 1.
    pub fn count(&self, index: usize) -> u16 {
        self.get(index).max(1)
    }
}

/// The number that `digits` start with, or 0.
pub fn number(digits: &[u8]) -> u16 {
    let digits = digits.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold(0, |sum: u16, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

impl OutputParser {
    pub fn is_idle(&self) -> bool {
        self.state == ParserState::Ground
    }

    pub fn advance(&mut self, mut bytes: &[u8], terminal: &mut Terminal) {
        // One check of all the bytes is quicker than one for each word between sequences.
        let checked = simdutf8::basic::from_utf8(bytes).unwrap_or_default();
        while let Some(&byte) = bytes.first() {
            let used = match self.state {
                ParserState::Ground => self.ground(bytes, checked, terminal),
                ParserState::Character => self.character(byte, terminal),
                ParserState::Escape | ParserState::Csi => {
                    self.sequence(byte, terminal);
                    1
                }
                ParserState::Osc | ParserState::Dcs | ParserState::OtherString => {
                    self.string(bytes, terminal)
                }
            };
            bytes = &bytes[used..];
        }
    }

    fn enter(&mut self, state: ParserState) {
        self.state = state;
        self.held.clear();
    }

    fn ground(&mut self, bytes: &[u8], checked: &str, terminal: &mut Terminal) -> usize {
        match bytes {
            // Full-screen programs send this with each reset of the pen.
            [ESC, b'(', b'B', ..] => {
                terminal.escape(b"(", b'B');
                3
            }
            [ESC, rest @ ..] => {
                // Most control sequences come whole, and need no copy.
                if let [b'[', rest @ ..] = rest
                    && let Some(len) = rest.iter().take(MAX_SEQUENCE).position(|b| !(b' '..=b'?').contains(b))
                    && let action @ b'@'..=b'~' = rest[len]
                {
                    terminal.csi(&Csi::new(&rest[..len], action));
                    return len + 3;
                }
                self.enter(ParserState::Escape);
                1
            }
            [control @ (..b' ' | 0x7f), ..] => {
                terminal.control(*control);
                1
            }
            _ => self.text(bytes, checked, terminal),
        }
    }

    /// `checked` ends with `bytes`, or else is empty.
    fn text(&mut self, bytes: &[u8], checked: &str, terminal: &mut Terminal) -> usize {
        let mut len = skip_text(bytes, 0);
        while bytes.get(len) == Some(&0xc2) {
            len = skip_text(bytes, len + 1);
        }
        let start = checked.len().checked_sub(bytes.len());
        if let Some(text) = start.and_then(|start| checked.get(start..start + len)) {
            terminal.print(text);
            return len;
        }
        let mut left = bytes.len();
        for chunk in bytes[..len].utf8_chunks() {
            terminal.print(chunk.valid());
            left -= chunk.valid().len() + chunk.invalid().len();
            match str::from_utf8(chunk.invalid()) {
                Ok(_) => {}
                Err(error) if left == 0 && error.error_len().is_none() => {
                    self.enter(ParserState::Character);
                    self.held.extend_from_slice(chunk.invalid());
                }
                Err(_) => terminal.print("\u{fffd}"),
            }
        }
        len
    }

    fn character(&mut self, byte: u8, terminal: &mut Terminal) -> usize {
        self.held.push(byte);
        let (text, used) = match str::from_utf8(&self.held) {
            Ok(text) => (text, 1),
            Err(error) if error.error_len().is_none() => return 1,
            Err(_) => ("\u{fffd}", 0),
        };
        terminal.print(text);
        self.enter(ParserState::Ground);
        used
    }

    fn sequence(&mut self, byte: u8, terminal: &mut Terminal) {
        let is_opening = self.state == ParserState::Escape && self.held.is_empty();
        let last_of_body = if self.state == ParserState::Csi { b'?' } else { b'/' };
        match byte {
            ESC => self.enter(ParserState::Escape),
            CAN | SUB => self.enter(ParserState::Ground),
            ..b' ' => terminal.control(byte),
            0x7f.. => {}
            b'[' if is_opening => self.enter(ParserState::Csi),
            b']' if is_opening => self.enter(ParserState::Osc),
            b'P' if is_opening => self.enter(ParserState::Dcs),
            b'X' | b'^' | b'_' if is_opening => self.enter(ParserState::OtherString),
            _ if byte <= last_of_body => self.held.extend((self.held.len() < MAX_SEQUENCE).then_some(byte)),
            _ => {
                match self.state {
                    _ if self.held.len() >= MAX_SEQUENCE => {}
                    ParserState::Csi => terminal.csi(&Csi::new(&self.held, byte)),
                    _ => terminal.escape(&self.held, byte),
                }
                self.enter(ParserState::Ground);
            }
        }
    }

    /// Any ESC ends a string. The backslash that makes it ST is then a sequence with no effect.
    fn string(&mut self, bytes: &[u8], terminal: &mut Terminal) -> usize {
        if self.state == ParserState::Dcs
            && let Some(wanted @ [next, ..]) = TMUX_PASSTHROUGH.strip_prefix(&self.held[..])
            && bytes[0] == *next
        {
            match wanted {
                [_] => self.enter(ParserState::Ground),
                _ => self.held.push(*next),
            }
            return 1;
        }
        let mut len = skip_text(bytes, 0);
        while bytes.get(len) >= Some(&b' ') {
            len = skip_text(bytes, len + 1);
        }
        let room = MAX_STRING.saturating_sub(self.held.len());
        self.held.extend_from_slice(&bytes[..len.min(room)]);
        let is_too_long = self.held.len() >= MAX_STRING;
        match bytes.get(len) {
            None => return len,
            Some(&end) if end == ESC || end == BEL && self.state == ParserState::Osc => {
                let body = take(&mut self.held);
                match self.state {
                    _ if is_too_long => {}
                    ParserState::Osc => terminal.osc(&body, if end == BEL { "\x07" } else { "\x1b\\" }),
                    ParserState::Dcs => terminal.dcs(&body),
                    _ => {}
                }
                self.enter(if end == ESC { ParserState::Escape } else { ParserState::Ground });
            }
            Some(&(CAN | SUB)) => *self = Self::default(),
            Some(b'\n') if is_too_long => {
                *self = Self::default();
                return len;
            }
            Some(_) => {}
        }
        len + 1
    }
}

/// The first place from `at` on with a C0 control, DEL, or the byte that C1 controls start with.
#[inline]
pub fn skip_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Sets the top bit of the first byte that is less than `limit`, and of none before it.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
    while let Some(word) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        let found = below(word, 0x20) | below(word ^ (ONES * 0x7f), 1) | below(word ^ (ONES * 0xc2), 1);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| !matches!(byte, ..0x20 | 0x7f | 0xc2)).count()
}
