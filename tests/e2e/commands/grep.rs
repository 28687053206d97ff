//! `pterm grep`, over the history of all sessions.

use serde_json::json;

use crate::harness::{Pterm, has};

fn printed(sessions: &[(&str, &str)]) -> Pterm {
    let pterm = Pterm::new();
    for (name, script) in sessions {
        pterm.ok(&["new", name, "--exit", "--", "bash", "-c", script]);
    }
    pterm
}

#[test]
fn matches_come_with_their_session_and_line() {
    let pterm =
        printed(&[("a", "echo one; echo Error: x; echo two"), ("b", "true"), ("c-1", "echo 1:error")]);
    assert_eq!(pterm.ok(&["grep", "rror"]), "a:2:Error: x\nc-1:1:1:error\n");
    assert_eq!(pterm.ok(&["grep", "-i", "^error|^one", "a", "b"]), "a:1:one\na:2:Error: x\n");
    assert_eq!(pterm.ok(&["grep", "rror", "-C", "1"]), "a-1-one\na:2:Error: x\na-3-two\n--\nc-1:1:1:error\n");
    let found = pterm.json(&["grep", "rror", "c-*", "a", "-C", "1"]);
    has(&found[0], json!({"session": "c-1", "line": 1, "text": "1:error", "context": false}));
    has(&found[3], json!({"session": "a", "line": 3, "text": "two", "context": true}));

    assert_eq!(pterm.run(&["grep", "nothing"]).exits(1), "");
    assert_eq!(pterm.run(&["grep", "nothing", "--json"]).exits(1), "[]\n");
    pterm.run(&["grep", "("]).fails(2, "unclosed group");
    pterm.run(&["grep", "a", "x*"]).fails(2, "matches \"x*\"");
}

#[test]
fn every_match_in_long_histories_comes_once_and_in_order() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let pterm = printed(&names.map(|name| (name, "seq 60000")));
    let numbers = || (1..=60_000).filter(|number| number % 10 != 0);
    let expected: String =
        names.iter().flat_map(|name| numbers().map(move |n| format!("{name}:{n}:{n}\n"))).collect();
    assert!(pterm.ok(&["grep", "[1-9]$"]) == expected);
    assert_eq!(pterm.json(&["grep", "[1-9]$", "b"]).as_array().unwrap().len(), 54_000);
}

#[test]
fn colours_and_links_neither_hide_a_match_nor_make_one() {
    let filler = r"for i in {1..6000}; do printf '\e[1;31mfiller\e[m and \e[32mmore\e[m\n'; done";
    let lines = [
        r"\e[31mfault\e[m",
        r"f\e[1ma\e[2m\e[3mult",
        r"fau\e]8;;http://x\e\\\\lt\e]8;;\e\\\\",
        r"FA\e[1mULT",
        r"\e[1mp\e[2mé\e[3mché",
    ];
    let script: String = lines.iter().map(|line| format!("{filler}; printf \"{line}\\n\"; ")).collect();
    let pterm = printed(&[("a", &(script + filler))]);
    assert_eq!(pterm.ok(&["grep", "fault"]), "a:6001:fault\na:12002:fault\na:18003:fault\n");
    for (pattern, count) in
        [("(?i)fault", 4), (r"^\w+ult$", 3), ("péché|ULT", 2), ("[pq]éc", 1), ("31m|http", 0)]
    {
        assert_eq!(pterm.run(&["grep", pattern]).stdout.lines().count(), count, "{pattern}");
    }
}

#[test]
fn within_skips_what_is_known_to_be_older() {
    let pterm = printed(&[("old", "echo word")]);
    pterm.ok(&["run", "-s", "s", "echo wor''d 1"]);
    pterm.ok(&[
        "run",
        "-s",
        "s",
        "--until",
        "word 2\n",
        "sleep 3; while :; do echo wor''d 2; sleep 0.1; done",
    ]);
    let found = pterm.ok(&["grep", "word", "--within", "2500ms"]);
    assert!(found.lines().all(|line| line.ends_with(":word 2")), "{found}");
    assert!(pterm.ok(&["grep", "word", "--within", "1h"]).starts_with("old:1:word\ns:2:word 1\n"));
}
