//! One session on the screen: its view, the input on its way to it, and its scroll mode.

use pterm_proto::compact;
use pterm_proto::view::{Feed, Frame, Palette, View};
use pterm_proto::{ErrorCode, Result, SessionId, Size};

use super::borders::draw_dots;
use super::calls::{Backend, Task, ViewId, ViewStream};
use super::geometry::{Point, Rect};
use super::pane_screen::{PaneScreen, used_rows};
use super::scroll::{Fetch, Fetched, Scroll, ScrollEvent, ScrollStep};
use super::terminal::Canvas;
use super::theme::Theme;

/// The most input that may wait for a daemon that does not take it.
const MAX_UNSENT: usize = 64 << 20;
/// Input goes out in chunks, between which other messages get their turn.
const CHUNK: usize = 64 << 10;

#[derive(Default)]
pub struct PaneView {
    pub session: SessionId,
    pub screen: PaneScreen,
    /// The kinds of the other clients that use the session.
    pub company: Vec<String>,
    finished: bool,
    has_frame: bool,
    /// Whether the screen came with the update that brought the pane into sight.
    has_picture: bool,
    rect: Rect,
    /// The session's cell that is shown at the top left, where the session is larger than its pane.
    crop: Point,
    request: View,
    /// `None` while the daemon is away.
    view: Option<ViewStream>,
    unsent: Vec<u8>,
    scroll: Option<Scroll>,
    /// While scroll mode waits for its first page: whether the mouse opened it, and the steps to take.
    opening: Option<(bool, Vec<ScrollStep>)>,
    /// The call that scroll mode waits for.
    fetch: Option<Task>,
}

impl PaneView {
    /// The pane shows nothing until it is [connected](Self::connect).
    pub fn new(session: SessionId, request: View) -> Self {
        Self { session, request: request.session(session), ..Self::default() }
    }

    pub fn connect(&mut self, calls: &Backend, palette: &Palette) {
        if self.view.is_none() {
            self.view = Some(calls.view(self.request.clone()));
            self.request.keep_size = true;
            self.screen.begin_view();
            self.tell_palette(palette);
        }
    }

    /// Gives up the view, with all that was typed handed to it.
    pub fn disconnect(&mut self) -> Option<ViewStream> {
        self.flush();
        self.view.take()
    }

    /// Forgets a view whose connection broke. What is typed from now on waits for the next.
    pub fn drop_view(&mut self) {
        self.view = None;
    }

    /// Ends the view of a pane that goes out of sight.
    pub fn hide(&mut self) {
        self.close_view();
        (self.has_frame, self.has_picture, self.fetch, self.company) = Default::default();
    }

    fn close_view(&mut self) {
        self.request.keep_size = false;
        self.disconnect().map(|view| compact::spawn(view.close()));
    }

    pub fn has_view(&self, id: ViewId) -> bool {
        self.view.as_ref().is_some_and(|view| view.id == id)
    }

    /// The view, if its daemon takes loans and the pane shows the session from its top left cell.
    pub fn lendable_view(&self) -> Option<ViewId> {
        self.view
            .as_ref()
            .filter(|_| self.screen.takes_loans && self.crop == Point::default())
            .map(|view| view.id)
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether a frame has come since the pane came into sight.
    pub fn has_frame(&self) -> bool {
        self.has_frame
    }

    /// Whether there is something to draw.
    pub fn has_picture(&self) -> bool {
        self.has_frame || self.has_picture
    }

    /// Shows `frame` until the view has its first.
    pub fn take_picture(&mut self, frame: Frame) {
        if !self.has_frame {
            self.take_frame(frame);
            self.screen.mark_drawn();
            (self.has_frame, self.has_picture) = (false, true);
        }
    }

    /// How many of the pane's rows its text takes up.
    pub fn used_rows(&self) -> u16 {
        (used_rows(&self.screen.rows) as u16).saturating_sub(self.crop.y)
    }

    /// Whether it is known where a key goes: the first frame has come, and scroll mode waits for nothing.
    pub fn is_ready(&self) -> bool {
        self.has_frame && self.opening.is_none() && !self.scroll().is_some_and(Scroll::is_busy)
    }

    /// Returns whether more changed than rows, cursor and modes.
    pub fn take_frame(&mut self, frame: Frame) -> bool {
        let (before, whole) = ((self.finished, self.crop, self.screen.size, false), frame.whole);
        (self.finished, self.has_frame) = (frame.finished, true);
        self.screen.take_frame(frame);
        self.crop = self.screen.follow_cursor(self.crop, self.rect);
        before != (self.finished, self.crop, self.screen.size, whole)
    }

    /// Asks for the next frame, now that the terminal has the last one.
    pub fn acknowledge(&mut self) {
        if let (true, Some(view)) = (self.screen.mark_drawn(), &self.view) {
            view.acknowledge();
        }
    }

    /// Keeps typed bytes for the next [`flush`](Self::flush). Returns false if too much waits already.
    pub fn type_in(&mut self, bytes: &[u8]) -> bool {
        let fits = self.unsent.len() + self.view.as_ref().map_or(0, ViewStream::queued) < MAX_UNSENT;
        if fits {
            self.unsent.extend_from_slice(bytes);
        }
        fits
    }

    pub fn flush(&mut self) {
        if let Some(view) = self.view.as_ref().filter(|_| !self.unsent.is_empty()) {
            self.screen.note_input(&self.unsent);
            std::mem::take(&mut self.unsent)
                .chunks(CHUNK)
                .for_each(|chunk| view.send(Feed::Input(chunk.into())));
        }
    }

    /// Sends what is of no use later, so that it is dropped while the daemon is away or far behind.
    pub fn feed(&mut self, feed: Feed) {
        self.flush();
        if let Some(view) = self.view.as_ref().filter(|view| view.queued() < 2 * MAX_UNSENT) {
            view.send(feed);
        }
    }

    pub fn tell_focus(&mut self, focused: bool) {
        if self.screen.modes.focus && self.has_frame {
            self.feed(Feed::Report(if focused { b"\x1b[I" } else { b"\x1b[O" }.into()));
        }
    }

    pub fn tell_palette(&mut self, palette: &Palette) {
        if *palette != Palette::default() {
            self.feed(Feed::Palette(palette.clone()));
        }
    }

    /// Tells the daemon whether the person can see the pane, which decides what has been seen.
    pub fn set_in_sight(&mut self, in_sight: bool) {
        if std::mem::replace(&mut self.request.unfocused, !in_sight) == in_sight {
            self.feed(Feed::Focus(in_sight));
        }
    }

    /// Moves the pane. With `offers_size` its session is offered that size; a window's panes get the daemon's.
    pub fn place(&mut self, rect: Rect, offers_size: bool) {
        (self.rect, self.crop) = (rect, self.screen.follow_cursor(self.crop, rect));
        match (std::mem::replace(&mut self.request.size, offers_size.then(|| rect.size())), self.request.size)
        {
            (old, new) if old == new => {}
            (Some(_), Some(size)) => {
                self.request.keep_size &= self.view.is_some();
                self.feed(Feed::Size(size));
            }
            // The session has joined or left a window, and needs a view of the other kind.
            _ => self.close_view(),
        }
        if rect.width > 0 && rect.height > 0 {
            self.scroll.iter_mut().for_each(|scroll| scroll.resize(rect.width, rect.height));
        }
    }

    /// Where the program's cursor is on the terminal.
    pub fn cursor(&self) -> Point {
        let (Point { x, y }, rect) = (self.screen.shown_cursor(), self.rect);
        let at = rect.within(Point {
            x: rect.x + x.saturating_sub(self.crop.x),
            y: rect.y + y.saturating_sub(self.crop.y),
        });
        Point { x: rect.x + at.x, y: rect.y + at.y }
    }

    /// The session's cell that is nearest to a place on the terminal.
    pub fn cell_at(&self, point: Point) -> Point {
        let (Point { x, y }, size) = (self.rect.within(point), self.screen.size.clamped());
        Point { x: (x + self.crop.x).min(size.cols - 1), y: (y + self.crop.y).min(size.rows - 1) }
    }

    /// Returns where the cursor of scroll mode is.
    pub fn draw(&self, canvas: &mut Canvas, theme: &Theme) -> Option<Point> {
        if let Some(scroll) = &self.scroll {
            return scroll.draw(canvas, self.rect, theme);
        }
        self.screen.draw(canvas, self.rect, self.crop);
        let Size { cols, rows } = if self.has_picture() { self.screen.size } else { Size::MAX };
        draw_dots(canvas, self.rect, Rect { width: cols, height: rows, ..self.rect }, theme);
        None
    }

    pub fn draw_changes(&self, canvas: &mut Canvas) {
        if self.scroll.is_none() {
            self.screen.draw_changes(canvas, self.rect, self.crop);
        }
    }

    pub fn scroll(&self) -> Option<&Scroll> {
        self.scroll.as_ref()
    }

    /// Scroll mode, to change it. That may change what it needs, so its call is cancelled.
    pub fn scroll_mut(&mut self) -> Option<&mut Scroll> {
        self.fetch.take_if(|_| self.scroll.is_some());
        self.scroll.as_mut()
    }

    pub fn is_fetching(&self) -> bool {
        self.fetch.is_some()
    }

    /// Takes `steps` in scroll mode, which is opened if need be.
    pub fn open_scroll(&mut self, by_mouse: bool, steps: Vec<ScrollStep>) {
        match self.scroll_mut() {
            Some(scroll) => scroll.queue(steps),
            None => self.opening.get_or_insert((by_mouse, Vec::new())).1.extend(steps),
        }
    }

    /// Takes `steps` if scroll mode is open or opening.
    pub fn queue_steps(&mut self, steps: impl Into<Vec<ScrollStep>>) {
        if self.scroll.is_some() || self.opening.is_some() {
            self.open_scroll(true, steps.into());
        }
    }

    pub fn close_scroll(&mut self) {
        (self.scroll, self.opening, self.fetch) = (None, None, None);
    }

    /// Gives up a long search or copy. Returns whether there was one.
    pub fn cancel_scroll_step(&mut self) -> bool {
        self.scroll().is_some_and(Scroll::is_busy)
            && self.scroll_mut().map(|it| it.abandon("cancelled".into())).is_some()
    }

    /// Takes scroll mode as far as it can go without the daemon. Returns whether anything changed.
    pub fn advance_scroll(&mut self, calls: Option<&Backend>, copies: &mut Vec<String>) -> bool {
        let mut changed = false;
        while self.has_frame
            && self.fetch.is_none()
            && (self.opening.is_some() || self.scroll().is_some_and(Scroll::has_steps))
        {
            changed = true;
            let first_page = || ScrollEvent::Ask(Fetch::Lines(Scroll::first_page(&self.screen)));
            match (self.scroll.as_mut().map_or_else(first_page, Scroll::advance), calls) {
                (ScrollEvent::Idle, _) => {}
                (ScrollEvent::Close, _) => self.close_scroll(),
                (ScrollEvent::Copied(text), _) => copies.push(text),
                (ScrollEvent::Ask(fetch), Some(calls)) => self.fetch = Some(calls.fetch(self.session, fetch)),
                (ScrollEvent::Ask(_), None) => {
                    self.take_fetched(Err(ErrorCode::Unavailable.because("the daemon is not back yet")))
                }
            }
        }
        changed
    }

    pub fn take_fetched(&mut self, fetched: Result<Fetched>) {
        self.fetch = None;
        match (fetched, &mut self.scroll) {
            (Ok(fetched), Some(scroll)) => scroll.take_fetched(fetched),
            (Err(error), Some(scroll)) => scroll.abandon(error.message),
            (Ok(Fetched::Page(asked, page)), None) if asked.from.is_none() => {
                let Some((by_mouse, steps)) = self.opening.take() else { return };
                let scroll = Scroll::new(page, &self.screen, self.crop, self.rect, by_mouse);
                self.scroll.insert(scroll).queue(steps);
            }
            (Ok(_), None) => {}
            (Err(_), None) => self.opening = None,
        }
    }
}
