//! The prompt, keys that run commands and scripts, keys without the prefix, `reload` and popups.

use super::*;

#[test]
fn the_prompt_runs_commands_and_actions_and_recalls_them() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02:split --below --focus --name logs\recho $PTERM_SESSION > where\r");
    wait_for_eq(|| pterm.file("where"), "logs\n");
    terminal.send("\x02:zoom\r");
    wait_for_status(&terminal, "zoomed");
    terminal.send("\x02:ls\r");
    terminal.wait_until("the table in a box", |it| it.lines().iter().any(|line| line.contains("│ logs ")));
    terminal.send("q\x02:\x1b[A\x1b[A");
    wait_for_status(&terminal, " :  zoom");
    terminal.send("\x15sp\x1b[A");
    wait_for_status(&terminal, " :  split --below");
    terminal.send("\x15attach other\r");
    wait_for_focus(&terminal, "other");
}

#[test]
fn a_bad_line_at_the_prompt_is_named_and_changes_nothing() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    for (line, fault) in [
        ("zom", "\"zoom\""),
        ("split --share 0", "invalid size"),
        ("pane swap work nobody", "nobody"),
        ("mcp", "terminal"),
    ] {
        terminal.send(format!("\x02:{line}\r"));
        terminal.wait_until(fault, |it| status(it).contains(fault) && !status(it).starts_with(" : "));
    }
    assert_eq!(pterm.ok(&["ls", "-aq"]), "work\n");
}

#[test]
fn tab_completes_commands_flags_values_and_names() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "server", "");
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02:wind\tla\tmain-\t");
    terminal.wait_for_text("main-vertical");
    terminal.send("\t");
    wait_for_status(&terminal, "window layout main-horizontal");
    terminal.send("\x15pane\t");
    terminal.wait_for_text("go to a pane by number");
    terminal.send(" j\tse\t--t\tw\t");
    wait_for_status(&terminal, "pane join server --to work");
    terminal.send("\r");
    wait_for_size(&pterm, "server", "39x23");
}

#[test]
fn a_key_runs_a_command_line_or_a_script_in_the_panes_directory() {
    let config = "[keys]\nv = 'split --name beside'\nF = 'exec echo $PTERM_SESSION in ${PWD##*/}'\nG = 'exec echo no; exit 3'";
    let pterm = Pterm::new().with_config(config);
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("mkdir deep; cd deep; echo moved\r");
    wait_for_line(&terminal, "moved");
    terminal.send("\x02F");
    wait_for_status(&terminal, "work in deep");
    terminal.send("\x02G");
    wait_for_status(&terminal, "exited with status 3: no");
    terminal.send("\x02v");
    wait_for_size(&pterm, "beside", "39x23");
}

#[test]
fn a_key_without_the_prefix_steps_aside_for_the_named_programs() {
    let config = "[keys.root]\nM-Right = 'focus-right'\nC-h = { run = 'focus-left', unless = ['cat'] }";
    let pterm = Pterm::new().with_config(config);
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x02%\x08");
    terminal.wait_until("the left pane", |it| it.cell(0, 40).c == '│' && it.cursor() == (0, 2));
    // The program is not the leader of its job, as an editor under `git commit` is not.
    terminal.send("\x1b[1;3Csh -c 'stty raw; cat > got; :'\r");
    crate::harness::wait_until("cat", || {
        pterm.ok(&["info", "work.2"]).lines().any(|line| line.contains(" cat ("))
    });
    terminal.send("a\x08b\x02\x1b[1;3C");
    wait_for_eq(|| pterm.file("got"), "a\x08b\x1b[1;3C");
    wait_for_focus(&terminal, "work.2");
}

#[test]
fn reload_applies_the_config_and_names_each_bad_line() {
    let pterm = Pterm::new();
    let mut terminal = attach_to_shell(&pterm, "work");
    pterm.configure("prefix = 'C-a'\nstatus_position = 'top'\nmose = 1\n[keys]\ng = 'lazygit'\nQ = 'detach'");
    terminal.send("\x02:reload\r");
    terminal.wait_for_text("pterm.toml:3: unknown key");
    terminal.wait_for_text("pterm.toml:5: [keys]");
    terminal.send("q");
    terminal.wait_until("the status line on top", |it| {
        it.lines()[0].ends_with("C-a ? help") && it.lines()[1] == "$"
    });
    assert_eq!(terminal.cursor(), (1, 2));
    terminal.send("\x01Q");
    assert_eq!(terminal.wait_for_exit(), 0);
}

#[test]
fn the_options_bindings_and_prompts_of_tmux_take_effect_at_once() {
    let pterm = Pterm::new();
    pterm.ok(&["tmux", "new-session", "-d", "-s", "work"]);
    let terminal = pterm.terminal(&["attach", "--workspace", "work"], 80, 24);
    wait_for_status(&terminal, "C-b ? help");
    pterm.ok(&["tmux", "bind-key", "R", "command-prompt", "-p", "call it", "rename-window %%"]);
    pterm.ok(&["tmux", "set", "-g", "status-position", "top", ";", "set", "-g", "prefix", "C-a"]);
    terminal.wait_until("the status line on top", |it| it.lines()[0].ends_with("C-a ? help"));
    terminal.send("\x01Rlogs\r");
    terminal.wait_until("the new name", |it| it.lines()[0].contains(" 0 logs "));
}

#[test]
fn a_popup_has_its_size_and_the_keys_and_gives_its_status() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    let popup = pterm.spawn(&[
        "popup",
        "--width",
        "50%",
        "--height",
        "10",
        "--",
        "sh",
        "-c",
        "stty size; read status; exit $status",
    ]);
    terminal.wait_until("the size in a box", |it| it.lines()[7].trim_start().starts_with("│8 38 "));
    terminal.send("7\r");
    popup.finish().exits(7);
    terminal.wait_until("the shell alone", |it| it.lines()[..23].concat() == "$");
    assert_eq!(pterm.ok(&["ls", "-aq"]), "work\n");
}

#[test]
fn a_popup_from_a_key_starts_in_the_panes_directory_and_takes_what_is_typed_ahead() {
    let config = "[keys]\ng = \"popup -- sh -c 'read name; pterm attach $name-${PWD##*/}'\"\nb = \"popup -- sh -c 'echo no repository; exit 1'\"";
    let pterm = Pterm::new().with_config(config);
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("mkdir deep; cd deep; echo moved\r");
    wait_for_line(&terminal, "moved");
    terminal.send("\x02b");
    wait_for_status(&terminal, "no repository");
    terminal.send("\x02gpicked\r");
    wait_for_focus(&terminal, "picked-deep");
}

#[test]
fn a_popup_ends_with_the_kill_key_or_with_its_client() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "work"]);
    pterm.run(&["popup", "--", "true"]).fails(1, "needs an attached terminal");
    let terminal = attach_to_shell(&pterm, "work");
    for key in ["x", "d"] {
        let popup = pterm.spawn(&["popup", "--", "sh", "-c", &format!("echo for {key}; exec sleep 600")]);
        terminal.wait_for_text(&format!("│for {key}"));
        terminal.send(format!("\x02{key}"));
        popup.finish();
        wait_for_eq(|| pterm.ok(&["ls", "-aq"]), "work\n");
    }
}
