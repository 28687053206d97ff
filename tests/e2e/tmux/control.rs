//! Control mode.

use super::Tmux;
use crate::harness::{Signal, signal};

#[test]
fn a_process_manager_gets_the_output_of_each_pane_from_its_start() {
    let tmux = Tmux::new();
    let first = r#"new -n web -s app -PF 'process #D web' 'printf "up\\\\\n"; cat'"#;
    let control = tmux
        .spawn(&format!("-C {first} ; setw -g remain-on-exit on ; neww -PF 'process #D job' 'echo done'"));
    for line in
        ["\nprocess %0 web\n", "\nprocess %1 job\n", r"%output %0 up\134\015\012", r"%output %1 done\015\012"]
    {
        control.wait_for_stdout(line);
    }
    tmux.ok("kill-session");
    assert!(control.wait_for_stdout("%exit\n").contains("%session-changed $0 app\n"));
}

#[test]
fn commands_are_answered_and_changes_are_told_across_a_crash() {
    let tmux = Tmux::new();
    tmux.ok("new -d -s a -x 90 -y 20 cat");
    let mut control = tmux.spawn("-C attach -t a");
    control.write("display -p '#{client_control_mode} #{window_width}' ; has -t none ; ls\nnonsense\n");
    let answers = control.wait_for_stdout("parse error: unknown command: nonsense\n%error ");
    let kinds: Vec<_> = answers
        .lines()
        .map(|line| line.split_once(' ').filter(|_| line.starts_with('%')).map_or(line, |own| own.0))
        .collect();
    let expected = [
        "%begin",
        "%end",
        "%session-changed",
        "%begin",
        "1 90",
        "%end",
        "%begin",
        "can't find session: none",
        "%error",
    ];
    assert_eq!(kinds[..expected.len()], expected);

    control.write("refresh-client -C 100x30\n");
    control.wait_for_stdout("%layout-change @0 a87d,100x30,0,0,0 a87d,100x30,0,0,0 *\n");
    let daemon = tmux.pterm.daemon_pid();
    signal(daemon, Signal::SIGKILL);
    tmux.wait_for(
        "lsc -F '#{client_session} #{!=:#{pid},DAEMON}'".replace("DAEMON", &daemon.to_string()).as_str(),
        "a 1",
    );
    tmux.ok("renamew edit ; send hello ; neww -d cat");
    for line in ["%window-renamed @0 edit\n", "%output %0 hello", "%window-add @1\n"] {
        control.wait_for_stdout(line);
    }
    assert_eq!(tmux.ok("detach ; lsc"), "");
    assert!(control.finish().exits(0).ends_with("%exit\n"));
}
