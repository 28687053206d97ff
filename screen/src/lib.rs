//! A terminal with no I/O: a program's bytes go in; rows, lines of history, replies and events come out.
//!
//! Bytes pass through [`lazy`], which holds back simple lines, then [`parser`], then [`terminal`],
//! which does what each sequence means to a [`grid`] of vt100's cells. Rows that leave the top of
//! the main screen go to the [`assembler`], which joins them into lines.
//!
//! Nothing here is a public interface. It is a crate so that it alone need be optimized for speed.

#![doc(hidden)]

mod assembler;
mod cells;
mod charset;
mod clusters;
mod colors;
mod control;
mod emulator;
mod erase;
mod grid;
mod lazy;
mod lines;
mod model;
mod modes;
mod osc;
mod parser;
mod print;
mod printed;
mod prompt;
mod queries;
mod reflow;
mod sgr;
mod snapshot;
mod strip;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;

use std::mem::take;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use assembler::{MAX_LINE, parse_line};
use emulator::Emulator;
use pterm_proto::reply::Cursor;
use pterm_proto::view::{Modes, Palette, Row, WindowHints, Wrap};
use pterm_proto::{Line, Size};
use serde::{Deserialize, Serialize};
use snapshot::SleepingScreen;

/// What output produces beside cells. The screen appends to these, and the caller empties them.
#[derive(Debug, Default)]
pub struct Effects {
    /// Lines that have left the screen for good, in the stored form that [`parse_line`] reads.
    pub lines: Vec<u8>,
    /// Answers to the program's queries, in their order.
    pub replies: Vec<u8>,
    pub events: Vec<ScreenEvent>,
}

/// What may bear on the status that a program reports of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatusSignal {
    /// The body of an OSC 7501.
    Report(String),
    Title(String),
    /// The state and the percentage of an OSC 9;4.
    Progress(Option<(u8, u8)>),
    /// A shell has begun a prompt.
    Prompt,
    Reset,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScreenEvent {
    Bell,
    Notification {
        title: String,
        body: String,
    },
    /// The program put this on the clipboard.
    Copy(String),
    /// The program made this the primary selection.
    Primary(String),
    /// The program means to replace all lines before this one: it has erased both the screen and the
    /// scrollback (`CSI 3 J`), or the screen after a resize.
    ScrollbackErased {
        before: Line,
    },
    Status(StatusSignal),
    /// `OSC 133 ; payload ; pterm=KEY`, with the current key.
    Mark {
        payload: String,
        at: Position,
    },
}

/// A place in history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: Line,
    /// How many bytes of the line's plain text come before it.
    pub offset: usize,
}

impl Position {
    /// The first line that lies wholly after this place.
    pub fn next_line(self) -> Line {
        self.line + u64::from(self.offset > 0)
    }
}

/// The modes that decide where text lands. Viewers need none of them, but tmux's formats show them.
#[derive(Default)]
pub struct WritingModes {
    /// The first and the last row.
    pub scroll_region: (u16, u16),
    pub insert: bool,
    pub origin: bool,
    pub autowrap: bool,
}

pub struct Screen(ScreenState);

enum ScreenState {
    Awake(Box<Emulator>),
    Asleep(SleepingScreen),
}

impl Screen {
    /// `first` is the number of the first line that it will commit.
    pub fn new(size: Size, first: Line) -> Self {
        Self(ScreenState::Awake(Box::new(Emulator::new(size.clamped(), first))))
    }

    /// Reads what [`Self::snapshot`] wrote, in this release or an earlier one.
    pub fn restore(snapshot: &[u8]) -> Option<Self> {
        SleepingScreen::from_snapshot(snapshot).map(|sleeping| Self(ScreenState::Asleep(sleeping)))
    }

    pub fn set_mark_key(&mut self, key: &str) {
        self.with(|emulator| emulator.terminal.settings.mark_key = key.into());
    }

    /// Sets the colours that a program's queries get. Returns the report for a program that asked to
    /// hear of a change of theme.
    pub fn set_palette(&mut self, palette: Palette) -> Vec<u8> {
        self.with(|emulator| {
            emulator.terminal.set_palette(palette);
            take(&mut emulator.terminal.replies)
        })
    }

    pub fn feed(&mut self, bytes: &[u8], out: &mut Effects) {
        // Small pieces bound both the rescanning of an unfinished line and what a panic can lose.
        for piece in bytes.chunks(8192) {
            self.change(out, |emulator| emulator.feed(piece));
        }
    }

    /// Returns how many rows this has freed, for [`Self::recall`].
    pub fn resize(&mut self, size: Size, out: &mut Effects) -> u16 {
        let mut freed = 0;
        if size.clamped() != self.size() {
            self.change(out, |emulator| freed = emulator.current().resize(size.clamped()));
        }
        freed
    }

    /// The committed lines that may come back to fill `rows` rows. None from before a clear do.
    pub fn recallable(&mut self, rows: u16) -> Range<Line> {
        let floor = self.with(|emulator| emulator.terminal.settings.recall_floor);
        (self.committed() - u64::from(rows)).max(floor).min(self.committed())..self.committed()
    }

    /// Fills up to `rows` freed rows from `lines`, the last committed ones in their stored form.
    /// [`Self::committed`] goes back by those that show again, and history must drop them.
    pub fn recall(&mut self, lines: &[Vec<u8>], rows: u16) {
        self.with(|emulator| emulator.current().recall(lines, rows));
    }

    /// Prepares for a new program: default modes, and a fresh line under all text of the main screen.
    pub fn start_over(&mut self, out: &mut Effects) {
        self.change(out, Emulator::start_over);
    }

    /// Commits the main screen's lines above the cursor's line, which moves to the top.
    pub fn clear(&mut self, out: &mut Effects) {
        self.change(out, |emulator| {
            emulator.current().commit_above_cursor();
            emulator.terminal.selections = Default::default();
        });
    }

    /// The number of the first line not yet put in [`Effects::lines`].
    pub fn committed(&self) -> Line {
        match &self.0 {
            ScreenState::Awake(emulator) => emulator.terminal.assembler.committed(),
            ScreenState::Asleep(sleeping) => sleeping.committed,
        }
    }

    /// The line on the main screen's top row. Lines before it may still wait to be committed.
    pub fn top(&mut self) -> Line {
        self.with(|emulator| emulator.current().assembler.position().line)
    }

    /// History from [`Self::committed`] on, in stored form, through the last line that has text or
    /// lies above the main screen's cursor.
    pub fn open_lines(&mut self) -> Vec<u8> {
        self.with(Emulator::open_lines)
    }

    /// Where the main screen's cursor is.
    pub fn position(&mut self) -> Position {
        self.with(Emulator::position)
    }

    /// The rows that show now.
    pub fn rows(&mut self) -> Vec<Row> {
        let mut rows = Vec::new();
        self.visit_rows(|_, row| rows.push(row.clone()));
        rows
    }

    /// Like [`Self::rows`], but a row that was not drawn over has its tabs in place of their blanks.
    pub fn rows_with_tabs(&mut self) -> Vec<Row> {
        let mut rows = self.rows();
        self.with(|emulator| {
            for (index, row) in (0..).zip(&mut rows) {
                if let Some(printed) = emulator.terminal.buffer.grid.row(index).complete_text()
                    && printed.text.0.iter().any(|span| span.text.contains('\t'))
                {
                    row.clone_from(&printed.text);
                }
            }
        });
        rows
    }

    /// Shows `visit` each row with its index, which spares a copy of those that it does not need.
    pub fn visit_rows(&mut self, visit: impl FnMut(u16, &Row)) {
        self.with(|emulator| emulator.current().visit_rows(visit));
    }

    /// The rows whose line goes on in the next row.
    pub fn wraps(&mut self) -> Vec<(u16, Wrap)> {
        self.with(|emulator| emulator.current().wraps())
    }

    pub fn hints(&mut self) -> WindowHints {
        self.with(|emulator| emulator.terminal.settings.hints.clone())
    }

    pub fn writing_modes(&mut self) -> WritingModes {
        self.with(|emulator| {
            let terminal = emulator.current();
            let (rows, settings) = (&terminal.margins.rows, &terminal.settings);
            WritingModes {
                scroll_region: (rows.start, rows.end.saturating_sub(1)),
                insert: settings.insert_mode,
                origin: terminal.buffer.cursor.origin,
                autowrap: !settings.no_autowrap,
            }
        })
    }

    pub fn cursor(&mut self) -> Cursor {
        self.with(|emulator| {
            let cursor = &emulator.current().buffer.cursor;
            Cursor::default().row(cursor.row).col(cursor.col)
        })
    }

    /// The last character before the cursor on its row that is no blank, such as the end of a prompt.
    pub fn char_before_cursor(&mut self) -> Option<char> {
        match self.0 {
            ScreenState::Asleep(SleepingScreen { char_before_cursor: Some(known), .. }) => known,
            _ => self.with(|emulator| emulator.current().char_before_cursor()),
        }
    }

    pub fn size(&self) -> Size {
        match &self.0 {
            ScreenState::Awake(emulator) => emulator.terminal.size(),
            ScreenState::Asleep(sleeping) => sleeping.size,
        }
    }

    pub fn title(&self) -> &str {
        match &self.0 {
            ScreenState::Awake(emulator) => &emulator.terminal.settings.title,
            ScreenState::Asleep(sleeping) => &sleeping.title,
        }
    }

    pub fn modes(&self) -> Modes {
        match &self.0 {
            ScreenState::Awake(emulator) => emulator.terminal.settings.modes,
            ScreenState::Asleep(sleeping) => sleeping.modes,
        }
    }

    /// Whether the program is in the middle of a synchronized update (mode 2026).
    pub fn is_synchronizing(&self) -> bool {
        match &self.0 {
            ScreenState::Awake(emulator) => emulator.terminal.settings.synchronizing,
            ScreenState::Asleep(sleeping) => sleeping.synchronizing,
        }
    }

    /// Ends a synchronized update that has taken too long, so that it delays no later frame.
    pub fn end_synchronizing(&mut self) {
        self.with(|emulator| emulator.terminal.settings.synchronizing = false);
    }

    /// The whole state, even in the middle of a sequence or a character.
    pub fn snapshot(&mut self) -> Vec<u8> {
        match &self.0 {
            ScreenState::Awake(_) => self.with(Emulator::snapshot),
            ScreenState::Asleep(sleeping) => sleeping.snapshot.to_vec(),
        }
    }

    /// Keeps only a snapshot, until a call needs more.
    pub fn sleep(&mut self) {
        if let ScreenState::Awake(_) = self.0
            && let Some(sleeping) = self.with(|emulator| Some(SleepingScreen::new(emulator)))
        {
            self.0 = ScreenState::Asleep(sleeping);
        }
    }

    pub fn wake(&mut self) {
        self.with(|_| ());
    }

    pub fn is_asleep(&self) -> bool {
        matches!(self.0, ScreenState::Asleep(_))
    }

    /// Stands in for this screen while that is on another thread, where it may be taking on `size`. It has
    /// no cells, and answers only what takes `&self`.
    pub fn placeholder(&self, size: Size) -> Self {
        Self(ScreenState::Asleep(SleepingScreen {
            size: size.clamped(),
            committed: self.committed(),
            title: self.title().into(),
            modes: self.modes(),
            synchronizing: self.is_synchronizing(),
            ..SleepingScreen::default()
        }))
    }

    fn change(&mut self, out: &mut Effects, change: impl FnOnce(&mut Emulator)) {
        self.with(change);
        self.with(|emulator| emulator.terminal.drain_into(out));
    }

    /// Runs `work` on the woken emulator. A panic costs the screen's layout, not the daemon.
    fn with<T: Default>(&mut self, work: impl FnOnce(&mut Emulator) -> T) -> T {
        match &mut self.0 {
            ScreenState::Awake(emulator) => {
                catch_unwind(AssertUnwindSafe(|| work(emulator))).unwrap_or_else(|_| {
                    tracing::error!("the screen model panicked; its text goes to history");
                    emulator.recover_from_panic();
                    T::default()
                })
            }
            ScreenState::Asleep(sleeping) => {
                self.0 = ScreenState::Awake(Box::new(sleeping.wake()));
                self.with(work)
            }
        }
    }
}
