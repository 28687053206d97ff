//! `pterm read` in each mode, and `pterm screen`.

use serde_json::json;

use crate::harness::{Pterm, seq};

/// A finished session named `log`.
fn printed(script: &str) -> Pterm {
    let pterm = Pterm::new();
    pterm.ok(&["new", "log", "--exit", "--size", "20x5", "--", "sh", "-c", script]);
    pterm
}

fn read(pterm: &Pterm, flags: &[&str]) -> String {
    pterm.ok(&[&["read", "log"], flags].concat())
}

#[test]
fn each_mode_selects_its_lines() {
    let pterm = printed("seq 1000");
    let rows: [(&[&str], String); 7] = [
        (&[], seq(1..=1000)),
        (&["--head", "3"], seq(1..=3)),
        (&["--tail", "3"], seq(998..=1000)),
        (&["--since", "996"], seq(996..=1000)),
        (&["--since", "500", "--head", "2"], seq(500..=501)),
        (&["--grep", "^99.$"], seq(990..=999)),
        (&["--head", "600", "--tail", "600"], seq(1..=1000)),
    ];
    for (flags, expected) in rows {
        assert_eq!(read(&pterm, flags), expected, "{flags:?}");
    }
    let ends = read(&pterm, &["--head", "2", "--tail", "2"]);
    assert!(
        ends.starts_with("1\n2\n") && ends.ends_with("\n999\n1000\n") && ends.contains("3-998"),
        "{ends}"
    );
}

#[test]
fn grep_shows_context_and_line_numbers() {
    let pterm = printed("printf '%s\\n' a b c d e");
    assert_eq!(read(&pterm, &["--grep", "c", "-C", "1"]), "b\nc\nd\n");
    let numbered = read(&pterm, &["--grep", "d", "-n"]);
    assert!(numbered.trim_start().starts_with('4') && numbered.ends_with("d\n"), "{numbered}");
}

#[test]
fn next_pages_through_everything_once() {
    let pterm = printed("seq 1000");
    for page in [["--head", "300"], ["--max-tokens", "300"]] {
        let (mut since, mut numbers) = (json!(1), String::new());
        while since != 1001 {
            let reply = pterm.json(&["read", "log", "--since", &since.to_string(), page[0], page[1]]);
            assert!(reply["from"] == since && reply["next"].as_u64() > since.as_u64(), "{reply}");
            let lines = reply["output"].as_str().unwrap().split_inclusive('\n');
            numbers.extend(lines.filter(|line| !line.contains("omitted")));
            since = reply["next"].clone();
        }
        assert_eq!(numbers, seq(1..=1000), "{page:?}");
    }
}

#[test]
fn a_token_budget_names_what_it_left_out() {
    let reply = printed("seq 1000").json(&["read", "log", "--max-tokens", "50"]);
    let output = reply["output"].as_str().unwrap();
    assert!(
        output.starts_with("1\n") && output.ends_with("1000\n") && output.contains("omitted"),
        "{output}"
    );
    assert!(reply["truncated"] == true && output.len() < 350, "{reply}");
}

#[test]
fn only_new_moves_the_read_mark() {
    let pterm = printed("seq 3");
    read(&pterm, &[]);
    assert_eq!(read(&pterm, &["--new"]), seq(1..=3));
    assert_eq!(read(&pterm, &["--new"]), "");
    assert_eq!(read(&pterm, &[]), seq(1..=3));
}

#[test]
fn colour_and_raw_bytes_come_only_on_request() {
    let pterm = printed("printf '\\033[31mred\\033[m\\377\\n'");
    assert_eq!(read(&pterm, &[]), "red\u{fffd}\n");
    assert!(read(&pterm, &["--color"]).contains("31mred"));
    assert!(pterm.ok(&["screen", "log", "--color"]).contains("31mred"));
    assert_eq!(pterm.run(&["read", "log", "--raw"]).bytes, b"\x1b[31mred\x1b[m\xff\r\n");
    let reply = pterm.json(&["read", "log", "--raw", "--since", "11"]);
    assert_eq!((&reply["output"], &reply["from"], &reply["next"]), (&json!("/w0K"), &json!(11), &json!(14)));
}

#[test]
fn follow_prints_new_lines_until_the_session_ends() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "log", "--until", "3", "--", "sh", "-c", "stty -echo; seq 3; read line; echo $line"]);
    let text = pterm.spawn(&["read", "log", "--follow", "--tail", "1"]);
    let json = pterm.spawn(&["read", "log", "--follow", "--json"]);
    text.wait_for_stdout("3\n");
    json.wait_for_stdout("3");
    pterm.ok(&["send", "log", "4"]);
    assert_eq!(text.finish().exits(0), seq(3..=4));
    let lines = json.finish().exits(0);
    let objects: Vec<serde_json::Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(
        objects.iter().map(|object| object["output"].as_str().unwrap()).collect::<String>(),
        seq(1..=4)
    );
    assert_eq!(objects.last().unwrap()["state"], "exited");
}

#[test]
fn the_screen_has_a_line_for_each_row() {
    let pterm = printed("printf '\\033]2;named\\007%25s\\nx' wrapped");
    let rows = [format!("{:>20}", "wr"), "apped".into(), "x".into(), String::new(), String::new()];
    assert_eq!(pterm.ok(&["screen", "log"]), rows.join("\n") + "\n");
    let expected = json!({"lines": rows, "cols": 20, "rows": 5, "cursor": {"row": 2, "col": 1},
        "alternate": false, "title": "named"});
    assert_eq!(pterm.json(&["screen", "log"]), expected);
}

#[test]
fn a_reader_that_leaves_early_hears_nothing_and_a_full_disk_is_an_error() {
    let pterm = printed("seq 100000");
    let ran = pterm.script("pterm read log | head -1; pterm ls -a | head -0; pterm --help | head -0");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("1\n", ""));
    pterm.script("pterm read log >/dev/full").fails(1, "No space left");
}

#[test]
fn line_zero_is_the_start_for_reads_and_waits() {
    let pterm = printed("seq 3");
    for command in ["read", "wait"] {
        assert_eq!(pterm.ok(&[command, "log", "--since", "0"]), seq(1..=3));
    }
}
