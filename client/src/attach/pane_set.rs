//! The panes on the screen: those of the window that the daemon says this client shows, and a popup.

use std::collections::VecDeque;

use pterm_proto::SessionId;
use pterm_proto::overview::Popup;
use pterm_proto::view::{Frame, Palette, View};
use pterm_proto::workspace::Window;

use super::calls::{Backend, ViewId};
use super::geometry::{Point, Rect};
use super::pane::PaneView;
use super::viewport::{Viewport, popup_inside};

/// How many panes out of sight keep their scroll mode.
const MAX_PARKED: usize = 16;

/// How much must be drawn again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    #[default]
    None,
    /// The rows that frames changed.
    Rows,
    All,
}

#[derive(Default)]
pub struct PaneSet {
    read_only: bool,
    viewport: Viewport,
    /// Whether the views of a window's panes carry their sizes, as a 0.1.0 daemon needs.
    sizes_views: bool,
    /// The visible panes, the active one first.
    panes: Vec<PaneView>,
    /// Panes that went out of sight in scroll mode, so that they come back as they were.
    parked: VecDeque<PaneView>,
    popup: Option<(PaneView, Popup)>,
    /// The session whose program last heard that it has the focus.
    told_focus: Option<SessionId>,
    /// Whether the terminal has reported that it lost the focus.
    blurred: bool,
    /// Whether an overlay hides the panes.
    covered: bool,
    palette: Palette,
    damage: Damage,
}

impl PaneSet {
    /// The set has no active pane until it is told what to [show](Self::show).
    pub fn new(area: Rect, read_only: bool) -> Self {
        Self { viewport: Viewport::new(area, None), read_only, ..Self::default() }
    }

    pub fn viewport(&self) -> &Viewport {
        &self.viewport
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    pub fn is_blurred(&self) -> bool {
        self.blurred
    }

    /// The window's active pane, which commands act on.
    pub fn active(&self) -> &PaneView {
        &self.panes[0]
    }

    /// The pane that gets the keys: the popup, else the active one.
    pub fn focused(&self) -> &PaneView {
        self.popup.as_ref().map_or(&self.panes[0], |(pane, _)| pane)
    }

    pub fn focused_mut(&mut self) -> &mut PaneView {
        self.popup.as_mut().map_or(&mut self.panes[0], |(pane, _)| pane)
    }

    pub fn popup(&self) -> Option<&(PaneView, Popup)> {
        self.popup.as_ref()
    }

    /// The window's visible panes.
    pub fn tiled(&self) -> &[PaneView] {
        &self.panes
    }

    pub fn iter(&self) -> impl Iterator<Item = &PaneView> {
        self.panes.iter().chain(self.popup.as_ref().map(|(pane, _)| pane))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut PaneView> {
        self.panes.iter_mut().chain(self.popup.as_mut().map(|(pane, _)| pane))
    }

    pub fn get_mut(&mut self, session: SessionId) -> Option<&mut PaneView> {
        self.iter_mut().find(|pane| pane.session == session)
    }

    /// The pane under a place on the terminal. A popup takes the mouse from all others.
    pub fn pane_at(&self, point: Point) -> Option<SessionId> {
        let panes = if self.popup.is_some() { std::slice::from_ref(self.focused()) } else { &self.panes };
        panes.iter().find(|pane| pane.rect().contains(point)).map(|pane| pane.session)
    }

    pub fn shows(&self, session: SessionId) -> bool {
        self.iter().any(|pane| pane.session == session)
    }

    pub fn viewing(&self, view: ViewId) -> Option<SessionId> {
        self.iter().find(|pane| pane.has_view(view)).map(|pane| pane.session)
    }

    pub fn invalidate(&mut self) {
        self.damage = Damage::All;
    }

    /// Brings the panes' predicted echo up to date, or removes it.
    pub fn show_predictions(&mut self, enabled: bool) {
        if self.iter_mut().filter_map(|pane| pane.screen.update_prediction(enabled).then_some(())).count() > 0
        {
            self.damage = self.damage.max(Damage::Rows);
        }
    }

    pub fn take_damage(&mut self) -> Damage {
        std::mem::take(&mut self.damage)
    }

    pub fn set_area(&mut self, area: Rect) {
        self.viewport = Viewport::new(area, self.viewport.window().cloned());
        self.arrange();
    }

    pub fn set_palette(&mut self, palette: Palette) {
        self.iter_mut().for_each(|pane| pane.tell_palette(&palette));
        self.palette = palette;
    }

    pub fn set_terminal_focus(&mut self, focused: bool) {
        self.blurred = !focused;
        self.focused_mut().tell_focus(focused);
    }

    pub fn set_covered(&mut self, covered: bool) {
        self.covered = covered;
    }

    pub fn take_frame(&mut self, session: SessionId, frame: Frame) {
        let has_focus = self.told_focus == Some(session) && !self.blurred;
        let Some(pane) = self.get_mut(session) else { return };
        let is_first = !pane.has_frame();
        let damage = if pane.take_frame(frame) { Damage::All } else { Damage::Rows };
        if has_focus && is_first {
            pane.tell_focus(true);
        }
        self.damage = self.damage.max(damage);
    }

    /// Connects the panes that lack a view, and advances scroll mode. Returns what that copied.
    pub fn settle(&mut self, calls: Option<&Backend>) -> Vec<String> {
        let (mut copies, in_sight) = (Vec::new(), !self.blurred && !self.covered);
        for pane in self.panes.iter_mut().chain(self.popup.as_mut().map(|(pane, _)| pane)) {
            calls.into_iter().for_each(|calls| pane.connect(calls, &self.palette));
            pane.set_in_sight(in_sight);
            if pane.advance_scroll(calls, &mut copies) {
                self.damage = Damage::All;
            }
        }
        copies
    }

    /// Shows `window` with the focus on `active`, or without a window that session alone.
    pub fn show(&mut self, window: Option<&Window>, active: SessionId, sizes_views: bool) {
        let mut sessions = vec![active];
        let others = window.into_iter().flat_map(Window::visible_panes).map(|pane| pane.session);
        sessions.extend(others.filter(|session| *session != active));
        self.blur_unless(self.popup.as_ref().map_or(active, |(pane, _)| pane.session));

        let take = |session| {
            let is_wanted = |pane: &PaneView| pane.session == session;
            let shown = self.panes.iter().position(is_wanted).map(|at| self.panes.swap_remove(at));
            let kept = shown.or_else(|| self.parked.remove(self.parked.iter().position(is_wanted)?));
            kept.unwrap_or_else(|| PaneView::new(session, View::default()))
        };
        let panes = sessions.into_iter().map(take).collect();
        for mut gone in std::mem::replace(&mut self.panes, panes) {
            gone.hide();
            self.parked.extend(gone.scroll().is_some().then_some(gone));
        }
        self.parked.drain(..self.parked.len().saturating_sub(MAX_PARKED));
        (self.viewport, self.sizes_views) =
            (Viewport::new(self.viewport.area(), window.cloned()), sizes_views);
        self.arrange();
    }

    /// Opens or closes the popup. Returns the one that was open.
    pub fn set_popup(&mut self, popup: Option<Popup>) -> Option<(PaneView, Popup)> {
        self.blur_unless(popup.as_ref().map_or(self.active().session, |popup| popup.session));
        let new = popup.map(|popup| (PaneView::new(popup.session, View::default()), popup));
        let old = std::mem::replace(&mut self.popup, new);
        self.arrange();
        old
    }

    fn blur_unless(&mut self, next: SessionId) {
        let last = self.told_focus.take_if(|session| *session != next);
        last.and_then(|session| self.get_mut(session)).into_iter().for_each(|pane| pane.tell_focus(false));
    }

    fn arrange(&mut self) {
        let (viewport, may_size) = (&self.viewport, !self.read_only);
        let offers_size = may_size && (self.sizes_views || viewport.window().is_none());
        for pane in &mut self.panes {
            pane.place(viewport.rect_of(pane.session), offers_size);
        }
        if let Some((pane, popup)) = &mut self.popup {
            pane.place(popup_inside(popup, viewport.area()), may_size);
        }
        if self.told_focus.is_none() {
            self.told_focus = Some(self.focused().session);
            self.focused_mut().tell_focus(true);
        }
        self.damage = Damage::All;
    }
}
