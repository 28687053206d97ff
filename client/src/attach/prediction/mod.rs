//! Showing typed text before its echo has crossed a slow link.
//!
//! Only text and Backspace are predicted. Any other key is a *barrier*: nothing typed after it shows
//! until a frame has followed it and the line is *trusted*. A shell's own prompt is trusted at once,
//! and another line once its program has echoed a key there. The kernel's echo earns no trust, since
//! it also shows a password that is typed ahead of its prompt, until the program turns it off.

mod latency;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use latency::Latency;
use pterm_proto::view::{EchoSource, Row, Typing, cells, char_width, has_agreed_width, text_width};
use tokio::time::Instant;

use super::geometry::Point;

/// How long a program may take to echo, beside the link's own delay.
const ECHO_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_PENDING: usize = 256;
const MAX_LINE_BYTES: usize = 4096;

/// What to draw over the real screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub at: Point,
    /// Text that is not confirmed yet. The cursor follows it.
    pub text: String,
    /// How many cells after the text Backspace will have erased.
    pub erased: u16,
}

/// What a frame shows of the line that is being typed.
pub struct CursorLine<'a> {
    pub row: &'a Row,
    pub cursor: Point,
    pub cols: u16,
    pub is_alternate: bool,
}

struct PendingKey {
    /// How many bytes of input end with this key.
    sent: u64,
    at: Instant,
    /// The text from the anchor on, once the key is echoed.
    line: String,
}

#[derive(Default)]
pub struct Predictor {
    latency: Latency,
    sent: u64,
    /// How many bytes of input end with the last barrier.
    barrier: u64,
    /// The last barrier may have left a shell's prompt in some other state, such as a search or vi's
    /// command mode.
    is_prompt_unsure: bool,
    has_entered_line: bool,
    /// Where the text that was typed since the barrier starts, and the columns left from there.
    anchor: Option<(Point, u16)>,
    confirmed: String,
    pending: VecDeque<PendingKey>,
    is_trusted: bool,
    /// What showed when the barrier was typed, and until when it may stay.
    held: Option<(Prediction, Instant)>,
}

impl Predictor {
    /// For a view that is asked for `now`. Its first frame gives the first measure of the link.
    pub fn new(now: Instant) -> Self {
        Self { latency: Latency::new(now), ..Self::default() }
    }

    pub fn take_input(&mut self, bytes: &[u8], now: Instant) {
        self.expire(now);
        let end = self.sent + bytes.len() as u64;
        self.latency.note_sent(end, now);
        let keys =
            str::from_utf8(bytes).ok().filter(|keys| !keys.contains('\x1b') && keys.len() <= MAX_PENDING);
        for key in keys.unwrap_or("\x1b").chars() {
            self.sent = if keys.is_some() { self.sent + key.len_utf8() as u64 } else { end };
            let mut line = self.pending.back().map_or(&self.confirmed, |key| &key.line).clone();
            let is_edit = match key {
                _ if self.pending.len() >= MAX_PENDING || line.len() >= MAX_LINE_BYTES => false,
                '\x7f' | '\x08' => line.pop().is_some(),
                _ => {
                    line.push(key);
                    char_width(key) > 0 && has_agreed_width(key)
                }
            };
            if is_edit {
                self.pending.push_back(PendingKey { sent: self.sent, at: now, line });
            } else {
                let held = self.prediction().map(|shown| (shown, self.deadline().unwrap_or(now)));
                self.start_over();
                (self.held, self.is_prompt_unsure) = (held, !matches!(key, '\r' | '\n' | '\x03'));
            }
        }
        // Enter has many spellings, and a paste may hold one.
        self.has_entered_line |= keys.is_none_or(|keys| keys.contains(['\r', '\n']));
    }

    pub fn take_frame(&mut self, line: &CursorLine<'_>, typing: Typing, now: Instant) {
        self.latency.note_received(typing.received, now);
        self.expire(now);
        let has_caught_up = typing.received >= self.barrier;
        self.held.take_if(|(held, _)| has_caught_up || held.at.y != line.cursor.y);
        if !has_caught_up {
            return;
        }
        match self.anchor.map(|(anchor, _)| (anchor, line.text_from(anchor))) {
            Some((anchor, Some(text))) if let Some(key) = self.find_echoed(typing, |line| line == text) => {
                // Behind ssh the far kernel's echo looks like a program's, but no prompt comes before it.
                let has_prompt = line.text_from(Point { x: 0, ..anchor }).is_some_and(|all| {
                    all.strip_suffix(&text).is_some_and(|prompt| !prompt.trim().is_empty())
                });
                let is_own_echo = has_prompt || line.is_alternate || !self.has_entered_line;
                self.is_trusted |= text.len() > self.confirmed.len() && is_own_echo;
                self.confirm(key);
            }
            Some((_, Some(text))) if text == self.confirmed => {}
            Some(_) => self.start_over(),
            None => {}
        }
        if self.anchor.is_none() && typing.received >= self.barrier {
            let before = line.text_from(Point { x: 0, ..line.cursor }).unwrap_or_default();
            if let Some(key) = self.find_echoed(typing, |line| !line.is_empty() && before.ends_with(line)) {
                self.confirm(key);
            }
            let x = line.cursor.x.saturating_sub(text_width(&self.confirmed));
            self.anchor = Some((Point { x, ..line.cursor }, line.cols.saturating_sub(x)));
        }
        match typing.echo {
            EchoSource::Kernel => self.is_trusted = false,
            EchoSource::Shell
                if self.anchor.is_some() && self.pending.is_empty() && !self.is_prompt_unsure =>
            {
                self.is_trusted = true
            }
            EchoSource::Shell | EchoSource::Program => {}
        }
    }

    pub fn prediction(&self) -> Option<Prediction> {
        let Some(((anchor, room), key)) = self.anchor.zip(self.pending.back()).filter(|_| self.is_trusted)
        else {
            return self.held.as_ref().map(|(held, _)| held.clone());
        };
        let same = key.line.chars().zip(self.confirmed.chars()).take_while(|(a, b)| a == b);
        let (kept, text) = key.line.split_at(same.map(|(c, _)| c.len_utf8()).sum());
        let (at, width) = (Point { x: anchor.x + text_width(kept), ..anchor }, text_width(&key.line));
        let erased = text_width(&self.confirmed).saturating_sub(width);
        (self.latency.is_slow() && width < room).then(|| Prediction { at, text: text.into(), erased })
    }

    /// When what is drawn must go, unless a frame confirms it first.
    pub fn deadline(&self) -> Option<Instant> {
        let oldest = self.oldest_deadline().filter(|_| self.is_trusted && self.latency.is_slow());
        oldest.or(self.held.as_ref().map(|(_, until)| *until))
    }

    pub fn expire(&mut self, now: Instant) {
        self.held.take_if(|(_, until)| *until <= now);
        if self.oldest_deadline().is_some_and(|deadline| deadline <= now) {
            self.start_over();
            self.is_prompt_unsure = true;
        }
    }

    /// Each frame waits for the last one's acknowledgement, so an echo may take two round trips.
    fn oldest_deadline(&self) -> Option<Instant> {
        self.pending.front().map(|key| key.at + 3 * self.latency.round_trip() + ECHO_TIMEOUT)
    }

    /// The last pending key that the daemon had, and whose line `is_shown`.
    fn find_echoed(&self, typing: Typing, is_shown: impl Fn(&str) -> bool) -> Option<usize> {
        self.pending.iter().rposition(|key| key.sent <= typing.received && is_shown(&key.line))
    }

    fn confirm(&mut self, index: usize) {
        self.confirmed = self.pending.drain(..=index).next_back().map(|key| key.line).unwrap_or_default();
    }

    /// Makes all input so far a barrier.
    fn start_over(&mut self) {
        (self.barrier, self.anchor, self.is_trusted) = (self.sent, None, false);
        self.confirmed.clear();
        self.pending.clear();
    }
}

impl CursorLine<'_> {
    /// The text from `start` up to the cursor, unless the cursor is not after it in its row.
    fn text_from(&self, start: Point) -> Option<String> {
        if start.y != self.cursor.y || start.x > self.cursor.x {
            return None;
        }
        let all = self.row.0.iter().flat_map(|span| cells(&span.text, &span.style));
        let (mut text, mut col) = (String::new(), 0);
        for (cell, width) in all.chain(std::iter::repeat((" ", 1))) {
            if col >= self.cursor.x {
                break;
            }
            text.push_str(if col >= start.x { cell } else { "" });
            col += width;
        }
        Some(text)
    }
}
