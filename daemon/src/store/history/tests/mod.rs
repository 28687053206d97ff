//! The history store against real files.

mod damage;
mod reading;
mod writing;

use std::ops::Range;
use std::path::{Path, PathBuf};

use pterm_proto::Line;
use tempfile::TempDir;

use super::{History, Selection, Snapshot};

const LARGE: u64 = 256 << 20;

fn numbered(lines: Range<u64>) -> String {
    lines.map(|number| format!("line {number}\n")).collect()
}

/// A history of `text`, all on disk.
fn holding(text: &str, limit: u64) -> (TempDir, History) {
    let dir = TempDir::new().unwrap();
    let mut history = History::open(dir.path(), limit);
    history.append(text.as_bytes());
    history.rest();
    (dir, history)
}

fn paged(snapshot: &Snapshot, selection: &mut Selection) -> String {
    std::iter::from_fn(|| snapshot.page(selection).unwrap()).collect()
}

fn read(history: &mut History, mut selection: Selection) -> String {
    paged(&history.snapshot(Vec::new()), &mut selection)
}

fn all() -> Selection {
    Selection::default()
}

fn since(line: u64) -> Selection {
    all().from(Line(line))
}

fn grep(pattern: &str) -> Selection {
    all().grep(pattern.to_owned())
}

fn files(dir: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = dir.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// The lines that a note such as `… lines 4-9 omitted: …` names.
fn named(row: &str) -> Option<Range<u64>> {
    let range = row.strip_prefix("… line")?.split(' ').nth(1)?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    Some(first.parse().ok()?..last.parse::<u64>().ok()? + 1)
}

/// Checks that each of `lines` is in `text` once and in order, as itself or in a note.
/// Returns how many are there as themselves.
#[track_caller]
fn account(text: &str, lines: Range<u64>) -> u64 {
    let (mut next, mut shown) = (lines.start, 0);
    for row in text.lines() {
        if let Some(missing) = named(row) {
            assert_eq!(missing.start, next, "{row}");
            next = missing.end;
        } else {
            assert_eq!(row, format!("line {next}"));
            (next, shown) = (next + 1, shown + 1);
        }
    }
    assert_eq!(next, lines.end);
    shown
}
