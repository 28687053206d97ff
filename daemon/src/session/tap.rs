//! Holding a program back for a client that must get all of its output.

use std::time::Duration;

use tokio::time::Instant;

use super::Session;

/// A `run` that passes all output on. The program waits for it, as for the reader of a pipe,
/// where the journal or the history would otherwise drop what it has not had yet.
pub struct Tap {
    /// How many bytes of output it has dealt with.
    pub passed: u64,
    /// Until when it holds with no wait behind it, so that its client can connect again.
    pub grace: Instant,
}

impl Tap {
    pub fn at(passed: u64) -> Self {
        Self { passed, grace: Instant::now() + Duration::from_secs(3) }
    }
}

impl Session {
    pub(super) fn outruns_tap(&self) -> bool {
        let Some(tap) = &self.tap else { return false };
        let window = match self.record.pipe {
            true => 512 << 10,
            false => (self.host.history_limit(self.record.in_memory) / 4).max(4096),
        };
        self.transcript.bytes_out().saturating_sub(tap.passed) > window
    }

    /// Notes that the tapping client has had the first `amount` bytes of output.
    pub fn pass_tap(&mut self, amount: u64) {
        let was_held = self.outruns_tap();
        self.tap.iter_mut().for_each(|tap| tap.passed = amount);
        if was_held {
            self.wake();
        }
    }

    pub fn untap(&mut self) {
        self.tap = None;
        if std::mem::take(&mut self.record.run.tapped) {
            self.save_later();
        }
        self.wake();
    }
}
