//! What the release stored opens whole.

use serde_json::Value;

use crate::harness::{Pterm, power_cut};
use crate::{CURRENT, install, with_release};

const SESSIONS: [&str; 7] = ["failed", "piped", "cleared", "shell", "shell.2", "editor", "long"];

fn fill(pterm: &Pterm) {
    let failing = r"seq 1000; printf '\033[1;31mred\033[m\ttab 漢字 é\n'; exit 3";
    pterm.run(&["new", "failed", "--description", "a build", "--exit", "--", "sh", "-c", failing]).exits(3);
    pterm.ok(&["new", "piped", "--pipe", "--exit", "--", "sh", "-c", "echo err >&2"]);
    pterm.ok(&["new", "cleared", "--until", "^50$", "--", "sh", "-c", "seq 50; cat"]);
    pterm.ok(&["clear", "cleared"]);
    pterm.ok(&["send", "cleared", "after", "--until", "^after$"]);
    pterm.ok(&["kill", "cleared"]);
    pterm.ok(&["run", "-s", "shell", "cd /usr; echo one"]);
    pterm.run(&["run", "-s", "shell", "echo two; (exit 5)"]).exits(5);
    pterm.ok(&["split", "shell", "--", "sh", "-c", "echo right; cat"]);
    pterm.wait_for_history("shell.2", "right");
    pterm.write("notes", "being edited\n");
    pterm.ok(&["new", "editor", "--", "vim", "-u", "NONE", "notes"]);
    pterm.wait_for_screen("editor", "being edited");
    pterm.ok(&["new", "long", "--until", "^300000$", "--", "sh", "-c", "seq 300000; cat"]);
}

/// All that the command line tells of each session.
fn read_all(pterm: &Pterm) -> Vec<Value> {
    let read = |name: &str| {
        let mut info = pterm.json(&["info", name]);
        // The size of the files is no part of what they hold.
        info.as_object_mut().unwrap().remove("history_bytes");
        let [text, raw] = ["--color", "--raw"].map(|how| pterm.ok(&["read", name, how]).into());
        [info, pterm.json(&["screen", name]), text, raw]
    };
    SESSIONS.into_iter().flat_map(read).collect()
}

/// Asserts that `new` says all that `old` does. An object may have gained keys.
#[track_caller]
fn assert_covers(new: &Value, old: &Value, path: &str) {
    match old {
        Value::Object(old) => {
            old.iter().for_each(|(key, value)| assert_covers(&new[key], value, &format!("{path}.{key}")))
        }
        _ => assert!(new == old, "{path} was {:.300} and is {:.300}", old.to_string(), new.to_string()),
    }
}

#[test]
fn every_session_reads_as_the_release_reads_it() {
    let mut pterm = with_release();
    fill(&pterm);
    power_cut(&pterm);
    let old = read_all(&pterm);
    power_cut(&pterm);

    install(&mut pterm, CURRENT);
    for (index, (new, old)) in read_all(&pterm).iter().zip(&old).enumerate() {
        assert_covers(new, old, SESSIONS[index / 4]);
    }
}

#[test]
fn a_split_and_its_shell_come_back_after_a_power_cut() {
    let mut pterm = with_release();
    fill(&pterm);
    power_cut(&pterm);

    install(&mut pterm, CURRENT);
    assert!(pterm.ok(&["read", "long"]).ends_with("299999\n300000\n"));
    let terminal = pterm.terminal(&["attach", "shell"], 120, 24);
    terminal.wait_for_text("│right");
    assert_eq!(pterm.ok(&["run", "-s", "shell", "pwd"]), "/usr\n");
}
