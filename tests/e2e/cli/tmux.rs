//! What a tmux user's fingers type.

use serde_json::json;

use crate::harness::Pterm;

#[test]
fn a_tmux_script_works() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "-d", "-s", "one"]);
    pterm.ok(&["new-session", "-ds", "two", "-c", "/usr", "-x", "80", "-y", "24", "echo in $PWD; sleep 600"]);
    pterm.wait_for_history("two", "in /usr");
    let two = pterm.session("two");
    assert_eq!((&two["cols"], &two["rows"]), (&json!(80), &json!(24)));
    pterm.ok(&["has-session", "-t", "one"]);
    pterm.ok(&["kill-session", "-t", "one"]);
    pterm.run(&["has-session", "-t", "one"]).exits(1);
    assert!(pterm.ok(&["list-sessions"]).starts_with("two "));
}

#[test]
fn tmuxs_ways_to_attach_work() {
    let pterm = Pterm::new();
    for args in [&["new", "-s", "work"][..], &["new", "-As", "work"], &["a"], &["attach", "-d", "-t", "work"]]
    {
        let mut terminal = pterm.terminal(args, 80, 24);
        terminal.wait_for_text("$");
        terminal.send("\x02d");
        assert_eq!(terminal.wait_for_exit(), 0, "{args:?}");
    }
    let mut terminal = pterm.terminal(&["a", "-t", "wrok"], 80, 24);
    assert_eq!(terminal.wait_for_exit(), 1);
    assert_eq!(pterm.ok(&["ls", "-aq"]), "work\n");
}

#[test]
fn other_tmux_commands_get_a_pointer() {
    let pterm = Pterm::new();
    pterm.run(&["send-keys", "-t", "a", "ls", "Enter"]).fails(2, "`pterm send NAME TEXT`");
    pterm.run(&["capture-pane", "-p"]).fails(2, "`pterm screen NAME`");
    pterm.run(&["kill-server"]).fails(2, "`pterm daemon stop --kill`");
    pterm.run(&["send", "-t", "a", "ls"]).fails(2, "without -t");
}
