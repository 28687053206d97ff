//! One set's options, variables and bindings, and the file that all its state is kept in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use pterm_proto::tmux::{EntryKey, Owner, Table, Value};
use pterm_proto::{ErrorCode, Result, Timestamp, record};

use super::buffers::{Buffers, StoredBuffers};
use super::channels::{Channels, StoredChannels};
use crate::store::state_file::StateFile;

/// The most that a set's entries take. Nearly every command fetches them.
const MAX_ENTRY_BYTES: usize = 1 << 20;
const MAX_ROLES: usize = 4096;

record! {
    lenient struct StoredSet {
        name: String,
        started_at: Timestamp,
        entries: BTreeMap<EntryKey, Value>,
        buffers: StoredBuffers,
        channels: StoredChannels,
    }
}

pub struct StartedSet {
    name: String,
    started_at: Timestamp,
    entries: BTreeMap<EntryKey, Value>,
    /// Grows with each change to the entries.
    version: u64,
    /// Whether it has had a workspace. Until then it is being set up, and stays though it is empty.
    was_used: bool,
    /// A role is taken for as long as its holder keeps the name alive.
    roles: Vec<Weak<str>>,
    pub buffers: Buffers,
    pub channels: Channels,
    path: PathBuf,
    file: StateFile,
}

impl StartedSet {
    pub(super) fn new(name: &str, path: PathBuf, buffer_dir: &Path) -> Self {
        let stored = StoredSet::default().name(name).started_at(Timestamp::now());
        let mut set =
            Self { was_used: false, ..Self::of(stored, StateFile::new(path.clone()), path, buffer_dir) };
        set.save();
        set
    }

    /// A file that cannot be read is left alone, and its set starts afresh.
    pub(super) fn load(path: PathBuf, buffer_dir: &Path) -> Option<Self> {
        let mut file = StateFile::new(path.clone());
        let stored =
            file.load().inspect_err(|error| tracing::warn!("cannot read {}: {error:?}", path.display()));
        Some(Self::of(stored.ok()??, file, path, buffer_dir))
    }

    fn of(stored: StoredSet, file: StateFile, path: PathBuf, buffer_dir: &Path) -> Self {
        let StoredSet { name, started_at, entries, buffers, channels } = stored;
        let buffers = Buffers::new(buffers, buffer_dir.join(path.file_name().unwrap_or_default()));
        let channels = Channels::new(channels);
        Self {
            name,
            started_at,
            entries,
            version: 0,
            was_used: true,
            roles: Vec::new(),
            buffers,
            channels,
            path,
            file,
        }
    }

    pub(super) fn save(&mut self) {
        let stored =
            StoredSet::default().name(&self.name).started_at(self.started_at).entries(self.entries.clone());
        if let Err(error) =
            self.file.store(&stored.buffers(self.buffers.stored()).channels(self.channels.stored()))
        {
            tracing::debug!("cannot store {}: {error}", self.path.display());
        }
    }

    pub(super) fn delete(self) {
        self.buffers.delete_all();
        let _ = std::fs::remove_file(self.path);
    }

    pub(super) fn path(&self) -> &PathBuf {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn started_at(&self) -> Timestamp {
        self.started_at
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn entries(&self) -> impl Iterator<Item = (&EntryKey, &Value)> {
        self.entries.iter()
    }

    /// The option's value at the first of `owners` that has one.
    pub fn option(&self, owners: &[Owner], name: &str) -> Option<&str> {
        owners.iter().find_map(|owner| self.entries.get(&EntryKey::new(*owner, Table::Options, name))?.text())
    }

    /// Stores or drops entries, all or none. Those whose owner no longer `exists` go too.
    pub fn put(
        &mut self,
        changes: Vec<(EntryKey, Option<Value>)>,
        exists: impl Fn(Owner) -> bool,
    ) -> Result<()> {
        let mut entries = self.entries.clone();
        for (key, value) in changes {
            match value {
                Some(value) => entries.insert(key, value),
                None => entries.remove(&key),
            };
        }
        entries.retain(|key, _| exists(key.owner));
        if postcard::to_stdvec(&entries).is_ok_and(|bytes| bytes.len() > MAX_ENTRY_BYTES) {
            let limit = MAX_ENTRY_BYTES >> 20;
            return Err(
                ErrorCode::Limit.because(format!("options and bindings may take {limit} MiB: unset some"))
            );
        }
        (self.entries, self.version) = (entries, self.version + 1);
        Ok(())
    }

    /// Takes note of whether the set has workspaces. Returns whether it has lost its last, and so ends.
    pub fn has_ended(&mut self, has_workspaces: bool) -> bool {
        self.was_used |= has_workspaces;
        self.was_used && !has_workspaces && self.option(&[Owner::Set], "exit-empty") != Some("off")
    }

    pub fn roles(&self) -> impl Iterator<Item = Rc<str>> {
        self.roles.iter().filter_map(Weak::upgrade)
    }

    /// The role is the caller's until it drops what this returns.
    pub fn take_role(&mut self, role: &str) -> Result<Rc<str>> {
        super::check_name(role)?;
        self.roles.retain(|role| role.strong_count() > 0);
        if self.roles().any(|taken| &*taken == role) {
            return Err(ErrorCode::Exists.because(format!("another process serves {role}")));
        } else if self.roles.len() >= MAX_ROLES {
            return Err(ErrorCode::Limit.because(format!("{MAX_ROLES} pipes are open: close some")));
        }
        let role = Rc::from(role);
        self.roles.push(Rc::downgrade(&role));
        Ok(role)
    }
}
