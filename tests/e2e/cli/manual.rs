//! The manual pages.

use pterm_proto::frame::Hello;

use crate::harness::{Pterm, Wire};

#[test]
fn the_binary_installs_pages_that_pass_lint() {
    let pterm = Pterm::new();
    assert_eq!(pterm.ok(&["man", "--install"]).lines().count(), 5);
    assert_eq!(pterm.file(".local/share/man/man5/pterm.toml.5"), pterm.ok(&["man", "pterm.toml"]));
    // mandoc looks for the pages that they refer to in the current directory.
    let lint = pterm.script("cp .local/share/man/*/* . && mandoc -Tlint *.[157]");
    assert_eq!(lint.exits(0), "");
}

#[test]
fn a_terminal_gets_the_page_formatted() {
    let pterm = Pterm::new().with_env("PAGER", "cat");
    let mut terminal = pterm.terminal(&["man", "pterm.toml"], 80, 300);
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(terminal.lines().contains(&"SETTINGS".to_owned()), "{}", terminal.text());
}

#[test]
fn the_manual_has_the_bytes_and_the_numbers_that_are_on_the_wire() {
    let manual = include_str!("../../../man/pterm-protocol.7");
    let golden = include_str!("../../../proto/tests/wire/golden.txt");
    let requests: Vec<_> =
        golden.lines().find_map(|line| line.strip_prefix("Request ")).unwrap().split(' ').collect();
    let rows: Vec<_> = manual.lines().filter(|line| line.contains(" Ta ")).skip(1).collect();
    assert!(rows.len() > 20);
    // The manual lists the public requests, and `Resume`. The others are hidden in their table.
    let table = include_str!("../../../proto/src/request.rs");
    let is_listed = |request: &str| request == "Resume" || !table.contains(&format!("(hidden)] {request}:"));
    let listed: Vec<_> = requests.into_iter().enumerate().filter(|(_, request)| is_listed(request)).collect();
    assert_eq!(rows.len(), listed.len(), "{listed:?}");
    for (row, (index, request)) in rows.iter().zip(listed) {
        assert!(row.starts_with(&format!(".It {index} {request} Ta ")), "{row}");
    }

    let pterm = Pterm::new();
    pterm.ok(&["daemon", "start"]);
    let mut wire = Wire::greeted(&pterm, &Hello::current());
    assert!(manual.contains("> 04000000 01 02 00 00 ") && manual.contains("< 05000000 01 01 02 00 00 "));
    wire.send(&[1, 2, 0, 0]);
    assert_eq!(wire.frame().unwrap(), [1, 1, 2, 0, 0]);
}

#[test]
fn a_terminal_gets_the_page_in_a_pager() {
    let pterm = Pterm::new().with_env("MANPAGER", "more");
    let mut terminal = pterm.terminal(&["man"], 80, 24);
    terminal.wait_for_text("--More--");
    assert!(terminal.text().contains("SYNOPSIS"), "{}", terminal.text());
    // mandoc removes its temporary files only after the pager has quit.
    terminal.send("q");
    assert_eq!(terminal.wait_for_exit(), 0);
}
