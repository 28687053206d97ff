//! All sessions as the daemon last listed them: which have numbers, and which need a person.

use std::collections::HashMap;
use std::time::Duration;

use pterm_proto::layout::Layout;
use pterm_proto::reply::{EndedBy, Session, State};
use pterm_proto::{SessionId, Timestamp};

/// A session that finished longer than this before the client attached raises no alert.
const STALE_AFTER: Duration = Duration::from_secs(60 * 60);

/// Why a session needs a person, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alert {
    Attention,
    Waiting,
    Failed,
}

pub struct Catalog {
    /// Oldest first.
    pub sessions: Vec<Session>,
    layouts: Vec<Layout>,
    /// The last activity of each session that the person has seen, which the next list fills in.
    seen: HashMap<SessionId, Option<Timestamp>>,
    /// Whether the first list has come.
    is_listed: bool,
    attached_at: Timestamp,
}

impl Catalog {
    pub fn new() -> Self {
        let (sessions, layouts, seen, is_listed) = Default::default();
        Self { sessions, layouts, seen, is_listed, attached_at: Timestamp::now() }
    }

    /// Takes in a list, which may be older than the layout on the screen.
    pub fn replace(&mut self, sessions: Vec<Session>, layouts: Vec<Layout>, shown: &Layout) {
        for session in std::mem::replace(&mut self.sessions, sessions) {
            if shown.contains(session.id) && self.get(session.id).is_none() {
                self.sessions.push(session);
            }
        }
        let seen = |session: &Session| {
            Some((session.id, self.seen.get(&session.id)?.or(Some(session.last_active_at))))
        };
        self.seen = self.sessions.iter().filter_map(seen).collect();
        (self.layouts, self.is_listed) = (layouts, true);
        self.showing(shown);
    }

    /// Takes in a session that an answer described, ahead of the next list.
    pub fn update(&mut self, session: Session) {
        match self.sessions.iter_mut().find(|known| known.id == session.id) {
            Some(known) => *known = session,
            None => self.sessions.push(session),
        }
    }

    /// Takes in the layout on the screen, of which no event tells.
    pub fn showing(&mut self, layout: &Layout) {
        for id in layout.panes() {
            self.layouts.iter_mut().for_each(|known| known.remove(id));
            self.seen.insert(id, None);
        }
        self.layouts.retain(|known| known.panes().count() > 1);
        self.layouts.push(layout.clone());
    }

    pub fn get(&self, id: SessionId) -> Option<&Session> {
        self.sessions.iter().find(|session| session.id == id)
    }

    pub fn is_listed(&self) -> bool {
        self.is_listed
    }

    pub fn is_live(&self, id: SessionId) -> bool {
        self.get(id).is_some_and(|session| !session.state.is_finished())
    }

    pub fn name(&self, id: SessionId) -> String {
        self.get(id).map_or_else(|| id.to_string(), |session| session.name.clone())
    }

    /// What `n`, `p` and the numbers go between: a person's live sessions, a split counting once.
    pub fn windows(&self) -> Vec<Layout> {
        let mut windows: Vec<Layout> = Vec::new();
        for session in self.sessions.iter().filter(|session| session.personal && !session.state.is_finished())
        {
            match self.layouts.iter().find(|layout| layout.contains(session.id)) {
                Some(layout) if windows.contains(layout) => {}
                Some(layout) => windows.push(layout.clone()),
                None => windows.push(Layout::single(session.id)),
            }
        }
        windows
    }

    pub fn need(&self, session: &Session) -> Option<Alert> {
        let finished = session.state.is_finished();
        let is_unseen = self
            .seen
            .get(&session.id)
            .is_none_or(|seen| seen.is_some_and(|seen| seen < session.last_active_at))
            && !(finished && self.attached_at - session.last_active_at > STALE_AFTER);
        match session.state {
            _ if session.attention && !finished => Some(Alert::Attention),
            State::Waiting => Some(Alert::Waiting),
            State::Idle | State::Exited if session.failed && is_unseen => Some(Alert::Failed),
            _ => None,
        }
    }
}

/// How a finished session ended, as the rest of a sentence that begins with its name.
pub fn ending(session: &Session) -> String {
    match (session.state, session.ended_by, session.signal, session.exit_code) {
        (State::Lost, ..) => "was lost when the machine went down".into(),
        (_, Some(EndedBy::Deadline), ..) => "was killed at its deadline".into(),
        (_, Some(EndedBy::Idle), ..) => "was killed for being idle".into(),
        (State::Killed, ..) => "was killed".into(),
        (_, _, Some(signal), _) => format!("died of {}", crate::display::signal(signal)),
        (.., Some(status @ 1..)) => format!("exited with status {status}"),
        _ => "exited".into(),
    }
}
