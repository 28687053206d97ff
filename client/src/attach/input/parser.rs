//! Cuts what a terminal sends into keys, pastes, mouse reports and replies to our queries.
//!
//! Keys keep their bytes, so that they reach the program as they came. The sequences follow xterm's
//! "Control Sequences" and the kitty keyboard protocol. The fuzzer includes this file and
//! `key_event.rs`, so they use nothing else of this crate.

use std::time::Duration;

use pterm_proto::keys;
use pterm_proto::view::color;

pub const PASTE_START: &[u8] = keys::PASTE_START.as_bytes();
pub const PASTE_END: &[u8] = keys::PASTE_END.as_bytes();

pub const ESC: u8 = 0x1b;
/// Bytes that have not ended a sequence within this length are taken for keys.
const MAX_SEQUENCE: usize = 256;
/// A read this long may have been cut anywhere by a buffer's size.
const LONG_READ: usize = 1024;
/// How the string replies to our queries begin.
const REPLIES: [&[u8]; 5] = [b"\x1b]10;", b"\x1b]11;", b"\x1b]4;", b"\x1bP1$r", b"\x1bP0$r"];

#[derive(Clone, Debug, PartialEq)]
pub enum InputEvent {
    /// Characters, none of them a control.
    Text(Vec<u8>),
    /// One control character or escape sequence.
    Key(Vec<u8>),
    PasteStart,
    Pasted(Vec<u8>),
    PasteEnd,
    Mouse(MouseReport),
    Focus(bool),
    Reply(TerminalReply),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MouseReport {
    /// The button, the modifiers and the motion flag, as xterm packs them.
    pub code: u16,
    pub released: bool,
    /// The column and the row count from 0.
    pub x: u16,
    pub y: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TerminalReply {
    Foreground([u8; 3]),
    Background([u8; 3]),
    Indexed(u8, [u8; 3]),
    /// The terminal kept the RGB colour that it was given.
    TrueColor,
    /// The device attributes, which every terminal sends.
    Attributes,
    ThemeChanged,
    /// The terminal knows the kitty keyboard protocol.
    KittyKeys,
    /// A reply that pterm has no use for.
    Other,
}

#[derive(Default)]
pub struct InputParser {
    /// The start of something whose end has not come.
    unfinished: Vec<u8>,
    pasting: bool,
}

impl InputParser {
    /// Takes the bytes of one read.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<InputEvent> {
        self.unfinished.extend_from_slice(bytes);
        let (mut inputs, mut taken) = (Vec::new(), 0);
        while let Some((input, length)) = next_input(&self.unfinished[taken..], self.pasting) {
            self.pasting = matches!(input, InputEvent::PasteStart | InputEvent::Pasted(_));
            inputs.push(input);
            taken += length;
        }
        self.unfinished.drain(..taken);
        // A terminal writes a sequence at once, so an escape that ends a read is the key.
        if self.unfinished == [ESC] && !self.pasting && (1..LONG_READ).contains(&bytes.len()) {
            inputs.extend(self.give_up());
        }
        inputs
    }

    /// How long to wait for more before [`give_up`](Self::give_up), if something is unfinished.
    pub fn patience(&self) -> Option<Duration> {
        match self.unfinished.len() {
            _ if self.pasting => Some(Duration::from_secs(3)),
            0 => None,
            // Alt with `[`, `]`, `O` or `P` looks like this, and nothing more will come.
            1 | 2 => Some(Duration::from_millis(25)),
            _ => Some(Duration::from_millis(500)),
        }
    }

    /// Passes on what is unfinished as it is, and ends a paste that lost its end.
    pub fn give_up(&mut self) -> Vec<InputEvent> {
        let rest = std::mem::take(&mut self.unfinished);
        match (std::mem::take(&mut self.pasting), rest.is_empty()) {
            (true, _) => vec![InputEvent::Pasted(rest), InputEvent::PasteEnd],
            (false, false) => vec![InputEvent::Key(rest)],
            (false, true) => Vec::new(),
        }
    }
}

/// The input at the start of `bytes` with its length, unless it is unfinished.
fn next_input(bytes: &[u8], pasting: bool) -> Option<(InputEvent, usize)> {
    let key = |length: usize| Some((InputEvent::Key(bytes.get(..length)?.to_vec()), length));
    match *bytes {
        [] => None,
        _ if bytes.starts_with(PASTE_END) => Some((InputEvent::PasteEnd, PASTE_END.len())),
        _ if pasting => {
            let may_end = |&at: &usize| bytes[at..].iter().zip(PASTE_END).all(|(a, b)| a == b);
            let length = (0..bytes.len()).filter(|&at| bytes[at] == ESC).find(may_end).unwrap_or(bytes.len());
            (length > 0).then(|| (InputEvent::Pasted(bytes[..length].to_vec()), length))
        }
        [ESC] => None,
        [ESC, ESC, ..] => key(1),
        [ESC, b'[', b'M', ref report @ ..] => {
            let [code, x, y] = report.first_chunk()?.map(|byte| u16::from(byte.saturating_sub(32)));
            let (x, y) = (x.saturating_sub(1), y.saturating_sub(1));
            Some((InputEvent::Mouse(MouseReport { code, released: code & 0b1110_0011 == 3, x, y }), 6))
        }
        // The Linux console's F1 to F5.
        [ESC, b'[', b'[', b'A'..=b'E', ..] => key(4),
        [ESC, b'[', b'['] => None,
        [ESC, kind @ (b'[' | b'O'), ref rest @ ..] => {
            match rest.iter().take(MAX_SEQUENCE).position(|byte| !(0x20..0x40).contains(byte)) {
                Some(end) if !(0x40..0x7f).contains(&rest[end]) => key(2 + end),
                Some(end) => match report(&rest[..end], rest[end]).filter(|_| kind == b'[') {
                    Some(report) => Some((report, 3 + end)),
                    None => key(3 + end),
                },
                None if rest.len() >= MAX_SEQUENCE => key(2),
                None => None,
            }
        }
        [ESC, b']' | b'P', ref rest @ ..] => {
            if !REPLIES.iter().any(|start| start.iter().zip(bytes).all(|(a, b)| a == b)) {
                return key(2);
            }
            match rest.iter().take(MAX_SEQUENCE).position(u8::is_ascii_control).map(|end| rest.split_at(end))
            {
                Some((body, [0x07, ..])) => Some((InputEvent::Reply(string_reply(body)), body.len() + 3)),
                Some((body, [ESC, b'\\', ..])) => {
                    Some((InputEvent::Reply(string_reply(body)), body.len() + 4))
                }
                Some((_, [ESC])) => None,
                None if rest.len() < MAX_SEQUENCE => None,
                _ => key(2),
            }
        }
        [ESC, ref rest @ ..] => key(1 + character_length(rest)?),
        [first, ..] if first.is_ascii_control() => key(1),
        _ => {
            let mut length = 0;
            while bytes.get(length).is_some_and(|byte| !byte.is_ascii_control())
                && let Some(more) = character_length(&bytes[length..])
            {
                length += more;
            }
            (length > 0).then(|| (InputEvent::Text(bytes[..length].to_vec()), length))
        }
    }
}

/// The length of the first character, unless it is unfinished. A byte that is not UTF-8 stands alone.
pub fn character_length(bytes: &[u8]) -> Option<usize> {
    let length = match bytes.first()? {
        0xc2..0xe0 => 2,
        0xe0..0xf0 => 3,
        0xf0..0xf5 => 4,
        _ => return Some(1),
    };
    if bytes.iter().take(length).skip(1).any(|byte| byte & 0xc0 != 0x80) {
        return Some(1);
    }
    (bytes.len() >= length).then_some(length)
}

/// What a control sequence reports, unless it is a key.
fn report(parameters: &[u8], last: u8) -> Option<InputEvent> {
    Some(match (parameters, last) {
        (b"200", b'~') => InputEvent::PasteStart,
        (b"", b'I' | b'O') => InputEvent::Focus(last == b'I'),
        ([b'?', ..], b'c') => InputEvent::Reply(TerminalReply::Attributes),
        ([b'?', ..], b'u') => InputEvent::Reply(TerminalReply::KittyKeys),
        (b"?997;1" | b"?997;2", b'n') => InputEvent::Reply(TerminalReply::ThemeChanged),
        ([b'<', fields @ ..], b'M' | b'm') => {
            let [code, x, y] = [0, 1, 2].map(|at| number(fields, at, 0).map_or(0, |n| n.min(9999) as u16));
            let (x, y) = (x.saturating_sub(1), y.saturating_sub(1));
            InputEvent::Mouse(MouseReport { code, released: last == b'm', x, y })
        }
        _ => return None,
    })
}

/// One part, between colons, of one field, between semicolons.
pub fn number(parameters: &[u8], field: usize, part: usize) -> Option<u32> {
    str::from_utf8(parameters).ok()?.split(';').nth(field)?.split(':').nth(part)?.parse().ok()
}

fn string_reply(body: &[u8]) -> TerminalReply {
    let body = String::from_utf8_lossy(body);
    let reply = match body.split(';').collect::<Vec<_>>()[..] {
        ["10", spec] => color::parse(spec).map(TerminalReply::Foreground),
        ["11", spec] => color::parse(spec).map(TerminalReply::Background),
        ["4", index, spec] => {
            index.parse().ok().zip(color::parse(spec)).map(|(at, rgb)| TerminalReply::Indexed(at, rgb))
        }
        _ => body.replace(';', ":").ends_with(":1:2:3m").then_some(TerminalReply::TrueColor),
    };
    reply.unwrap_or(TerminalReply::Other)
}
