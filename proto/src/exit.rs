//! What the end of a program means.

use rustix::process::Signal;

/// The status as a shell gives it, where that is known.
pub fn status(exit_code: Option<i32>, signal: Option<i32>) -> Option<i32> {
    signal.map(|signal| 128 + signal).or(exit_code)
}

/// Ctrl-C and Ctrl-Z are no failures: whoever pressed them knows.
pub fn is_failure(status: i32) -> bool {
    status != 0 && [Signal::INT, Signal::TSTP].iter().all(|by_key| status != 128 + by_key.as_raw())
}
