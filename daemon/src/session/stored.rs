//! A session's record together with its file. Every change is stored, and wakes the session's watchers.

use std::io;
use std::rc::Rc;

use pterm_proto::Timestamp;

use super::changes::Changes;
use super::record::Record;
use crate::store::state_file::StateFile;

pub struct StoredRecord {
    record: Record,
    /// `None` once the session is deleted.
    file: Option<StateFile>,
    unsaved: bool,
    changes: Rc<Changes>,
}

impl StoredRecord {
    pub fn new(record: Record, file: StateFile, changes: Rc<Changes>) -> Self {
        Self { record, file: Some(file), unsaved: false, changes }
    }

    /// Changes the record and stores it now.
    pub fn update(&mut self, change: impl FnOnce(&mut Record)) {
        self.update_later(change);
        self.flush();
    }

    /// Changes the record, and stores it in place of all its earlier states.
    pub fn replace(&mut self, change: impl FnOnce(&mut Record)) {
        self.update_later(change);
        self.store(StateFile::replace);
    }

    /// Changes the record, which is stored when the session next rests.
    pub fn update_later(&mut self, change: impl FnOnce(&mut Record)) {
        change(&mut self.record);
        self.unsaved = true;
        self.changes.schedule_rest();
        self.changes.wake();
    }

    /// Notes output, a signal or `bytes_in` of input. Only these put the session's rest off.
    pub fn note_activity(&mut self, bytes_in: u64) {
        self.changes.cancel_rest();
        self.update_later(|record| {
            (record.last_active_at, record.bytes_in) = (Timestamp::now(), record.bytes_in + bytes_in)
        });
    }

    /// Stores what is unsaved. After an error, the next call tries again.
    pub fn flush(&mut self) {
        self.store(StateFile::store);
    }

    fn store(&mut self, write: fn(&mut StateFile, &Record) -> io::Result<()>) {
        let Some(file) = self.file.as_mut().filter(|_| self.unsaved) else { return };
        // Where output stays off the disk, so does the text of commands.
        let has_secret = self.record.in_memory && self.record.staged.is_some();
        let redacted = has_secret
            .then(|| self.record.clone().staged(self.record.staged.clone().map(|staged| staged.text(""))));
        match write(file, redacted.as_ref().unwrap_or(&self.record)) {
            Ok(()) => self.unsaved = false,
            Err(error) => tracing::debug!("cannot store the record of {:?}: {error}", self.record.name),
        }
    }

    pub fn stop_storing(&mut self) {
        self.file = None;
        self.changes.wake();
    }
}

impl std::ops::Deref for StoredRecord {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}
