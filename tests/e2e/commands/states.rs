//! Real programs that wait for input are told from those that are merely silent.

use std::io::Write;
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use crate::harness::{Pterm, endlessly, has, output};

/// A command, and what is on the screen once it waits.
const ASKING: &[(&str, &str)] = &[
    ("cat", ""),
    ("sort | uniq", ""),
    ("read -p 'Go on? ' x", "Go on?"),
    ("read -t 600 -p 'Soon? ' x", "Soon?"),
    ("read -n 1 -p 'Any key' x", "Any key"),
    ("select x in a b; do break; done", "#?"),
    ("touch f; rm -i f", "remove"),
    ("python3", ">>>"),
    ("node", "> "),
    ("sqlite3", "sqlite>"),
    ("gdb -q -nx", "(gdb)"),
    ("PS1=dash: dash", "dash:"),
    ("zsh", "$"),
    ("vim -n -u NONE text", "first line"),
    ("nano text", "first line"),
    ("less text", "first line"),
    ("htop", "PID"),
    ("dialog --yesno Really 7 30", "Really"),
];

/// These look like programs at work, unless the kernel shows what they are blocked on.
const ASKING_UNSEEN: &[(&str, &str)] = &[
    ("read x", ""),
    ("sleep 0.3; python3 -c 'input(\"Name: \")'", "Name:"),
    ("perl -e '$|=1; print \"Line: \"; <STDIN>'", "Line:"),
    ("script -qc cat /dev/null", ""),
];

const HIDING: &[(&str, &str)] = &[
    ("read -s -p Secret: x", "Secret:"),
    ("python3 -c 'import getpass; getpass.getpass()'", "Password:"),
    ("ssh-keygen -q -t ed25519 -f key", "passphrase"),
];

/// Each prints `ready` and falls silent, most of them in mid-line, as a prompt would.
const SILENT: &[&str] = &[
    "printf ready; sleep 600",
    "printf ready; sleep 600 | cat | sort",
    "printf ready; stty raw -echo; sleep 600",
    "printf ready; stty -echo; sleep 600",
    "printf ready; sleep 600 & wait",
    "printf ready; mkfifo fifo; cat fifo",
    "printf ready; mkfifo gate; read x <gate",
    "printf ready:; mkfifo held; read x <>held",
    "printf ready:; read x < <(sleep 600)",
    "printf ready:; mkfifo third; read -u 3 x 3<>third",
    "printf ready:; mkfifo full; printf %0999999d 0 1<>full",
    "printf ready:; read -u 3 x 3</dev/tcp/127.0.0.1/$MUTE_PORT",
    "printf ready:; while sleep 0.01; do :; done",
    "printf ready?; python3 -c 'import time; time.sleep(600)'",
    "printf ready; tail -f /dev/null",
    "printf ready; flock lock flock lock true",
    "printf ready; nice sh spin",
    "printf ready; script -qc 'sleep 600' /dev/null",
    "printf ready; sleep 600 | less",
    "python3 -u -m http.server -b 127.0.0.1 0 | sed -u 's/Serving/ready/'",
    "node -e 'http.createServer().listen(0, \"127.0.0.1\", () => process.stdout.write(\"ready\"))'",
    "curl -sN --noproxy '*' \"$STALLED\"",
];

/// A REPL, and a line that keeps it at work.
const WORKING: &[(&str, &str)] = &[
    ("python3", "import time; print('rea' + 'dy', end='', flush=True); time.sleep(600)"),
    ("node", "console.log('rea' + 'dy'); await new Promise(done => setTimeout(done, 600000))"),
    ("sqlite3", ".shell printf rea%s dy; sleep 600"),
    ("gdb -q -nx", "shell printf rea%s dy; sleep 600"),
    ("bash --norc", "printf rea%s dy; sleep 600"),
];

/// Longer than any program must be still before it counts as waiting.
const WATCH: &str = "1200ms";

fn at_once<T: Sync>(cases: &[T], check: impl Fn(&str, &T) + Sync) {
    thread::scope(|scope| {
        for (number, case) in cases.iter().enumerate() {
            let check = &check;
            scope.spawn(move || check(&format!("s{number}"), case));
        }
    });
}

/// A pterm on the back end for other kernels.
fn portable() -> Pterm {
    Pterm::new().with_env("PTERM_PORTABLE", "1")
}

fn assert_waiting(pterm: Pterm, cases: &[(&str, &str)], password: bool) {
    pterm.write("text", "first line\n");
    at_once(cases, |name, (command, shown)| {
        let reply = pterm.json(&["run", "-s", name, command]);
        let screen = pterm.ok(&["screen", name]);
        let verdict = [&reply["state"], &reply["reason"], &reply["password"]];
        assert_eq!(json!(verdict), json!(["waiting", "input", password]), "{command}: {reply}");
        assert!(screen.contains(shown.trim()), "{command} was judged too early:\n{screen}");
    });
}

#[track_caller]
fn assert_stays_running(pterm: &Pterm, name: &str, ready: &Value, command: &str) {
    has(ready, json!({"reason": "matched"}));
    let reply = pterm.json(&["wait", name, "--timeout", WATCH]);
    assert!(reply["reason"] == "timeout" && reply["state"] == "running", "{command}: {reply}");
}

#[test]
fn programs_that_ask_are_waiting() {
    assert_waiting(Pterm::new(), &[ASKING, ASKING_UNSEEN].concat(), false);
}

#[test]
fn the_portable_back_end_finds_prompts_and_passwords() {
    assert_waiting(portable(), ASKING, false);
    assert_waiting(portable(), HIDING, true);
}

#[test]
fn programs_that_hide_the_answer_want_a_password() {
    let relayed = ("script -qc 'bash -c \"read -s -p Inner: x\"' /dev/null", "Inner:");
    assert_waiting(Pterm::new(), &[HIDING, &[relayed]].concat(), true);
}

#[test]
fn programs_that_are_merely_silent_are_running() {
    assert_silent_programs_run(Pterm::new());
}

#[test]
fn the_portable_back_end_takes_no_silent_program_for_a_waiting_one() {
    assert_silent_programs_run(portable());
}

fn assert_silent_programs_run(pterm: Pterm) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let pterm = pterm.with_env("STALLED", format!("http://{}/", server.local_addr().unwrap()));
    pterm.write("spin", endlessly(":"));
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let pterm = pterm.with_env("MUTE_PORT", mute.local_addr().unwrap().port().to_string());
    let download = thread::spawn(move || {
        let (mut client, _) = server.accept().unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nready").unwrap();
        client
    });
    at_once(SILENT, |name, command| {
        let ready = pterm.json(&["run", "-s", name, "--until", "ready", command]);
        assert_stays_running(&pterm, name, &ready, command);
    });
    download.join().unwrap();
}

#[test]
fn a_repl_at_work_is_running() {
    let pterm = Pterm::new();
    at_once(WORKING, |name, (repl, line)| {
        has(&pterm.json(&["run", "-s", name, repl]), json!({"reason": "input"}));
        let ready = pterm.json(&["send", name, line, "--until", "ready"]);
        assert_stays_running(&pterm, name, &ready, repl);
    });
}

#[test]
fn a_question_is_found_beside_a_busy_background_job() {
    let pterm = Pterm::new();
    pterm.write("spin", endlessly(":"));
    pterm.ok(&["run", "-s", "s", "nice sh spin &"]);
    has(&pterm.json(&["run", "-s", "s", "read x"]), json!({"reason": "input"}));
    has(&pterm.session("s"), json!({"state": "waiting"}));
}

#[test]
fn an_answer_is_never_taken_for_the_next_question() {
    let pterm = Pterm::new();
    pterm.run(&["run", "-s", "s", "while read x; do sleep 0.01; echo \"got $x\"; done"]).exits(123);
    for n in 0..30 {
        let reply = pterm.json(&["send", "s", &n.to_string(), "--wait"]);
        assert!(reply["reason"] == "input" && output(&reply).ends_with(&format!("got {n}\n")), "{reply}");
    }
}

#[test]
fn the_program_that_a_person_would_name_is_shown() {
    let pterm = Pterm::new();
    let cases = [
        ("sh -c 'cat; :'", "cat"),
        ("seq 999 | less", "less"),
        ("env timeout --foreground 600 sort", "sort"),
    ];
    at_once(&cases, |name, (command, program)| {
        has(&pterm.json(&["run", "-s", name, command]), json!({"program": program}));
        let processes = pterm.json(&["info", name])["processes"].clone();
        assert_eq!(processes[0]["foreground"], false, "{processes}");
        has(processes.as_array().unwrap().last().unwrap(), json!({"command": program, "foreground": true}));
    });
}
