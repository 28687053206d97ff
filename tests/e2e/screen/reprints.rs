//! Programs that erase the scrollback and print their transcript again.

use crate::harness::Pterm;

const ERASE: &str = r"printf '\e[2J\e[3J\e[H'";

fn lines(range: std::ops::RangeInclusive<u32>) -> String {
    range.map(|n| format!("line {n}\n")).collect()
}

#[test]
fn a_transcript_that_is_printed_again_reads_once_under_its_new_numbers() {
    for (erase, count) in [(ERASE, 3000), (r"printf '\e[3J\e[H\e[2J'", 100), (ERASE, 3)] {
        let pterm = Pterm::new();
        let print = format!("{erase}; seq -f 'line %g' {count}");
        pterm.start("cli", &format!("echo before; {print}; {print}; {print}; echo END; exec sleep 600"));
        pterm.wait_for_screen("cli", "END");
        let once = format!("before\n{}END\n", lines(1..=count));
        assert_eq!(pterm.ok(&["read", "cli"]), once);
        assert_eq!(pterm.ok(&["read", "cli", "--tail", &(count + 2).to_string()]), once);
        pterm.ok(&["daemon", "restart"]);
        let found = pterm.ok(&["read", "cli", "--grep", "^line 2$", "--line-numbers"]);
        assert_eq!(found.trim(), format!("{}:line 2", 2 * count + 3));
    }
}

#[test]
fn a_paragraph_that_wraps_anew_is_folded_with_its_box_and_other_lines_stay() {
    let pterm = Pterm::new();
    let text = "echo 'the quick brown fox jumps over the lazy dog and runs away'";
    let first = format!("echo ╭──╮; {text} | fold -sw 20; echo; echo only once; echo count 1");
    let second = format!("echo ╭────╮; {text} | fold -sw 40; echo; echo count 10");
    pterm.start("cli", &format!("{first}; {ERASE}; {second}; exec sleep 600"));
    pterm.wait_for_screen("cli", "count 10");
    let new = "╭────╮\nthe quick brown fox jumps over the lazy \ndog and runs away\n\ncount 10\n";
    assert_eq!(pterm.ok(&["read", "cli"]), format!("only once\ncount 1\n{new}"));
}

#[test]
fn clear_loses_nothing_that_another_command_prints_again() {
    let pterm = Pterm::new();
    for command in ["seq -f 'line %g' 50", "clear", "clear; seq -f 'line %g' 50"] {
        pterm.ok(&["run", "-s", "sh", command]);
    }
    assert_eq!(pterm.ok(&["read", "sh", "--grep", "^line 7$"]).matches("line 7").count(), 2);
}

#[test]
fn a_program_that_answers_a_resize_by_clearing_and_reprinting_reads_once() {
    for erase in [r"printf '\e[1;1H\e[J'", ERASE] {
        let pterm = Pterm::new();
        let print = "seq -f 'line %g' 100; stty size";
        pterm.start("cli", &format!("{print}; while read -s; do {erase}; {print}; done"));
        pterm.wait_for_screen("cli", "40 120");
        for (size, shown) in [("60x20", "20 60"), ("100x50", "50 100")] {
            pterm.ok(&["resize", "cli", size]);
            pterm.ok(&["keys", "cli", "Enter"]);
            pterm.wait_for_screen("cli", shown);
        }
        assert_eq!(pterm.ok(&["read", "cli"]), format!("40 120\n20 60\n{}50 100\n", lines(1..=100)));
    }
}

#[test]
fn copies_that_start_at_different_places_leave_one_transcript() {
    let pterm = Pterm::new();
    let entry = |n: u32| format!("entry {n} of the transcript\nwhich has a line that all have\n");
    let copy = |from: u32, to: u32| {
        format!("{}a footer for {} entries\n", String::from_iter((from..=to).map(entry)), to - from)
    };
    let copies = [copy(1, 9), copy(5, 9), copy(1, 9), copy(7, 12), copy(8, 12), copy(3, 12)];
    pterm.write("copies", copies.join("\x1b[2J\x1b[3J\x1b[H"));
    pterm.start("cli", "cat copies; echo END; exec sleep 600");
    pterm.wait_for_screen("cli", "END");
    let read = pterm.ok(&["read", "cli"]);
    let entries = read.split_inclusive('\n').filter(|line| !line.starts_with("a footer"));
    assert_eq!(String::from_iter(entries), String::from_iter((1..=12).map(entry)) + "END\n");
}
