//! A person at a terminal, with tmux's keys and popups.

use super::{Tmux, tool};
use crate::harness::{Pterm, Terminal, wait_for_eq};

/// Keys that go to the editor in a pane that runs one, and else move between panes.
const NAVIGATOR: &str = r#"
in_editor="ps -o comm= -t '#{pane_tty}' | grep -q vim"
bind -n C-h if-shell "$in_editor" 'send-keys C-h' 'select-pane -L'
bind -n C-l if-shell "$in_editor" 'send-keys C-l' 'select-pane -R'
"#;

fn attach(tmux: &Tmux, line: &str) -> Terminal {
    let terminal = Terminal::start(tmux.command(line), 100, 30);
    terminal.wait_for_text("$");
    terminal
}

#[test]
fn a_tmux_conf_gives_pterm_its_prefix_bindings_and_status_line() {
    let tmux = Tmux::on(Pterm::new().with_config("tmux = true"));
    let config = "set -g prefix C-a\nset -g base-index 1\nset -g status-position top\nunbind %\n\
        bind | split-window -h\nbind , command-prompt -I '#W' \"rename-window '%%'\"\n\
        bind X confirm-before -p 'sure?' kill-pane\n";
    tmux.pterm.write(".tmux.conf", config);
    let terminal = tmux.pterm.terminal(&["attach", "work"], 100, 30);
    terminal.wait_until("the status line on top", |terminal| terminal.lines()[0].contains("work"));
    terminal.send("\x01%\x01|");
    wait_for_eq(|| tmux.ok("lsp -F '#I #{pane_width}'"), "1 50\n1 49\n");
    terminal.send("echo in$TMUX_PANE\r");
    terminal.wait_for_text("in%1");
    terminal.send("\x01,");
    terminal.wait_for_text("(rename-window)");
    terminal.send("\x15it's\r");
    tmux.wait_for("lsw -F '#W'", "it's\n");
    terminal.send("\x01X");
    terminal.wait_for_text("sure?");
    terminal.send("y");
    wait_for_eq(|| tmux.ok("lsp -F '#D'"), "%0\n");
}

#[test]
fn a_script_that_calls_tmux_changes_no_keys_in_other_workspaces() {
    let tmux = Tmux::new();
    tmux.pterm.write(".tmux.conf", "set -g prefix C-a\n");
    tmux.ok("new -d -s script cat");
    let mut terminal = tmux.pterm.terminal(&["attach", "own"], 80, 24);
    terminal.wait_for_text("$");
    terminal.send("echo [$TMUX]\r");
    terminal.wait_for_text("[]");
    terminal.send("\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
}

#[test]
fn one_set_of_keys_moves_between_panes_and_goes_to_an_editor() {
    let tmux = Tmux::new();
    tmux.pterm.write(".tmux.conf", NAVIGATOR);
    let terminal =
        attach(&tmux, "new ; splitw -h vim -Nu NONE -c 'nnoremap <C-h> :!tmux select-pane -T left<CR>'");
    tmux.wait_for("capturep -pt %1", "~");
    terminal.send("\x08");
    tmux.wait_for("display -pt %1 '#T'", "left");
    assert!(!terminal.lines().concat().contains("another terminal"), "a binding's keys are its client's own");
    tmux.ok("select-pane -t %0");
    tmux.wait_for("lsc -F '#D'", "%0");
    terminal.send("\x0c");
    tmux.wait_for("lsc -F '#D'", "%1");
}

#[test]
fn fzf_picks_in_a_popup() {
    let tmux = Tmux::new();
    let terminal = attach(&tmux, "new");
    terminal.send(format!("echo picked $(seq 101 130 | {} --tmux)\r", tool("fzf").display()));
    terminal.wait_for_text("30/30");
    terminal.send("127");
    terminal.wait_for_text("1/30");
    terminal.send("\r");
    terminal.wait_for_text("picked 127");
}

#[test]
fn a_script_switches_tells_and_detaches_a_client() {
    let tmux = Tmux::new();
    tmux.ok("new -d -s other 'echo elsewhere; cat'");
    let mut terminal = attach(&tmux, "new -s first");
    assert_eq!(tmux.ok("lsc -F '#S #{window_width}x#{window_height}'"), "first 100x29\n");
    tmux.ok("switch-client -t other");
    terminal.wait_for_text("elsewhere");
    tmux.ok("switch-client -l ; display '#[bold]back in #S'");
    terminal.wait_for_text("back in first");
    tmux.ok("detach");
    assert_eq!(terminal.wait_for_exit(), 0);
}
