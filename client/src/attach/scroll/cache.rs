//! The lines of a history that are at hand, and walking over their rows.
//!
//! History can be far larger than memory, so whatever needs a line that is not here fails with a
//! [`Fetch`], changes nothing, and is tried again once the daemon has answered.

use std::collections::BTreeMap;

use pterm_proto::Line;
use pterm_proto::compact;
use pterm_proto::view::{Find, Lines, Page, Row};
use regex::Regex;

use super::text::WrappedLine;

/// How many lines to fetch on each side of one that is needed.
const PREFETCH: u32 = 300;
/// How much may be fetched before what is out of sight is dropped.
const MAX_WEIGHT: usize = 16 << 20;

/// What must be asked of the daemon before a step can be taken.
#[derive(Debug)]
pub enum Fetch {
    Lines(Lines),
    Find(Find),
}

/// The daemon's answer to a [`Fetch`], with what was asked.
pub enum Fetched {
    Page(Lines, Page),
    Found(Find, Option<Line>),
}

/// A row of a wrapped line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowPos {
    pub line: Line,
    pub row: usize,
}

/// A character, by its byte offset in a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CharPos {
    pub line: Line,
    pub at: usize,
}

pub struct LineCache {
    pub first: Line,
    pub last: Line,
    /// From here on the lines are a copy of the screen, which the program may since have redrawn.
    frozen: Line,
    /// The ranges that are skipped, because their program has printed them again.
    folded: Vec<(Line, Line)>,
    lines: BTreeMap<Line, WrappedLine>,
    width: u16,
    fetched_weight: usize,
    /// How many lines before a needed one to fetch: none once they proved too long to share a page with it.
    lead: u64,
    /// The daemon's answers to the searches of the present step.
    found: Vec<(Find, Option<Line>)>,
}

impl LineCache {
    /// `screen` holds the lines from `frozen` on, and at least one.
    pub fn new(page: Page, frozen: Line, screen: Vec<Row>, width: u16) -> Self {
        let older = (page.from.0..frozen.0).zip(page.lines);
        let last = frozen + (screen.len() as u64).saturating_sub(1);
        let lines =
            older.chain((frozen.0..).zip(screen)).map(|(n, row)| (Line(n), WrappedLine::new(row, width)));
        let (first, lines) = (unfolded(&page.folded, page.first).min(frozen), compact::collect(lines));
        Self {
            first,
            last,
            frozen,
            folded: page.folded,
            lines,
            width,
            fetched_weight: 0,
            lead: PREFETCH.into(),
            found: Vec::new(),
        }
    }

    /// The first line from `line` on that is not folded.
    pub fn at_or_after(&self, line: Line) -> Line {
        unfolded(&self.folded, line)
    }

    pub fn after(&self, line: Line) -> Line {
        self.at_or_after(line + 1)
    }

    pub fn before(&self, line: Line) -> Line {
        let fold = self.folded.iter().find(|(start, end)| (*start..*end).contains(&(line - 1)));
        fold.map_or(line, |(start, _)| *start) - 1
    }

    pub fn text(&self, line: Line) -> Result<&WrappedLine, Fetch> {
        self.lines.get(&line).ok_or_else(|| {
            let from = (line - self.lead).max(self.first).min(line);
            Fetch::Lines(Lines::default().from(from).count(2 * PREFETCH))
        })
    }

    pub fn take_page(&mut self, asked: &Lines, page: Page) {
        let asked_from = asked.from.unwrap_or(page.from);
        let end = page.from + page.lines.len() as u64;
        // What is gone from history reads as blank until the view has moved off it.
        let kept_from = if page.lines.is_empty() { self.frozen } else { page.from };
        let gone = (asked_from.0..kept_from.0).take(asked.count as usize).map(|n| (n, Row::default()));
        for (number, row) in gone.chain((page.from.0..).zip(page.lines)).filter(|(n, _)| *n < self.frozen.0) {
            let text = WrappedLine::new(row, self.width);
            self.fetched_weight += text.weight();
            self.lines.entry(Line(number)).or_insert(text);
        }
        self.first = self.at_or_after(self.first.max(page.first)).min(self.frozen);
        if end < self.frozen && end - asked_from <= self.lead {
            self.lead = 0;
        }
    }

    pub fn take_found(&mut self, asked: Find, line: Option<Line>) {
        self.found.push((asked, line));
    }

    /// Ends a step. Lines further than `margin` from all of `kept` may go.
    pub fn evict(&mut self, kept: [Line; 2], margin: u16) {
        self.found.clear();
        if self.fetched_weight > MAX_WEIGHT {
            let is_near = |line: Line| kept.iter().any(|kept| kept.0.abs_diff(line.0) <= margin.into());
            self.lines.retain(|&line, _| line >= self.frozen || is_near(line));
            self.fetched_weight = 0;
        }
    }

    pub fn width(&self) -> u16 {
        self.width
    }

    pub fn rewrap(&mut self, width: u16) {
        self.width = width;
        self.lines.values_mut().for_each(|text| text.wrap(width));
    }

    pub fn place_of(&self, spot: CharPos) -> Result<RowPos, Fetch> {
        Ok(RowPos { line: spot.line, row: self.text(spot.line)?.row_of(spot.at) })
    }

    pub fn spot_at(&self, place: RowPos, column: u16) -> Result<CharPos, Fetch> {
        Ok(CharPos { line: place.line, at: self.text(place.line)?.at_column(place.row, column) })
    }

    /// The row that is `rows` below `place`, or as far as there are any.
    pub fn walk(&self, mut place: RowPos, rows: i32) -> Result<RowPos, Fetch> {
        place.row = place.row.min(self.text(place.line)?.last_row());
        for _ in 0..rows.unsigned_abs() {
            let RowPos { line, row } = place;
            place = match rows > 0 {
                true if row < self.text(line)?.last_row() => RowPos { line, row: row + 1 },
                true if line < self.last => RowPos { line: self.after(line), row: 0 },
                false if row > 0 => RowPos { line, row: row - 1 },
                false if line > self.first => {
                    RowPos { line: self.before(line), row: self.text(self.before(line))?.last_row() }
                }
                _ => break,
            };
        }
        self.text(place.line).map(|_| place)
    }

    /// The rows from `top` down, at most `height` of them.
    pub fn window(&self, top: RowPos, height: u16) -> Result<Vec<RowPos>, Fetch> {
        let mut rows = vec![self.walk(top, 0)?];
        while rows.len() < usize::from(height) {
            let row = rows[rows.len() - 1];
            match self.walk(row, 1)? {
                next if next == row => break,
                next => rows.push(next),
            }
        }
        Ok(rows)
    }

    /// The nearest line from `from` on that matches, or that holds a prompt where there is no pattern.
    pub fn find(&self, pattern: Option<&Regex>, from: Line, backward: bool) -> Result<Option<Line>, Fetch> {
        let ask = |from: Line| {
            let pattern = pattern.map(|pattern| pattern.as_str().to_owned());
            let find = Find::default().pattern(pattern).from(from).backward(backward);
            self.found
                .iter()
                .find(|(asked, _)| *asked == find)
                .map(|(_, line)| *line)
                .ok_or(Fetch::Find(find))
        };
        let Some(pattern) = pattern else { return Ok(ask(from)?.filter(|line| *line <= self.last)) };
        let on_screen = self.lines.range(self.frozen..).filter(|(_, text)| pattern.is_match(&text.text));
        let mut on_screen = on_screen.map(|(line, _)| *line);
        if backward {
            match on_screen.rfind(|line| *line <= from) {
                None if self.frozen > self.first => ask(from.min(self.frozen - 1)),
                found => Ok(found),
            }
        } else {
            let older = if from < self.frozen { ask(from)?.filter(|line| *line < self.frozen) } else { None };
            Ok(older.or_else(|| on_screen.find(|line| *line >= from)))
        }
    }
}

fn unfolded(folded: &[(Line, Line)], line: Line) -> Line {
    folded.iter().find(|(start, end)| (*start..*end).contains(&line)).map_or(line, |(_, end)| *end)
}
