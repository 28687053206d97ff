//! The set of sessions: finding, naming and removing them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use pterm_config::Config;
use pterm_proto::{ErrorCode, Result, SessionId};

use crate::session::{Handle, Shared, name};
use crate::store::session_dirs::delete;

#[derive(Default)]
pub struct Registry(RefCell<BTreeMap<SessionId, Handle>>);

impl Registry {
    /// All sessions, oldest first.
    pub fn all(&self) -> Vec<Handle> {
        self.0.borrow().values().cloned().collect()
    }

    pub fn get(&self, id: SessionId) -> Option<Handle> {
        self.0.borrow().get(&id).cloned()
    }

    pub fn named(&self, name: &str) -> Option<Handle> {
        self.0.borrow().values().find(|handle| handle.get().name() == name).cloned()
    }

    pub fn live_count(&self) -> usize {
        self.0.borrow().values().filter(|handle| handle.get().is_live()).count()
    }

    pub(super) fn check_room(&self, config: &Config) -> Result<()> {
        let limit = config.max_sessions;
        if self.0.borrow().len() < limit || self.live_count() < limit {
            return Ok(());
        }
        Err(ErrorCode::Limit
            .because(format!("{limit} sessions are live: kill some, or raise max_sessions in the config")))
    }

    /// `wish`, or that with a number after it.
    pub fn unused_name(&self, wish: &str) -> String {
        let numbered = (2..).map(|number| name::with_suffix(wish, &format!(".{number}")));
        let mut names = std::iter::once(wish.to_owned()).chain(numbered);
        names.find(|name| self.named(name).is_none()).unwrap_or_default()
    }

    /// Frees a finished session's name.
    pub fn retire_name(&self, handle: &Handle) {
        let wish = name::with_suffix(handle.get().name(), &format!("-{}", handle.id.0));
        let name = self.unused_name(&wish);
        handle.get().rename(name);
    }

    pub(super) fn insert(&self, handle: Handle) {
        self.0.borrow_mut().insert(handle.id, handle);
    }

    /// Forgets a finished session, and deletes all that is stored of it.
    pub(super) fn delete(&self, handle: &Handle, shared: &Shared) {
        self.0.borrow_mut().remove(&handle.id);
        let mut session = handle.get();
        session.mark_removed();
        let _ = std::fs::remove_file(shared.agent_link(handle.id));
        delete(shared.session_dir(handle.id), session.transcript().history().bytes() > 8 << 20);
        if session.record().in_memory || session.record().shell_in_memory {
            delete(shared.output_dir(handle.id, true), false);
        }
    }
}
