//! A session's screen as its frames describe it, and the part of it that fits its pane.

use std::collections::BTreeSet;

use pterm_proto::Size;
use pterm_proto::view::{Frame, Modes, Row, WindowHints, Wrap};

use super::geometry::{Point, Rect};
use super::terminal::Canvas;

#[derive(Default)]
pub struct PaneScreen {
    pub size: Size,
    /// Empty until the first frame.
    pub rows: Vec<Row>,
    pub cursor: Point,
    pub modes: Modes,
    pub title: String,
    pub hints: WindowHints,
    /// The rows whose line goes on in the next, in order.
    wraps: Vec<(u16, Wrap)>,
    /// The rows that changed since the last drawing. `None` once the daemon has been asked for more.
    undrawn: Option<BTreeSet<u16>>,
}

impl PaneScreen {
    pub fn take_frame(&mut self, frame: Frame) {
        if frame.whole {
            self.rows.clear();
        }
        self.size = frame.size.clamped();
        self.rows.resize(self.size.rows.into(), Row::default());
        let undrawn = self.undrawn.get_or_insert_default();
        for (index, row) in frame.rows {
            if let Some(place) = self.rows.get_mut(usize::from(index)) {
                *place = row;
                undrawn.insert(index);
            }
        }
        if frame.wraps != self.wraps {
            undrawn.extend(frame.wraps.iter().chain(&self.wraps).map(|(index, _)| index));
        }
        (self.wraps, self.hints) = (frame.wraps, frame.hints);
        let (x, y) = (frame.cursor.col.min(self.size.cols - 1), frame.cursor.row.min(self.size.rows - 1));
        (self.cursor, self.modes, self.title) = (Point { x, y }, frame.modes, frame.title);
    }

    /// Returns whether a frame had come since the last call.
    pub fn mark_drawn(&mut self) -> bool {
        self.undrawn.take().is_some()
    }

    /// The offset nearest to `crop` that keeps the cursor within `rect`.
    pub fn follow_cursor(&self, crop: Point, rect: Rect) -> Point {
        let follow = |offset: u16, cursor: u16, visible: u16, whole: u16| {
            offset.max((cursor + 1).saturating_sub(visible)).min(cursor).min(whole.saturating_sub(visible))
        };
        let y = follow(crop.y, self.cursor.y, rect.height, self.size.rows);
        // Lines begin on the left, so that is what to show wherever the cursor allows. Full-screen
        // programs leave a hidden cursor anywhere.
        match self.cursor.x < rect.width {
            _ if self.modes.cursor_hidden && self.modes.alternate => Point::default(),
            true => Point { x: 0, y },
            false => Point { x: follow(crop.x, self.cursor.x, rect.width, self.size.cols), y },
        }
    }

    /// Draws the screen from the cell `crop` on.
    pub fn draw(&self, canvas: &mut Canvas, rect: Rect, crop: Point) {
        (0..rect.height).for_each(|y| self.draw_row(canvas, rect, y + crop.y, crop));
    }

    /// Draws only the rows that the last frame changed.
    pub fn draw_changes(&self, canvas: &mut Canvas, rect: Rect, crop: Point) {
        let inside = rect.slice(false, 0, self.size.cols);
        for &index in self.undrawn.iter().flatten().filter(|&&index| index >= crop.y) {
            self.draw_row(canvas, inside, index, crop);
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, rect: Rect, index: u16, crop: Point) {
        let place = rect.row(index - crop.y);
        canvas.draw_row(place, self.rows.get(usize::from(index)).unwrap_or(&Row::default()), crop.x);
        if let Ok(at) = self.wraps.binary_search_by_key(&index, |(row, _)| *row)
            && rect.width == self.size.cols
            && place.bottom() < rect.bottom()
        {
            canvas.set_wrap(place, self.wraps[at].1);
        }
    }
}
