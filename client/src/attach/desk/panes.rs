//! Which panes are on the screen, where they lie, and which has the focus.

use pterm_proto::SessionId;
use pterm_proto::layout::{Layout, Opened};
use pterm_proto::view::View;

use super::{Damage, Desk};
use crate::attach::pane::{Life, Pane};
use crate::attach::tiling::Tiling;

const MOST_VISITED: usize = 256;

impl Desk {
    pub(super) fn show_opened(&mut self, Opened { session, layout, .. }: Opened) {
        let (id, is_live) = (session.id, !session.state.is_finished());
        self.roster.update(session);
        self.show(if layout.contains(id) { layout } else { Layout::single(id) }, id);
        if is_live && self.focused().life == Life::Unknown {
            // It may end before its first frame.
            self.panes[0].life = Life::Live;
        }
    }

    /// Puts `layout` on the screen. Where it lacks `focus`, the pane that was used last gets it.
    pub(super) fn show(&mut self, layout: Layout, focus: SessionId) {
        if !layout.is_valid() {
            return;
        }
        if !layout.panes().eq(self.layout.panes()) {
            self.zoomed = false;
        }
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
            if let Some(viewer) = pane.disconnect() {
                tokio::spawn(viewer.close());
            }
        }
        self.visited.drain(..self.visited.len().saturating_sub(MOST_VISITED));
        for session in layout.panes() {
            if self.pane_mut(session).is_none() {
                let room = (!self.read_only).then(|| self.area().size());
                self.panes.push(Pane::new(session, View::default().size(room)));
            }
        }
        self.pointer.let_go_of_divider();
        self.roster.showing(&layout);
        self.layout = layout;
        self.move_focus(was_focus, focus.unwrap_or_default());
        self.arrange();
    }

    pub(super) fn set_focus(&mut self, session: SessionId) {
        if session != self.focus() {
            self.move_focus(Some(self.focus()), session);
            self.arrange();
        }
    }

    fn move_focus(&mut self, from: Option<SessionId>, to: SessionId) {
        let Some(index) = self.panes.iter().position(|pane| pane.session == to) else { return };
        self.panes[..=index].rotate_right(1);
        if from != Some(to) {
            self.zoomed = false;
            from.and_then(|from| self.pane_mut(from)).into_iter().for_each(|pane| pane.tell_focus(false));
            self.panes[0].tell_focus(true);
        }
    }

    /// Works out where the panes lie, and tells their sessions.
    pub(super) fn arrange(&mut self) {
        let zoomed = Layout::single(self.focus());
        let unzoomed = Tiling::new(&self.layout, self.area());
        self.tiling = Tiling::new(if self.zoomed { &zoomed } else { &self.layout }, self.area());
        for pane in &mut self.panes {
            if let Some(rect) = self.tiling.rect(pane.session).or(unzoomed.rect(pane.session)) {
                pane.set_room(rect);
            }
            if self.online {
                pane.connect(&self.calls, &self.palette);
            }
        }
        self.damage = Damage::All;
    }
}
