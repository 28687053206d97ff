//! Telling what a program has newly drawn from what it had on the screen before the input.
//!
//! Agent CLIs and editors draw their whole screen again for each key. So each line that showed at the input
//! cancels one line of the same text afterwards, wherever that stands by then.

use std::collections::HashMap;
use std::time::Duration;

use memchr::memmem;
use tokio::time::Instant;

use crate::session::{Session, Stream};

/// A screen that has stood for this long was not caught in the midst of being drawn.
const STILL: Duration = Duration::from_millis(100);
/// How much of the raw output after the input is searched for an erasure of the screen.
const MAX_SCANNED: usize = 64 << 10;

/// How often each text is yet to be cancelled.
#[derive(Clone, Default)]
pub struct OldLines(HashMap<Vec<u8>, usize>);

impl OldLines {
    pub fn new<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut counts = HashMap::new();
        for line in lines.map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty()) {
            *counts.entry(line.into()).or_default() += 1;
        }
        Self(counts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, line: &[u8]) -> bool {
        self.0.contains_key(line.trim_ascii_end())
    }

    /// Whether `line` is an old one, which it then uses up.
    pub fn take(&mut self, line: &[u8]) -> bool {
        self.0.get_mut(line.trim_ascii_end()).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

/// What the main screen showed at the input.
#[derive(Clone)]
pub struct MainScreen {
    /// The old lines that the search has yet to meet.
    pub old: OldLines,
    /// The text that stood before the cursor.
    pub prompt: Vec<u8>,
    /// How many bytes of output there had been.
    pub offset: u64,
}

/// The rows of a full-screen program, from one look to the next.
#[derive(Default)]
pub struct FullScreen {
    old: OldLines,
    last_look: Option<(OldLines, Instant)>,
}

impl FullScreen {
    pub fn new(old: OldLines) -> Self {
        Self { old, last_look: None }
    }

    /// Blanks the rows that are old. One that was off the screen for a while is new when it comes back.
    pub fn blank_old(&mut self, rows: &mut [String]) {
        if self.old.is_empty() {
            return;
        }
        let look = (OldLines::new(rows.iter().map(String::as_bytes)), Instant::now());
        if let Some((last, _)) = self.last_look.replace(look).filter(|(_, at)| at.elapsed() >= STILL) {
            self.old
                .0
                .iter_mut()
                .for_each(|(text, count)| *count = last.0.get(text).map_or(0, |shown| *shown.min(count)));
        }
        let mut old = self.old.clone();
        rows.iter_mut().filter(|row| old.take(row.as_bytes())).for_each(String::clear);
    }
}

/// Whether the program has erased the screen since this offset of its output.
///
/// The history keeps what is erased, and so gets another copy of the old lines each time.
pub fn has_erased_since(session: &mut Session, offset: u64) -> bool {
    let (_, output) = session.transcript_mut().journal(Stream::Output).read(offset, MAX_SCANNED);
    [&b"\x1b[2J"[..], b"\x1b[H\x1b[J"].iter().any(|erasure| memmem::find(&output, erasure).is_some())
}
