//! Appending, limits, clearing and rewinding.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn a_short_history_makes_one_private_file_and_only_when_flushed() {
    let dir = TempDir::new().unwrap();
    let mut history = History::open(dir.path(), LARGE);
    history.append(b"one\ntwo\n");
    assert_eq!(paged(&history.snapshot(b"open\n".to_vec()), &mut all()), "one\ntwo\nopen\n");
    assert_eq!(files(dir.path()).len(), 0);
    history.rest();
    let [file] = &files(dir.path())[..] else { panic!("not one file") };
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(history.pending.capacity(), 0);
}

#[test]
fn the_oldest_lines_go_at_the_limit_and_the_rest_keep_their_numbers() {
    let limit = 100_000;
    let (dir, mut history) = holding(&numbered(1..50_001), limit);
    let on_disk: u64 = files(dir.path()).iter().map(|file| file.metadata().unwrap().len()).sum();
    assert_eq!(history.bytes(), on_disk);
    assert!((limit * 9 / 10..=limit).contains(&on_disk), "{on_disk}");
    let first = history.first().0;
    let note = format!("… lines 1-{} omitted: dropped at the history limit …\n", first - 1);
    assert_eq!(read(&mut history, all()), note + &numbered(first..50_001));
    assert_eq!(history.loss(), None);
}

#[test]
fn a_snapshot_takes_a_segment_that_was_dropped_under_it_for_no_loss() {
    let (_dir, mut history) = holding(&numbered(1..5001), 100_000);
    let snapshot = history.snapshot(Vec::new());
    history.drop_oldest();
    let text = paged(&snapshot, &mut all());
    assert!(text.contains("dropped at the history limit"));
    account(&text, 1..5001);
    assert_eq!(history.loss(), None);
}

#[test]
fn numbers_go_on_after_all_is_cleared_or_dropped() {
    let (dir, mut history) = holding(&numbered(1..101), LARGE);
    history.clear();
    let mut history = History::open(dir.path(), LARGE);
    assert_eq!((history.first(), history.next(), history.bytes()), (Line(101), Line(101), 0));
    history.append(b"new\n");
    assert_eq!(read(&mut history, all().numbers(true)), "101:new\n");

    history.rest();
    let bytes = history.bytes();
    assert_eq!([history.drop_oldest(), history.drop_oldest()], [bytes, 0]);
    let mut history = History::open(dir.path(), LARGE);
    assert_eq!(read(&mut history, all()), "… line 101 omitted: dropped at the history limit …\n");
    assert_eq!(history.next(), Line(102));
}

#[test]
fn a_rewind_past_the_end_leaves_a_named_gap() {
    let (dir, mut history) = holding(&numbered(1..11), LARGE);
    history.rewind(Line(21));
    assert!(history.loss().unwrap().contains("lines 11-20"));
    let mut history = History::open(dir.path(), LARGE);
    history.append(numbered(21..31).as_bytes());
    assert_eq!(account(&read(&mut history, all()), 1..31), 20);
}

#[test]
fn any_order_of_writes_rewinds_and_kills_keeps_each_line_under_its_number() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let limit = [20_000, 1 << 20, LARGE][seed as usize % 3];
        let (dir, mut history) = holding("", limit);
        let mut model: Vec<String> = Vec::new();
        for step in 0..40 {
            match random.u8(..12) {
                0..5 => {
                    let (count, width) = [(3, 10), (800, 10), (3, 200_000)][random.usize(..3)];
                    let start = model.len();
                    for _ in 0..random.usize(..=count) {
                        model.push(format!("{step}{}\n", "x".repeat(random.usize(..width))));
                    }
                    history.append(model[start..].concat().as_bytes());
                }
                5..7 => history.flush(),
                7..9 => {
                    model.truncate(model.len() - random.usize(..=model.len().min(900)));
                    history.rewind(Line(model.len() as u64 + 1));
                }
                9 => {
                    model.truncate(history.written.0 as usize - 1);
                    history = History::open(dir.path(), limit);
                }
                10 => drop(history.drop_oldest()),
                _ if random.u8(..4) == 0 => history.clear(),
                _ => {}
            }
            assert_eq!(history.next().0, model.len() as u64 + 1, "seed {seed} step {step}");
            let from = random.u64(history.first().0..=history.next().0);
            let expected = model[from as usize - 1..].concat();
            assert!(read(&mut history, since(from)) == expected, "seed {seed} step {step}");
            assert_eq!(history.loss(), None, "seed {seed} step {step}");
        }
    }
}
