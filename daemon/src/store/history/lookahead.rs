//! A second thread for a long search. It finds ranges further on that hold no match.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use pterm_proto::Line;
use regex::bytes::Regex;

use super::reader::{LineReader, LineRun};
use super::search::MatchingLines;
use super::{Snapshot, text};

/// Runs `walk` while another thread searches `lines`. Returns its result and the ranges without a match.
///
/// The other thread is cancelled unless `goes_on` says that the walk will reach those lines.
pub fn run_beside<T>(
    (snapshot, regex, lines): (&Snapshot, &Regex, Range<Line>),
    walk: impl FnOnce() -> T,
    goes_on: impl FnOnce(&T) -> bool,
) -> (T, Vec<Range<Line>>) {
    let cancelled = AtomicBool::new(false);
    std::thread::scope(|scope| {
        // A copy of the pattern has scratch space of its own.
        let searcher = std::thread::Builder::new()
            .spawn_scoped(scope, || find_matchless(snapshot, &regex.clone(), lines, &cancelled));
        let walked = walk();
        cancelled.store(!goes_on(&walked), Ordering::Relaxed);
        (walked, searcher.ok().and_then(|searcher| searcher.join().ok()).unwrap_or_default())
    })
}

fn find_matchless(
    snapshot: &Snapshot,
    regex: &Regex,
    mut lines: Range<Line>,
    cancelled: &AtomicBool,
) -> Vec<Range<Line>> {
    let (mut reader, mut matchless) = (LineReader::new(snapshot), Vec::<Range<Line>>::new());
    while !lines.is_empty() && !cancelled.load(Ordering::Relaxed) {
        let (next, is_matchless) = reader.without_match(lines.start, regex).map_or_else(
            || {
                let LineRun { lines, text } = reader.first_of(lines.clone());
                (
                    lines.end,
                    text.is_ok_and(|text| MatchingLines::new(regex, &text::plain(text)).next().is_none()),
                )
            },
            |next| (next, true),
        );
        match matchless.last_mut() {
            _ if !is_matchless => {}
            Some(last) if last.end == lines.start => last.end = next,
            _ => matchless.push(lines.start..next),
        }
        lines.start = next;
    }
    matchless
}
