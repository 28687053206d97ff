//! What the chooser and the search of all sessions share: a query, a list to choose from, and a preview.

use std::cell::Cell;

use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::view::text_width;

use super::Surface;
use crate::attach::borders::draw_box;
use crate::attach::field::{Field, cancels};
use crate::attach::geometry::{Point, Rect};
use crate::attach::input::{MouseAction, MouseReport};

/// From this width on, the preview stands beside the list.
const WIDE: u16 = 140;

/// What an input asks of a list.
pub enum PickerInput {
    None,
    Cancel,
    Accept,
    /// Moves the choice by this many rows.
    Step(isize),
    /// A click on the row with this index.
    Click(usize),
    QueryChanged,
}

/// The texts around a list.
pub struct PickerLabels<'a> {
    pub title: &'a str,
    pub hints: &'a [(&'a str, &'a str)],
    pub placeholder: &'a str,
    pub count: String,
}

#[derive(Default)]
pub struct Picker {
    query: Field,
    /// Where the list was last drawn, and the index of its first row.
    list: Cell<(Rect, usize)>,
}

impl Picker {
    pub fn query(&self) -> &str {
        self.query.text()
    }

    pub fn paste(&mut self, text: &str) {
        self.query.insert(text);
    }

    pub fn press(&mut self, key: Key) -> PickerInput {
        let page = self.list.get().0.height.max(1) as isize;
        match (key.modifiers, key.code) {
            _ if cancels(key) => PickerInput::Cancel,
            (_, Code::Enter) => PickerInput::Accept,
            (_, Code::Up) | (Modifiers::SHIFT, Code::Tab) | (Modifiers::CTRL, Code::Char('p' | 'k')) => {
                PickerInput::Step(-1)
            }
            (_, Code::Down | Code::Tab) | (Modifiers::CTRL, Code::Char('n' | 'j')) => PickerInput::Step(1),
            (_, Code::PageUp) => PickerInput::Step(-page),
            (_, Code::PageDown) => PickerInput::Step(page),
            _ => {
                let before = self.query().to_owned();
                self.query.press(key);
                if self.query() == before { PickerInput::None } else { PickerInput::QueryChanged }
            }
        }
    }

    pub fn point(&self, report: MouseReport) -> PickerInput {
        let ((list, first), point) = (self.list.get(), report.point());
        match report.action() {
            MouseAction::Wheel { up } => PickerInput::Step(if up { -1 } else { 1 }),
            MouseAction::Press if list.contains(point) => {
                PickerInput::Click(first + usize::from(point.y - list.y))
            }
            _ => PickerInput::None,
        }
    }

    /// The boxes of the list and of the preview, for a list that may come to have `rows` rows.
    pub fn boxes(area: Rect, rows: usize) -> (Rect, Rect) {
        let (down, length) = match area {
            Rect { width: WIDE.., .. } => (false, (area.width * 2 / 5).clamp(70, 90)),
            Rect { height: ..14, .. } => (true, area.height),
            _ => (true, (rows.min(999) as u16 + 3).min(area.height * 3 / 5)),
        };
        (area.slice(down, 0, length), area.slice(down, length, u16::MAX))
    }

    /// Draws the list's box and the query. Returns the cursor, and the visible rows with their indexes.
    pub fn draw(
        &self,
        surface: &mut Surface<'_>,
        frame: Rect,
        labels: PickerLabels<'_>,
        rows: usize,
        chosen: usize,
    ) -> (Point, Vec<(Rect, usize)>) {
        let (canvas, theme) = (&mut *surface.canvas, surface.theme);
        let inside = draw_box(canvas, frame, labels.title, labels.hints, theme);
        let width = inside.width.saturating_sub(text_width(&labels.count) + 1);
        canvas.writer(inside.slice(false, width, u16::MAX)).text(&labels.count, &theme.muted);
        let mut writer = canvas.writer(inside.slice(false, 0, width));
        let x = self.query.draw(writer.text(" > ", &theme.accent), &theme.plain);
        if self.query().is_empty() {
            writer.text(labels.placeholder, &theme.muted);
        }
        let list = inside.slice(true, 1, u16::MAX);
        let height = usize::from(list.height);
        let first = self
            .list
            .get()
            .1
            .max((chosen + 1).saturating_sub(height))
            .min(chosen)
            .min(rows.saturating_sub(height));
        self.list.set((list, first));
        (Point { x, y: inside.y }, (0..list.height).map(|y| list.row(y)).zip(first..rows).collect())
    }
}
