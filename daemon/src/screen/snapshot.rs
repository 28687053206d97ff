//! A screen as bytes: a version, then a record that later releases may extend.

use std::ops::Range;

use pterm_proto::view::Modes;
use pterm_proto::{Line, Size, record};

use super::emulator::Emulator;
use super::grid::{Grid, RowState};
use super::lazy::Lazy;
use super::parser::Parser;
use super::scribe::Scribe;
use super::terminal::{Cursor, Margins, Page, Settings, Terminal};

const VERSION: u8 = 1;

record! {
    lenient struct Snapshot {
        size: Size,
        margins: (Range<u16>, Range<u16>),
        settings: Settings,
        scribe: Scribe,
        main: StoredPage,
        alternate: Option<StoredPage>,
        parser: Parser,
        lazy: Option<Lazy>,
    }

    lenient struct StoredPage {
        picture: Vec<RowState>,
        cursor: Cursor,
        saved: Cursor,
    }
}

/// A snapshot, with what can be asked of a screen without waking it.
pub struct Sleeper {
    pub snapshot: Box<[u8]>,
    pub size: Size,
    pub committed: Line,
    pub title: String,
    pub modes: Modes,
    pub synchronizing: bool,
}

impl Sleeper {
    pub fn new(emulator: &mut Emulator) -> Self {
        let stored = Snapshot::of(emulator);
        Self::describe(stored.encode().into(), stored)
    }

    pub fn from_snapshot(snapshot: &[u8]) -> Option<Self> {
        Some(Self::describe(snapshot.into(), Snapshot::decode(snapshot)?))
    }

    fn describe(snapshot: Box<[u8]>, stored: Snapshot) -> Self {
        let Settings { title, modes, synchronizing, .. } = stored.settings;
        Self {
            snapshot,
            size: stored.size,
            committed: stored.scribe.committed(),
            title,
            modes,
            synchronizing,
        }
    }

    pub fn wake(&self) -> Emulator {
        Snapshot::decode(&self.snapshot)
            .map_or_else(|| Emulator::new(self.size, self.committed), Snapshot::revive)
    }
}

impl Emulator {
    pub fn snapshot(&mut self) -> Vec<u8> {
        Snapshot::of(self).encode()
    }
}

impl Snapshot {
    fn of(Emulator { parser, lazy, terminal }: &mut Emulator) -> Self {
        let shown = StoredPage::of(&mut terminal.page);
        let (main, alternate) = match &mut terminal.hidden {
            Some(main) => (StoredPage::of(main), Some(shown)),
            None => (shown, None),
        };
        Self {
            size: terminal.size(),
            margins: (terminal.margins.rows.clone(), terminal.margins.cols.clone()),
            settings: terminal.settings.clone(),
            scribe: terminal.scribe.clone(),
            main,
            alternate,
            parser: parser.clone(),
            lazy: lazy.clone(),
        }
    }

    fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION]).unwrap_or_default()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let stored: Self = postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()?;
        let (size, (rows, cols)) = (stored.size, &stored.margins);
        let fits = |margins: &Range<u16>, all| margins.len() >= 2 && margins.end <= all;
        (size == size.clamped() && fits(rows, size.rows) && fits(cols, size.cols)).then_some(stored)
    }

    fn revive(self) -> Emulator {
        let main = self.main.revive(self.size, true);
        let (page, hidden) = match self.alternate {
            Some(alternate) => (alternate.revive(self.size, false), Some(main)),
            None => (main, None),
        };
        let terminal = Terminal {
            page,
            hidden,
            margins: Margins { rows: self.margins.0, cols: self.margins.1 },
            settings: self.settings,
            scribe: self.scribe,
            replies: Vec::new(),
            events: Vec::new(),
        };
        Emulator { parser: self.parser, lazy: self.lazy, terminal }
    }
}

impl StoredPage {
    fn of(page: &mut Page) -> Self {
        Self { picture: page.grid.picture(), cursor: page.cursor.clone(), saved: page.saved.clone() }
    }

    fn revive(mut self, size: Size, has_history: bool) -> Page {
        self.cursor.keep_within(size);
        self.saved.keep_within(size);
        Page {
            grid: Grid::from_picture(size, has_history, self.picture),
            cursor: self.cursor,
            saved: self.saved,
        }
    }
}
