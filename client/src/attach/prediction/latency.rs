//! How long the link takes to answer.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

/// On a quicker link the echo feels local, and a prediction would only flicker.
const SLOW: Duration = Duration::from_millis(30);
const SAMPLES: usize = 8;

#[derive(Default)]
pub struct Latency {
    /// The count of input bytes that is being timed, and when the last of them was sent.
    probe: Option<(u64, Instant)>,
    samples: VecDeque<Duration>,
}

impl Latency {
    pub fn new(now: Instant) -> Self {
        Self { probe: Some((0, now)), samples: VecDeque::new() }
    }

    pub fn note_sent(&mut self, sent: u64, now: Instant) {
        self.probe.get_or_insert((sent, now));
    }

    pub fn note_received(&mut self, received: u64, now: Instant) {
        if let Some((_, at)) = self.probe.take_if(|(sent, _)| *sent <= received) {
            self.samples.truncate(SAMPLES - 1);
            self.samples.push_front(now - at);
        }
    }

    /// The least of the latest samples, since a key that has no echo makes a long one.
    pub fn round_trip(&self) -> Duration {
        self.samples.iter().min().copied().unwrap_or_default()
    }

    pub fn is_slow(&self) -> bool {
        self.round_trip() >= SLOW
    }
}
