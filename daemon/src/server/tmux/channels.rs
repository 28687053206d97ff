//! A set's channels, on which scripts signal and lock with `wait-for`.

use std::collections::{BTreeSet, HashMap};

use pterm_proto::{ErrorCode, Result, record};
use tokio::sync::watch;

const MAX_CHANNELS: usize = 4096;

record! {
    pub lenient struct StoredChannels {
        /// Those that were signalled while nobody waited. The next to wait goes on at once.
        signalled: BTreeSet<String>,
        locked: BTreeSet<String>,
    }
}

pub struct Channels {
    stored: StoredChannels,
    /// Dropping a sender is what wakes those who wait, so the end of the set wakes them too.
    waiting: HashMap<String, watch::Sender<()>>,
}

impl Channels {
    pub(super) fn new(stored: StoredChannels) -> Self {
        Self { stored, waiting: HashMap::new() }
    }

    pub(super) fn stored(&self) -> StoredChannels {
        self.stored.clone()
    }

    pub fn signal(&mut self, name: &str) -> Result<()> {
        match self.waiting.remove(name).filter(|waiters| !waiters.is_closed()) {
            Some(_) => Ok(()),
            None => add(&mut self.stored.signalled, name),
        }
    }

    /// Gives what to wait on, or `None` where the signal has come already.
    pub fn wait(&mut self, name: &str) -> Result<Option<watch::Receiver<()>>> {
        super::check_name(name)?;
        self.waiting.retain(|_, waiters| !waiters.is_closed());
        Ok((!self.stored.signalled.remove(name))
            .then(|| self.waiting.entry(name.into()).or_default().subscribe()))
    }

    pub fn is_locked(&self, name: &str) -> bool {
        self.stored.locked.contains(name)
    }

    pub fn lock(&mut self, name: &str) -> Result<()> {
        add(&mut self.stored.locked, name)
    }

    pub fn unlock(&mut self, name: &str) -> Result<()> {
        let was_locked = self.stored.locked.remove(name);
        was_locked
            .then_some(())
            .ok_or_else(|| ErrorCode::Invalid.because(format!("channel {name} not locked")))
    }
}

fn add(names: &mut BTreeSet<String>, name: &str) -> Result<()> {
    super::check_name(name)?;
    if names.len() >= MAX_CHANNELS && !names.contains(name) {
        let limit = format!("{MAX_CHANNELS} channels are signalled or locked: wait for some, or unlock them");
        return Err(ErrorCode::Limit.because(limit));
    }
    names.insert(name.into());
    Ok(())
}
