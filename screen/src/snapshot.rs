//! A screen as bytes: a version, then a record that later releases may extend.

use std::mem::take;
use std::ops::Range;

use pterm_proto::view::Modes;
use pterm_proto::{Line, Size, record};

use super::assembler::LineAssembler;
use super::emulator::Emulator;
use super::grid::{Grid, RowState};
use super::lazy::LazyLines;
use super::osc::Selections;
use super::parser::OutputParser;
use super::terminal::{CursorState, Margins, ScreenBuffer, Terminal, TerminalSettings};

const VERSION: u8 = 1;

record! {
    lenient struct StoredScreen {
        size: Size,
        margins: (Range<u16>, Range<u16>),
        settings: TerminalSettings,
        assembler: LineAssembler,
        main: StoredBuffer,
        alternate: Option<StoredBuffer>,
        parser: OutputParser,
        lazy: Option<LazyLines>,
    }

    lenient struct StoredBuffer {
        rows: Vec<RowState>,
        cursor: CursorState,
        saved: CursorState,
    }
}

/// A snapshot, with what can be asked of a screen without waking it.
#[derive(Default)]
pub struct SleepingScreen {
    pub snapshot: Box<[u8]>,
    pub size: Size,
    pub committed: Line,
    pub title: String,
    pub modes: Modes,
    pub synchronizing: bool,
    pub selections: Selections,
    /// Unknown for a screen that has not been awake since it was loaded.
    pub char_before_cursor: Option<Option<char>>,
}

impl SleepingScreen {
    pub fn new(emulator: &mut Emulator) -> Self {
        let char_before_cursor = Some(emulator.current().char_before_cursor());
        let stored = StoredScreen::of(emulator);
        let selections = take(&mut emulator.terminal.selections);
        Self { selections, char_before_cursor, ..Self::describe(stored.encode().into(), stored) }
    }

    pub fn from_snapshot(snapshot: &[u8]) -> Option<Self> {
        Some(Self::describe(snapshot.into(), StoredScreen::decode(snapshot)?))
    }

    fn describe(snapshot: Box<[u8]>, stored: StoredScreen) -> Self {
        let TerminalSettings { title, modes, synchronizing, .. } = stored.settings;
        Self {
            snapshot,
            size: stored.size,
            committed: stored.assembler.committed(),
            title,
            modes,
            synchronizing,
            ..Self::default()
        }
    }

    pub fn wake(&mut self) -> Emulator {
        debug_assert!(!self.snapshot.is_empty(), "a placeholder has no cells");
        let mut emulator = StoredScreen::decode(&self.snapshot)
            .map_or_else(|| Emulator::new(self.size, self.committed), StoredScreen::restore);
        emulator.terminal.selections = take(&mut self.selections);
        emulator
    }
}

impl Emulator {
    pub fn snapshot(&mut self) -> Vec<u8> {
        StoredScreen::of(self).encode()
    }
}

impl StoredScreen {
    fn of(Emulator { parser, lazy, terminal }: &mut Emulator) -> Self {
        let shown = StoredBuffer::of(&mut terminal.buffer);
        let (main, alternate) = match &mut terminal.hidden_main {
            Some(main) => (StoredBuffer::of(main), Some(shown)),
            None => (shown, None),
        };
        Self {
            size: terminal.size(),
            margins: (terminal.margins.rows.clone(), terminal.margins.cols.clone()),
            settings: terminal.settings.clone(),
            assembler: terminal.assembler.clone(),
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

    fn restore(self) -> Emulator {
        let main = self.main.restore(self.size, true);
        let (buffer, hidden_main) = match self.alternate {
            Some(alternate) => (alternate.restore(self.size, false), Some(main)),
            None => (main, None),
        };
        let terminal = Terminal {
            buffer,
            hidden_main,
            margins: Margins { rows: self.margins.0, cols: self.margins.1 },
            settings: self.settings,
            assembler: self.assembler,
            selections: Selections::default(),
            replies: Vec::new(),
            events: Vec::new(),
        };
        Emulator { parser: self.parser, lazy: self.lazy, terminal }
    }
}

impl StoredBuffer {
    fn of(buffer: &mut ScreenBuffer) -> Self {
        Self { rows: buffer.grid.export_rows(), cursor: buffer.cursor.clone(), saved: buffer.saved.clone() }
    }

    fn restore(mut self, size: Size, has_history: bool) -> ScreenBuffer {
        self.cursor.keep_within(size);
        self.saved.keep_within(size);
        ScreenBuffer {
            grid: Grid::from_rows(size, has_history, self.rows),
            cursor: self.cursor,
            saved: self.saved,
        }
    }
}
