//! The clock for intervals and deadlines, which setting the time of day does not move.

use std::ops::{Add, Sub};
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

/// A moment on the system's monotonic clock, in microseconds.
///
/// Unlike an `Instant` it can be stored, and means the same to the next daemon until the machine restarts.
/// No program outlives that, so it serves for everything about a live one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Monotonic(u64);

impl Monotonic {
    pub fn now() -> Self {
        Self(0) + clock_gettime(ClockId::CLOCK_MONOTONIC).map_or(Duration::ZERO, Duration::from)
    }

    /// The moment at which the wall clock, as it is set now, shows `time`. Older releases stored only that.
    pub fn from_wall(time: pterm_proto::Timestamp) -> Self {
        let (wall, now) = (pterm_proto::Timestamp::now(), Self::now());
        Self((now + (time - wall)).0.saturating_sub((wall - time).as_micros() as u64))
    }

    pub fn elapsed(self) -> Duration {
        Self::now() - self
    }

    /// This moment for a timer. One that has passed is now, and a far one is cut to a year.
    pub fn instant(self) -> Instant {
        Instant::now() + (self - Self::now()).min(Duration::from_secs(365 * 86_400))
    }
}

impl Add<Duration> for Monotonic {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0.saturating_add(time.as_micros().try_into().unwrap_or(u64::MAX)))
    }
}

/// The time from `earlier` to this moment, or zero.
impl Sub for Monotonic {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

/// The CPU time that the calling thread has used. Unlike elapsed time, it does not grow on a busy machine.
pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).map_or(Duration::ZERO, Duration::from)
}
