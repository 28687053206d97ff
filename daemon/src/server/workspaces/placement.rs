//! Giving a pane to a session that is being made.
//!
//! The pane comes before the program, so that the program starts at the right size and can ask about its
//! own pane at once. If the program does not start, the layout goes back to what it was.

use std::rc::Rc;

use pterm_proto::intent::Place;
use pterm_proto::peer::Caller;
use pterm_proto::reply::EndedBy;
use pterm_proto::{Result, SessionId, Size};

use super::commit::{Remainder, commit, commit_in_part};
use super::{rules, try_edit};
use crate::server::{Server, ServerCall, tmux};
use crate::session;
use crate::workspace::{self, Editor, PanePosition, PaneSpec, SessionFacts, Workspaces};

#[derive(Default)]
pub struct Placement {
    pub place: Place,
    pub focus: bool,
    pub keep_zoom: bool,
    /// Whether other panes make room where the one that is split has none.
    pub squeeze: bool,
    /// The pane of a finished session, to take over in place of a new one.
    pub inherits: Option<SessionId>,
}

/// A pane whose program has yet to start.
pub struct Placed {
    before: Workspaces,
    after: Workspaces,
    /// The sessions of a window that it replaced.
    evicted: Vec<SessionId>,
}

impl Placement {
    /// A pane at `place`, without the focus.
    pub fn at(place: Place) -> Self {
        Self { place, ..Self::default() }
    }

    /// The size that the session would get. This changes nothing.
    pub fn size(&self, call: &ServerCall, session: SessionId, facts: &SessionFacts) -> Result<Size> {
        let (at, model) = try_edit(call, |editor| self.place(call, editor, session, facts))?;
        let pane = model.window(at.window).and_then(|window| window.pane(at.pane).cloned());
        Ok(pane.map_or(facts.size, |pane| pane.rect.size().clamped()))
    }

    /// The remainder is for the time in which the program is forked and loaded, when the daemon only waits.
    pub fn apply<'a>(
        &self,
        call: &'a ServerCall,
        session: SessionId,
        facts: &SessionFacts,
    ) -> Result<(Placed, Remainder<'a>)> {
        let server = &call.server;
        let (before, actor) =
            (server.workspaces.get().clone(), server.clients.on_connection(call.peer.connection));
        let (_, edited) = try_edit(call, |editor| self.place(call, editor, session, facts))?;
        let (evicted, remainder) = commit_in_part(server, edited, actor.as_deref());
        Ok((Placed { before, after: server.workspaces.get().clone(), evicted }, remainder))
    }

    fn place(
        &self,
        call: &ServerCall,
        editor: &mut Editor,
        session: SessionId,
        facts: &SessionFacts,
    ) -> Result<PanePosition> {
        if let Some(at) = self.inherits.and_then(|old| call.server.workspaces.get().position_of(old)) {
            editor.hand_over(at, session);
            return Ok(at);
        }
        let Self { focus, keep_zoom, squeeze, .. } = *self;
        workspace::place(
            editor,
            &PaneSpec { session, facts: facts.clone(), focus, keep_zoom, squeeze },
            &self.place,
        )
    }
}

impl Placed {
    /// Ends the window that was replaced, or goes back if the program has not started. Where something
    /// else has changed meanwhile there is no going back, and the pane closes with its session.
    pub fn settle(self, server: &Server, has_started: bool) {
        if !has_started && *server.workspaces.get() == self.after {
            commit(server, self.after.undone(self.before), None);
            return;
        }
        for handle in self.evicted.into_iter().filter_map(|id| server.sessions.get(id)) {
            crate::task::spawn(session::kill(handle, EndedBy::Kill, false));
        }
    }
}

/// The caller of a request, with the variables of the workspace that `session` is in.
pub fn caller_for(call: &ServerCall, session: SessionId) -> Rc<Caller> {
    let at = call.server.workspaces.get().position_of(session);
    let mut caller = call.peer.caller.clone();
    for (name, value) in at.map(|at| rules::variables(&call.server, at)).unwrap_or_default() {
        let env = &mut Rc::make_mut(&mut caller).env;
        env.retain(|(other, _)| *other != *name);
        env.extend(value.map(|value| (name.into(), value.into())));
    }
    tmux::set_membership(&call.server, at, &mut Rc::make_mut(&mut caller).env);
    caller
}
