//! The history reader: whole files read back exactly, cut ones give no wrong line, and none panics.

#![no_main]

use std::fs;
use std::path::Path;

use arbitrary::Arbitrary;
use pterm_daemon::store::history::{History, Selection, pattern};
use pterm_proto::Line;

const WORDS: [&str; 4] = ["", "plain words", "\x1b[31mred\x1b[0m\t漢", "\x1b]8;;a\x1b\\link\x1b]8;;\x1b\\"];
const PATTERNS: [&str; 4] = ["7", "red\t", "^$", "^1.*k$"];

#[derive(Arbitrary, Debug)]
struct Case {
    from: u8,
    to: Option<u8>,
    head: Option<u8>,
    tail: Option<u8>,
    grep: Option<u8>,
    context: u8,
    color: bool,
    limit: u16,
    /// Which of the words, how many lines, and whether they end a block.
    writes: [(u8, u8, bool); 6],
    damage: Vec<(u8, u16, Damage)>,
}

#[derive(Arbitrary, Debug)]
enum Damage {
    Remove,
    Cut,
    Overwrite(Vec<u8>),
    Insert(Vec<u8>),
}

fn damage(dir: &Path, (which, at, damage): &(u8, u16, Damage)) {
    let mut files: Vec<_> = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let Some(file) = files.get(usize::from(*which) % files.len().max(1)) else { return };
    let mut bytes = fs::read(file).unwrap();
    let at = usize::from(*at) % (bytes.len() + 1);
    match damage {
        Damage::Remove => return fs::remove_file(file).unwrap(),
        Damage::Cut => bytes.truncate(at),
        Damage::Overwrite(new) => bytes[at..].iter_mut().zip(new).for_each(|(old, new)| *old = *new),
        Damage::Insert(new) => _ = bytes.splice(at..at, new.iter().copied()),
    }
    fs::write(file, bytes).unwrap();
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    let dir = tempfile::tempdir().unwrap();
    let limit = 4096 + u64::from(case.limit);
    let (mut history, mut written) = (History::open(dir.path(), limit), Vec::new());
    for (words, count, flush) in case.writes {
        for _ in 0..count {
            let line = format!("{} {}\n", written.len() + 1, WORDS[usize::from(words % 4)]);
            history.append(line.as_bytes());
            written.push(line);
        }
        if flush {
            history.flush();
        }
    }
    history.flush();
    case.damage.iter().take(4).for_each(|order| damage(dir.path(), order));

    let snapshot = History::open(dir.path(), limit).snapshot(Vec::new());
    let (first, lines) = snapshot.lines(Line(1), 2000, usize::MAX);
    assert!(!case.damage.is_empty() || first + lines.len() as u64 == history.next());
    // Damage that looks like text can hide in a block that is torn as well, so it is only held to the form.
    let is_only_shortened = case.damage.iter().all(|order| matches!(order.2, Damage::Remove | Damage::Cut));
    for (index, line) in (first.0 as usize - 1..).zip(lines) {
        let line = String::from_utf8(line).unwrap();
        assert!(!line.contains(|c: char| c.is_control() && !"\t\n\x1b".contains(c)));
        let is_lost = line == "\n" && !case.damage.is_empty();
        assert!(is_lost || !is_only_shortened || written.get(index) == Some(&line), "line {index}");
    }

    let line = |number: u8| Line(u64::from(number) * 4);
    let grep = case.grep.map(|which| PATTERNS[usize::from(which % 4)]);
    let mut selection = (Selection::default().from(line(case.from)).to(case.to.map(line)))
        .head(case.head.map(u64::from))
        .tail(case.tail.map(u64::from))
        .grep(grep.map(String::from))
        .context(case.context % 4)
        .color(case.color);
    assert!((0..100).any(|_| snapshot.page(&mut selection).unwrap().is_none()), "paging does not end");
    if let Some(grep) = grep {
        snapshot.find(&pattern(grep).unwrap(), line(case.from), case.color);
    }
});
