//! A session's record together with its file. Every change is stored, and wakes the session's watchers.

use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pterm_proto::Timestamp;

use super::changes::Changes;
use super::record::Record;
use crate::store::state_file::StateFile;

/// After so many stores for the time of activity alone, that time is stored once in each interval.
const FREE_TIME_STORES: u32 = 4;
const TIME_STORE_INTERVAL: Duration = Duration::from_secs(30);

pub struct StoredRecord {
    record: Record,
    /// `None` once the session is deleted.
    file: Option<StateFile>,
    unsaved: bool,
    /// Whether the last change was to the time of activity, and no other is unsaved.
    only_time_changed: bool,
    /// How many stores in a row were for that time alone, and when the last one was.
    time_stores: (u32, Instant),
    changes: Rc<Changes>,
}

impl StoredRecord {
    pub fn new(record: Record, file: StateFile, changes: Rc<Changes>) -> Self {
        Self {
            record,
            file: Some(file),
            unsaved: false,
            only_time_changed: false,
            time_stores: (0, Instant::now()),
            changes,
        }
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
        (self.unsaved, self.only_time_changed) = (true, false);
        self.changes.schedule_rest();
        self.changes.wake();
    }

    /// Notes output, a signal or `bytes_in` of input. Only these put the session's rest off.
    pub fn note_activity(&mut self, bytes_in: u64) {
        let only_time_changed = bytes_in == 0 && (!self.unsaved || self.only_time_changed);
        self.changes.cancel_rest();
        self.update_later(|record| {
            (record.last_active_at, record.bytes_in) = (Timestamp::now(), record.bytes_in + bytes_in)
        });
        self.only_time_changed = only_time_changed;
    }

    /// Like [`flush`](Self::flush), but a trickle of output does not store the whole record at each pause.
    pub fn flush_unless_trickling(&mut self) {
        let (count, at) = self.time_stores;
        if !self.only_time_changed {
            self.time_stores.0 = if self.unsaved { 0 } else { count };
        } else if self.unsaved {
            if count >= FREE_TIME_STORES && at.elapsed() < TIME_STORE_INTERVAL {
                return;
            }
            self.time_stores = (count.saturating_add(1), Instant::now());
        }
        self.flush();
    }

    /// Stores what is unsaved. After an error, the next call tries again.
    pub fn flush(&mut self) {
        self.store(StateFile::store);
    }

    fn store(&mut self, write: fn(&mut StateFile, &Record) -> io::Result<()>) {
        let Some(file) = self.file.as_mut().filter(|_| self.unsaved) else { return };
        let redacted = self.record.in_memory.then(|| self.record.without_typed_text());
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
