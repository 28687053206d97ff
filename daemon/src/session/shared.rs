//! What all sessions share.

use std::cell::Cell;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pterm_config::Config;
use pterm_proto::home::Home;
use pterm_proto::reply::Event;
use pterm_proto::{ErrorCode, Result, SessionId};
use tokio::sync::{Notify, broadcast};

use super::Record;
use super::changes::DirtySessions;
use super::spool::OutputSpool;
use crate::hooks::Hooks;
use crate::store::private;
use crate::store::service_clock::ServiceClock;
use crate::store::state_file::StateFile;
use crate::{keeper, limits};

pub struct Shared {
    pub home: Home,
    pub config: Config,
    pub keeper: Rc<keeper::KeeperLink>,
    pub spool: OutputSpool,
    pub events: broadcast::Sender<Rc<Event>>,
    pub woken: Rc<DirtySessions>,
    pub hooks: Hooks,
    /// Wakes the janitor, which checks the limits across sessions, when one finishes, rests or grows.
    pub janitor: Notify,
    pub service_clock: ServiceClock,
    /// Whether the machine or the service is going down. A program that ends from then on is lost.
    pub going_down: Cell<bool>,
    /// Whether the config has a problem, so that a limit at its default may not be what the user wants.
    pub config_in_doubt: bool,
    /// Where and when a person last pressed a key.
    pub last_key: Cell<Option<(SessionId, Instant)>>,
}

impl Shared {
    pub fn sessions_dir(&self) -> PathBuf {
        self.home.state.join("sessions")
    }

    /// Holds a session's record.
    pub fn session_dir(&self, id: SessionId) -> PathBuf {
        self.sessions_dir().join(id.0.to_string())
    }

    pub fn record_file(&self, id: SessionId) -> StateFile {
        StateFile::new(self.session_dir(id).join("record"))
    }

    /// Where output goes that must stay off the disk. Unlike the daemon's own memory, it survives a crash.
    pub fn memory_dir(&self) -> PathBuf {
        PathBuf::from(crate::sys::MEMORY_DIR).join(self.home.tag())
    }

    /// Holds a session's journal, history and checkpoint.
    pub fn output_dir(&self, id: SessionId, in_memory: bool) -> PathBuf {
        if in_memory { self.memory_dir().join(id.0.to_string()) } else { self.session_dir(id) }
    }

    /// Holds a shell's private files.
    pub fn shell_dir(&self, record: &Record) -> Result<PathBuf> {
        if record.shell_in_memory {
            self.make_dirs(record.id, true)?;
        }
        Ok(self.output_dir(record.id, record.shell_in_memory))
    }

    pub fn history_limit(&self, in_memory: bool) -> u64 {
        // A session from before the limit became 0 stays on the disk, and keeps as little.
        if in_memory || self.config.history_limit == 0 {
            limits::HISTORY_IN_MEMORY
        } else if self.config_in_doubt && self.config.history_limit == Config::default().history_limit {
            // A typo in the config must not cut a long history down to the default.
            self.config.history_limit.max(self.config.history_total)
        } else {
            self.config.history_limit
        }
    }

    /// Makes a session's directories. One that a full disk refuses only costs history.
    pub fn make_dirs(&self, id: SessionId, in_memory: bool) -> Result<()> {
        let _ = private::make_dir(&self.session_dir(id));
        if !in_memory {
            return Ok(());
        }
        let refusal = |error: io::Error| {
            let dir = self.memory_dir();
            ErrorCode::Failed
                .because(format!("cannot keep output off the disk, in {}: {error}", dir.display()))
        };
        private::claim_dir(&self.memory_dir()).map_err(refusal)?;
        private::make_dir(&self.output_dir(id, true)).map_err(refusal)
    }

    /// The link that a session's programs know as `SSH_AUTH_SOCK`. It is short enough for a socket address.
    pub fn agent_link(&self, id: SessionId) -> PathBuf {
        self.home.runtime.join(format!("agent-{}", id.0))
    }

    /// Whether a person is in the midst of typing in a session other than `id`.
    pub fn is_typing_elsewhere(&self, id: SessionId) -> bool {
        const BETWEEN_KEYS: Duration = Duration::from_millis(300);
        self.last_key.get().is_some_and(|(session, at)| session != id && at.elapsed() < BETWEEN_KEYS)
    }

    /// Whether anyone would notice that a session has begun to wait for input.
    pub fn has_listeners(&self) -> bool {
        self.events.receiver_count() > 0 || self.woken.is_recording() || self.hooks.watches_waiting()
    }
}
