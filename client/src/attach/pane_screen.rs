//! A session's screen as its frames describe it, and the part of it that fits its pane.

use std::collections::BTreeSet;

use pterm_proto::Size;
use pterm_proto::view::{Frame, Modes, Row, Style, Underline, WindowHints, Wrap, text_width};
use tokio::time::Instant;

use super::geometry::{Point, Rect};
use super::prediction::{CursorLine, Prediction, Predictor};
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
    /// Whether this view's daemon would take a loan of the terminal.
    pub takes_loans: bool,
    predictor: Predictor,
    prediction: Option<Prediction>,
    /// The rows on which a prediction has come or gone since the last drawing.
    repredicted: BTreeSet<u16>,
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
        self.takes_loans = frame.typing.is_some();
        let (row, cols, is_alternate) = (&self.rows[usize::from(y)], self.size.cols, self.modes.alternate);
        let line = CursorLine { row, cursor: self.cursor, cols, is_alternate };
        self.predictor.take_frame(&line, frame.typing.unwrap_or_default(), Instant::now());
    }

    /// Starts again for a new view, which counts its input from nothing.
    pub fn begin_view(&mut self) {
        (self.predictor, self.takes_loans) = (Predictor::new(Instant::now()), false);
    }

    pub fn note_input(&mut self, bytes: &[u8]) {
        self.predictor.take_input(bytes, Instant::now());
    }

    /// Returns whether what is predicted has changed.
    pub fn update_prediction(&mut self, enabled: bool) -> bool {
        self.predictor.expire(Instant::now());
        let prediction = self.predictor.prediction().filter(|_| enabled);
        let old = std::mem::replace(&mut self.prediction, prediction);
        if old != self.prediction {
            self.repredicted.extend(old.iter().chain(&self.prediction).map(|prediction| prediction.at.y));
        }
        old != self.prediction
    }

    /// When the prediction that shows must go.
    pub fn deadline(&self) -> Option<Instant> {
        self.prediction.as_ref().and(self.predictor.deadline())
    }

    /// The cursor, after any predicted text.
    pub fn shown_cursor(&self) -> Point {
        let after = |Prediction { at, text, .. }: &Prediction| Point { x: at.x + text_width(text), ..*at };
        self.prediction.as_ref().map_or(self.cursor, after)
    }

    /// Returns whether a frame had come since the last call.
    pub fn mark_drawn(&mut self) -> bool {
        self.repredicted.clear();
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
        for &index in self.undrawn.iter().flatten().chain(&self.repredicted).filter(|&&index| index >= crop.y)
        {
            self.draw_row(canvas, inside, index, crop);
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, rect: Rect, index: u16, crop: Point) {
        let place = rect.row(index - crop.y);
        canvas.draw_row(place, self.rows.get(usize::from(index)).unwrap_or(&Row::default()), crop.x);
        if let Some(Prediction { at, text, erased }) = self.prediction.as_ref().filter(|it| it.at.y == index)
        {
            let mut writer = canvas
                .writer(place.slice(false, at.x.saturating_sub(crop.x), u16::MAX))
                .crop(crop.x.saturating_sub(at.x));
            writer.text(text, &Style { underline: Underline::Single, ..Style::default() });
            writer.text(&" ".repeat((*erased).into()), &Style::default());
        }
        if let Ok(at) = self.wraps.binary_search_by_key(&index, |(row, _)| *row)
            && rect.width == self.size.cols
            && place.bottom() < rect.bottom()
        {
            canvas.set_wrap(place, self.wraps[at].1);
        }
    }
}

/// How many of `rows` there are up to the last that has text.
pub fn used_rows(rows: &[Row]) -> usize {
    let has_text = |row: &Row| row.0.iter().any(|span| !span.text.trim().is_empty());
    rows.iter().rposition(has_text).map_or(0, |last| last + 1)
}
