//! The panes on the screen: where they lie, and which has the focus.

use pterm_proto::SessionId;
use pterm_proto::layout::Layout;
use pterm_proto::view::{Frame, Palette, View};

use super::calls::{Backend, ViewId};
use super::geometry::{Point, Rect};
use super::pane::{Pane, RunState};
use super::tiling::{Direction, Divider, Tiling};

const MAX_VISITED: usize = 256;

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
    area: Rect,
    read_only: bool,
    layout: Layout,
    tiling: Tiling,
    /// A pane for each session of the layout, in order of use: the focused one first.
    panes: Vec<Pane>,
    zoomed: bool,
    /// The sessions that were on the screen, the latest last.
    visited: Vec<SessionId>,
    palette: Palette,
    damage: Damage,
}

impl PaneSet {
    /// The set has no focused pane until it is [shown](Self::show) a layout.
    pub fn new(area: Rect, read_only: bool) -> Self {
        Self { area, read_only, ..Self::default() }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    pub fn unzoomed(&self) -> Tiling {
        Tiling::new(&self.layout, self.area)
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    pub fn is_split(&self) -> bool {
        self.panes.len() > 1
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoomed
    }

    /// The sessions that were on the screen, the latest first.
    pub fn visited(&self) -> impl Iterator<Item = SessionId> {
        self.visited.iter().rev().copied()
    }

    pub fn focus(&self) -> SessionId {
        self.focused().session
    }

    pub fn focused(&self) -> &Pane {
        &self.panes[0]
    }

    pub fn focused_mut(&mut self) -> &mut Pane {
        &mut self.panes[0]
    }

    pub fn get_mut(&mut self, session: SessionId) -> Option<&mut Pane> {
        self.panes.iter_mut().find(|pane| pane.session == session)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Pane> {
        self.panes.iter_mut()
    }

    pub fn visible(&self) -> impl Iterator<Item = &Pane> {
        self.panes.iter().take(if self.zoomed { 1 } else { usize::MAX })
    }

    pub fn viewing(&self, view: ViewId) -> Option<SessionId> {
        self.panes.iter().find(|pane| pane.has_view(view)).map(|pane| pane.session)
    }

    pub fn invalidate(&mut self) {
        self.damage = Damage::All;
    }

    pub fn take_damage(&mut self) -> Damage {
        std::mem::take(&mut self.damage)
    }

    pub fn set_area(&mut self, area: Rect) {
        self.area = area;
        self.arrange();
    }

    pub fn set_palette(&mut self, palette: Palette) {
        self.panes.iter_mut().for_each(|pane| pane.tell_palette(&palette));
        self.palette = palette;
    }

    /// Returns whether the frame says that the focused program has just ended.
    pub fn take_frame(&mut self, session: SessionId, frame: Frame) -> bool {
        let is_focused = session == self.focus();
        let Some(pane) = self.panes.iter_mut().find(|pane| pane.session == session) else { return false };
        let (before, is_first) = (pane.run_state(), pane.screen.rows.is_empty());
        self.damage = self.damage.max(if pane.take_frame(frame) { Damage::All } else { Damage::Rows });
        if is_focused && is_first {
            pane.tell_focus(true);
        }
        is_focused && before != RunState::Ended && pane.run_state() == RunState::Ended
    }

    /// Connects the panes that lack a view, and advances scroll mode. Returns what that copied.
    pub fn settle(&mut self, calls: Option<&Backend>) -> Vec<String> {
        let mut copies = Vec::new();
        for pane in &mut self.panes {
            calls.into_iter().for_each(|calls| pane.connect(calls, &self.palette));
            if pane.advance_scroll(calls, &mut copies) {
                self.damage = Damage::All;
            }
        }
        copies
    }

    /// Puts `layout` on the screen. Where it lacks `focus`, the pane that was used last gets the focus.
    pub fn show(&mut self, layout: Layout, focus: SessionId) {
        self.zoomed &= layout.panes().eq(self.layout.panes());
        let last_used = self.panes.iter().map(|pane| pane.session).find(|id| layout.contains(*id));
        let focus = if layout.contains(focus) { Some(focus) } else { last_used.or(layout.panes().next()) };
        let was_focus = self.panes.first().map(|pane| pane.session);

        let gone: Vec<Pane> = self.panes.extract_if(.., |pane| !layout.contains(pane.session)).collect();
        for mut pane in gone.into_iter().rev() {
            self.visited.retain(|id| *id != pane.session);
            self.visited.push(pane.session);
            if was_focus == Some(pane.session) {
                pane.tell_focus(false);
            }
            pane.disconnect().map(|view| tokio::spawn(view.close()));
        }
        self.visited.drain(..self.visited.len().saturating_sub(MAX_VISITED));
        for session in layout.panes() {
            if self.get_mut(session).is_none() {
                self.panes.push(Pane::new(
                    session,
                    View::default().size((!self.read_only).then(|| self.area.size())),
                ));
            }
        }
        self.layout = layout;
        self.move_focus(was_focus, focus.unwrap_or_default());
    }

    pub fn set_focus(&mut self, session: SessionId) {
        self.move_focus(Some(self.focus()), session);
    }

    /// Of several neighbours, the one that was used last gets the focus.
    pub fn focus_towards(&mut self, direction: Direction) {
        let neighbours = self.unzoomed().neighbours(self.focus(), direction);
        let next = self.panes.iter().map(|pane| pane.session).find(|id| neighbours.contains(id));
        self.set_focus(next.unwrap_or(self.focus()));
    }

    pub fn focus_next(&mut self) {
        let after = self.layout.panes().skip_while(|id| *id != self.focus()).nth(1);
        let next = after.or(self.layout.panes().next());
        self.set_focus(next.unwrap_or_default());
    }

    pub fn toggle_zoom(&mut self) {
        self.zoomed = !self.zoomed && self.is_split();
        self.arrange();
    }

    pub fn move_border(&mut self, direction: Direction) {
        let focus = self.focus();
        self.unzoomed().nudge(&mut self.layout, focus, direction, 1);
        self.zoomed = false;
        self.arrange();
    }

    /// Drags a divider, unless the layout has lost it since the button went down.
    pub fn drag(&mut self, divider: Divider, to: Point) {
        if self.tiling.dividers.iter().any(|known| known.is_same(&divider)) {
            divider.drag(&mut self.layout, to);
            self.arrange();
        }
    }

    fn move_focus(&mut self, from: Option<SessionId>, to: SessionId) {
        let Some(index) = self.panes.iter().position(|pane| pane.session == to) else { return };
        self.panes[..=index].rotate_right(1);
        if from != Some(to) {
            self.zoomed = false;
            from.and_then(|from| self.get_mut(from)).into_iter().for_each(|pane| pane.tell_focus(false));
            self.panes[0].tell_focus(true);
        }
        self.arrange();
    }

    /// Works out where the panes lie, and tells their sessions.
    fn arrange(&mut self) {
        let (zoomed, unzoomed) = (Layout::single(self.focus()), self.unzoomed());
        self.tiling = Tiling::new(if self.zoomed { &zoomed } else { &self.layout }, self.area);
        for pane in &mut self.panes {
            pane.place(self.tiling.rect(pane.session).or(unzoomed.rect(pane.session)).unwrap_or_default());
        }
        self.damage = Damage::All;
    }
}
