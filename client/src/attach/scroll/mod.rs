//! Scroll mode: a cursor over a session's whole history, which stands still while the program goes on.
//!
//! Keys and the mouse queue [`ScrollStep`]s. It does no I/O: [`Scroll::advance`] says what it needs.

mod cache;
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

use cache::{CharPos, LineCache, RowPos};
pub use cache::{Fetch, Fetched};
pub use commands::help;
use keys::KeyState;
use pterm_proto::view::{Lines, Page, Row};
pub use search::SearchTerm;
use selection::Caret;
pub use selection::Shape;
pub use steps::ScrollStep;

use super::geometry::{Point, Rect};
use super::pane_screen::{PaneScreen, used_rows};

/// What the caller is to do.
#[derive(Debug)]
pub enum ScrollEvent {
    Idle,
    Ask(Fetch),
    Copied(String),
    Close,
}

pub struct Scroll {
    cache: LineCache,
    height: u16,
    top: RowPos,
    /// The cursor, with the column that it keeps to on the way up and down.
    cursor: Caret,
    anchor: Option<(Shape, Caret)>,
    search: Option<SearchTerm>,
    steps: VecDeque<ScrollStep>,
    keys: KeyState,
    by_mouse: bool,
    /// A message from the last step, such as "no match".
    note: Option<String>,
}

impl Scroll {
    /// What to ask for to open scroll mode on `pane`.
    pub fn first_page(pane: &PaneScreen) -> Lines {
        Lines::default().count(u32::from(pane.size.rows) + 200)
    }

    /// Starts with the view and the cursor where the pane has them.
    pub fn new(page: Page, pane: &PaneScreen, crop: Point, rect: Rect, by_mouse: bool) -> Self {
        // A full-screen program's screen is not in history, and goes after it.
        let (frozen, mut screen) = match pane.modes.alternate {
            true => (page.next, pane.rows.clone()),
            false => {
                let frozen = page.top.max(page.from);
                (frozen, page.lines.get((frozen - page.from) as usize..).unwrap_or_default().to_vec())
            }
        };
        let height = rect.height.max(1);
        let (pane_rows, shown_rows) = (used_rows(&pane.rows), usize::from(crop.y + height));
        screen.resize((used_rows(&screen) + shown_rows.saturating_sub(pane_rows)).max(1), Row::default());

        let cache = LineCache::new(page, frozen, screen, rect.width.max(1));
        let (top, hidden) = (RowPos { line: cache.last, row: 0 }, pane_rows.saturating_sub(shown_rows));
        let cursor = Caret { spot: CharPos { line: cache.last, at: 0 }, column: 0 };
        let steps = [
            ScrollStep::Roll(i32::MAX),
            ScrollStep::Roll(-(hidden as i32)),
            ScrollStep::Point(Point {
                x: pane.cursor.x.saturating_sub(crop.x),
                y: pane.cursor.y.saturating_sub(crop.y),
            }),
        ];
        let (steps, keys) = (steps.into(), KeyState::default());
        Self { cache, height, top, cursor, anchor: None, search: None, steps, keys, by_mouse, note: None }
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        let (width, height) = (width.max(1), height.max(1));
        if (width, height) != (self.cache.width(), self.height) {
            self.cache.rewrap(width);
            self.height = height;
            self.steps.push_back(ScrollStep::Reveal);
        }
    }

    pub fn queue(&mut self, steps: impl IntoIterator<Item = ScrollStep>) {
        self.note = None;
        self.steps.extend(steps);
    }

    pub fn take_fetched(&mut self, fetched: Fetched) {
        match fetched {
            Fetched::Page(asked, page) => self.cache.take_page(&asked, page),
            Fetched::Found(asked, line) => self.cache.take_found(asked, line),
        }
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
    pub fn advance(&mut self) -> ScrollEvent {
        while let Some(mut step) = self.steps.pop_front() {
            match self.take(&mut step) {
                Ok(None) => self.cache.evict([self.top.line, self.cursor.spot.line], self.height),
                Ok(Some(outcome)) => return outcome,
                Err(fetch) => {
                    self.steps.push_front(step);
                    return ScrollEvent::Ask(fetch);
                }
            }
        }
        ScrollEvent::Idle
    }
}
