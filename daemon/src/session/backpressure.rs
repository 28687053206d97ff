//! Holding a program back for a `run` that must stream all of its output.
//!
//! The program waits for that client as for the reader of a pipe, where the journal or the history
//! would otherwise drop what the client has not had yet.

use std::time::Duration;

use tokio::time::Instant;

use super::{Record, Shared};

/// How long the program is held with no wait on the session, so that the client can connect again.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub enum Backpressure {
    #[default]
    Off,
    /// The client has had `passed` bytes of output, and the program may be `window` bytes ahead.
    On { passed: u64, window: u64, expires: Instant },
}

impl Backpressure {
    /// Starts with a client that has had `passed` bytes, unless this is on already.
    pub fn engage(&mut self, passed: u64, record: &Record, shared: &Shared) {
        if let Self::Off = self {
            let window = if record.pipe { 512 << 10 } else { shared.history_limit(record.in_memory) / 4 };
            *self =
                Self::On { passed, window: window.max(4096), expires: Instant::now() + RECONNECT_TIMEOUT };
        }
    }

    /// Whether a program that has written `total` bytes must wait.
    pub fn holds(&self, total: u64) -> bool {
        matches!(*self, Self::On { passed, window, .. } if total.saturating_sub(passed) > window)
    }

    pub fn pass(&mut self, amount: u64) {
        if let Self::On { passed, .. } = self {
            *passed = amount;
        }
    }

    /// When to let go, if no wait is on the session by then.
    pub fn expires(&self) -> Option<Instant> {
        if let Self::On { expires, .. } = *self { Some(expires) } else { None }
    }
}
