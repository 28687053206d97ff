//! State directories that releases wrote, which every later one must read. `stored/make` adds one.

use super::*;

/// Runs `check` with a copy of each stored directory.
fn with_each(check: impl Fn(&Pterm)) {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/faults/stored");
    let releases: Vec<_> =
        all.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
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
