//! Waiting on, reading and typing to programs that draw the whole screen, as editors and agent CLIs do.

use serde_json::json;

use super::place::Place;
use crate::harness::{Pterm, has, output};

/// A stand-in for an agent CLI. It redraws its whole transcript for each key, and answers once `go` exists.
const CHAT: &str = r#"
import os, sys, time, tty
tty.setraw(0)
lines = ['answer']
def draw(status):
    os.write(1, ('\x1b[H\x1b[J' + ''.join(line + '\r\n' for line in lines) + status + '\r\n> ').encode())
os.write(1, sys.argv[1].encode())
draw('ready')
while os.read(0, 1) != b'\r': pass
draw('thinking')
while not os.path.exists('go'): time.sleep(0.02)
lines += ['answer']
draw('finished')
os.read(0, 1)
"#;

#[test]
fn a_pattern_matches_only_what_was_drawn_after_the_input() {
    for (screen, setup) in [("alternate", "\x1b[?1049h"), ("main", "")] {
        let pterm = Pterm::new();
        pterm.ok(&["new", "s", "--until", "ready", "--", "python3", "-c", CHAT, setup]);
        let sending = pterm.spawn(&["send", "s", "again", "--until", "answer", "--json"]);
        pterm.wait_for_screen("s", "thinking");
        // This wait has looked at all that the first one has.
        pterm.run(&["wait", "s", "--until", "answer", "--timeout", "300ms"]).exits(124);
        assert_eq!(sending.stdout(), "", "on the {screen} screen");
        pterm.write("go", "");
        has(&sending.finish().json(), json!({"reason": "matched"}));
    }
}

#[test]
fn a_full_screen_programs_text_is_found_and_pointed_to() {
    let pterm = Pterm::new();
    pterm.write("text", "one\nneedle\n");
    pterm.run(&["new", "s", "--timeout", "60s", "--", "vim", "-u", "NONE", "text"]).exits(123);
    pterm.run(&["read", "s"]).fails(0, "pterm screen s");
    assert_eq!(pterm.ok(&["read", "s", "--grep", "nee"]), "needle\n");
    assert_eq!(
        output(&pterm.json(&["read", "s", "--grep", "nee", "-n", "--max-tokens", "99"])),
        "screen:needle\n"
    );
    assert_eq!(pterm.ok(&["grep", "nee"]), "s:screen:needle\n");

    let ran = pterm.run(&["send", "s", ":echo 6*7", "--wait"]);
    ran.fails(123, "needle\n~");
    assert!(ran.stderr.contains("42") && !ran.stdout.contains("needle"), "{ran}");
}

#[test]
fn an_editor_whose_output_goes_into_a_pipe_is_waiting() {
    let shell = Place::Made.open();
    let commit =
        "git init -q . && EDITOR=vim git -c user.name=a -c user.email=a@b commit --allow-empty 2>&1 | tail";
    let reply = shell.reply(&["--timeout", "30s"], commit);
    assert!(reply["reason"] == "input" && reply["program"].to_string().contains("vim"), "{reply}");
}
