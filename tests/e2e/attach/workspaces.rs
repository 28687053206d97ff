//! Workspaces and windows from the keyboard and the mouse, alone and with a second client.

use super::splits::three_panes;
use super::*;
use crate::harness::{Signal, signal};

/// The sessions of each window of a workspace, in the order of their panes.
fn windows(pterm: &Pterm, workspace: &str) -> Vec<String> {
    let all = pterm.json(&["workspace", "ls"]);
    let found = all.as_array().unwrap().iter().filter(|it| it["name"] == workspace);
    let describe = |window: &serde_json::Value| {
        let panes = window["panes"].as_array().unwrap().iter().map(|pane| pane["session"].as_str().unwrap());
        format!("{}: {}", window["index"], panes.collect::<Vec<_>>().join(" "))
    };
    found.flat_map(|it| it["windows"].as_array().unwrap()).map(describe).collect()
}

#[test]
fn a_workspace_is_created_and_later_shown_as_it_was_left() {
    let pterm = Pterm::new().with_config("base_index = 1");
    let mut terminal = pterm.terminal(&["attach", "--workspace", "blog"], 80, 24);
    wait_for_focus(&terminal, "blog");
    terminal.send("\x02c\x02$\x15editor\r\x02%\x02z");
    wait_for_status(&terminal, "zoomed");
    terminal.send("\x02d");
    terminal.wait_for_exit();

    let terminal = pterm.terminal(&["attach", "--workspace", "blog"], 80, 24);
    wait_for_status(&terminal, " blog  1 blog  2 editor.2 ");
    wait_for_status(&terminal, "zoomed");
    let mut missing = pterm.terminal(&["attach", "--workspace", "blgo", "--no-create"], 80, 24);
    assert_eq!(missing.wait_for_exit(), 1);
    assert!(missing.text().contains("blgo"), "{}", missing.text());
}

#[test]
fn parentheses_and_l_go_between_workspaces() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "api", "--workspace", "a"]);
    pterm.ok(&["new", "cli", "--workspace", "c"]);
    let terminal = attach_to_shell(&pterm, "b");
    for (key, focus) in [(")", "cli"), (")", "api"), ("L", "cli"), ("(", "b")] {
        terminal.send(format!("\x02{key}"));
        wait_for_focus(&terminal, focus);
    }
}

#[test]
fn a_window_is_renamed_moved_and_killed_after_asking() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02c\x02$\x15two\r\x02%\x02,\x15my code\r\x02.7\r");
    wait_for_status(&terminal, " work  0 work  7 my code ");
    assert_eq!(windows(&pterm, "work"), ["0: work", "7: two two.2"]);
    terminal.send("\x02.:x\r");
    wait_for_status(&terminal, "\"x\" is no window number");
    terminal.send("\x02.other:3\r");
    wait_for_status(&terminal, " other  3 my code ");
    terminal.send("\x02&");
    wait_for_status(&terminal, "kill window my code with its 2 panes?");
    terminal.send("y");
    pterm.wait_for_state("two", "killed");
    terminal.wait_until("the first workspace", |it| {
        status(it).starts_with(" work ") || status(it).contains("killed")
    });
    assert_eq!(windows(&pterm, "other"), [""; 0]);
}

#[test]
fn panes_are_swapped_laid_out_and_reached_by_number() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    terminal.send("\x02{");
    wait_for_eq(|| windows(&pterm, "work"), ["0: work work.3 work.2"]);
    terminal.send("\x02{\x02}");
    terminal.send("\x02q");
    for label in [" 0 work ", " 1 work.3 ", " 2 work.2 "] {
        terminal
            .wait_until(label, |it| it.lines()[..23].iter().any(|line| format!("{line} ").contains(label)));
    }
    terminal.send("0");
    wait_for_focus(&terminal, "work");
    terminal.send("\x02;");
    wait_for_focus(&terminal, "work.3");
    terminal.send("\x02 ");
    wait_for_size(&pterm, "work.3", "26x23");
    terminal.send("\x02 ");
    wait_for_size(&pterm, "work.3", "80x7");
}

#[test]
fn all_panes_follow_the_terminal_that_typed_last() {
    let pterm = Pterm::new();
    let large = pterm.terminal(&["attach", "work"], 180, 48);
    wait_for_focus(&large, "work");
    large.send("\x02%");
    wait_for_focus(&large, "work.2");
    let small = attach(&pterm, "work.2");
    small.send("x");
    wait_for_size(&pterm, "work", "40x23");
    large.wait_until("dots around the window", |it| {
        it.cell(0, 40).c == '│' && it.cell(0, 80).c == '·' && it.cell(23, 0).c == '·'
    });

    large.send("\x15echo se''en\r");
    wait_for_size(&pterm, "work", "90x47");
    wait_for_size(&pterm, "work.2", "89x47");
    // The small terminal shows the part of the window with the active pane.
    small.wait_until("the active pane", |it| it.lines()[1] == "seen");
    wait_for_status(&small, "with another terminal");
    wait_for_status(&small, "180x47");
}

#[test]
fn two_clients_look_at_different_windows_and_stay_there_through_a_crash() {
    let pterm = Pterm::new();
    let first = three_panes(&pterm);
    let second = pterm.terminal(&["attach", "--workspace", "work"], 120, 30);
    wait_for_focus(&second, "work.3");
    second.send("\x02c\x02$\x15other\r");
    wait_for_size(&pterm, "other", "120x29");
    first.send("\x02z");
    wait_for_size(&pterm, "work.3", "80x23");

    signal(pterm.daemon_pid(), Signal::SIGKILL);
    pterm.ok(&["send", "work.3", "echo fir''st"]);
    pterm.ok(&["send", "other", "echo sec''ond"]);
    wait_for_line(&first, "first");
    wait_for_line(&second, "second");
    wait_for_status(&first, "zoomed");
    wait_for_focus(&second, "other");
    first.send("\x02z");
    wait_for_size(&pterm, "work.3", "39x11");
    wait_for_size(&pterm, "other", "120x29");
}

#[test]
fn a_read_only_client_turns_to_a_pane_without_moving_anyone_else() {
    let pterm = Pterm::new();
    let owner = three_panes(&pterm);
    owner.send("seq 2\r");
    let watcher = pterm.terminal(&["attach", "--workspace", "work", "--read-only"], 30, 24);
    wait_for_line(&watcher, "$ seq 2");
    wait_for_status(&watcher, "read-only");
    pterm.ok(&["send", "work", "echo le''ft"]);
    watcher.send("\x02o");
    wait_for_line(&watcher, "left");
    wait_for_focus(&owner, "work.3");
}

#[test]
fn zoom_and_the_place_in_the_history_are_kept_across_a_switch() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    terminal.send("\x02zseq 500\r");
    wait_for_line(&terminal, "500");
    terminal.send("\x02[?^123$\r");
    wait_for_line(&terminal, "123");
    terminal.send("\x02c\x02$\x15away\r");
    wait_for_focus(&terminal, "away");
    terminal.send("\x02l");
    wait_for_line(&terminal, "123");
    wait_for_status(&terminal, "zoomed");
    terminal.send("y");
    wait_for_eq(|| terminal.copies(), ["123\n"]);
}

#[test]
fn typing_at_a_failed_pane_neither_closes_it_nor_runs_it_again() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    pterm.ok(&["split", "work", "--focus", "--", "sh", "-c", "echo run >> runs; echo first line; exit 3"]);
    wait_for_status(&terminal, "Run it again?");
    terminal.send(":wq\rnvim\ryarn\rq\x03\x1b\x02o");
    wait_for_focus(&terminal, "work");
    assert_eq!(
        (windows(&pterm, "work"), pterm.file("runs")),
        (vec!["0: work work.2".into()], "run\n".into())
    );
    terminal.wait_until("the text, and the ending below it", |it| {
        it.lines()[0].ends_with("│first line") && it.lines()[1].ends_with("│ exited with status 3")
    });
    terminal.send("\x02o\x02x");
    wait_for_status(&terminal, "close the pane of work.2?");
    terminal.send("y");
    wait_for_size(&pterm, "work", "80x23");
}

#[test]
fn the_ending_of_a_full_pane_goes_in_its_border() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    pterm.ok(&["split", "work", "--below", "--", "sh", "-c", "seq 30; printf end; exit 3"]);
    terminal.wait_until("the ending", |it| it.lines()[11].starts_with(" exited with status 3 ──"));
    assert_eq!((&*terminal.lines()[12], &*terminal.lines()[22]), ("21", "end"));
}

#[test]
fn synchronized_panes_all_get_what_is_typed() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    terminal.send("\x02:window sync\r");
    wait_for_status(&terminal, "synchronized");
    terminal.send("echo in >$PTERM_SESSION\r");
    wait_for_eq(|| ["work", "work.2", "work.3"].map(|name| pterm.file(name)), ["in\n"; 3]);
}

#[test]
fn the_key_after_the_prefix_works_on_a_cyrillic_layout() {
    use alacritty_terminal::term::TermMode;
    let pterm = Pterm::new();
    let mut terminal = attach_to_recorder(&pterm, "");
    let reports = TermMode::REPORT_ALL_KEYS_AS_ESC | TermMode::REPORT_ALTERNATE_KEYS;
    terminal.send("\x02");
    terminal.wait_until("the request for base keys", |it| it.modes().contains(reports));
    // The key in the place of `o`, then Shift and a letter that a slow terminal still reports in that form.
    terminal.send("\x1b[1097::111;;1097u\x1b[57441;2u\x1b[1076:1044:108;2;1044u");
    wait_for_eq(|| pterm.file("got"), "Д");
    terminal.wait_until("plain keys again", |it| !it.modes().intersects(reports));
    terminal.send("\x02\x1b[1074::100;;1074u");
    assert_eq!(terminal.wait_for_exit(), 0);
}
