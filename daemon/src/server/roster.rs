//! What is stored about sessions together: their numbering, their layouts, and the one last used.

use std::collections::BTreeSet;

use pterm_proto::home::Home;
use pterm_proto::layout::Layout;
use pterm_proto::view::Notice;
use pterm_proto::{ErrorCode, Result, SessionId, record};

use super::Server;
use crate::store::state_file::{LoadError, StateFile};

record! {
    lenient struct Stored {
        /// No session with a lower number may be made. Those that exist show the rest.
        first_free: u64,
        /// Each has two panes or more, and no two share one.
        layouts: Vec<Layout>,
        last_used: Option<SessionId>,
    }
}

pub struct Roster {
    stored: Stored,
    next_id: u64,
    state_file: StateFile,
    /// Why the file could not be used, though it was there.
    pub trouble: Option<&'static str>,
}

impl Roster {
    pub fn load(home: &Home) -> Self {
        let mut state_file = StateFile::new(home.state.join("roster"));
        let (stored, trouble) = match state_file.load::<Stored>() {
            Ok(stored) => (stored.unwrap_or_default(), None),
            Err(LoadError::Damaged) => {
                (Stored::default(), Some("the stored layouts were damaged, and are lost"))
            }
            Err(LoadError::Newer) => (
                Stored::default(),
                Some("the stored layouts are from a newer pterm and are left alone: upgrade to use them"),
            ),
        };
        Self { next_id: stored.first_free.max(1), stored, state_file, trouble }
    }

    fn save(&mut self) {
        self.stored.first_free = self.next_id;
        if let Err(error) = self.state_file.store(&self.stored) {
            tracing::debug!("cannot store the roster: {error}");
        }
    }

    pub fn next_id(&self) -> SessionId {
        SessionId(self.next_id)
    }

    pub fn take_id(&mut self, id: SessionId) {
        self.next_id = self.next_id.max(id.0.saturating_add(1));
    }

    /// Makes sure that `id` is not given out again once its directory is gone.
    pub fn retire_id(&mut self, id: SessionId) {
        if id.0 >= self.stored.first_free {
            self.save();
        }
    }

    pub fn last_used(&self) -> Option<SessionId> {
        self.stored.last_used
    }

    pub fn note_used(&mut self, id: SessionId) {
        if self.stored.last_used.replace(id) != Some(id) {
            self.save();
        }
    }

    pub fn layouts(&self) -> &[Layout] {
        &self.stored.layouts
    }

    pub fn layout_of(&self, id: SessionId) -> Layout {
        self.layouts()
            .iter()
            .find(|layout| layout.contains(id))
            .cloned()
            .unwrap_or_else(|| Layout::single(id))
    }
}

impl Server {
    /// Stores `layout`, and tells the viewers of every session whose layout that changes.
    pub fn arrange(&self, layout: Layout) -> Result<()> {
        if !layout.is_valid() {
            let limit = Layout::MAX_PANES;
            return Err(
                ErrorCode::Limit.because(format!("a layout is one tree of at most {limit} panes: close one"))
            );
        }
        let mut roster = self.roster.borrow_mut();
        let concerned: BTreeSet<SessionId> =
            layout.panes().flat_map(|id| Vec::from_iter(roster.layout_of(id).panes())).collect();
        let layouts = &mut roster.stored.layouts;
        layouts.iter_mut().for_each(|other| layout.panes().for_each(|id| other.remove(id)));
        layouts.push(layout);
        layouts.retain(|layout| layout.panes().count() > 1);
        roster.save();
        for handle in concerned.into_iter().filter_map(|id| self.sessions.get(id)) {
            handle.get().viewers().tell(&Notice::Layout(roster.layout_of(handle.id)));
        }
        Ok(())
    }

    pub(super) fn leave_layout(&self, id: SessionId) {
        if self.roster.borrow().layouts().iter().any(|layout| layout.contains(id)) {
            let _ = self.arrange(Layout::single(id));
        }
    }
}
