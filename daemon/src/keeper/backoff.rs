//! How long to wait before starting a daemon that has crashed.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use pterm_proto::Timestamp;

/// A crash after this much uptime does not count as part of a crash loop.
const HEALTHY: Duration = Duration::from_secs(5);

pub struct Backoff {
    started: Instant,
    crashes_in_a_row: u32,
    description: Option<String>,
}

impl Backoff {
    pub fn new() -> Self {
        Self { started: Instant::now(), crashes_in_a_row: 0, description: None }
    }

    /// Notes a start, and returns the description of the crash that led to it.
    pub fn starting(&mut self) -> Option<String> {
        self.started = Instant::now();
        self.description.take()
    }

    /// Notes a crash or a failure to start. Returns the pause, and a sentence on what happened.
    pub fn crashed(&mut self, cause: Result<ExitStatus, String>) -> (Duration, &str) {
        self.crashes_in_a_row = if self.started.elapsed() < HEALTHY { self.crashes_in_a_row + 1 } else { 1 };
        // A kill from outside says little about the next daemon, and programs stall while there is none.
        let killed = cause.as_ref().is_ok_and(|status| status.signal() == Some(Signal::SIGKILL as i32));
        let longest = Duration::from_millis(if killed { 200 } else { 10_000 });
        let pause = Duration::from_millis(2 << self.crashes_in_a_row.min(16)).min(longest);
        let cause = cause.map_or_else(|error| error, |status| status.to_string());
        let description = match self.crashes_in_a_row {
            1 => format!("the daemon crashed at {} ({cause})", Timestamp::now()),
            count => format!(
                "the daemon keeps crashing: {count} times in a row, last at {} ({cause})",
                Timestamp::now()
            ),
        };
        (pause, self.description.insert(description))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(status: i32) -> Vec<u128> {
        let mut backoff = Backoff::new();
        (0..14).map(|_| backoff.crashed(Ok(ExitStatus::from_raw(status))).0.as_millis()).collect()
    }

    #[test]
    fn the_pause_doubles_up_to_a_limit_that_is_lower_after_a_kill() {
        assert_eq!(pauses(1 << 8)[..3], [4, 8, 16]);
        assert_eq!(pauses(1 << 8).last(), Some(&10_000));
        assert_eq!(pauses(9).last(), Some(&200));
    }
}
