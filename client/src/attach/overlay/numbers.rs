//! Shows a number in each pane, which goes there when it is typed.

use pterm_proto::SessionId;
use pterm_proto::keys::{Code, Key};
use pterm_proto::overview::Overview;
use pterm_proto::view::text_width;

use super::{Overlay, Reaction, Surface};
use crate::attach::calls::Intent;
use crate::attach::describe::name_of;
use crate::attach::geometry::{Point, Rect};
use crate::attach::input::{MouseAction, MouseReport};
use crate::attach::viewport::Viewport;

/// After the ten digits, panes go by letters.
const RADIX: u32 = 36;

/// The digits in three rows of three cells.
const DIGITS: [&str; 3] = [
    "█▀█ ▀█  ▀▀█ ▀▀█ █ █ █▀▀ █▀▀ ▀▀█ █▀█ █▀█",
    "█ █  █  █▀▀  ▀█ ▀▀█ ▀▀█ █▀█   █ █▀█ ▀▀█",
    "▀▀▀ ▀▀▀ ▀▀▀ ▀▀▀   ▀ ▀▀▀ ▀▀▀   ▀ ▀▀▀ ▀▀▀",
];

pub struct PaneNumbers {
    /// The panes in the order of their numbers. Those that zoom hides have no area.
    panes: Vec<(SessionId, Rect)>,
    active: SessionId,
}

impl PaneNumbers {
    pub fn new(viewport: &Viewport, active: SessionId) -> Self {
        let Some(window) = viewport.window() else {
            return Self { panes: vec![(active, viewport.area())], active };
        };
        let place = |session| {
            if window.zoomed && session != active { Rect::default() } else { viewport.rect_of(session) }
        };
        Self { panes: window.panes.iter().map(|pane| (pane.session, place(pane.session))).collect(), active }
    }
}

fn go_to(pane: Option<&(SessionId, Rect)>) -> Reaction {
    pane.map_or(Reaction::Close, |&(session, _)| {
        Reaction::done(move |nav| nav.intend(Intent::go_to(session)))
    })
}

impl Overlay for PaneNumbers {
    fn press(&mut self, key: Key, _: &Overview) -> Reaction {
        let Code::Char(c) = key.code else { return Reaction::Close };
        go_to(c.to_digit(RADIX).and_then(|number| self.panes.get(number as usize)))
    }

    fn point(&mut self, report: MouseReport, _: &Overview) -> Reaction {
        match report.action() {
            MouseAction::Press => go_to(self.panes.iter().find(|(_, rect)| rect.contains(report.point()))),
            _ => Reaction::Stay,
        }
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        let theme = surface.theme;
        for (&(session, rect), number) in self.panes.iter().zip(0..RADIX) {
            let style = if session == self.active { &theme.accent } else { &theme.busy };
            let label =
                format!(" {} {} ", char::from_digit(number, RADIX)?, name_of(surface.overview, session));
            let is_large = number < 10 && rect.height >= 6 && rect.width >= 5;
            let block = rect.centered(rect.width, if is_large { 4 } else { 1 });
            surface.canvas.fade(rect, &theme.line);
            for (y, row) in (0..).zip(DIGITS).filter(|_| is_large) {
                let glyph: String = row.chars().skip(4 * number as usize).take(3).collect();
                surface.canvas.writer(block.row(y).centered(5, 1)).text(&format!(" {glyph} "), style);
            }
            let place = block.row(block.height.saturating_sub(1)).centered(text_width(&label), 1);
            surface.canvas.writer(place).text(&label, &theme.badge(style));
        }
        None
    }
}
