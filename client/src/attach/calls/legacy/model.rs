//! What a client of a 0.1.0 daemon must keep for itself: the focus, the zoom, and what it has shown.

use std::collections::HashMap;
use std::time::Duration;

use pterm_proto::compact::Sort;
use pterm_proto::intent::{Location, Operation, Target};
use pterm_proto::layout::Layout;
use pterm_proto::overview::{Attached, ClientId, Destination, Overview};
use pterm_proto::reply::{Need, NeedKind, Session, State};
use pterm_proto::workspace::{self, PaneId, Window, WindowId, Workspace, WorkspaceId};
use pterm_proto::{ErrorCode, Result, SessionId, Size, Timestamp};

use super::tiling::Tiling;
use super::too_old;
use crate::attach::geometry::Rect;

/// A session that finished longer ago than this needs nobody.
const STALE_AFTER: Duration = Duration::from_secs(60 * 60);
const MAX_VISITED: usize = 256;

/// A pane has the number of its session, and a window that of its first pane.
#[derive(Default)]
pub struct LegacyModel {
    size: Size,
    version: u64,
    sessions: Vec<Session>,
    layouts: Vec<Layout>,
    zoomed: bool,
    /// The sessions that have had the focus. The last one has it now.
    visited: Vec<SessionId>,
    /// The last activity of each session that was on the screen.
    seen: HashMap<SessionId, Timestamp>,
}

impl LegacyModel {
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
    }

    pub fn focus(&self) -> SessionId {
        self.visited.last().copied().unwrap_or_default()
    }

    pub fn focus_on(&mut self, session: SessionId) {
        self.zoomed &= session == self.focus();
        self.visited.retain(|id| *id != session);
        self.visited.push(session);
        self.visited.drain(..self.visited.len().saturating_sub(MAX_VISITED));
    }

    pub fn is_live(&self, id: SessionId) -> bool {
        self.sessions.iter().any(|session| session.id == id && !session.state.is_finished())
    }

    pub fn location(&self) -> Location {
        Location::default().session(self.focus()).version(self.version)
    }

    pub fn replace(&mut self, sessions: Vec<Session>, layouts: Vec<Layout>) {
        self.sessions = sessions;
        self.sessions.order_by_key(|session| session.id);
        let focus = self.focus();
        if !self.is_live(focus) && !layouts.iter().any(|layout| layout.contains(focus)) {
            self.leave_pane(focus);
        }
        let before = self.layout_of(self.focus());
        self.layouts = layouts;
        let shown = self.layout_of(self.focus());
        self.zoomed &= shown.panes().eq(before.panes());
        let seen = |session: &Session| match shown.contains(session.id) {
            true => Some((session.id, session.last_active_at)),
            false => Some((session.id, *self.seen.get(&session.id)?)),
        };
        self.seen = self.sessions.iter().filter_map(seen).collect();
        self.version += 1;
    }

    /// Moves the focus from a pane that closes to another of its split.
    pub fn leave_pane(&mut self, session: SessionId) {
        let mut rest = self.layout_of(session);
        rest.remove(session);
        if let Some(next) = self.last_used(rest.panes().collect()).filter(|_| session == self.focus()) {
            self.focus_on(next);
        }
    }

    pub fn check_room(&self, below: bool) -> Result<()> {
        let fits = self.tile(&self.layout_of(self.focus())).can_halve(self.focus(), below);
        fits.then_some(()).ok_or_else(|| ErrorCode::Limit.because("there is no room for another pane"))
    }

    pub fn session_of(&self, target: &Target) -> Result<SessionId> {
        Ok(match target {
            Target::Session(id) => SessionId(id.trim_start_matches('@').parse().map_err(|_| too_old())?),
            Target::Pane(id) => SessionId(id.0.into()),
            Target::Window(id) => self.active(&self.layout_of(SessionId(id.0.into()))),
            _ => self.focus(),
        })
    }

    pub fn find(&self, to: &Destination) -> Result<SessionId> {
        let (windows, shown) = (self.windows(), self.layout_of(self.focus()));
        let found = match to {
            Destination::Target(target) => return self.session_of(target),
            Destination::WindowIndex(index) => windows.get(*index as usize).map(|window| self.active(window)),
            Destination::WindowBy(step) => {
                let here = windows.iter().position(|window| *window == shown);
                let next = here.map_or(-i32::from(*step < 0), |here| here as i32 + step);
                let next = next.checked_rem_euclid(windows.len() as i32).map(|next| &windows[next as usize]);
                next.filter(|window| **window != shown).map(|window| self.active(window))
            }
            Destination::LastWindow | Destination::Back => {
                self.visited.iter().copied().rfind(|id| !shown.contains(*id) && self.is_live(*id))
            }
            _ => return Err(too_old()),
        };
        found.ok_or_else(|| {
            ErrorCode::NotFound.because(match to {
                Destination::WindowIndex(index) => format!("there is no session {index}"),
                _ => "you have no other session".into(),
            })
        })
    }

    /// Returns the layout that the daemon is to store, if the operation changes one.
    pub fn edit(&mut self, session: SessionId, operation: Operation) -> Result<Option<Layout>> {
        let mut layout = self.layout_of(session);
        let (tiling, panes) = (self.tile(&layout), Vec::from_iter(layout.panes()));
        match operation {
            Operation::SelectPane => self.focus_on(session),
            Operation::SelectToward(direction) => {
                self.focus_on(self.last_used(tiling.neighbours(session, direction)).unwrap_or(session))
            }
            Operation::SelectPaneBy(step) => {
                let next = panes.iter().position(|id| *id == session).unwrap_or(0) as i32 + step;
                self.focus_on(panes[next.rem_euclid(panes.len() as i32) as usize]);
            }
            Operation::Zoom(_) => self.zoomed = !self.zoomed && panes.len() > 1,
            Operation::ResizeBy(direction, cells) => {
                self.zoomed = false;
                tiling.nudge(&mut layout, session, direction, cells);
                return Ok(Some(layout));
            }
            Operation::MoveBorder { below, to } => {
                tiling.move_border(&mut layout, session, below, to);
                return Ok(Some(layout));
            }
            Operation::MovePane(_) => return Ok(Some(Layout::single(session))),
            _ => return Err(too_old()),
        }
        Ok(None)
    }

    pub fn overview(&self) -> Overview {
        let mut windows: Vec<Window> = self
            .windows()
            .iter()
            .zip(0u32..)
            .map(|(layout, index)| self.window(layout).index(index))
            .collect();
        windows.order_by_key(|window| window.id);
        let shown =
            windows.iter().find(|window| window.panes.iter().any(|pane| pane.session == self.focus()));
        let client = Attached::default().session(self.focus()).window(shown.map(|window| window.id));
        let sessions = self.sessions.iter().map(|session| session.clone().need(self.need(session)));
        (Overview::default().version(self.version).sessions(Vec::from_iter(sessions)))
            .workspaces(vec![Workspace::default()])
            .clients(vec![client.workspace(WorkspaceId::default())])
            .windows(windows)
            .you(ClientId::default())
    }

    fn window(&self, layout: &Layout) -> Window {
        let (active, pane_id) = (self.active(layout), |session: SessionId| PaneId(session.0 as u32));
        let zoomed = self.zoomed && active == self.focus();
        let panes = self.tile(layout).panes.into_iter().map(|(session, rect)| {
            let Rect { x, y, width, height } = if zoomed && session == active { self.area() } else { rect };
            let rect = workspace::Area { left: x, top: y, cols: width, rows: height };
            workspace::Pane::default().id(pane_id(session)).session(session).rect(rect)
        });
        let id = WindowId(layout.panes().next().unwrap_or_default().0 as u32);
        // As in that release, a split out of sight goes by its first pane.
        let first = self.sessions.iter().find(|session| layout.panes().next() == Some(session.id));
        let name = first.filter(|_| active != self.focus()).map(|session| session.name.clone());
        Window::default()
            .name(name)
            .id(id)
            .size(self.size)
            .panes(Vec::from_iter(panes))
            .active(pane_id(active))
            .zoomed(zoomed)
    }

    fn need(&self, session: &Session) -> Option<Need> {
        let finished = session.state.is_finished();
        let is_unseen = self.seen.get(&session.id).is_none_or(|seen| *seen < session.last_active_at)
            && !(finished && Timestamp::now() - session.last_active_at > STALE_AFTER);
        let kind = match session.state {
            _ if session.attention && !finished => NeedKind::Notice,
            State::Waiting if session.password => NeedKind::Password,
            State::Waiting => NeedKind::Question,
            State::Idle | State::Exited if session.failed && is_unseen => NeedKind::Failed,
            _ => return None,
        };
        Some(Need::default().kind(kind).since(session.last_active_at))
    }

    /// A person's live sessions, a split counting once, and any other split that is on the screen.
    fn windows(&self) -> Vec<Layout> {
        let is_shown_split = |id| id == self.focus() && self.layouts.iter().any(|layout| layout.contains(id));
        let mut windows = Vec::new();
        for session in &self.sessions {
            let layout = self.layout_of(session.id);
            let is_own = session.personal && !session.state.is_finished();
            if (is_own || is_shown_split(session.id)) && !windows.contains(&layout) {
                windows.push(layout);
            }
        }
        windows
    }

    fn layout_of(&self, session: SessionId) -> Layout {
        let split = self.layouts.iter().find(|layout| layout.contains(session));
        split.cloned().unwrap_or_else(|| Layout::single(session))
    }

    fn active(&self, layout: &Layout) -> SessionId {
        self.last_used(layout.panes().collect()).unwrap_or_default()
    }

    fn last_used(&self, panes: Vec<SessionId>) -> Option<SessionId> {
        self.visited.iter().rfind(|id| panes.contains(id)).or(panes.first()).copied()
    }

    fn area(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.size.cols, height: self.size.rows }
    }

    fn tile(&self, layout: &Layout) -> Tiling {
        Tiling::new(layout, self.area())
    }
}
