//! One session as this client has it: its last frame, its view, and the part of it that fits.

use std::collections::BTreeSet;

use pterm_proto::view::{Feed, Frame, Modes, Palette, Row, Style, View};
use pterm_proto::{SessionId, Size};

use super::calls::{Calls, Task, ViewId, Viewer};
use super::geometry::{Point, Rect};
use super::scroll::Scroll;
use super::terminal::Canvas;
use super::theme::Theme;

/// The most input that may wait for a daemon that does not take it.
const MOST_UNSENT: usize = 64 << 20;
/// Input goes out in pieces, between which other messages get their turn.
const PIECE: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// No frame has come yet.
    Unknown,
    Live,
    /// It ended while this client showed it.
    Ended,
    /// It had ended before.
    FoundEnded,
}

pub struct Pane {
    pub session: SessionId,
    pub life: Life,
    pub size: Size,
    pub rows: Vec<Row>,
    pub cursor: Point,
    pub modes: Modes,
    pub title: String,
    /// The session's cell that is shown at the top left, where the session is larger than its pane.
    pub crop: Point,
    pub company: Vec<String>,
    pub scroll: Option<Scroll>,
    /// The call that scroll mode waits for.
    pub fetch: Option<Task>,
    request: View,
    /// Nothing while the daemon is away.
    viewer: Option<Viewer>,
    unsent: Vec<u8>,
    /// The rows that changed since the last drawing, while the daemon waits to hear of that.
    undrawn: Option<BTreeSet<u16>>,
}

impl Pane {
    /// It shows nothing until it is [connected](Self::connect).
    pub fn new(session: SessionId, request: View) -> Self {
        Self {
            session,
            life: Life::Unknown,
            size: Size::MAX,
            rows: Vec::new(),
            cursor: Point::default(),
            modes: Modes::default(),
            title: String::new(),
            crop: Point::default(),
            company: Vec::new(),
            scroll: None,
            fetch: None,
            request: request.session(session),
            viewer: None,
            unsent: Vec::new(),
            undrawn: None,
        }
    }

    pub fn connect(&mut self, calls: &Calls, palette: &Palette) {
        if self.viewer.is_none() {
            self.viewer = Some(calls.view(self.request.clone()));
            self.request.keep_size = true;
            self.tell_palette(palette);
        }
    }

    /// Gives up the view, with all that was typed handed to it.
    pub fn disconnect(&mut self) -> Option<Viewer> {
        self.flush();
        self.viewer.take()
    }

    pub fn has_view(&self, id: ViewId) -> bool {
        self.viewer.as_ref().is_some_and(|viewer| viewer.id == id)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.life, Life::Ended | Life::FoundEnded)
    }

    /// Returns whether more changed than rows, cursor and modes.
    pub fn take_frame(&mut self, frame: Frame) -> bool {
        let life = match (self.life, frame.finished) {
            (_, false) => Life::Live,
            (Life::Live | Life::Ended, true) => Life::Ended,
            (Life::Unknown | Life::FoundEnded, true) => Life::FoundEnded,
        };
        let changed = frame.whole || frame.size != self.size || life != self.life;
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
        let (x, y) = (frame.cursor.col.min(self.size.cols - 1), frame.cursor.row.min(self.size.rows - 1));
        (self.life, self.cursor, self.modes, self.title) = (life, Point { x, y }, frame.modes, frame.title);
        changed
    }

    /// Asks for the next frame, now that the terminal has the last one.
    pub fn acknowledge(&mut self) {
        if let (Some(_), Some(viewer)) = (self.undrawn.take(), &self.viewer) {
            viewer.took();
        }
    }

    /// Keeps typed bytes for the next [`flush`](Self::flush). Returns whether there was room.
    pub fn type_in(&mut self, bytes: &[u8]) -> bool {
        let has_room = self.unsent.len() + self.viewer.as_ref().map_or(0, Viewer::queued) < MOST_UNSENT;
        if has_room {
            self.unsent.extend_from_slice(bytes);
        }
        has_room
    }

    pub fn flush(&mut self) {
        if let Some(viewer) = &self.viewer {
            for piece in std::mem::take(&mut self.unsent).chunks(PIECE) {
                viewer.send(Feed::Input(piece.into()));
            }
        }
    }

    /// Sends what is of no use later, so that it is dropped while the daemon is away or far behind.
    pub fn feed(&mut self, feed: Feed) {
        self.flush();
        if let Some(viewer) = self.viewer.as_ref().filter(|viewer| viewer.queued() < 2 * MOST_UNSENT) {
            viewer.send(feed);
        }
    }

    pub fn tell_focus(&mut self, focused: bool) {
        if self.modes.focus && self.request.size.is_some() {
            self.feed(Feed::Report(if focused { b"\x1b[I" } else { b"\x1b[O" }.into()));
        }
    }

    pub fn tell_palette(&mut self, palette: &Palette) {
        if *palette != Palette::default() {
            self.feed(Feed::Palette(palette.clone()));
        }
    }

    /// Offers the session a new size, unless this viewer only looks on.
    pub fn set_room(&mut self, rect: Rect) {
        if self.request.size.is_some_and(|size| size != rect.size()) {
            self.request.size = Some(rect.size());
            self.request.keep_size &= self.viewer.is_some();
            self.feed(Feed::Size(rect.size()));
        }
        if let Some(scroll) = &mut self.scroll {
            scroll.resize(rect.width, rect.height);
        }
    }

    /// Moves the crop as little as keeps the cursor in sight. Returns whether it moved.
    pub fn follow_cursor(&mut self, rect: Rect) -> bool {
        let follow = |offset: u16, cursor: u16, room: u16, whole: u16| {
            offset.max((cursor + 1).saturating_sub(room)).min(cursor).min(whole.saturating_sub(room))
        };
        let y = follow(self.crop.y, self.cursor.y, rect.height, self.size.rows);
        // Lines begin on the left, so that is what to show wherever the cursor allows. Full-screen
        // programs leave a hidden cursor anywhere.
        let crop = match self.cursor.x < rect.width {
            _ if self.modes.cursor_hidden && self.modes.alternate => Point::default(),
            true => Point { x: 0, y },
            false => Point { x: follow(self.crop.x, self.cursor.x, rect.width, self.size.cols), y },
        };
        std::mem::replace(&mut self.crop, crop) != crop
    }

    /// Where the program's cursor is on the terminal.
    pub fn cursor_in(&self, rect: Rect) -> Point {
        let x = rect.x + self.cursor.x.saturating_sub(self.crop.x);
        let at = rect.within(Point { x, y: rect.y + self.cursor.y.saturating_sub(self.crop.y) });
        Point { x: rect.x + at.x, y: rect.y + at.y }
    }

    /// The session's cell that is nearest to a place on the terminal.
    pub fn cell_at(&self, rect: Rect, point: Point) -> Point {
        let Point { x, y } = rect.within(point);
        Point { x: (x + self.crop.x).min(self.size.cols - 1), y: (y + self.crop.y).min(self.size.rows - 1) }
    }

    pub fn draw(&self, canvas: &mut Canvas, rect: Rect, theme: &Theme) {
        for y in 0..rect.height {
            self.draw_row(canvas, rect.row(y), y + self.crop.y);
            // Dots show where a smaller session ends.
            let inside = if y < self.size.rows { self.size.cols } else { 0 };
            let outside = rect.row(y).slice(false, inside, u16::MAX);
            if !self.request.preview {
                canvas.pen(outside).text(&"·".repeat(outside.width.into()), &theme.line);
            }
        }
    }

    /// Draws only the rows that the last frame changed.
    pub fn draw_changes(&self, canvas: &mut Canvas, rect: Rect) {
        let inside = rect.slice(false, 0, self.size.cols);
        for &index in self.undrawn.iter().flatten().filter(|&&index| index >= self.crop.y) {
            self.draw_row(canvas, inside.row(index - self.crop.y), index);
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, place: Rect, index: u16) {
        canvas.fill(place, &Style::default());
        let mut pen = canvas.pen(place).crop(self.crop.x);
        for span in self.rows.get(usize::from(index)).iter().flat_map(|row| &row.0) {
            pen.text(&span.text, &span.style);
        }
    }
}
