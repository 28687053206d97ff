//! What waits read from a screen, worked out once for each change however many of them look.

use std::sync::Arc;

use pterm_screen::{Position, Screen};

use crate::store::history::fingerprint;

#[derive(Default)]
pub struct ScreenCache {
    /// The version of the transcript that the values belong to.
    version: u64,
    position: Option<Position>,
    open_lines: Option<Arc<[u8]>>,
    text: Option<Arc<[String]>>,
    fingerprints: Option<Vec<u32>>,
}

impl ScreenCache {
    /// Forgets the values, unless they are those of `version`.
    pub fn at(&mut self, version: u64) -> &mut Self {
        if self.version != version {
            *self = Self { version, ..Self::default() };
        }
        self
    }

    pub fn fill(&mut self, screen: &mut Screen) {
        drop((self.text(screen), self.position(screen)));
        self.fingerprints(screen);
    }

    pub fn is_full(&self) -> bool {
        self.position.is_some() && self.fingerprints.is_some() && self.text.is_some()
    }

    pub fn position(&mut self, screen: &mut Screen) -> Position {
        *self.position.get_or_insert_with(|| screen.position())
    }

    pub fn open_lines(&mut self, screen: &mut Screen) -> Arc<[u8]> {
        self.open_lines.get_or_insert_with(|| screen.open_lines().into()).clone()
    }

    /// One for each of the open lines.
    pub fn fingerprints(&mut self, screen: &mut Screen) -> &[u32] {
        let lines = self.open_lines(screen);
        let lines = lines.split_inclusive(|byte| *byte == b'\n');
        self.fingerprints.get_or_insert_with(|| lines.map(fingerprint).collect())
    }

    /// The rows that show, without styles and trailing blanks.
    pub fn text(&mut self, screen: &mut Screen) -> Arc<[String]> {
        let text = || {
            let mut rows = Vec::new();
            screen.visit_rows(|_, row| rows.push(row.text().trim_end_matches(' ').to_owned()));
            rows.into()
        };
        self.text.get_or_insert_with(text).clone()
    }
}
