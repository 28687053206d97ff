//! Waiting for a condition, never for a time.

use std::fmt::{Debug, Display};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// Tries `probe` until it succeeds. Its last error, which says what it saw, goes into the panic.
#[track_caller]
pub fn wait_for<T, E: Display>(what: &str, mut probe: impl FnMut() -> Result<T, E>) -> T {
    let give_up = Instant::now() + DEADLINE;
    let mut pause = Duration::from_millis(1);
    loop {
        match probe() {
            Ok(found) => return found,
            Err(seen) if Instant::now() > give_up => panic!("gave up waiting for {what}; last saw:\n{seen}"),
            Err(_) => sleep(pause),
        }
        pause = (pause * 3 / 2).min(Duration::from_millis(50));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || if holds() { Ok(()) } else { Err("that it did not hold") });
}

#[track_caller]
pub fn wait_for_eq<T: Debug + PartialEq<U>, U: Debug>(mut probe: impl FnMut() -> T, expected: U) {
    wait_for(&format!("{expected:?}"), || {
        let seen = probe();
        if seen == expected { Ok(()) } else { Err(format!("{seen:?}")) }
    });
}
