//! Programs that find themselves in tmux, sets, and what pterm keeps that tmux would not.

use super::Tmux;
use crate::harness::{Pterm, Running, crash};

#[test]
fn a_login_shell_that_rebuilds_its_path_still_finds_pterm_as_tmux() {
    for shell in ["bash", "zsh", "fish", "sh"] {
        let tmux = Tmux::on(Pterm::new().with_env("PTERM_SHELL", shell));
        [".profile", ".zprofile"]
            .iter()
            .for_each(|file| drop(tmux.pterm.write(file, "export PATH=/usr/bin:/bin\n")));
        tmux.pterm.write(".config/fish/config.fish", "set -gx PATH /usr/bin /bin\n");
        tmux.ok("-L own new -d -s first ; new -d -s second");
        tmux.ok(r#"-L own send -t %1 'tmux display -pt $TMUX_PANE "in #S of #{b:socket_path}"' Enter"#);
        tmux.wait_for("-L own capturep -pt %1", "in second of own");
    }
}

#[test]
fn the_flag_puts_a_session_in_tmux_and_nothing_else_is() {
    let pterm = Pterm::new();
    let report = "tmux display -p '#S #D' 2>&1; echo \"[${TMUX_PANE-}]\"";
    pterm.ok(&["new", "team", "--tmux", "--", "sh", "-c", report]);
    pterm.wait_for_history("team", "team %0\n[%0]");
    let nested = "pterm run 'echo \"[$TMUX$TMUX_PANE$PTERM_TMUX_BIN]\"'";
    assert_eq!(pterm.ok(&["run", "--tmux", nested]), "[]\n");
}

#[test]
fn sets_do_not_see_each_other_and_a_person_sees_all() {
    let tmux = Tmux::new();
    tmux.run("ls").fails(1, "no server running on ");
    assert!(!tmux.pterm.dir.join("socket").exists(), "looking starts no daemon");
    for set in ["-L a", "-S b", ""] {
        tmux.ok(&format!("{set} new -d -s same cat ; set -g @set '{set}.'"));
    }
    assert_eq!(tmux.ok("-S ./b ls -F '#S #{@set} #D'"), "same -S b. %0\n");
    assert_eq!(tmux.pterm.json(&["workspace", "ls"]).as_array().unwrap().len(), 3);
    let socket = tmux.ok("-L a display -p '#{socket_path}'");
    tmux.ok(&format!("-S {socket} kill-server"));
    tmux.run("-L a ls").fails(1, "no server running on ");
    tmux.run("-L a new -d cat ; show -g @set").fails(1, "invalid option");
    assert_eq!(tmux.ok("ls -F '#{@set}'"), ".\n");
}

#[test]
fn a_real_tmux_around_the_caller_is_left_alone() {
    let (real, tmux) = (Tmux::real(), Tmux::new());
    let variable = real.ok("new -dP -s real -F '#{socket_path},#{pid},0' cat");
    let mut inside = tmux.command("new -d -s own cat ; kill-session -a");
    Running::start(inside.env("TMUX", variable.trim()).env("TMUX_PANE", "%0")).finish().exits(0);
    assert_eq!((real.ok("ls -F '#S'"), tmux.ok("ls -F '#S'")), ("real\n".into(), "own\n".into()));
}

#[test]
fn everything_outlives_a_crash_of_the_daemon() {
    let tmux = Tmux::new();
    tmux.ok(
        "new -d -s a cat ; splitw cat ; set -p @mine kept ; setb -b text kept ; bind F5 lsw ; wait -S early",
    );
    let look = "lsp -F '#D #{@mine} #{pane_pid} #{window_layout}' ; showb -b text ; lsk F5";
    let (before, waiter) = (tmux.ok(look), tmux.spawn("wait late ; display -p woken"));
    crash(&tmux.pterm);
    assert_eq!(tmux.ok(look), before);
    tmux.ok("wait early ; wait -S late");
    assert_eq!(waiter.finish().exits(0), "woken\n");
}

#[test]
fn history_that_tools_clear_or_kill_is_still_there_for_a_person() {
    let tmux = Tmux::new();
    tmux.ok("new -d -s job -y 5 'seq 101 120; cat' ; neww -d cat");
    tmux.wait_for("capturep -p", "120");
    assert!(!tmux.ok("send -R ; clearhist ; capturep -pS -").contains('1'));
    tmux.ok("kill-pane");
    assert!(tmux.pterm.ok(&["read", "job"]).contains("101\n102\n"));
}

#[test]
fn default_shell_default_command_and_variables_reach_new_programs() {
    let tmux = Tmux::on(Pterm::new().with_env("GONE", "inherited"));
    tmux.ok("new -d -e OWN=1 cat ; setenv -g ALL 2 ; setenv -gu GONE ; set -g default-shell /bin/dash");
    tmux.ok("set -g default-command 'echo $0 $SHELL $OWN$ALL$ONE$GONE.; cat' ; neww -e ONE=3");
    tmux.wait_for("capturep -p", "/bin/dash /bin/dash 123.");
}

#[test]
fn a_title_or_a_directory_is_never_expanded_or_run() {
    let tmux = Tmux::new();
    let name = "a'; touch $HOME:ran; '#{pid}#(touch ran)$(touch ran)";
    tmux.pterm.write(format!("{name}/title"), format!("\x1b]2;{name}\x07ready"));
    tmux.ok("new -d 'cd a*; cat title -'");
    tmux.wait_for("capturep -p", "ready");
    assert_eq!(tmux.ok("display -p '#{E:pane_title}'").trim(), name);
    assert_eq!(tmux.ok(r##"run "echo '#T' \"#{b:pane_current_path}\"""##).trim(), format!("{name} {name}"));
    tmux.ok("splitw -c '#{pane_current_path}' cat");
    assert_eq!(tmux.ok("display -p '#{b:pane_current_path}'").trim(), name);
}

#[test]
fn what_pterm_cannot_do_or_hold_is_an_error() {
    let tmux = Tmux::new();
    tmux.ok("new -d cat");
    tmux.run("link-window -t 5").fails(1, "pterm does not support link-window");
    tmux.run("select-pane -d").fails(1, "pterm does not support -d");
    tmux.run("copy-mode").fails(1, "no current client");
    tmux.spawn("loadb -").finish_with(vec![b'x'; 9 << 20]).fails(1, "a buffer may have 8 MiB");
    tmux.pterm.write("large", format!("set -g @a {0}\nset -g @b {0}\n", "x".repeat(400 << 10)));
    tmux.run("source large ; set -gF @c '#{@a}'").fails(1, "may take 1 MiB");
    tmux.pterm.write("loop", "source loop\n");
    tmux.run("source loop").fails(1, "too many nested commands");
}

#[test]
fn tmuxp_builds_a_project() {
    let tmux = Tmux::new();
    let project = "session_name: shop\nwindows:\n- window_name: edit\n  layout: main-vertical\n  panes: [echo one, \
        echo two, echo three]\n- window_name: logs\n  start_directory: /usr\n  panes: [pwd]\n";
    tmux.pterm.write("shop.yaml", project);
    tmux.pterm.script("PATH=$HOME/bin:$PATH tmuxp load -d shop.yaml").exits(0);
    assert_eq!(tmux.ok("lsw -t shop -F '#W #{window_panes}'"), "edit 3\nlogs 1\n");
    tmux.wait_for("capturep -pt shop:edit.2", "\nthree\n");
    tmux.wait_for("capturep -pt shop:logs", "\n/usr\n");
}
