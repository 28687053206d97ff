//! Going between windows and sessions, and the list of keys.

use super::*;

#[test]
fn pterm_alone_makes_main_and_later_returns_to_the_last_session() {
    let pterm = Pterm::new();
    let mut terminal = pterm.terminal(&[], 80, 24);
    wait_for_focus(&terminal, "main");
    terminal.send("\x02c\x02$\x15second\r");
    wait_for_focus(&terminal, "second");
    terminal.send("\x02d");
    terminal.wait_for_exit();
    wait_for_focus(&pterm.terminal(&[], 80, 24), "second");
}

#[test]
fn next_previous_last_and_numbers_visit_only_a_persons_sessions() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "zero");
    pterm.ok(&["run", "-s", "agent", "true"]);
    terminal.send("\x02c\x02$\x15one\r\x02%\x02c\x02$\x15two\r");
    wait_for_status(&terminal, " 0 zero  1 one.2  2 two ");
    let tab = status(&terminal).find("0 zero").unwrap();
    let moves = [
        ("\x02n", "zero"),
        ("\x02p", "two"),
        ("\x021", "one.2"),
        ("\x02l", "two"),
        (&*click(tab, 23), "zero"),
    ];
    for (keys, focus) in moves {
        terminal.send(keys);
        wait_for_focus(&terminal, focus);
    }
    terminal.send("\x027");
    wait_for_status(&terminal, "no window 7");
}

#[test]
fn a_bad_name_is_refused_in_the_status_line() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02$ shop");
    wait_for_status(&terminal, "rename work  work shop");
    terminal.send("\r");
    wait_for_status(&terminal, "invalid");
    assert_eq!(pterm.ok(&["ls", "-q"]), "work\n");
}

#[test]
fn a_notification_from_another_of_a_persons_sessions_is_passed_on() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "build", r"read; printf '\e]9;is done\a'");
    let terminal = attach(&pterm, "build");
    terminal.send("\x02c\x02$\x15work\r");
    wait_for_focus(&terminal, "work");
    pterm.ok(&["keys", "build", "Enter"]);
    terminal.wait_until("the notification", |terminal| {
        terminal.has_received("\x1b]777;notify;build;is done\x07")
    });
}

#[test]
fn the_chooser_filters_previews_and_opens() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    pterm.ok(&["new", "server", "--description", "the blog", "--", "cat"]);
    pterm.ok(&["new", "tests", "--", "sh", "-c", "exit 2"]);
    terminal.send("\x02s");
    for text in ["└ 0 work  idle", "server    waiting   the blog", "tests     exited 2"] {
        terminal.wait_for_text(text);
    }
    terminal.send("BLOG");
    terminal.wait_for_text("1/3");
    pterm.ok(&["send", "server", "seen live"]);
    terminal.wait_for_text("│ seen live");
    assert_eq!(pterm.session("server")["attached"], 0);
    wait_for_size(&pterm, "server", "120x40");
    terminal.send("\r");
    wait_for_focus(&terminal, "server");
    wait_for_size(&pterm, "server", "80x23");
}

#[test]
fn the_chooser_kills_after_asking_and_closes_on_escape() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    start_and_stay(&pterm, "other", "");
    terminal.send("\x02s");
    terminal.wait_for_text("2/2");
    terminal.send("\x1b[B\x18");
    wait_for_status(&terminal, "kill other?");
    terminal.send("y");
    terminal.wait_for_text("other     killed");
    terminal.send("\x1b");
    terminal.wait_until("the shell again", |terminal| terminal.lines()[0] == "$");
}

#[test]
fn help_fits_the_smallest_usual_terminal() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02?");
    for text in ["detach", "go to a window by number", "send it to the program", "copy and leave"] {
        terminal.wait_for_text(text);
    }
    terminal.send("q");
    terminal.wait_until("the shell, with nothing typed", |terminal| terminal.lines()[..3] == ["$", "", ""]);
}
