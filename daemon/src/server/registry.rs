//! The set of sessions: finding, naming and removing them.

use std::path::PathBuf;

use pterm_proto::reply::EventKind;
use pterm_proto::{ErrorCode, Result, SessionId};

use super::Server;
use crate::session::{Handle, Life, name};
use crate::store::state_file::StateFile;

impl Server {
    /// Oldest first.
    pub fn all(&self) -> Vec<Handle> {
        self.sessions.borrow().values().cloned().collect()
    }

    pub fn get(&self, id: SessionId) -> Option<Handle> {
        self.sessions.borrow().get(&id).cloned()
    }

    pub fn named(&self, name: &str) -> Option<Handle> {
        self.sessions.borrow().values().find(|handle| handle.get().record.name == name).cloned()
    }

    pub fn live_count(&self) -> usize {
        self.sessions.borrow().values().filter(|handle| handle.get().is_live()).count()
    }

    pub(super) fn check_room(&self) -> Result<()> {
        let limit = self.host.config.max_sessions;
        if self.sessions.borrow().len() < limit || self.live_count() < limit {
            return Ok(());
        }
        Err(ErrorCode::Limit
            .because(format!("{limit} sessions are live: kill some, or raise max_sessions in the config")))
    }

    /// `wish`, or that with a number after it.
    pub(super) fn unused_name(&self, wish: &str) -> String {
        let numbered = (2..).map(|number| name::with_suffix(wish, &format!(".{number}")));
        std::iter::once(wish.to_owned())
            .chain(numbered)
            .find(|name| self.named(name).is_none())
            .unwrap_or_default()
    }

    /// Frees a finished session's name.
    pub fn retire_name(&self, handle: &Handle) {
        let wish = name::with_suffix(&handle.get().record.name, &format!("-{}", handle.id.0));
        self.rename(handle, self.unused_name(&wish));
    }

    pub fn rename(&self, handle: &Handle, name: String) {
        let mut session = handle.get();
        let before = std::mem::replace(&mut session.record.name, name);
        session.save();
        session.emit(EventKind::Renamed, |event| event.message(before));
        session.wake();
    }

    pub(super) fn state_file_of(&self, id: SessionId) -> StateFile {
        StateFile::new(self.host.session_dir(id).join("record"))
    }

    /// Deletes a finished session with all that is stored of it.
    pub fn remove(&self, handle: &Handle) {
        handle.get().emit(EventKind::Removed, |event| event);
        self.discard(handle);
    }

    pub(super) fn discard(&self, handle: &Handle) {
        self.leave_layout(handle.id);
        self.sessions.borrow_mut().remove(&handle.id);
        self.roster.borrow_mut().retire_id(handle.id);
        let mut session = handle.get();
        session.life = Life::Removed;
        session.wake();
        let _ = std::fs::remove_file(self.host.agent_link(handle.id));
        delete(self.host.session_dir(handle.id), session.transcript.history.bytes() > 8 << 20);
        if session.record.in_memory || session.record.shell_in_memory {
            delete(self.host.output_dir(handle.id, true), false);
        }
    }
}

/// The ending of a directory whose deletion has begun. Recovery finishes it.
pub const DOOMED: &str = "deleted";

fn delete(dir: PathBuf, is_large: bool) {
    let doomed = dir.with_extension(DOOMED);
    let dir = if std::fs::rename(&dir, &doomed).is_ok() { doomed } else { dir };
    let work = move || drop(std::fs::remove_dir_all(dir));
    if is_large { drop(tokio::task::spawn_blocking(work)) } else { work() }
}
