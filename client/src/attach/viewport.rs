//! Maps a window's cells to the terminal's. The window has the size of whoever typed last, so it may be
//! smaller or larger than this client.

use pterm_proto::intent::Extent;
use pterm_proto::overview::Popup;
use pterm_proto::workspace::{self, PaneId, Window};
use pterm_proto::{SessionId, Size};

use super::geometry::{Point, Rect};

#[derive(Default)]
pub struct Viewport {
    /// The part of the terminal that the status line leaves.
    area: Rect,
    /// `None` for a session that is in no window, which gets the whole area.
    window: Option<Window>,
    /// The window's cell at the top left of the area.
    origin: Point,
}

impl Viewport {
    /// Of a window that is too large, the part with the active pane shows.
    pub fn new(area: Rect, window: Option<Window>) -> Self {
        let active = window.as_ref().and_then(Window::active_pane).map(|pane| pane.rect).unwrap_or_default();
        let x = active.right().saturating_sub(area.width).min(active.left);
        let y = active.bottom().saturating_sub(area.height).min(active.top);
        Self { area, window, origin: Point { x, y } }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn window(&self) -> Option<&Window> {
        self.window.as_ref()
    }

    /// The visible part of a session's pane. It is empty for a pane that lies out of sight.
    pub fn rect_of(&self, session: SessionId) -> Rect {
        let pane = self.window.iter().flat_map(|window| &window.panes).find(|pane| pane.session == session);
        pane.map_or(self.area, |pane| self.clip(pane.rect))
    }

    /// The part of the terminal that shows these cells of the window.
    pub fn clip(&self, rect: workspace::Area) -> Rect {
        let span = |start: u16, end: u16, origin: u16| {
            (start.saturating_sub(origin), end.saturating_sub(start.max(origin)))
        };
        let ((x, width), (y, height)) =
            (span(rect.left, rect.right(), self.origin.x), span(rect.top, rect.bottom(), self.origin.y));
        self.area.slice(false, x, width).slice(true, y, height)
    }

    /// The window's cell under a place on the terminal.
    pub fn cell_at(&self, point: Point) -> Point {
        let Point { x, y } = self.area.within(point);
        Point { x: x + self.origin.x, y: y + self.origin.y }
    }

    /// The pane that has the border at `point` on its right, or with `true` below it.
    pub fn border_at(&self, point: Point) -> Option<(PaneId, bool)> {
        let (window, Point { x, y }) =
            (self.window.as_ref().filter(|_| self.area.contains(point))?, self.cell_at(point));
        window.visible_panes().find_map(|pane| {
            let is_right =
                x == pane.rect.right() && x < window.size.cols && pane.rect.contains(pane.rect.left, y);
            let is_below =
                y == pane.rect.bottom() && y + 1 < window.size.rows && pane.rect.contains(x, pane.rect.top);
            (is_right || is_below).then_some((pane.id, is_below))
        })
    }
}

/// The size of a popup's session, for a client that has `size` for a window.
pub fn popup_size(popup: &Popup, size: Size) -> Size {
    popup_inside(popup, Rect { x: 0, y: 0, width: size.cols, height: size.rows }).size()
}

pub fn popup_inside(popup: &Popup, area: Rect) -> Rect {
    let border = u16::from(!popup.borderless);
    popup_frame(popup, area).inset(border, border)
}

/// Where a popup lies, with its border.
pub fn popup_frame(popup: &Popup, area: Rect) -> Rect {
    let length = |extent: Option<Extent>, whole| extent.unwrap_or(Extent::Percent(80)).of(whole).max(4);
    let middle = area.centered(length(popup.width, area.width), length(popup.height, area.height));
    let x = popup.left.map_or(middle.x, |left| area.x + left.min(area.width - middle.width));
    let y = popup.top.map_or(middle.y, |top| area.y + top.min(area.height - middle.height));
    Rect { x, y, ..middle }
}
