//! `--host`, against a real sshd.

pub mod server;

use std::fs;
use std::net::TcpListener;

use nix::sys::signal::killpg;
use nix::unistd::Pid;
use rustix::termios::LocalModes;
use serde_json::json;
use server::{HOST, Server};

use crate::harness::{Pterm, Running, Signal, Terminal, wait_for, wait_for_eq, wait_until};
use crate::mcp::Agent;

fn far<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [&["--host", HOST], args].concat()
}

/// Attaches to a shell over there, and sees it answer.
fn attach(near: &Pterm) -> Terminal {
    let terminal = near.terminal(&far(&["attach", "main"]), 80, 24);
    terminal.wait_for_text("$");
    terminal.send("echo $SIDE-$((6*7))\r");
    terminal.wait_for_text("far-42");
    terminal
}

#[test]
fn commands_run_with_the_far_environment_whatever_its_rc_files_print() {
    let server = Server::start();
    server.pterm.write(".sshrc.sh", r"echo Welcome; printf 'no \377 newline'; echo noise >&2; umask 027");
    let near = server.client("RequestTTY force\nRemoteCommand echo not this");
    let ran = near.run(&far(&["run", "echo $SIDE $PWD; umask; exit 3"]));
    assert_eq!(ran.stderr, "");
    assert_eq!(ran.exits(3), format!("far {}\n0027\n", server.pterm.home.display()));

    let bytes: Vec<u8> = (0..1_000_000u32).map(|index| (index % 251) as u8).collect();
    let echoed = near.spawn(&far(&["run", "--pipe", "--stdin", "cat"])).finish_with(bytes.clone());
    assert!(echoed.bytes == bytes, "{} bytes came back: {}", echoed.bytes.len(), echoed.stderr);

    // Neither an ssh nor a daemon is left on this side.
    wait_for_eq(|| near.processes().len(), 0);
}

#[test]
fn the_far_login_shell_need_not_be_a_bourne_shell() {
    let server = Server::start();
    server.pterm.write(".sshrc.sh", r#"exec fish --no-config -c "$SSH_ORIGINAL_COMMAND""#);
    let url = format!("ssh://{HOST}");
    assert_eq!(server.client("").ok(&["--host", &url, "run", "echo $SIDE"]), "far\n");
}

#[test]
fn the_read_mark_moves_though_the_client_exits_at_once() {
    let server = Server::start();
    server.pterm.ok(&["new", "job", "--", "echo", "news"]);
    server.pterm.wait_for_state("job", "exited");
    assert_eq!(server.client("").ok(&far(&["read", "job", "--new"])), "news\n");
    wait_for_eq(|| server.pterm.json(&["info", "job"])["read_mark"].clone(), 2);
}

#[test]
fn an_agent_works_on_the_far_machine_across_a_cut() {
    let server = Server::start();
    let mut near = server.client("");
    // The MCP client strips PTERM_SSH.
    let ssh = format!("PTERM_SSH=ssh -F {}/ssh_config", near.home.display());
    let binary = std::mem::replace(&mut near.binary, "env".into());
    let mut agent =
        Agent::start(&near, "2025-11-25", &[&ssh, binary.to_str().unwrap(), "--host", HOST, "mcp"]);
    assert_eq!(agent.call("run", json!({"session": "main", "command": "echo $SIDE"})).is("exit=0"), "far\n");

    server.cut();
    let read = agent.begin("read", json!({"session": "main", "until": "late"}));
    wait_until("a try to reconnect", || server.refused() > 0);
    server.pterm.ok(&["send", "main", "echo la''te"]);
    server.mend();
    agent.finish(read).shows("matched", "late");
}

#[test]
fn attach_comes_back_by_itself_after_the_link_is_cut() {
    let server = Server::start();
    let near = server.client("");
    let mut terminal = attach(&near);

    server.cut();
    wait_until("some tries to reconnect", || server.refused() > 2);
    server.pterm.ok(&["run", "-s", "main", "echo while-$((1+1))-away"]);
    server.mend();
    terminal.wait_for_text("while-2-away");
    terminal.send("echo back-$((2+2))\r");
    terminal.wait_for_text("back-4");
    let shown = String::from_utf8_lossy(&terminal.raw()).into_owned();
    assert!(terminal.text().contains("far-42") && !shown.contains("closed by"), "{shown}");

    terminal.send("\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
    wait_for_eq(|| near.processes().len(), 0);
}

#[test]
fn keys_commands_scripts_and_popups_act_on_the_far_machine_and_copies_on_this_one() {
    let server = Server::start();
    let near = server.client("");
    near.configure(
        "copy_command = 'cat > ~/clipboard'\n[keys]\nF = 'exec echo script-$SIDE-$PTERM_SESSION'\n\
         g = \"popup -- sh -c 'echo popup-$SIDE; read key'\"",
    );
    let terminal = attach(&near);
    terminal.wait_for_text(&format!(" {HOST}:main  0 main "));
    terminal.send("\x02[?far-42\ry");
    wait_for_eq(|| near.file("clipboard"), "far-42\n");
    terminal.send("\x02F");
    terminal.wait_for_text("script-far-main");
    terminal.send("\x02g");
    terminal.wait_for_text("│popup-far");
    terminal.send("\r");
    terminal.wait_until("the popup to close", |it| !it.text().contains("popup-far"));
    terminal.send("\x02:split --name beside --focus\r\x02z");
    wait_for_eq(
        || server.pterm.ok(&["workspace", "ls", "--json"]).replace(' ', "").contains("\"zoomed\":true"),
        true,
    );

    server.cut();
    wait_until("a try to reconnect", || server.refused() > 0);
    server.pterm.ok(&["send", "beside", "echo while-$((1+1))-away"]);
    server.mend();
    terminal.wait_for_text("while-2-away");
    terminal.send("\x02z");
    wait_for_eq(|| server.pterm.session("beside")["cols"].clone(), 39);
}

#[test]
fn a_silent_link_is_noticed_even_on_a_shared_connection() {
    let server = Server::start();
    let sockets = tempfile::tempdir().unwrap();
    let near = server.client(&format!("ControlPath {}/master", sockets.path().display()));
    let _master = Running::start(near.program("ssh").args(["-F", "ssh_config", "-MN", HOST]));
    wait_until("the shared connection", || sockets.path().join("master").exists());
    let terminal = attach(&near);

    server.go_silent();
    server.pterm.ok(&["run", "-s", "main", "echo after-$((1+1))-silence"]);
    terminal.wait_for_text("after-2-silence");
}

#[test]
fn follow_misses_and_repeats_nothing_across_a_cut_and_a_daemon_restart() {
    let server = Server::start();
    let near = server.client("");
    server.pterm.ok(&["new", "log", "--pipe", "--", "cat"]);
    let follow = near.spawn(&far(&["read", "log", "--follow"]));
    server.pterm.ok(&["send", "log", "one"]);
    follow.wait_for_stdout("one\n");
    server.cut();
    server.pterm.ok(&["send", "log", "two"]);
    server.mend();
    follow.wait_for_stdout("two\n");
    near.ok(&far(&["daemon", "restart"]));
    server.pterm.ok(&["send", "log", "three", "--eof"]);
    assert_eq!(follow.finish().exits(0), "one\ntwo\nthree\n");
}

#[test]
fn ctrl_c_reaches_the_far_command_and_spares_the_link_and_its_jump_host() {
    let server = Server::start();
    let near = server.client(&format!("Host {HOST}\nProxyJump hop\nHost *"));
    let script = "trap 'echo caught; exit 5' INT; echo ready; while :; do sleep 0.1; done";
    let run = near.spawn(&far(&["run", script]));
    run.wait_for_stdout("ready\n");
    killpg(Pid::from_raw(run.pid() as i32), Signal::SIGINT).unwrap();
    assert!(run.finish().exits(5).contains("caught\n"));
}

#[test]
fn a_first_connection_may_ask_the_person_before_attach_draws() {
    let server = Server::start();
    let near = server.client("StrictHostKeyChecking ask");
    near.write("known_hosts", "");
    let terminal = near.terminal(&far(&["attach", "main"]), 200, 24);
    terminal.wait_for_text("continue connecting");
    terminal.send("yes\r");
    wait_for_eq(|| server.pterm.session("main")["attached"].clone(), 1);
}

#[test]
fn ctrl_c_at_a_passphrase_prompt_ends_ssh_and_brings_the_echo_back() {
    let server = Server::start();
    server.pterm.script("ssh-keygen -qp -a 1 -N passphrase -f user").exits(0);
    let near = server.client("");
    let mut shell = near.program("sh");
    shell.args(["-c", "trap : INT; pterm --host far ls; echo gone; exec sleep 600"]);
    let terminal = Terminal::start(shell, 200, 24);
    terminal.wait_for_text("Enter passphrase");
    let echoes = |terminal: &Terminal| terminal.termios().local_modes.contains(LocalModes::ECHO);
    assert!(!echoes(&terminal));
    terminal.send("\x03");
    terminal.wait_for_text("gone");
    terminal.wait_until("the echo", echoes);
    wait_for_eq(|| near.processes(), [terminal.pid()]);
}

#[test]
fn a_reconnection_that_is_refused_is_not_tried_again() {
    let server = Server::start();
    let near = server.client("");
    let mut terminal = attach(&near);
    server.pterm.write("user.pub", "");
    server.cut();
    server.mend();
    assert_ne!(terminal.wait_for_exit(), 0);
    terminal.wait_for_text("cannot reconnect to far");
}

#[test]
fn an_ssh_that_is_still_connecting_dies_with_its_client() {
    let server = Server::start();
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let near = server.client(&format!("Port {}", mute.local_addr().unwrap().port()));
    let client = near.spawn(&far(&["ls"]));
    mute.set_nonblocking(true).unwrap();
    let _connection = wait_for("ssh to connect", || mute.accept());
    // The client, its ssh, and the shell that watches over that.
    wait_for_eq(|| near.processes().len(), 3);
    client.signal(Signal::SIGKILL);
    wait_for_eq(|| near.processes().len(), 0);
}

#[test]
fn each_failure_to_connect_names_its_cause() {
    let server = Server::start();
    let near = server.client("");
    near.run(&far(&["daemon", "status"])).fails(1, "no daemon");
    assert!(!server.pterm.dir.join("socket").exists());

    fs::remove_file(server.pterm.home.join(".cargo/bin/pterm")).unwrap();
    // A pterm that this machine has installed must not be found.
    server.pterm.write(".sshrc.sh", "mkdir -p bin; ln -sf /bin/sh bin; PATH=$HOME/bin");
    near.run(&far(&["ls"])).fails(1, "pterm is not installed on far");
    server.pterm.write("user.pub", "");
    near.run(&far(&["run", "true"])).fails(125, "Permission denied");
    server.cut();
    near.run(&far(&["ls"])).fails(1, "cannot connect to far");
    assert_eq!(server.refused(), 1);
    near.with_env("PTERM_SSH", "no-such-ssh").run(&far(&["ls"])).fails(1, "cannot run no-such-ssh");
}

#[test]
fn a_host_is_never_read_as_an_option() {
    let near = Pterm::new().with_env("PTERM_SSH", r#"sh -c 'printf "%s\n" "$@" >args' ssh"#);
    for host in ["-V", "me@-V", "a b"] {
        let ran = near.run(&[&format!("--host={host}"), "ls"]);
        assert!(ran.code != 0 && ran.stderr.contains("invalid host"), "{ran}");
    }
    assert_eq!(near.file("args"), "");
    near.run(&far(&["ls"]));
    assert!(near.file("args").contains("\n--\nfar\n"));
}
