//! Noticing that lines were redrawn after someone had read them.

use pterm_proto::{Line, record};

use super::Transcript;

record! {
    /// Fingerprints of lines that were still on the screen.
    pub lenient struct Fingerprints {
        first: Line,
        lines: Vec<u32>,
    }
}

impl Fingerprints {
    /// The lines now on the screen within `range`.
    pub fn of(transcript: &mut Transcript, range: std::ops::Range<Line>) -> Self {
        let first = transcript.screen().committed().max(range.start);
        Self { first, lines: transcript.fingerprints(first, range.end - first) }
    }

    pub fn start(&self) -> Option<Line> {
        Some(self.first).filter(|_| !self.lines.is_empty())
    }

    pub fn end(&self) -> Line {
        self.first + self.lines.len() as u64
    }

    /// Forgets the lines outside `range`.
    pub fn keep(&mut self, range: std::ops::Range<Line>) {
        self.lines.truncate((range.end - self.first).try_into().unwrap_or(usize::MAX));
        let dropped = (range.start - self.first).min(self.lines.len() as u64);
        self.lines.drain(..dropped as usize);
        self.first = self.first + dropped;
    }

    /// The first of those lines that reads differently now.
    pub fn first_change(&self, transcript: &mut Transcript) -> Option<Line> {
        if self.first < transcript.history().first() {
            return None;
        }
        let now = transcript.fingerprints(self.first, self.lines.len() as u64);
        let same = self.lines.iter().zip(&now).take_while(|(then, now)| then == now).count();
        (same < self.lines.len()).then(|| self.first + same as u64)
    }
}
