//! Hooks, and the documented recipe that hands a failure to a coding agent.

use serde_json::{Value, json};

use crate::harness::{Pterm, wait_for, wait_until};

/// The events in a file under `HOME`, once there are `count` of them.
#[track_caller]
fn heard(pterm: &Pterm, file: &str, count: usize) -> Vec<Value> {
    wait_for(&format!("{count} events in {file}"), || {
        let text = pterm.file(file);
        let events: Vec<Value> = text.lines().filter_map(|line| line.parse().ok()).collect();
        if events.len() == count { Ok(events) } else { Err(text) }
    })
}

#[test]
fn a_hook_gets_the_event_as_json_in_a_minimal_environment() {
    let config = "on_exit = 'env >~/env; cat >>~/exits'";
    let pterm = Pterm::new().with_env("API_KEY", "hunter2").with_config(config);
    pterm.run(&["run", "--cwd", "/usr", r#"seq 9999; echo '$(touch ~/ran) "x"'; exit 3"#]).exits(3);

    let event = &heard(&pterm, "exits", 1)[0];
    assert_eq!(json!([event["event"], event["cwd"], event["exit_code"]]), json!(["ended", "/usr", 3]));
    assert!(event["command"].as_str().unwrap().contains("seq 9999"), "{event}");
    let tail = event["tail"].as_str().unwrap();
    assert!(tail.ends_with("\n9999\n$(touch ~/ran) \"x\"\n") && tail.len() <= 8192, "{tail}");
    assert!(!pterm.home.join("ran").exists());
    let env = pterm.file("env");
    assert!(env.contains("PTERM_HOOK=on_exit\n") && !env.contains("hunter2"), "{env}");
}

#[test]
fn on_failure_hears_of_failed_commands_and_deadlines_but_not_of_kills() {
    let pterm = Pterm::new().with_config("on_failure = 'cat >>~/failures'");
    pterm.ok(&["run", "-s", "main", "echo earlier"]);
    pterm.ok(&["new", "victim", "--", "sleep", "600"]);
    pterm.ok(&["kill", "victim"]);
    pterm.run(&["run", "-s", "main", "echo broken; (exit 2)"]).exits(2);
    let event = &heard(&pterm, "failures", 1)[0];
    let told = json!([event["event"], event["command"], event["exit_code"], event["tail"]]);
    assert_eq!(told, json!(["command_done", "echo broken; (exit 2)", 2, "broken\n"]));

    pterm.run(&["run", "--kill-after", "100ms", "sleep 600"]);
    assert_eq!(heard(&pterm, "failures", 2)[1]["ended_by"], "deadline");
}

#[test]
fn on_waiting_fires_with_no_client_looking() {
    let pterm = Pterm::new().with_config("on_waiting = 'cat >>~/waits'");
    pterm.ok(&["new", "login", "--", "bash", "-c", "read -sp 'Password: '"]);
    let event = &heard(&pterm, "waits", 1)[0];
    assert_eq!(json!([event["session"], event["password"]]), json!(["login", true]));
    assert!(event["tail"].as_str().unwrap().contains("Password:"), "{event}");
}

#[test]
fn what_a_hook_starts_fires_no_hook() {
    let config =
        "on_failure = 'cat >>~/failures; pterm run false; pterm run -s main false; echo {} >>~/ends'";
    let pterm = Pterm::new().with_config(config);
    for round in 1..=2 {
        pterm.run(&["run", "-s", "main", "(exit 7)"]).exits(7);
        heard(&pterm, "ends", round);
    }
    assert!(heard(&pterm, "failures", 2).iter().all(|event| event["exit_code"] == 7));
}

#[test]
fn a_failing_hook_is_logged_and_disturbs_nothing() {
    let pterm = Pterm::new().with_config("on_exit = 'no-such-hook'");
    assert_eq!(pterm.ok(&["run", "echo fine"]), "fine\n");
    wait_until("the log to name the hook", || {
        pterm.log().lines().any(|line| line.contains("on_exit") && line.contains("no-such-hook"))
    });
}

#[test]
fn the_documented_recipe_saves_an_agents_diff_and_report() {
    let manual = include_str!("../../../docs/agents.md");
    let block = |start: &str| {
        let mut blocks = manual.split("```").filter_map(|block| Some(block.split_once('\n')?.1));
        blocks.find(|block| block.starts_with(start)).unwrap()
    };
    let pterm = Pterm::new().with_config(block("on_failure = \"pterm-triage\""));
    pterm.executable(".local/bin/pterm-triage", block("#!/bin/sh"));
    let stand_in =
        "#!/bin/sh\ngrep -o 'sum is wrong'; sed -i s/5/4/ sum; echo new >added; pterm run false; exit 0\n";
    pterm.executable(".local/bin/claude", stand_in);
    let repository = "git init -q repo && cd repo && echo 0 >sum && git add sum &&
        git -c user.name=test -c user.email=test@example.com commit -qm start && echo 5 >sum";
    pterm.script(repository).exits(0);

    pterm.run(&["run", "--cwd", "repo", "grep -q 4 sum || { echo sum is' wrong'; exit 1; }"]).exits(1);
    let triage = pterm.wait_for_state("triage", "exited");
    assert_eq!(triage["exit_code"], 0, "{}", pterm.ok(&["read", "triage"]));
    assert_eq!(pterm.script("cat triage/*/report.md").exits(0), "sum is wrong\n");
    assert_eq!(pterm.file("repo/sum"), "5\n");
    pterm.script("cd repo && git apply ../triage/*/fix.diff").exits(0);
    assert_eq!([pterm.file("repo/sum"), pterm.file("repo/added")], ["4\n", "new\n"]);
}

#[test]
fn sessions_that_end_with_the_daemon_fire_their_hooks() {
    let pterm = Pterm::new().with_config(r#"on_exit = "cat >>~/exits""#);
    for name in ["a", "b", "c", "d", "e", "f"] {
        pterm.start(name, "cat");
    }
    pterm.ok(&["daemon", "stop", "--kill"]);
    assert!(heard(&pterm, "exits", 6).iter().all(|event| event["ended_by"] == "kill"));
}
