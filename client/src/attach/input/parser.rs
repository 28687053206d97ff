//! Cuts what a terminal sends into keys, pastes, mouse reports and replies to our queries.
//!
//! Keys keep their bytes, so that they reach the program as they came. The sequences follow xterm's
//! "Control Sequences" and the kitty keyboard protocol. A link such as ssh may cut them anywhere, so
//! only time tells the Esc key from the start of one. The daemon answers the programs' queries, so
//! every reply from this terminal is for pterm, and one that is broken off is dropped. The fuzzer includes this file and
//! `key_event.rs`, so they use nothing else of this crate.

use std::time::Duration;

use pterm_proto::keys;
use pterm_proto::view::color;

pub const PASTE_START: &[u8] = keys::PASTE_START.as_bytes();
pub const PASTE_END: &[u8] = keys::PASTE_END.as_bytes();

pub const ESC: u8 = 0x1b;
/// Bytes that have not ended a sequence within this length are taken for keys.
const MAX_SEQUENCE: usize = 256;
/// How long Esc, or Alt with a key that also starts a sequence, waits for the rest of that sequence.
const ESCAPE_TIMEOUT: Duration = Duration::from_millis(30);
const SEQUENCE_TIMEOUT: Duration = Duration::from_millis(500);
const PASTE_TIMEOUT: Duration = Duration::from_secs(3);
/// How replies in the form of a string begin. Any other such start is a key with Alt.
#[rustfmt::skip]
const STRING_REPLIES: [&[u8]; 13] = [
    b"\x1b]4;", b"\x1b]10;", b"\x1b]11;", b"\x1b]12;", b"\x1b]52;", b"\x1bP1$r", b"\x1bP0$r", b"\x1bP1+r",
    b"\x1bP0+r", b"\x1bP>|", b"\x1bP!|", b"\x1b_Gi=", b"\x1b]7501;",
];
/// The string terminator as one byte, which some terminals send.
const ST: u8 = 0x9c;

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
    Cursor([u8; 3]),
    /// A cell's width and height.
    CellPixels(u16, u16),
    /// The terminal takes reports of a program's status (OSC 7501).
    ProgramStatus,
    /// The terminal knows mode 2027, and has it off.
    GraphemesOff,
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
        // Nothing in the middle of an overlong report is of use, so only its ends are kept.
        if !self.pasting && self.unfinished.len() > 2 * MAX_SEQUENCE {
            self.unfinished.drain(2 * MAX_SEQUENCE - 1..self.unfinished.len() - 1);
        }
        inputs
    }

    /// How long to wait for more before [`flush`](Self::flush), if something is unfinished.
    pub fn timeout(&self) -> Option<Duration> {
        match self.unfinished[..] {
            _ if self.pasting => Some(PASTE_TIMEOUT),
            [] => None,
            [ESC] | [ESC, _] => Some(ESCAPE_TIMEOUT),
            _ => Some(SEQUENCE_TIMEOUT),
        }
    }

    /// Passes on what is unfinished as a key, unless it is a report, and ends a paste that lost its end.
    pub fn flush(&mut self) -> Vec<InputEvent> {
        let rest = std::mem::take(&mut self.unfinished);
        match std::mem::take(&mut self.pasting) {
            true => vec![InputEvent::Pasted(rest), InputEvent::PasteEnd],
            false if rest.is_empty() => Vec::new(),
            false if starts_report(&rest) => vec![InputEvent::Reply(TerminalReply::Other)],
            false => vec![InputEvent::Key(rest)],
        }
    }
}

/// Whether no key starts as `bytes` do.
fn starts_report(bytes: &[u8]) -> bool {
    matches!(bytes, [ESC, b'[', b'<'..=b'?' | b'M', ..])
        || STRING_REPLIES.iter().any(|start| bytes.starts_with(start))
}

/// The input at the start of `bytes` with its length, unless it is unfinished.
fn next_input(bytes: &[u8], pasting: bool) -> Option<(InputEvent, usize)> {
    let key = |length: usize| Some((InputEvent::Key(bytes.get(..length)?.to_vec()), length));
    let dropped = |length: usize| Some((InputEvent::Reply(TerminalReply::Other), length));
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
            let limit = if starts_report(bytes) { usize::MAX } else { MAX_SEQUENCE };
            match rest.iter().take(limit).position(|byte| !(0x20..0x40).contains(byte)) {
                Some(end) if !(0x40..0x7f).contains(&rest[end]) => {
                    if starts_report(bytes) {
                        dropped(2 + end)
                    } else {
                        key(2 + end)
                    }
                }
                Some(end) if end >= MAX_SEQUENCE => dropped(3 + end),
                Some(end) => match report(&rest[..end], rest[end]).filter(|_| kind == b'[') {
                    Some(report) => Some((report, 3 + end)),
                    None => key(3 + end),
                },
                None if rest.len() >= limit => key(2),
                None => None,
            }
        }
        [ESC, b']' | b'P' | b'_', ref rest @ ..] => {
            if !STRING_REPLIES.iter().any(|start| start.iter().zip(bytes).all(|(a, b)| a == b)) {
                return key(2);
            }
            let (body, end) =
                rest.split_at(rest.iter().position(|byte| byte.is_ascii_control() || *byte == ST)?);
            let terminator = match end {
                [ESC] => return None,
                [ESC, b'\\', ..] => 2,
                [0x07 | ST | 0x18 | 0x1a, ..] => 1,
                // Another sequence or a control key has broken in.
                _ => return dropped(2 + body.len()),
            };
            Some((InputEvent::Reply(string_reply(body)), 2 + body.len() + terminator))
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
        (b"?2027;2$", b'y') => InputEvent::Reply(TerminalReply::GraphemesOff),
        ([b'6', b';', ..], b't') => {
            let pixels = |field| u16::try_from(number(parameters, field, 0)?).ok().filter(|count| *count > 0);
            let size =
                pixels(2).zip(pixels(1)).map(|(width, height)| TerminalReply::CellPixels(width, height));
            InputEvent::Reply(size.unwrap_or(TerminalReply::Other))
        }
        ([b'<', fields @ ..], b'M' | b'm') => {
            let [code, x, y] = [0, 1, 2].map(|at| number(fields, at, 0).map_or(0, |n| n.min(9999) as u16));
            let (x, y) = (x.saturating_sub(1), y.saturating_sub(1));
            InputEvent::Mouse(MouseReport { code, released: last == b'm', x, y })
        }
        ([b'<'..=b'?', ..], _) | ([_, ..], b't' | b'n' | b'y') => InputEvent::Reply(TerminalReply::Other),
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
        _ if body.len() >= MAX_SEQUENCE => None,
        ["10", spec] => color::parse(spec).map(TerminalReply::Foreground),
        ["11", spec] => color::parse(spec).map(TerminalReply::Background),
        ["7501", answer] if answer.starts_with('?') => Some(TerminalReply::ProgramStatus),
        ["12", spec] => color::parse(spec).map(TerminalReply::Cursor),
        ["4", index, spec] => {
            index.parse().ok().zip(color::parse(spec)).map(|(at, rgb)| TerminalReply::Indexed(at, rgb))
        }
        _ => body.replace(';', ":").ends_with(":1:2:3m").then_some(TerminalReply::TrueColor),
    };
    reply.unwrap_or(TerminalReply::Other)
}
