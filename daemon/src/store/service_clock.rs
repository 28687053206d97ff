//! The total time for which daemons have served a state directory.
//!
//! Finished sessions age by this clock. It stands still while the machine is off, and setting the time
//! of day does not move it.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::time::{Duration, Instant};

use super::state_file::StateFile;

pub struct ServiceClock {
    /// The reading when this daemon started.
    base: Cell<Duration>,
    started: Instant,
    saved: Cell<Duration>,
    file: RefCell<StateFile>,
}

impl ServiceClock {
    pub fn load(state_dir: &Path) -> Self {
        let mut file = StateFile::new(state_dir.join("uptime"));
        let base = file.load().ok().flatten().unwrap_or_default();
        Self { base: Cell::new(base), started: Instant::now(), saved: Cell::new(base), file: file.into() }
    }

    pub fn now(&self) -> Duration {
        self.base.get().saturating_add(self.started.elapsed())
    }

    /// Catches up with a reading that was stored elsewhere. After a crash, the clock's own file is behind.
    pub fn advance_to(&self, reading: Duration) {
        self.base.update(|base| base.saturating_add(reading.saturating_sub(self.now())));
    }

    /// Stores the reading, if the stored one is at least `age` old. A failure only keeps sessions longer.
    pub fn save_if_older(&self, age: Duration) {
        if self.now().saturating_sub(self.saved.get()) >= age {
            self.saved.set(self.now());
            let _ = self.file.borrow_mut().store(&self.now());
        }
    }
}
