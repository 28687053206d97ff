//! Scroll mode: a cursor over a session's whole history, which stands still while the program goes on.
//!
//! Keys and the mouse queue [`Step`]s. It does no I/O: [`Scroll::advance`] says what it needs.

mod book;
mod commands;
mod draw;
mod keys;
mod motion;
mod search;
mod selection;
mod steps;
#[cfg(test)]
mod tests;
mod text;

use std::collections::VecDeque;

pub use book::Want;
use book::{Book, Place, Spot};
pub use commands::help;
use keys::Keyboard;
use pterm_proto::Line;
use pterm_proto::view::{Find, Lines, Page, Row};
use search::Search;
use selection::End;
pub use selection::Shape;
pub use steps::Step;

use super::geometry::Rect;
use super::pane::Pane;

/// What the caller is to do.
#[derive(Debug)]
pub enum Outcome {
    Rest,
    Ask(Want),
    Copied(String),
    Close,
}

pub struct Scroll {
    book: Book,
    height: u16,
    top: Place,
    /// Its column is the one that it keeps to on the way up and down.
    cursor: End,
    anchor: Option<(Shape, End)>,
    search: Option<Search>,
    steps: VecDeque<Step>,
    keyboard: Keyboard,
    by_mouse: bool,
    /// What the last step has to say.
    note: Option<String>,
}

impl Scroll {
    /// What to ask for to open it on `pane`.
    pub fn first_page(pane: &Pane) -> Lines {
        Lines::default().session(pane.session).count(u32::from(pane.size.rows) + 200)
    }

    /// Starts with the view and the cursor where the pane has them.
    pub fn new(page: Page, pane: &Pane, rect: Rect, by_mouse: bool) -> Self {
        // A full-screen program's screen is not in history, and goes after it.
        let (frozen, mut screen) = match pane.modes.alternate {
            true => (page.next, pane.rows.clone()),
            false => {
                let frozen = page.top.max(page.from);
                (frozen, page.lines.get((frozen - page.from) as usize..).unwrap_or_default().to_vec())
            }
        };
        let used =
            |rows: &[Row]| rows.iter().rposition(|row| !row.text().trim().is_empty()).map_or(0, |at| at + 1);
        let height = rect.height.max(1);
        let (used_rows, shown_rows) = (used(&pane.rows), usize::from(pane.crop.y + height));
        screen.resize((used(&screen) + shown_rows.saturating_sub(used_rows)).max(1), Row::default());

        let book = Book::new(page, frozen, screen, rect.width.max(1));
        let (top, hidden) = (Place { line: book.last, row: 0 }, used_rows.saturating_sub(shown_rows));
        let cursor = End { spot: Spot { line: book.last, at: 0 }, column: 0 };
        let steps = [
            Step::Roll(i32::MAX),
            Step::Roll(-(hidden as i32)),
            Step::Point(rect.within(pane.cursor_in(rect))),
        ];
        let (steps, keyboard) = (steps.into(), Keyboard::default());
        Self { book, height, top, cursor, anchor: None, search: None, steps, keyboard, by_mouse, note: None }
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        let (width, height) = (width.max(1), height.max(1));
        if (width, height) != (self.book.width(), self.height) {
            self.book.rewrap(width);
            self.height = height;
            self.steps.push_back(Step::Reveal);
        }
    }

    pub fn queue(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.note = None;
        self.steps.extend(steps);
    }

    pub fn take_page(&mut self, asked: &Lines, page: Page) {
        self.book.take_page(asked, page);
    }

    pub fn take_found(&mut self, asked: Find, line: Option<Line>) {
        self.book.take_found(asked, line);
    }

    /// Gives up the steps that are left.
    pub fn abandon(&mut self, why: String) {
        self.steps.clear();
        self.note = Some(why);
    }

    /// Whether further keys must wait for the daemon. A search that is being typed just starts again.
    pub fn is_busy(&self) -> bool {
        self.has_steps() && self.question().is_none()
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Takes as many steps as it can.
    pub fn advance(&mut self) -> Outcome {
        while let Some(mut step) = self.steps.pop_front() {
            match self.take(&mut step) {
                Ok(None) => self.book.tidy([self.top.line, self.cursor.spot.line], self.height),
                Ok(Some(outcome)) => return outcome,
                Err(want) => {
                    self.steps.push_front(step);
                    return Outcome::Ask(want);
                }
            }
        }
        Outcome::Rest
    }
}
