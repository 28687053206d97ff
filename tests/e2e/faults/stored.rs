//! State directories that releases wrote, which every later one must read. `stored/make` adds one.

use super::*;

/// Runs `check` with a copy of each stored directory.
fn with_each(check: impl Fn(&Pterm)) {
    with_each_since("0.1.0", check);
}

fn with_each_since(first: &str, check: impl Fn(&Pterm)) {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/faults/stored");
    let entries = all.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = entries.filter(|path| path.is_dir() && *path >= all.join(first)).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let pterm = Pterm::new().with_config("keep_finished = '36500d'");
        pterm.script(&format!(r#"cp -r '{}' "$PTERM_HOME/state""#, release.display())).exits(0);
        check(&pterm);
    }
}

#[test]
fn stored_sessions_read_as_they_did() {
    with_each(|pterm| {
        let describe = |session: &serde_json::Value| {
            ["id", "name", "state", "exit_code", "ended_by", "description"]
                .map(|key| session[key].to_string())
                .join(" ")
        };
        let listed: Vec<_> = pterm.json(&["ls", "-a"]).as_array().unwrap().iter().map(describe).collect();
        let expected = [
            r#"1 "failed" "exited" 3 null "a build""#,
            r#"2 "piped" "exited" 0 null null"#,
            r#"3 "cleared" "killed" null "kill" null"#,
            r#"4 "shell" "lost" null null null"#,
            r#"5 "shell.2" "lost" null null null"#,
            r#"6 "screen" "lost" null null null"#,
        ];
        assert_eq!(listed, expected);
        assert_eq!(pterm.ok(&["read", "failed", "--color"]), seq(1..=1000) + "\x1b[0;1;31mred\x1b[0m\ttab\n");
        assert!(pterm.ok(&["read", "failed", "--raw"]).ends_with("1000\r\n\x1b[1;31mred\x1b[m\ttab\r\n"));
        assert_eq!(pterm.ok(&["read", "piped"]), "[stderr] err\n");
        assert_eq!(pterm.ok(&["read", "cleared", "-n"]), "51:after\n");

        let screen = pterm.json(&["screen", "screen"]);
        assert_eq!(screen["lines"], serde_json::json!(["top", "", " late", "", ""]));
        assert!(
            screen["alternate"] == true && screen["title"] == "title" && screen["cols"] == 30,
            "{screen}"
        );
        let shell = pterm.json(&["info", "shell"]);
        assert!(shell["cwd"] == "/usr" && shell["last_command"]["exit_code"] == 5, "{shell}");
        assert_eq!(pterm.json(&["info", "failed"])["read_mark"], 1002);
        for id in 1..=6 {
            assert_eq!(notes(pterm, &format!("@{id}")), "[]");
        }
    });
}

#[test]
fn stored_sessions_and_layouts_start_again() {
    with_each(|pterm| {
        pterm.ok(&["restart", "failed"]);
        assert!(pterm.wait_for_history("failed", "resumed").ends_with("1000\nred\ttab\nresumed kept\n"));
        let terminal = pterm.terminal(&["attach", "shell"], 120, 24);
        terminal.wait_for_text("right");
        assert_eq!(pterm.ok(&["run", "-s", "shell", "pwd"]), "/usr\n");
    });
}

#[test]
fn stored_workspaces_commands_and_tmux_options_read_as_they_did() {
    with_each_since("0.2.0", |pterm| {
        let command = &pterm.json(&["log", "shell"])[0];
        assert!(
            command["command"] == "cd /usr; echo one; (exit 5)" && command["exit_code"] == 5,
            "{command}"
        );
        assert_eq!(pterm.ok(&["read", "shell", "--command", "1"]), "one\n");
        let panes = pterm.ok(&["tmux", "list-panes", "-a", "-F", "#S #I #W #{pane_width} #{@kept}"]);
        assert_eq!(panes, "project 0 code 70 yes\nproject 0 code 49 yes\n");
        assert_eq!(pterm.session("piped")["muted"], true);
        pterm.ok(&["new", "next", "--", "cat"]);
        assert_eq!(pterm.session("next")["id"], 8);
    });
}
