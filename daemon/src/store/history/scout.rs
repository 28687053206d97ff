//! A second thread for a long search. It finds stretches further on that hold no match.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use pterm_proto::Line;
use regex::bytes::Regex;

use super::reader::{Reader, Stretch};
use super::search::Matches;
use super::{Snapshot, text};

/// Runs `walk` while scouting `lines`, and returns its result with the stretches that it can skip.
///
/// The scout is called off unless `goes_on` holds of the result.
pub fn beside<T>(
    (snapshot, regex, lines): (&Snapshot, &Regex, Range<Line>),
    walk: impl FnOnce() -> T,
    goes_on: impl FnOnce(&T) -> bool,
) -> (T, Vec<Range<Line>>) {
    let called_off = AtomicBool::new(false);
    std::thread::scope(|scope| {
        // A copy of the pattern has scratch space of its own.
        let scout = std::thread::Builder::new()
            .spawn_scoped(scope, || scout(snapshot, &regex.clone(), lines, &called_off));
        let walked = walk();
        called_off.store(!goes_on(&walked), Ordering::Relaxed);
        (walked, scout.ok().and_then(|scout| scout.join().ok()).unwrap_or_default())
    })
}

fn scout(
    snapshot: &Snapshot,
    regex: &Regex,
    mut lines: Range<Line>,
    called_off: &AtomicBool,
) -> Vec<Range<Line>> {
    let (mut reader, mut clear) = (Reader::new(snapshot), Vec::<Range<Line>>::new());
    while !lines.is_empty() && !called_off.load(Ordering::Relaxed) {
        let (next, is_clear) = reader.without_match(lines.start, regex).map_or_else(
            || {
                let Stretch { lines, text } = reader.first_of(lines.clone());
                (lines.end, text.is_ok_and(|text| Matches::new(regex, &text::plain(text)).next().is_none()))
            },
            |next| (next, true),
        );
        match clear.last_mut() {
            _ if !is_clear => {}
            Some(last) if last.end == lines.start => last.end = next,
            _ => clear.push(lines.start..next),
        }
        lines.start = next;
    }
    clear
}
