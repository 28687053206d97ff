//! Each tool's arguments, and what it says to bad ones.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::Agent;
use crate::harness::{Pterm, gate, seq, wait_for_eq};

#[test]
fn long_output_keeps_both_ends_and_the_omitted_lines_can_be_read() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    let cut = agent.call("run", json!({"command": "seq 99999; echo FAIL"}));
    assert!(cut.body.starts_with("1\n2\n") && cut.body.ends_with("\n99999\nFAIL\n"), "{cut:?}");
    assert!(cut.body.len() <= 8200, "{} bytes", cut.body.len());

    let (session, since) = (cut.session(), cut.number("since"));
    assert!(cut.body.contains(&format!("\n{}\n… lines {since}-", since - 1)), "{cut:?}");
    let page = agent.call("read", json!({"session": session, "since": since, "max_tokens": 100}));
    let next = page.number("next");
    assert!(next > since && page.body.starts_with(&seq(since..=next - 1)), "{page:?}");
    let page = agent.call("read", json!({"session": session, "since": next, "head": 1}));
    assert!(page.body.starts_with(&format!("{next}\n")), "{page:?}");

    assert!(agent.call("read", json!({"session": session, "since": 0})).body.starts_with("1\n2\n"));
    assert_eq!(agent.call("read", json!({"session": session, "tail": 2})).body, "99999\nFAIL\n");
    let around = agent.call("read", json!({"session": session, "grep": "^500$", "context": 1})).body;
    assert_eq!(around, "499-499\n500:500\n501-501\n");
}

#[test]
fn read_follows_a_job_burst_by_burst() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    let command = format!("{}; echo first; {}; echo second; {}; (exit 3)", gate("1"), gate("2"), gate("3"));
    agent.call("run", json!({"session": "job", "command": command, "timeout": 0}));

    pterm.write("1", "");
    // Else the pattern could match before the line has ended, and the line would come again.
    pterm.wait_for_history("job", "first\n");
    agent.call("read", json!({"session": "job", "until": "first"})).shows("[job running matched]", "first\n");
    agent.fails("run", json!({"session": "job", "command": "true"}), "send");

    pterm.write("2", "");
    let burst = agent.call("read", json!({"session": "job", "timeout": 50}));
    assert!(!burst.status.contains("50s"), "{burst:?}");
    assert_eq!(burst.is("[job running"), "second\n");
    pterm.write("3", "");
    agent.settle("read", json!({"session": "job"})).is("[job exit=3");
}

#[test]
fn output_before_a_full_screen_program_is_pointed_to_and_can_be_read() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    let pager = agent.call("run", json!({"session": "a", "command": "echo warning; echo paged | less"}));
    pager.shows("screen 120x40", "paged\n");
    let before = agent.call("read", json!({"session": "a", "since": pager.number("since")}));
    assert_eq!(before.body, "warning\n");
}

#[test]
fn an_agent_is_told_when_its_command_ended_the_shell() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    agent.call("run", json!({"session": "a", "command": "cd /usr"}));
    agent.call("run", json!({"session": "a", "command": "exit 3"})).shows("exit=3", "ended the shell");
    assert_eq!(agent.call("run", json!({"session": "a", "command": "pwd"})).is("exit=0"), "/usr\n");
}

#[test]
fn start_arguments_reach_the_program_along_with_a_utf8_locale() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    let run = json!({"command": "echo $PWD $A; locale charmap", "cwd": "/usr", "env": ["A=b=c"]});
    assert_eq!(agent.call("run", run).is("exit=0"), "/usr b=c\nUTF-8\n");
    agent.call("run", json!({"command": "sleep 600", "kill_after": 0.1})).is("killed: deadline");

    let open = json!({"argv": ["stty", "size"], "cols": 50, "description": "a\nsize", "until": "50"});
    assert_eq!(agent.call("open", open).body.trim_end(), "40 50");
    let listed = agent.call("list", json!({}));
    assert!(listed.status.ends_with(r"# a\nsize"), "{listed:?}");
}

#[test]
fn bytes_go_through_pipes_untouched() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    let argv = ["sh", "-c", "od -An -tx1; echo oops >&2"];
    agent.call("open", json!({"session": "od", "argv": argv, "pipe": true, "timeout": 0}));
    let input = json!({"session": "od", "base64": "AP8DDQ==", "eof": true, "until": "never"});
    let output = agent.call("send", input).is("exit=0");
    assert!(output.contains(" 00 ff 03 0d\n") && output.contains("[stderr] oops\n"), "{output}");
}

#[test]
fn raw_reads_give_the_latest_bytes_or_page_from_an_offset() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    pterm.ok(&["new", "raw", "--exit", "--", "printf", r"\033[1mbold\377"]);
    let mut read = |since: Option<u64>, max_tokens: u64| {
        let said = agent
            .call("read", json!({"session": "raw", "raw": true, "since": since, "max_tokens": max_tokens}));
        (said.number("from"), BASE64_STANDARD.decode(&said.body).unwrap(), said.number("next"))
    };
    assert_eq!(read(None, 100), (0, b"\x1b[1mbold\xff".into(), 9));
    assert_eq!(read(None, 1), (6, b"ld\xff".into(), 9));
    assert_eq!(read(Some(4), 1), (4, b"bol".into(), 7));
}

#[test]
fn a_session_is_inspected_changed_signalled_and_removed() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    assert_eq!(agent.call("list", json!({})).status, "[no sessions]");
    agent.call("run", json!({"session": "a", "command": "echo up; sleep 600", "until": "up"}));
    wait_for_eq(|| pterm.session("a")["program"].clone(), "sleep");
    let details = agent.call("list", json!({"session": "a"}));
    details.shows("[a running]", "): echo up; sleep 600\n");
    details.shows("[a running]", " foreground: sleep 600");
    agent.call("kill", json!({"session": "a", "signal": "TERM"})).is("[a sent TERM]");
    pterm.wait_for_state("a", "idle");
    agent.call("read", json!({"session": "a"})).is("[a exit=143");

    agent.call("manage", json!({"session": "a", "action": "resize", "rows": 10})).is("resized to 120x10");
    agent.call("manage", json!({"session": "a", "action": "rename", "name": "b"})).is("renamed to b");
    agent.call("read", json!({"session": "b", "screen": true})).shows("[b idle screen 120x10", "up");
    agent.call("run", json!({"session": "b", "command": "seq 100"}));
    agent.call("manage", json!({"session": "b", "action": "clear"}));
    assert_eq!(agent.call("read", json!({"session": "b", "grep": "^up$"})).is("no match]"), "");

    let pid = pterm.session("b")["pid"].clone();
    agent.call("manage", json!({"session": "b", "action": "restart"}));
    assert_ne!(pterm.session("b")["pid"], pid);
    agent.fails("manage", json!({"session": "b", "action": "remove"}), "kill");
    agent.call("kill", json!({"session": "b"})).is("[b killed]");
    agent.call("manage", json!({"session": "b", "action": "remove"})).is("[b removed]");
    assert!(pterm.session("b").is_null());
}

#[test]
fn bad_input_gets_an_error_that_says_what_to_do() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    pterm.ok(&["new", "over", "--exit", "--", "echo", "one"]);
    pterm.ok(&["new", "live", "--", "cat"]);
    for (tool, arguments, words) in [
        ("run", json!({"comand": "ls"}), r#"did you mean "command"?"#),
        ("run", json!({"command": "ls", "timeout": "soon"}), "timeout must be a number"),
        ("run", json!({"command": "touch ran", "until": "("}), "unclosed group"),
        ("run", json!({"command": "ls", "cwd": "/nope"}), "/nope"),
        ("open", json!({"argv": ["no-such-program"]}), "no-such-program"),
        ("open", json!({"cols": 100_000}), "from 2x2 to 1000x500"),
        ("open", json!({"session": "live"}), "live"),
        ("send", json!({"session": "live"}), "nothing to send"),
        ("send", json!({"session": "live", "text": "typed", "keys": ["Entr"]}), "Enter"),
        ("send", json!({"session": "live", "base64": "!"}), "base64"),
        ("send", json!({"session": "over", "text": "x"}), "restart"),
        ("read", json!({"session": "lvie"}), r#"did you mean "live"?"#),
        ("read", json!({"session": "over", "since": 99}), "99"),
        ("read", json!({"session": "over", "grep": "["}), "unclosed character class"),
        ("read", json!({"session": "over", "tail": 1, "until": "x"}), "a read of its own"),
        ("read", json!({"session": "over", "tail": 1, "screen": true}), "choose one"),
        ("kill", json!({"session": "live", "signal": "NOPE"}), "NOPE"),
        ("manage", json!({"session": "live", "action": "rename"}), "rename needs name"),
    ] {
        agent.fails(tool, arguments, words);
    }
    let unknown = agent.begin("sned", json!({}));
    assert!(agent.outcome(unknown)["error"].as_str().unwrap().contains(r#"did you mean "send"?"#));

    assert!(!pterm.home.join("ran").exists());
    assert_eq!(pterm.json(&["info", "live"])["bytes_in"], 0);
}
