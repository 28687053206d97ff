//! The screen: no output costs out of proportion to its length.
//!
//! The fuzzer's bytes are repeated, so that a costly sequence stands out from the fixed costs. They may
//! take as long as if each byte drew a full row and each escape sequence a full screen.

#![no_main]

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use pterm_proto::{Line, Size};
use pterm_screen::{Effects, Screen};

const SIZE: Size = Size { cols: 120, rows: 40 };
/// About as much as one read from a terminal.
const LENGTH: usize = 4096;
/// How far above its allowance output must be, so that noise raises no alarm.
const MARGIN: u32 = 4;

/// The time to draw one row. It is measured, so that the limit holds on any machine and in any build.
static ROW: LazyLock<Duration> = LazyLock::new(|| {
    let rows = format!("\x1b[31m{}\r", "é".repeat(SIZE.cols.into())).repeat(1000);
    (0..5).map(|_| cost(b"", rows.as_bytes())).min().unwrap() / 1000
});

fn cost(setup: &[u8], output: &[u8]) -> Duration {
    let (mut screen, mut effects) = (Screen::new(SIZE, Line(1)), Effects::default());
    screen.feed(setup, &mut effects);
    let began = Instant::now();
    screen.feed(output, &mut effects);
    // The screen puts some work off until it is looked at.
    screen.rows();
    began.elapsed()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // No UTF-8 has 0xff. What comes before it sets the screen up, and is not timed.
    let (setup, unit) = bytes.split_at(bytes.iter().position(|byte| *byte == 0xff).map_or(0, |at| at + 1));
    if unit.is_empty() || unit.len() > LENGTH {
        return;
    }
    let output = unit.repeat(LENGTH / unit.len());
    let escapes = output.iter().filter(|byte| **byte == 0x1b).count();
    let allowed = *ROW * (output.len() + escapes * usize::from(SIZE.rows)) as u32 * MARGIN;
    // Only output that is slow every time counts, since the machine may have been busy.
    assert!((0..5).any(|_| cost(setup, &output) <= allowed), "{} bytes took over {allowed:?}", output.len());
});
