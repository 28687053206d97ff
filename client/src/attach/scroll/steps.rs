//! The steps that scroll mode takes. One that lacks a line changes nothing.

use pterm_proto::Line;
use pterm_proto::view::LONGEST_COPY;
use regex::Regex;

use super::cache::{CharPos, Fetch, RowPos};
use super::motion::Motion;
use super::search::SearchTerm;
use super::selection::{Caret, PendingCopy, SelectedRange, Shape};
use super::{Scroll, ScrollEvent};
use crate::attach::geometry::Point;

#[derive(Debug)]
pub enum ScrollStep {
    Move(Motion),
    /// Moves the cursor by rows.
    Down(i32),
    /// Moves the view by rows, and the cursor with it.
    Roll(i32),
    /// Like `Roll`, but at the ends of the history the cursor goes on.
    Page(i32),
    /// Puts the cursor on a cell of the view.
    Point(Point),
    /// Brings the cursor into view.
    Reveal,
    /// Starts a selection at the cursor, or drops it.
    Select(Option<Shape>),
    /// Selects what lies between blanks at the cursor.
    SelectWord,
    /// Goes to the next match after `from`, or else back there.
    Search {
        from: (RowPos, CharPos),
        backward: bool,
    },
    /// Goes to the next line that matches, or that holds a prompt.
    Jump {
        to: Option<Regex>,
        backward: bool,
    },
    /// Goes to the first match in this line, and makes that the search that `n` goes on with.
    Land(Line, SearchTerm),
    /// Copies the selection, else the cursor's line.
    Copy,
    Copying(PendingCopy),
    Close,
    /// Closes if the mouse opened it and the view is on the screen's own lines again.
    CloseIfBack,
}

impl Scroll {
    pub(super) fn take(&mut self, step: &mut ScrollStep) -> Result<Option<ScrollEvent>, Fetch> {
        let Caret { spot, column } = self.cursor;
        match *step {
            ScrollStep::Move(motion) => self.go(motion.apply(&self.cache, spot)?)?,
            ScrollStep::Down(rows) => {
                self.cursor.spot =
                    self.cache.spot_at(self.cache.walk(self.cache.place_of(spot)?, rows)?, column)?;
                self.steps.push_front(ScrollStep::Reveal);
            }
            ScrollStep::Roll(rows) => self.roll(rows)?,
            ScrollStep::Page(rows) => {
                let before = self.top;
                self.roll(rows)?;
                if self.top == before {
                    self.steps.push_front(ScrollStep::Down(rows));
                }
            }
            ScrollStep::Point(Point { x, y }) => {
                self.cursor =
                    Caret { spot: self.cache.spot_at(self.cache.walk(self.top, y.into())?, x)?, column: x };
            }
            ScrollStep::Reveal => self.reveal()?,
            ScrollStep::Select(shape) => self.anchor = shape.map(|shape| (shape, self.cursor)),
            ScrollStep::SelectWord => {
                let text = self.cache.text(spot.line)?;
                let word = text
                    .words(true)
                    .find(|word| word.contains(&spot.at))
                    .unwrap_or(spot.at..text.after(spot.at));
                self.anchor =
                    Some((Shape::Characters, Caret { spot: CharPos { at: word.start, ..spot }, column }));
                self.cursor.spot.at = text.before(word.end).max(word.start);
            }
            ScrollStep::Search { from, backward } => self.search_from(from, backward)?,
            ScrollStep::Jump { ref to, backward } => self.jump(to.as_ref(), backward)?,
            ScrollStep::Land(line, ref term) => {
                let line = line.clamp(self.cache.first, self.cache.last);
                let at = term.regex.find(&self.cache.text(line)?.text).map_or(0, |found| found.start());
                self.search = Some(term.clone());
                self.go(CharPos { line, at })?;
            }
            ScrollStep::Copy => {
                let selection =
                    self.selection().unwrap_or(SelectedRange::new(Shape::Lines, self.cursor, self.cursor));
                self.steps.push_front(ScrollStep::Copying(PendingCopy::new(selection)));
            }
            ScrollStep::Copying(ref mut copying) => return self.copy(copying),
            ScrollStep::Close => return Ok(Some(ScrollEvent::Close)),
            ScrollStep::CloseIfBack => {
                let is_back = self.by_mouse && self.anchor.is_none() && self.top >= self.lowest_top()?;
                return Ok(is_back.then_some(ScrollEvent::Close));
            }
        }
        Ok(None)
    }

    pub(super) fn selection(&self) -> Option<SelectedRange> {
        self.anchor.map(|(shape, anchor)| SelectedRange::new(shape, anchor, self.cursor))
    }

    fn go(&mut self, spot: CharPos) -> Result<(), Fetch> {
        self.cursor = Caret { spot, column: self.cache.text(spot.line)?.column_of(spot.at) };
        self.steps.push_front(ScrollStep::Reveal);
        Ok(())
    }

    fn lowest_top(&self) -> Result<RowPos, Fetch> {
        self.cache.walk(RowPos { line: self.cache.last, row: usize::MAX }, 1 - i32::from(self.height))
    }

    /// The rows of a view that starts as near to `top` as it can.
    fn view_from(&self, top: RowPos) -> Result<Vec<RowPos>, Fetch> {
        self.cache.window(top.min(self.lowest_top()?), self.height)
    }

    fn roll(&mut self, rows: i32) -> Result<(), Fetch> {
        let place = self.cache.place_of(self.cursor.spot)?;
        let offset = self.cache.window(self.top, self.height)?.iter().position(|row| *row == place);
        let view = self.view_from(self.cache.walk(self.top, rows)?)?;
        let place = view[offset.unwrap_or(0).min(view.len() - 1)];
        (self.top, self.cursor.spot) = (view[0], self.cache.spot_at(place, self.cursor.column)?);
        Ok(())
    }

    /// Scrolls by one row where that is enough, and else puts the cursor in the middle.
    fn reveal(&mut self) -> Result<(), Fetch> {
        let place = self.cache.place_of(self.cursor.spot)?;
        for rows in [0, -1, 1] {
            let view = self.view_from(self.cache.walk(self.top, rows)?)?;
            if view.contains(&place) {
                self.top = view[0];
                return Ok(());
            }
        }
        self.top = self.view_from(self.cache.walk(place, -i32::from(self.height / 2))?)?[0];
        Ok(())
    }

    fn search_from(&mut self, (top, from): (RowPos, CharPos), backward: bool) -> Result<(), Fetch> {
        let found = match &self.search {
            Some(search) => search.next(&self.cache, from, backward)?,
            None => None,
        };
        self.go(found.map_or(from, |(spot, _)| spot))?;
        self.top = top;
        self.note = self.search.as_ref().and_then(|search| match found {
            None => Some(format!("no match for {}", search.typed)),
            Some((_, true)) => Some(format!("went round to the {}", if backward { "bottom" } else { "top" })),
            Some((_, false)) => None,
        });
        Ok(())
    }

    fn jump(&mut self, to: Option<&Regex>, backward: bool) -> Result<(), Fetch> {
        let line = self.cursor.spot.line;
        let from = if backward { line - 1 } else { line + 1 };
        match self.cache.find(to, from, backward)?.filter(|found| *found != line) {
            Some(line) => {
                self.go(CharPos { line, at: 0 })?;
                if to.is_none() {
                    // A command reads from its prompt down.
                    self.top = RowPos { line, row: 0 };
                }
            }
            None if to.is_some() => {
                self.go(CharPos { line: if backward { self.cache.first } else { self.cache.last }, at: 0 })?
            }
            None => self.note = Some(format!("no {} command", if backward { "earlier" } else { "later" })),
        }
        Ok(())
    }

    fn copy(&mut self, copying: &mut PendingCopy) -> Result<Option<ScrollEvent>, Fetch> {
        loop {
            match copying.advance(&self.cache)? {
                None => self.cache.evict([self.top.line, self.cursor.spot.line], self.height),
                Some(text) if text.len() <= LONGEST_COPY => return Ok(Some(ScrollEvent::Copied(text))),
                Some(_) => break,
            }
        }
        self.abandon(format!("a copy holds at most {} MiB: use `pterm read` for more", LONGEST_COPY >> 20));
        Ok(None)
    }
}
