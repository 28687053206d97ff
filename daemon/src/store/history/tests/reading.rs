//! Selections, budgets and searches.

use super::super::reader::LineReader;
use super::super::{Hint, Keep, pattern, plain};
use super::*;

const STYLED: &str =
    "\x1b[1;38:2::1:2:3mbold\x1b[m \x1b]8;id=1;https://example.com\x1b\\link\x1b]8;;\x1b\\\n";

#[test]
fn styles_show_only_when_asked_for_and_are_never_searched() {
    assert_eq!(plain(STYLED.as_bytes()), &b"bold link\n"[..]);
    let (_dir, mut history) = holding(STYLED, LARGE);
    assert_eq!(read(&mut history, grep("^bold link$")), "bold link\n");
    let respelled = "\x1b[0;1;38;2;1;2;3mbold\x1b[0m \x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\n";
    for selection in [all(), grep("d l")] {
        assert_eq!(read(&mut history, selection.color(true)), respelled);
    }
    assert_eq!(read(&mut history, grep("example")), "");
}

#[test]
fn styles_come_off_wherever_they_stand_in_a_long_text() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (mut stored, mut text) = (String::new(), String::new());
        let [text_length, style_length] = [(); 2].map(|()| [1, 8, 80, 1500][rng.usize(..4)]);
        while stored.len() < 6000 {
            let piece: String =
                (0..rng.usize(..=text_length)).map(|_| ['m', 'l', '[', 'í', '\n'][rng.usize(..5)]).collect();
            stored += &format!("{piece}\x1b[{}m", ";".repeat(rng.usize(..=style_length)));
            text += &piece;
        }
        assert_eq!(plain(stored.as_bytes()), text.as_bytes());
    }
}

#[test]
fn grep_numbers_and_parts_its_groups_as_grep_does() {
    let (_dir, mut history) = holding(&numbered(1..10), LARGE);
    let text = read(&mut history, grep("[238]").context(1u32).numbers(true));
    assert_eq!(text, "1-line 1\n2:line 2\n3:line 3\n4-line 4\n--\n7-line 7\n8:line 8\n9-line 9\n");
}

#[test]
fn a_pattern_sees_one_line_at_a_time() {
    let (_dir, mut history) = holding("a\nb\n\na b\n", LARGE);
    for (pattern, lines) in [
        (r"a\s+b", "4:a b\n"),
        ("^$", "3:\n"),
        (r"\Ab\z", "2:b\n"),
        ("(?i-m)^B", "2:b\n"),
        (r"\n", ""),
        ("a[^x]*b", "4:a b\n"),
    ] {
        assert_eq!(read(&mut history, grep(pattern).numbers(true)), lines, "{pattern}");
    }
}

#[test]
fn a_bad_pattern_gets_one_line_with_its_cause() {
    let message = pattern("a(\n").unwrap_err().message;
    assert!(message.contains("unclosed group") && !message.contains('\n'), "{message}");
    assert!(pattern(r"(\w{999}){999}").unwrap_err().message.contains("too big"));
}

/// What `selection` means, worked out the slow way.
fn expected(lines: &[String], selection: &Selection) -> String {
    let regex = pattern(selection.grep.as_deref().unwrap_or_default()).unwrap();
    let end = selection.to.map_or(lines.len(), |to| lines.len().min(to.0 as usize - 1));
    let range = selection.from.0 as usize - 1..end;
    let matches: Vec<_> =
        range.clone().filter(|at| regex.is_match(lines[*at].trim_end().as_bytes())).collect();
    let head = selection.head.unwrap_or(if selection.tail.is_some() { 0 } else { u64::MAX }) as usize;
    let tail = matches.len().saturating_sub(selection.tail.unwrap_or(0) as usize);
    let context = if selection.grep.is_some() { selection.context as usize } else { 0 };
    let mut shown = std::collections::BTreeSet::new();
    for (_, &at) in matches.iter().enumerate().filter(|(index, _)| *index < head || *index >= tail) {
        let is_context = |near: &usize| range.contains(near) && matches.binary_search(near).is_err();
        shown.insert(at);
        shown.extend((at + 1..).take(context).take_while(is_context));
        shown.extend((0..at).rev().take(context).take_while(is_context));
    }
    let sign = |at| if matches.binary_search(&at).is_ok() { ':' } else { '-' };
    shown.into_iter().map(|at| format!("{}{}{}", at + 1, sign(at), lines[at])).collect()
}

fn without_notes(text: &str) -> String {
    text.split_inclusive('\n').filter(|row| *row != "--\n" && named(row).is_none()).collect()
}

#[test]
fn every_selection_gives_what_a_plain_scan_gives_within_any_budget() {
    let mut random = fastrand::Rng::with_seed(1);
    let lines: Vec<_> = (0..600).map(|_| format!("{}\n", random.u32(..2000))).collect();
    let (_dir, mut history) = holding("", 40_000);
    for some in lines[..570].chunks(19) {
        history.append(some.concat().as_bytes());
        history.flush();
    }
    history.append(lines[570..590].concat().as_bytes());
    let snapshot = history.snapshot(lines[590..].concat().into_bytes());
    for _ in 0..600 {
        let mut sometimes = |below: u64| random.bool().then(|| random.u64(..below));
        let selection = since(1 + sometimes(620).unwrap_or(0))
            .to(sometimes(620).map(|to| Line(to + 1)))
            .head(sometimes(150))
            .tail(sometimes(150))
            .context(sometimes(25).unwrap_or(0) as u32)
            .grep(sometimes(4).map(|index| ["1", "^7", "99$", "none"][index as usize].to_owned()))
            .numbers(true);
        let whole = paged(&snapshot, &mut selection.clone());
        let wanted = expected(&lines, &selection);
        assert_eq!(without_notes(&whole), wanted, "{selection:?}");

        let budget = random.usize(250..2500);
        for keep in [Keep::Ends, Keep::Start] {
            let excerpt = snapshot.excerpt(&selection, budget, keep).unwrap();
            let case = format!("{selection:?} {budget} {keep:?}\n{}", excerpt.text);
            assert!(excerpt.text.len() <= budget, "{case}");
            assert_eq!(excerpt.truncated, excerpt.text.contains("omitted"), "{case}");
            if whole.len() <= budget {
                assert_eq!(excerpt.text, whole, "{case}");
            }
            let notes: Vec<_> = excerpt.text.lines().filter_map(named).collect();
            let is_kept = |row: &&str| {
                let number = row.split([':', '-']).next().unwrap().parse().unwrap();
                !notes.iter().any(|note| note.contains(&number))
            };
            let kept: String = wanted.split_inclusive('\n').filter(is_kept).collect();
            assert_eq!(without_notes(&excerpt.text), kept, "{case}");
        }
    }
}

#[test]
fn a_budget_keeps_both_ends_and_more_of_the_tail() {
    let (_dir, mut history) = holding(&numbered(1..100_001), LARGE);
    let excerpt = history.snapshot(Vec::new()).excerpt(&all().hint(Hint::Mcp), 8000, Keep::Ends).unwrap();
    account(&excerpt.text, 1..100_001);
    let (head, tail) = excerpt.text.split_once("… lines").unwrap();
    assert!(tail.starts_with(" 306-99520 omitted: read(since=306) or read(grep=…) …\n"), "{}", &tail[..80]);
    assert!(head.len() < tail.len() && (7900..=8000).contains(&excerpt.text.len()));
    assert_eq!((excerpt.from, excerpt.next, excerpt.truncated), (Line(1), Line(100_001), true));
}

#[test]
fn paging_advances_under_any_budget_and_cuts_a_long_line_in_its_middle() {
    let (_dir, mut history) = holding(&format!("a\nstart{}end\nz\n", "é".repeat(200_000)), LARGE);
    let snapshot = history.snapshot(Vec::new());
    for budget in [0, 1, 50, 1000] {
        let (mut next, mut text) = (Line(1), String::new());
        while next < snapshot.next() {
            let excerpt = snapshot.excerpt(&all().from(next), budget, Keep::Start).unwrap();
            assert!(excerpt.next > next && excerpt.text.len() <= budget.max(200));
            next = excerpt.next;
            text += &without_notes(&excerpt.text);
        }
        for text in [text, snapshot.excerpt(&all(), budget.max(1000), Keep::Ends).unwrap().text] {
            assert!(text.starts_with("a\nstart") && text.ends_with("end\nz\n"), "{text}");
            assert!(text.contains("bytes of line 2 omitted"), "{text}");
        }
    }
}

#[test]
fn a_selection_goes_on_in_later_snapshots_after_a_trip_through_a_token() {
    let (_dir, mut history) = holding("", LARGE);
    let (mut selection, mut text) = (grep("0$").context(2u32).head(3), String::new());
    for line in 1..50 {
        history.append(numbered(line..line + 1).as_bytes());
        text += &paged(&history.snapshot(Vec::new()), &mut selection);
        selection = postcard::from_bytes(&postcard::to_stdvec(&selection).unwrap()).unwrap();
        assert_eq!(selection.is_complete(), line >= 32);
    }
    assert_eq!(text, [8..13, 18..23, 28..33].map(numbered).join("--\n"));
}

#[test]
fn any_line_of_a_long_history_is_a_few_reads_away() {
    let skewed = numbered(1..150_001) + &format!("{}\n", "x".repeat(9999)).repeat(500);
    let (_dir, mut history) = holding(&skewed, LARGE);
    let snapshot = history.snapshot(Vec::new());
    for line in [1, 70_000, 150_000, 150_200, 150_500] {
        let mut reader = LineReader::new(&snapshot);
        let wanted = skewed.lines().nth(line as usize - 1).unwrap();
        assert_eq!(
            reader.first_of(Line(line)..Line(line + 1)).text.unwrap().trim_ascii_end(),
            wanted.as_bytes()
        );
        assert!(reader.work() < 2 << 20, "line {line} took {} bytes", reader.work());
    }
    assert!(
        snapshot.is_cheap(&all().tail(50)) && !snapshot.is_cheap(&all()) && !snapshot.is_cheap(&grep("x"))
    );
}

#[test]
fn scrolling_gets_lines_and_finds_the_nearest_match_either_way() {
    let (_dir, mut history) = holding(&numbered(1..30_001), 4 << 20);
    let snapshot = history.snapshot(STYLED.as_bytes());
    assert_eq!(
        snapshot.lines(Line(30_000), 9, 999),
        (Line(30_000), vec!["line 30000\n".into(), STYLED.into()])
    );
    assert_eq!(snapshot.lines(Line(5), 9, 0).1, [b"line 5\n"]);
    let find = |text, from, backward| {
        snapshot.find(&pattern(text).unwrap(), Line(from), backward).map(|line| line.0)
    };
    assert_eq!(
        [find(" 7", 800, false), find(" 7", 29_000, true), find(" 7", 70, true)],
        [7000, 7999, 70].map(Some)
    );
    assert_eq!([find("bold link", 1, false), find(" 7", 8000, false)], [Some(30_001), None]);
}

#[test]
fn a_search_long_enough_for_two_threads_misses_no_match_and_no_context() {
    let (_dir, mut history) = holding("", u64::MAX);
    let (filler, is_hit) = ("-".repeat(1000), |number: u64| number % 1499 == 700);
    for number in 1..=50_000 {
        let line = if is_hit(number) { "hit".into() } else { format!("{number} {filler}") };
        history.append(format!("{line}\n").as_bytes());
    }
    let found = read(&mut history, grep("^hit$").context(1_u32).numbers(true));
    let number = |row: &str| row.split([':', '-']).next()?.parse().ok();
    let wanted: Vec<u64> =
        (1..=50_000).filter(|number| is_hit(*number)).flat_map(|hit| hit - 1..=hit + 1).collect();
    assert_eq!(found.lines().filter_map(number).collect::<Vec<u64>>(), wanted);
}
