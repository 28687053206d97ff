//! What goes on after its command has returned: hooks, pipes and background jobs.

use super::Tmux;
use crate::harness::{crash, gate, wait_for_eq};

#[test]
fn hooks_hear_of_events_across_a_crash_and_their_process_ends_with_the_set() {
    let tmux = Tmux::new();
    tmux.ok("new -d -s a cat");
    let idle = tmux.pterm.processes().len();
    for hook in ["pane-exited", "pane-died", "session-renamed", "session-closed"] {
        let log = "run 'echo #{hook} #{hook_session_name} #{hook_pane} >>log'";
        tmux.ok(&format!("set-hook -g {hook} \"{log}\""));
    }
    let mut log = String::new();
    let mut expect = |line: &str, entry: &str| {
        tmux.ok(line);
        log += &format!("{entry}\n");
        wait_for_eq(|| tmux.pterm.file("log"), log.as_str());
    };
    expect("splitw cat ; send C-d", "pane-exited a %1");
    crash(&tmux.pterm);
    expect("rename b", "session-renamed b");
    expect("set -g remain-on-exit on ; send C-d", "pane-died b %0");
    expect("kill-session", "session-closed b");
    wait_for_eq(|| tmux.pterm.processes().len(), idle - 1);
}

#[test]
fn a_hook_that_would_never_run_is_refused() {
    let tmux = Tmux::new();
    tmux.ok("new -d cat");
    tmux.run("set-hook -g alert-silence 'display quiet'").fails(1, "alert-silence would never run");
    assert_eq!(tmux.ok("set-hook -gu alert-silence ; show-hooks -g alert-silence"), "alert-silence\n");
}

#[test]
fn a_pipe_gets_each_byte_once_until_it_is_closed() {
    let tmux = Tmux::new();
    tmux.ok("new -d 'stty -echo; echo before; exec cat'");
    tmux.wait_for("capturep -p", "before");
    assert_eq!(
        tmux.ok("pipe-pane -o 'cat >log.#I; touch closed' ; send one Enter ; display -p '#{pane_pipe}'"),
        "1\n"
    );
    wait_for_eq(|| tmux.pterm.file("log.0"), "one\r\n");
    crash(&tmux.pterm);
    tmux.ok("send two Enter");
    tmux.wait_for("capturep -p", "two");
    tmux.ok("pipe-pane");
    wait_for_eq(|| tmux.pterm.home.join("closed").exists(), true);
    assert_eq!(tmux.pterm.file("log.0"), "one\r\ntwo\r\n");
    tmux.ok("pipe-pane -I 'echo typed'");
    tmux.wait_for("capturep -p", "typed");
}

#[test]
fn a_background_job_outlives_the_pane_that_started_it() {
    let tmux = Tmux::new();
    tmux.ok("new -d -s stays cat");
    tmux.pterm.write("job", format!("{}; tmux set -g @job $1\n", gate("go")));
    tmux.ok(r#"new -d -s goes 'tmux run -b "sh job #S" \; if -b true "set -g @if yes" \; kill-session'"#);
    tmux.wait_for("display -p '#{server_sessions} #{@if}'", "1 yes");
    tmux.pterm.write("go", "");
    tmux.wait_for("show -gqv @job", "goes");
}
