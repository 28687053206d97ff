//! The command line, as scripts and people use it.

mod bad_input;
mod completions;
mod config;
mod daemon;
mod events;
mod input;
mod listing;
mod packaging;
mod read;
mod run;
mod sessions;
mod tmux;
mod wait;

use std::ops::RangeInclusive;

/// What `seq` prints.
fn seq(range: RangeInclusive<u64>) -> String {
    range.map(|number| format!("{number}\n")).collect()
}
