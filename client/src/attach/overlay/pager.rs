//! A box of text that can be scrolled, for what a command printed.

use std::cell::Cell;

use pterm_proto::keys::{Code, Key};
use pterm_proto::overview::Overview;
use pterm_proto::view::{char_width, text_width};

use super::{Overlay, Reaction, Surface};
use crate::attach::borders::draw_box;
use crate::attach::geometry::{Point, Rect};
use crate::attach::input::{MouseAction, MouseReport};

const MAX_LINES: usize = 10_000;

/// A box in the middle of the screen, and how far its rows are scrolled. Any other key closes it.
#[derive(Default)]
pub struct ScrollBox {
    /// Drawing keeps this in range, and notes the height of a page.
    offset: Cell<usize>,
    page: Cell<isize>,
}

impl ScrollBox {
    pub fn press(&mut self, key: Key) -> Reaction {
        let rows = match key.code {
            Code::Down | Code::Char('j') => 1,
            Code::Up | Code::Char('k') => -1,
            Code::PageDown | Code::Char(' ') => self.page.get(),
            Code::PageUp => -self.page.get(),
            _ => return Reaction::Close,
        };
        self.offset.set(self.offset.get().saturating_add_signed(rows));
        Reaction::Stay
    }

    pub fn point(&mut self, report: MouseReport) -> Reaction {
        match report.action() {
            MouseAction::Wheel { up } => self.press(if up { Code::Up } else { Code::Down }.into()),
            MouseAction::Press => Reaction::Close,
            _ => Reaction::Stay,
        }
    }

    /// Draws the box, `width` wide with its edges. Returns each visible item with its row.
    pub fn draw<'a, T>(
        &self,
        surface: &mut Surface<'_>,
        title: &str,
        width: u16,
        items: &'a [T],
    ) -> Vec<(Rect, &'a T)> {
        let frame = surface.area.centered(width, (items.len() + 2).try_into().unwrap_or(u16::MAX));
        let hidden = (items.len() + 2).saturating_sub(frame.height.into());
        self.offset.set(self.offset.get().min(hidden));
        self.page.set(frame.height.saturating_sub(3).max(1) as isize);
        let hints = &[("↑↓", "more"), ("Esc", "close")][usize::from(hidden == 0)..];
        surface.canvas.fade(surface.area, &surface.theme.line);
        let inside = draw_box(surface.canvas, frame, title, hints, surface.theme).inset(1, 0);
        (0..inside.height).map(|y| inside.row(y)).zip(items.iter().skip(self.offset.get())).collect()
    }
}

pub struct Pager {
    title: String,
    lines: Vec<String>,
    frame: ScrollBox,
}

impl Pager {
    pub fn new(title: String, text: &str) -> Self {
        let lines = text.lines().take(MAX_LINES).map(|line| line.replace('\t', "    ")).collect();
        Self { title, lines, frame: ScrollBox::default() }
    }
}

impl Overlay for Pager {
    fn press(&mut self, key: Key, _: &Overview) -> Reaction {
        self.frame.press(key)
    }

    fn point(&mut self, report: MouseReport, _: &Overview) -> Reaction {
        self.frame.point(report)
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        let widest = self.lines.iter().chain([&self.title]).map(|line| text_width(line)).max().unwrap_or(0);
        let width = widest.saturating_add(6).max(30).min(surface.area.width);
        let rows: Vec<&str> =
            self.lines.iter().flat_map(|line| wrap(line, width.saturating_sub(4))).collect();
        for (row, text) in self.frame.draw(surface, &self.title, width, &rows) {
            surface.canvas.writer(row).text(text, &surface.theme.plain);
        }
        None
    }
}

/// Cuts a line into rows of at most `width` columns, between words where it can.
fn wrap(mut line: &str, width: u16) -> Vec<&str> {
    let mut rows = Vec::new();
    while let Some(cut) = row_end(line, width) {
        rows.push(line[..cut].trim_end_matches(' '));
        line = line[cut..].trim_start_matches(' ');
    }
    if rows.is_empty() || !line.is_empty() {
        rows.push(line);
    }
    rows
}

/// Where the first row of a line ends, or `None` if the whole line fits.
fn row_end(line: &str, width: u16) -> Option<usize> {
    let mut used = 0;
    let (limit, next) = line.char_indices().find(|&(at, c)| {
        used += usize::from(char_width(c));
        used > width.into() && at > 0
    })?;
    let blank = line[..limit].rfind(' ').filter(|&at| next != ' ' && line[..at].contains(|c| c != ' '));
    Some(blank.unwrap_or(limit))
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn lines_wrap_between_words_and_only_a_longer_word_is_cut() {
        assert_eq!(wrap("rm -rf build && make all", 18), ["rm -rf build &&", "make all"]);
        assert_eq!(wrap("one two  three   ", 7), ["one two", "three"]);
        assert_eq!(wrap("  indented", 6), ["  inde", "nted"]);
        assert_eq!(wrap("a 漢字漢字", 5), ["a", "漢字", "漢字"]);
        assert_eq!(wrap("ab", 0), ["a", "b"]);
        assert_eq!(wrap("", 5), [""]);
    }
}
