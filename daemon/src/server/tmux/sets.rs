//! The sets of workspaces that the tmux front end has started. Each stands for one tmux server.

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;

use pterm_proto::compact;
use pterm_proto::home::Home;
use pterm_proto::{Error, ErrorCode, Result};
use tokio::sync::watch;

use super::check_name;
use super::set::StartedSet;
use crate::store::private;

const MAX_SETS: usize = 256;

/// The sets that are started, by name.
pub struct Sets {
    all: RefCell<BTreeMap<String, StartedSet>>,
    dir: PathBuf,
    /// Buffers often hold secrets, so they go where a reboot does not keep them.
    buffer_dir: PathBuf,
    changed: watch::Sender<()>,
}

impl Sets {
    pub fn load(home: &Home) -> Self {
        let (dir, buffer_dir) = (home.state.join("tmux"), home.runtime.join("buffers"));
        let files = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let numbered = files.filter(|path| path.extension().is_none());
        let all = numbered
            .filter_map(|path| StartedSet::load(path, &buffer_dir))
            .map(|set| (set.name().into(), set));
        Self { all: RefCell::new(compact::collect(all)), dir, buffer_dir, changed: watch::Sender::new(()) }
    }

    /// The borrow must end before the next change.
    pub fn get(&self, name: &str) -> Option<Ref<'_, StartedSet>> {
        Ref::filter_map(self.all.borrow(), |all| all.get(name)).ok()
    }

    pub fn start(&self, name: &str) -> Result<()> {
        check_name(name)?;
        let mut all = self.all.borrow_mut();
        if all.contains_key(name) {
            return Err(ErrorCode::Exists.because("that tmux server is running"));
        } else if all.len() >= MAX_SETS {
            return Err(ErrorCode::Limit.because(format!("{MAX_SETS} tmux servers are running: kill some")));
        }
        let _ = private::make_dir(&self.dir);
        let is_free = |path: &PathBuf| all.values().all(|set| set.path() != path) && !path.exists();
        let path =
            (0..).map(|number: u32| self.dir.join(number.to_string())).find(is_free).unwrap_or_default();
        all.insert(name.into(), StartedSet::new(name, path, &self.buffer_dir));
        Ok(())
    }

    /// Changes a set and stores it. Where `change` fails, it must have changed nothing.
    pub fn change<T>(&self, name: &str, change: impl FnOnce(&mut StartedSet) -> Result<T>) -> Result<T> {
        let mut all = self.all.borrow_mut();
        let set = all.get_mut(name).ok_or_else(stopped)?;
        let outcome = change(set)?;
        set.save();
        self.changed.send_replace(());
        Ok(outcome)
    }

    /// Stops the sets for which `has_ended` holds, and wakes all who watch.
    pub fn stop_if(&self, mut has_ended: impl FnMut(&mut StartedSet) -> bool) {
        self.all.borrow_mut().extract_if(.., |_, set| has_ended(set)).for_each(|(_, set)| set.delete());
        self.changed.send_replace(());
    }

    /// Tells of any change to a set, or to the workspaces that sets are about.
    pub fn watch(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }
}

pub fn stopped() -> Error {
    ErrorCode::Unavailable.because("no server running")
}
