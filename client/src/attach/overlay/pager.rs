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
            surface.canvas.pen(row).text(text, &surface.theme.plain);
        }
        None
    }
}

/// Cuts a line into rows of at most `width` columns.
fn wrap(line: &str, width: u16) -> Vec<&str> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    for (at, c) in line.char_indices() {
        used += char_width(c);
        if used > width && at > start {
            rows.push(&line[start..at]);
            (start, used) = (at, char_width(c));
        }
    }
    rows.push(&line[start..]);
    rows
}
