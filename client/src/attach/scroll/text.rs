//! One line of history, wrapped into rows.

use std::ops::Range;

use pterm_proto::view::{Row, Style, char_width};
use unicode_segmentation::UnicodeSegmentation;

const TAB: u16 = 8;

pub struct WrappedLine {
    pub text: String,
    /// Each style with the offset at which it ends.
    styles: Vec<(usize, Style)>,
    /// The offset at which each row starts.
    starts: Vec<usize>,
    width: u16,
}

/// A character in its place on a row.
pub struct Glyph {
    pub at: usize,
    pub c: char,
    pub column: u16,
    pub width: u16,
}

impl WrappedLine {
    pub fn new(row: Row, width: u16) -> Self {
        let mut line = Self { text: String::new(), styles: Vec::new(), starts: Vec::new(), width };
        for span in row.0 {
            line.text.push_str(&span.text);
            line.styles.push((line.text.len(), span.style.for_text()));
        }
        line.wrap(width);
        line
    }

    pub fn wrap(&mut self, width: u16) {
        (self.starts, self.width) = (vec![0], width);
        let mut column = 0;
        for (at, c) in self.text.char_indices() {
            if column > 0 && column + advance(c, column, width) > width {
                self.starts.push(at);
                column = 0;
            }
            column += advance(c, column, width);
        }
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&self.styles[..])
    }

    pub fn last_row(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn row_of(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at) - 1
    }

    pub fn row(&self, row: usize) -> Range<usize> {
        let start = |row| self.starts.get(row).copied().unwrap_or(self.text.len());
        start(row)..start(row + 1)
    }

    pub fn glyphs(&self, row: usize) -> impl Iterator<Item = Glyph> {
        let range = self.row(row);
        self.text[range.clone()].char_indices().scan(0, move |column, (offset, c)| {
            let glyph = Glyph {
                at: range.start + offset,
                c,
                column: *column,
                width: advance(c, *column, self.width),
            };
            *column += glyph.width;
            Some(glyph)
        })
    }

    pub fn column_of(&self, at: usize) -> u16 {
        self.glyphs(self.row_of(at)).take_while(|glyph| glyph.at < at).map(|glyph| glyph.width).sum()
    }

    /// The character in a column of a row. Past the line's end, that is its end.
    pub fn at_column(&self, row: usize, column: u16) -> usize {
        let end = if row < self.last_row() { self.before(self.row(row).end) } else { self.text.len() };
        self.glyphs(row)
            .find(|glyph| column < glyph.column + glyph.width)
            .map_or(end, |glyph| self.before(glyph.at + glyph.c.len_utf8()).max(self.row(row).start))
    }

    /// The characters of a row that touch the columns from `left` to `right`.
    pub fn between_columns(&self, row: usize, left: u16, right: u16) -> Range<usize> {
        self.at_column(row, left)..self.after(self.at_column(row, right))
    }

    /// The start of the grapheme cluster before `at`.
    pub fn before(&self, at: usize) -> usize {
        self.split(at).0.grapheme_indices(true).next_back().map_or(0, |(start, _)| start)
    }

    /// The end of the grapheme cluster at `at`.
    pub fn after(&self, at: usize) -> usize {
        let (before, rest) = self.split(at);
        before.len() + rest.graphemes(true).next().map_or(0, str::len)
    }

    /// Takes any offset, since a line that was dropped from history is blank when it is fetched again.
    pub fn split(&self, at: usize) -> (&str, &str) {
        self.text.split_at(self.text.floor_char_boundary(at))
    }

    pub fn style_at(&self, at: usize) -> Style {
        let index = self.styles.partition_point(|(end, _)| *end <= at);
        self.styles.get(index).map(|(_, style)| style.clone()).unwrap_or_default()
    }

    /// The words as vi sees them; `big` ones end only at blanks.
    pub fn words(&self, big: bool) -> impl Iterator<Item = Range<usize>> {
        let class = move |c: char| match c {
            _ if c.is_whitespace() => 0,
            _ if big || c.is_alphanumeric() || c == '_' => 1,
            _ => 2,
        };
        let mut characters = self.text.char_indices().filter(|&(_, c)| takes_room(c)).peekable();
        std::iter::from_fn(move || {
            let (start, first) = characters.find(|&(_, c)| class(c) != 0)?;
            while characters.next_if(|&(_, c)| class(c) == class(first)).is_some() {}
            Some(start..characters.peek().map_or(self.text.len(), |(at, _)| *at))
        })
    }
}

fn takes_room(c: char) -> bool {
    c == '\t' || char_width(c) > 0
}

/// As on a terminal, a tab stops at the last column.
fn advance(c: char, column: u16, width: u16) -> u16 {
    if c == '\t' { (TAB - column % TAB).min(width.saturating_sub(column + 1)) } else { char_width(c) }
}
