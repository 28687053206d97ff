//! A terminal with no I/O: a program's bytes go in; rows, lines of history, replies and events come out.
//!
//! Bytes pass through [`lazy`], which holds back simple lines, then [`parser`], then [`terminal`],
//! which does what each sequence means to a [`grid`] of vt100's cells. Rows that leave the top of
//! the main screen go to the [`scribe`], which joins them into lines.

mod cells;
mod charset;
mod colors;
mod control;
mod emulator;
mod erase;
mod grid;
mod lazy;
mod lines;
mod modes;
mod osc;
mod parser;
mod print;
mod queries;
mod reflow;
mod scribe;
mod sgr;
mod snapshot;
mod source;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use emulator::Emulator;
use pterm_proto::reply::Cursor;
use pterm_proto::view::{Modes, Palette, Row};
use pterm_proto::{Line, Size};
pub use scribe::{MAX_LINE, parse_line};
use serde::{Deserialize, Serialize};
use snapshot::Sleeper;

/// What a screen hands out. It only appends; the caller drains.
#[derive(Debug, Default)]
pub struct Effects {
    /// Lines that have left the screen for good, in the stored form that [`parse_line`] reads.
    pub lines: Vec<u8>,
    /// Answers to the program's queries, in their order.
    pub replies: Vec<u8>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Bell,
    Notification {
        title: String,
        body: String,
    },
    /// The program put this on the clipboard.
    Copy(String),
    /// The program made this the primary selection.
    Primary(String),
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
    /// The first line that lies wholly after it.
    pub fn next_line(self) -> Line {
        self.line + u64::from(self.offset > 0)
    }
}

pub struct Screen(State);

enum State {
    Awake(Box<Emulator>),
    Asleep(Sleeper),
}

impl Screen {
    /// `first` is the number of the first line that it will commit.
    pub fn new(size: Size, first: Line) -> Self {
        Self(State::Awake(Box::new(Emulator::new(size.clamped(), first))))
    }

    /// Reads what [`Self::snapshot`] wrote, in this release or an earlier one.
    pub fn restore(snapshot: &[u8]) -> Option<Self> {
        Sleeper::from_snapshot(snapshot).map(|sleeper| Self(State::Asleep(sleeper)))
    }

    pub fn set_mark_key(&mut self, key: &str) {
        self.with(|emulator| emulator.terminal.settings.mark_key = key.into());
    }

    /// Sets the colours that a program's queries get.
    pub fn set_palette(&mut self, palette: Palette) {
        self.with(|emulator| emulator.terminal.settings.colors.viewer = palette);
    }

    pub fn feed(&mut self, bytes: &[u8], out: &mut Effects) {
        // Pieces bound the work that one step repeats, and what a panic can lose.
        for piece in bytes.chunks(8192) {
            self.change(out, |emulator| emulator.feed(piece));
        }
    }

    pub fn resize(&mut self, size: Size, out: &mut Effects) {
        if size.clamped() != self.size() {
            self.change(out, |emulator| emulator.current().resize(size.clamped()));
        }
    }

    /// Prepares for a new program: default modes, and a fresh line under all text of the main screen.
    pub fn start_over(&mut self, out: &mut Effects) {
        self.change(out, Emulator::start_over);
    }

    /// Commits the main screen's lines above the cursor's line, which moves to the top.
    pub fn clear(&mut self, out: &mut Effects) {
        self.change(out, |emulator| emulator.current().commit_above_cursor());
    }

    /// The number of the first line not yet put in [`Effects::lines`].
    pub fn committed(&self) -> Line {
        match &self.0 {
            State::Awake(emulator) => emulator.terminal.scribe.committed(),
            State::Asleep(sleeper) => sleeper.committed,
        }
    }

    /// The line on the main screen's top row. Lines before it may still wait to be committed.
    pub fn top(&mut self) -> Line {
        self.with(|emulator| emulator.current().scribe.position().line)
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

    /// What shows now.
    pub fn rows(&mut self) -> Vec<Row> {
        self.with(|emulator| emulator.current().rows())
    }

    pub fn cursor(&mut self) -> Cursor {
        self.with(|emulator| {
            let cursor = &emulator.current().page.cursor;
            Cursor::default().row(cursor.row).col(cursor.col)
        })
    }

    /// Whether the row that shows has more than blanks before the cursor, as after a prompt.
    pub fn has_text_before_cursor(&mut self) -> bool {
        self.with(|emulator| emulator.current().has_text_before_cursor())
    }

    pub fn size(&self) -> Size {
        match &self.0 {
            State::Awake(emulator) => emulator.terminal.size(),
            State::Asleep(sleeper) => sleeper.size,
        }
    }

    pub fn title(&self) -> &str {
        match &self.0 {
            State::Awake(emulator) => &emulator.terminal.settings.title,
            State::Asleep(sleeper) => &sleeper.title,
        }
    }

    pub fn modes(&self) -> Modes {
        match &self.0 {
            State::Awake(emulator) => emulator.terminal.settings.modes,
            State::Asleep(sleeper) => sleeper.modes,
        }
    }

    /// Whether the program is in the middle of a synchronized update (mode 2026).
    pub fn is_synchronizing(&self) -> bool {
        match &self.0 {
            State::Awake(emulator) => emulator.terminal.settings.synchronizing,
            State::Asleep(sleeper) => sleeper.synchronizing,
        }
    }

    /// The whole state, even in the middle of a sequence or a character.
    pub fn snapshot(&mut self) -> Vec<u8> {
        match &self.0 {
            State::Awake(_) => self.with(Emulator::snapshot),
            State::Asleep(sleeper) => sleeper.snapshot.to_vec(),
        }
    }

    /// Keeps only a snapshot, until a call needs more.
    pub fn sleep(&mut self) {
        if let State::Awake(_) = self.0
            && let Some(sleeper) = self.with(|emulator| Some(Sleeper::new(emulator)))
        {
            self.0 = State::Asleep(sleeper);
        }
    }

    fn change(&mut self, out: &mut Effects, change: impl FnOnce(&mut Emulator)) {
        self.with(change);
        self.with(|emulator| emulator.terminal.hand_over(out));
    }

    /// Runs `work` on the woken emulator. A panic costs the screen's layout, not the daemon.
    fn with<T: Default>(&mut self, work: impl FnOnce(&mut Emulator) -> T) -> T {
        match &mut self.0 {
            State::Awake(emulator) => {
                catch_unwind(AssertUnwindSafe(|| work(emulator))).unwrap_or_else(|_| {
                    tracing::error!("the screen model panicked; its text goes to history");
                    emulator.salvage();
                    T::default()
                })
            }
            State::Asleep(sleeper) => {
                self.0 = State::Awake(Box::new(sleeper.wake()));
                self.with(work)
            }
        }
    }
}
