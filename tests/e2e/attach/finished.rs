//! Sessions whose program ends, or has ended.

use super::*;

#[test]
fn the_client_goes_back_when_a_session_ends_and_leaves_after_the_last() {
    let pterm = Pterm::new();
    let mut terminal = attach_to_shell(&pterm, "first");
    terminal.send("\x02c\x02$\x15second\r");
    wait_for_focus(&terminal, "second");
    terminal.send("exit\r");
    wait_for_focus(&terminal, "first");
    terminal.send("exit 3\r");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_eq!(terminal.text().trim(), "[first exited with status 3]");
}

#[test]
fn a_finished_shell_starts_again_in_its_directory_with_its_history() {
    let pterm = Pterm::new();
    let mut terminal = attach_to_shell(&pterm, "work");
    terminal.send("mkdir deep; cd deep; echo ear''lier\r");
    terminal.wait_until("the next prompt", |terminal| terminal.lines()[2] == "$");
    terminal.send("exit\r");
    terminal.wait_for_exit();
    let terminal = attach(&pterm, "work");
    terminal.send("basename $PWD\r");
    wait_for_line(&terminal, "deep");
    terminal.send("\x02[?earlier\ry");
    wait_for_eq(|| terminal.copies(), ["earlier\n"]);
}

#[test]
fn a_finished_command_shows_its_last_screen_and_asks_before_it_runs_again() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "job", "--", "sh", "-c", "echo run >> runs; echo last words; exit 3"]);
    pterm.wait_for_state("job", "exited");
    for (answer, runs) in [("\rxn", "run\n"), ("y", "run\nrun\n")] {
        let mut terminal = attach(&pterm, "job");
        wait_for_line(&terminal, "last words");
        wait_for_status(&terminal, "exited with status 3. Run it again? y/n");
        terminal.send(answer);
        assert_eq!(terminal.wait_for_exit(), 0);
        assert_eq!(pterm.file("runs"), runs);
    }
}

#[test]
fn the_client_stays_through_a_restart_and_leaves_when_its_session_is_removed() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "job", "echo run >> runs; echo run $(wc -l < runs)");
    let mut terminal = attach(&pterm, "job");
    wait_for_line(&terminal, "run 1");
    pterm.ok(&["restart", "job"]);
    wait_for_line(&terminal, "run 2");
    pterm.ok(&["rm", "--force", "job"]);
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(terminal.text().starts_with("[job was "), "{}", terminal.text());
}
