//! `pterm ls` and `pterm info`.

use serde_json::json;

use crate::harness::{Pterm, Terminal, has};

#[test]
fn a_session_is_listed_with_what_was_given_for_it() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "nap", "--description", "a rest", "--size", "80x24", "--", "sleep", "600"]);
    let session = pterm.session("nap");
    let expected = json!({"state": "running", "attention": false, "command": "sleep 600", "cwd": pterm.home,
        "description": "a rest", "cols": 80, "rows": 24, "attached": 0, "exit_code": null, "ended_by": null});
    has(&session, expected);
    for field in ["created_at", "last_active_at"] {
        humantime::parse_rfc3339(session[field].as_str().unwrap()).unwrap();
    }
}

#[test]
fn a_pipe_gets_one_plain_line_for_each_session() {
    let pterm = Pterm::new();
    assert_eq!(pterm.ok(&["ls"]), "");
    pterm.ok(&["new", "asks", "--", "bash", "-c", "read -s secret"]);
    pterm.run(&["new", "broke", "--exit", "--", "sh", "-c", "exit 3"]).exits(3);
    pterm.wait_for_output(&["ls"], "waiting (password)");
    assert_eq!(pterm.ok(&["ls"]).lines().count(), 1);
    let all = pterm.ok(&["ls", "-a"]);
    let words: Vec<_> = all.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(words[..3], ["broke", "exited", "3"]);
    assert!(!all.contains('\x1b'));
}

#[test]
fn a_terminal_gets_headings_lines_that_fit_and_colour_unless_refused() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "漢字", "--description", &"long ".repeat(50), "--", "sleep", "600"]);
    for (no_color, has_color) in [("", true), ("1", false)] {
        let mut command = pterm.command(&["ls"]);
        command.env("NO_COLOR", no_color);
        let mut terminal = Terminal::start(command, 70, 10);
        assert_eq!(terminal.wait_for_exit(), 0);
        let lines = terminal.lines();
        assert!(lines[0].starts_with("NAME  STATE") && lines[1].starts_with("漢字  running"), "{lines:?}");
        assert!(lines[1].ends_with('…') && lines[2].is_empty(), "{lines:?}");
        assert_eq!(terminal.raw().contains(&0x1b), has_color);
    }
}

#[test]
fn control_characters_in_a_sessions_texts_stay_text() {
    let pterm = Pterm::new();
    let nasty = "a\x1b[2J\u{9b}31m\x07\nb";
    pterm.write(format!("{nasty}/file"), "");
    let flags = ["new", "odd", "--description", nasty, "--cwd", nasty, "--env", &format!("A={nasty}")];
    pterm.ok(&[&flags[..], &["--", "sh", "-c", "sleep 600; :", nasty]].concat());
    let list = pterm.ok(&["ls"]);
    assert_eq!(list.lines().count(), 1);
    for text in [list, pterm.ok(&["info", "odd", "--env"]), pterm.run(&["info", nasty]).stderr] {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn info_shows_the_processes_the_directory_and_the_last_command() {
    let pterm = Pterm::new().with_env("MARK", "inherited");
    pterm.run(&["run", "-s", "work", "cd /usr; sleep 600 & (exit 4)"]).exits(4);
    let text = pterm.wait_for_output(&["info", "work"], " sleep 600 (");
    assert!(text.contains("/usr\n") && text.contains("exit 4,") && !text.contains("MARK"), "{text}");

    let info = pterm.json(&["info", "work", "--env"]);
    assert_eq!((&info["name"], &info["cwd"], &info["commands"]), (&json!("work"), &json!("/usr"), &json!(1)));
    assert_eq!((&info["last_command"]["exit_code"], &info["env"]["MARK"]), (&json!(4), &json!("inherited")));
    assert_eq!(info["processes"][1]["parent"], info["pid"]);
    assert!(info["memory_bytes"].as_u64() > Some(0) && info["bytes_out"].as_u64() > Some(0), "{info}");
    assert!(pterm.json(&["info", "work"])["env"].is_null());
}
