//! Torn, overwritten, missing and unwritable files.

use std::fs;

use super::super::Keep;
use super::*;

#[test]
fn a_torn_file_reads_up_to_the_tear_and_numbers_go_on() {
    let (dir, _) = holding(&numbered(1..101), LARGE);
    let file = &files(dir.path())[0];
    fs::write(file, fs::read(file).unwrap().strip_suffix(b"9\nline 100\n").unwrap()).unwrap();
    let mut history = History::open(dir.path(), LARGE);
    assert!(history.loss().is_some());
    history.append(numbered(101..111).as_bytes());
    history.rest();
    assert_eq!(account(&read(&mut history, all()), 1..111), 108);
    assert!(history.loss().unwrap().contains("lines 99-100"));
    assert_eq!(
        history.snapshot(Vec::new()).lines(Line(100), 2, 99).1,
        ["\n", "line 101\n"].map(str::as_bytes)
    );
}

#[test]
fn a_tear_that_the_replay_writes_again_is_no_loss() {
    let (dir, mut history) = holding(&numbered(1..51), LARGE);
    history.append(numbered(51..101).as_bytes());
    history.rest();
    let file = fs::File::options().write(true).open(&files(dir.path())[0]).unwrap();
    file.set_len(history.bytes() - 30).unwrap();
    let mut history = History::open(dir.path(), LARGE);
    history.rewind(Line(51));
    history.append(numbered(51..101).as_bytes());
    history.rest();
    assert_eq!((read(&mut history, all()), history.loss()), (numbered(1..101), None));
}

#[test]
fn a_deleted_directory_is_made_again_and_its_lines_are_named() {
    let (dir, mut history) = holding(&numbered(1..1001), 40_000);
    fs::remove_dir_all(dir.path()).unwrap();
    history.append(numbered(1001..1011).as_bytes());
    history.rest();
    assert!(history.loss().unwrap().contains("lines 1-1000"));
    let text = read(&mut history, all());
    assert_eq!((account(&text, 1..1011), text.lines().count()), (10, 11));
    assert_eq!(History::open(dir.path(), LARGE).next(), Line(1011));
}

#[test]
fn the_latest_lines_stay_readable_while_the_disk_refuses_them() {
    let outer = TempDir::new().unwrap();
    let dir = outer.path().join("session");
    fs::write(&dir, "in the way").unwrap();
    let mut history = History::open(&dir, LARGE);
    history.append(numbered(1..100_001).as_bytes());
    history.rest();
    assert!(history.loss().unwrap().contains("lost lines before"));
    assert!(history.pending.capacity() <= 256 << 10);
    let shown = account(&read(&mut history, all()), 1..100_001);
    assert!(shown > 20_000);

    fs::remove_file(&dir).unwrap();
    history.rest();
    assert_eq!(account(&read(&mut History::open(&dir, LARGE), all()), 1..100_001), shown);
}

#[test]
fn files_of_a_newer_format_are_left_alone() {
    let dir = TempDir::new().unwrap();
    let newer = dir.path().join("history.v2.00000000000000000001");
    fs::write(&newer, "later").unwrap();
    let mut history = History::open(dir.path(), 2000);
    assert!(history.loss().unwrap().contains("newer pterm"));
    history.append(numbered(1..1001).as_bytes());
    history.clear();
    assert_eq!(fs::read_to_string(newer).unwrap(), "later");
}

#[test]
fn after_any_damage_each_line_is_right_or_named_as_lost() {
    const END: u64 = 30_001;
    let text = numbered(1..END);
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let limit = [1 << 20, LARGE][seed as usize % 2];
        let (dir, _) = holding(&text, limit);
        let files = files(dir.path());
        let file = &files[random.usize(..files.len())];
        let mut bytes = fs::read(file).unwrap();
        let at = random.usize(..bytes.len());
        let span = at..bytes.len().min(at + random.usize(1..3000));
        match random.u8(..7) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << random.u8(..8),
            2 => bytes[span].fill(0),
            3 => random.fill(&mut bytes[span]),
            4 => drop(bytes.splice(at..at, *b"\x1b]52;c;AAAA\x07\x1b[2J\xc2\x9b\n")),
            5 => bytes.insert(at, b'\n'),
            _ => bytes.clear(),
        }
        fs::write(file, bytes).unwrap();

        let mut history = History::open(dir.path(), limit);
        history.rewind(Line(END));
        history.append(numbered(END..END + 10).as_bytes());
        history.rest();
        let text = read(&mut history, all().color(true));
        let shown = account(&text, 1..END + 10);
        assert!(history.loss().is_some() && shown < END + 9, "seed {seed}");
        assert!(text.ends_with(&numbered(END..END + 10)), "seed {seed}");
        let excerpt = history.snapshot(Vec::new()).excerpt(&all(), 4000, Keep::Ends).unwrap();
        account(&excerpt.text, 1..END + 10);
    }
}

#[test]
fn garbage_in_a_block_costs_only_the_lines_around_it() {
    let (dir, mut history) = holding(&numbered(1..1001), LARGE);
    let file = &files(dir.path())[0];
    fs::write(file, fs::read_to_string(file).unwrap().replace("line 500", "\x1b[2J\x07\0\0\0")).unwrap();
    assert_eq!(account(&read(&mut history, all().color(true)), 1..1001), 997);
}
