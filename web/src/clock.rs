//! The server's clock, by which a page proves that its input is fresh.
//!
//! A link that goes silent and comes back delivers all that was sent meanwhile, perhaps minutes later,
//! to whatever prompt shows by then. So the page learns this clock from the heartbeat and quotes it,
//! and input that quotes too old a time is dropped.

use pterm_proto::Timestamp;

/// How old input may be, in milliseconds. The page waits longer than this before it calls a link lost,
/// so nothing arrives after it has said so.
pub const MAX_INPUT_AGE: u64 = 6000;

/// Milliseconds since 1970. Unlike a monotonic clock, this one counts the time that a laptop sleeps.
pub fn now() -> u64 {
    Timestamp::now().0
}

pub fn is_stale(time: u64) -> bool {
    now().saturating_sub(time) > MAX_INPUT_AGE
}
