//! What is stored about sessions together: their numbering, and the one last used.

use pterm_proto::home::Home;
use pterm_proto::layout::Layout;
use pterm_proto::{SessionId, record};

use crate::store::state_file::{LoadError, StateFile};

record! {
    lenient struct Stored {
        /// No session with a lower number may be made. Those that exist show the rest.
        first_free: u64,
        /// The splits of release 0.1.0. They are read only where no workspaces are stored yet.
        layouts: Vec<Layout>,
        last_used: Option<SessionId>,
    }
}

pub struct SessionIndex {
    stored: Stored,
    next_id: u64,
    state_file: StateFile,
    /// Why the file could not be used, though it was there.
    pub load_error: Option<&'static str>,
}

impl SessionIndex {
    pub fn load(home: &Home) -> Self {
        let mut state_file = StateFile::new(home.state.join("roster"));
        let (stored, load_error) = match state_file.load::<Stored>() {
            Ok(stored) => (stored.unwrap_or_default(), None),
            Err(LoadError::Damaged) => {
                (Stored::default(), Some("the stored layouts were damaged, and are lost"))
            }
            Err(LoadError::Newer) => (
                Stored::default(),
                Some("the stored layouts are from a newer pterm and are left alone: upgrade to use them"),
            ),
        };
        Self { next_id: stored.first_free.max(1), stored, state_file, load_error }
    }

    fn save(&mut self) {
        self.stored.first_free = self.next_id;
        if let Err(error) = self.state_file.store(&self.stored) {
            tracing::debug!("cannot store the session index: {error}");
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

    pub fn old_layouts(&self) -> Vec<Layout> {
        self.stored.layouts.clone()
    }
}
