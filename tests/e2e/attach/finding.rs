//! The chooser's tree, the search through all sessions, and copies on their way to the clipboard.

use super::*;

#[test]
fn the_chooser_shows_the_tree_and_matches_fuzzily() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "dev-server", "--workspace", "blog", "--", "sleep", "600"]);
    pterm.ok(&["split", "dev-server", "--name", "tests", "--", "sleep", "600"]);
    start_and_stay(&pterm, "loose", "echo on its own");
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02w");
    let tree = ["blog", "└ 0 dev-server", "├ dev-server", "└ tests", "work", "└ 0 work", "loose"];
    terminal.wait_until("the tree", |it| {
        let names = it.lines().into_iter().skip(2).map(|line| line.chars().skip(4).collect::<String>());
        names.zip(tree).filter(|(line, name)| line.trim_start().starts_with(name)).count() == tree.len()
    });
    terminal.send("lse");
    terminal.wait_for_text("│ on its own");
    terminal.send("\x15blg tsts\r");
    wait_for_focus(&terminal, "tests");
    terminal.send("\x02wwork\r");
    wait_for_focus(&terminal, "work");
    terminal.send("\x02wblog\x18");
    wait_for_status(&terminal, "kill workspace blog with its 1 window?");
    terminal.send("y");
    pterm.wait_for_state("tests", "killed");
}

#[test]
fn a_search_of_all_sessions_lands_on_the_line() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "build", "seq 3000; echo '  error: E0499 here'; seq 3000; echo end");
    pterm.wait_for_screen("build", "end");
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02fnothing like it");
    terminal.wait_for_text("no match");
    terminal.send("\x15e04\\d+");
    terminal.wait_for_text("build:3001  error: E0499 here");
    terminal.wait_for_text("│ 2999");
    terminal.send("\r");
    wait_for_focus(&terminal, "build");
    terminal.send("vey");
    wait_for_eq(|| terminal.copies(), ["E0499"]);
    // Enter waits for the matches, and the keys after it for the line.
    terminal.send("\x02l\x02fhere\ry");
    wait_for_eq(|| terminal.copies(), ["E0499", "  error: E0499 here\n"]);
}

#[test]
fn a_copy_reaches_the_clipboard_program_that_fits() {
    let pterm = Pterm::new();
    let bin = pterm.executable("bin/xclip", "#!/bin/sh\n{ echo \"$*\"; cat; } > ~/clipboard\n");
    let path = format!("{}:{}", bin.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let pterm = pterm.with_env("DISPLAY", "made-up").with_env("PATH", path);
    pterm.start_recorder("got", "");
    let mut terminal = attach(&pterm, "got");
    terminal.wait_for_text("READY");
    terminal.send("\x02[y\x02d");
    terminal.wait_for_exit();
    assert_eq!(pterm.file("clipboard"), "-selection clipboard\nREADY\n");
    assert_eq!(terminal.copies(), ["READY\n"]);
}

#[test]
fn a_copy_command_that_fails_is_named() {
    let pterm = Pterm::new().with_config("copy_command = 'no-such-clipboard'");
    let terminal = attach_to_recorder(&pterm, "");
    terminal.send("\x02[y");
    wait_for_status(&terminal, "`no-such-clipboard` failed");
}

#[test]
fn scripts_copy_and_paste_with_or_without_a_terminal() {
    let pterm = Pterm::new().with_config("copy_command = 'cat > ~/clipboard'");
    assert_eq!(pterm.ok(&["paste"]), "");
    pterm.script("printf 'größe\\n\\ttwo' | pterm copy").exits(0);
    assert_eq!([pterm.ok(&["paste"]), pterm.file("clipboard")], ["größe\n\ttwo"; 2]);
    pterm.script("printf '\\377' | pterm copy").fails(1, "UTF-8");

    let terminal = attach_to_recorder(&pterm, "");
    pterm.script("printf again | pterm copy").exits(0);
    wait_for_eq(
        || (terminal.copies(), pterm.file("clipboard")),
        (vec!["again".to_owned()], "again".to_owned()),
    );
    terminal.send("\x02]");
    wait_for_eq(|| pterm.file("got"), "again");
}
