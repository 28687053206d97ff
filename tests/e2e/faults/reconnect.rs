//! Clients find the next daemon by themselves.

use pterm_proto::ErrorCode;
use pterm_proto::request::{List, Write};
use serde_json::json;

use super::*;

#[test]
fn runs_waits_and_follows_go_on_with_nothing_missed_or_repeated() {
    let pterm = Pterm::new();
    let script = format!(
        "echo >>starts; seq 100; {}; seq 101 200; {}; seq 201 300; (exit 4)",
        gate("one"),
        gate("two")
    );
    pterm.start("a", &script);
    let streams = [&["read", "a", "--follow"][..], &["run", &script], &["run", "-s", "shell", &script]];
    let streams = streams.map(|args| pterm.spawn(args));
    let until = pterm.spawn(&["wait", "a", "--until", "^300$", "--since", "1"]);
    streams.iter().for_each(|client| drop(client.wait_for_stdout("50\n")));
    crash(&pterm);
    pterm.write("one", "");
    streams.iter().for_each(|client| drop(client.wait_for_stdout("150\n")));
    pterm.ok(&["daemon", "restart"]);
    pterm.write("two", "");
    for (client, status) in streams.into_iter().zip([0, 4, 4]) {
        assert_eq!(client.finish().exits(status), seq(1..=300));
    }
    // A pattern may match before its line has ended.
    assert_eq!(until.finish().stdout.trim_end(), seq(1..=300).trim_end());
    assert_eq!(pterm.file("starts").len(), 3);
}

#[test]
fn an_event_stream_goes_on() {
    let pterm = Pterm::new();
    pterm.start("a", "cat");
    let events = pterm.spawn(&["events"]);
    for word in ["before", "after"] {
        wait_until("an event", || {
            pterm.ok(&["run", &format!(": {word}")]);
            events.stdout().contains(word)
        });
        crash(&pterm);
    }
}

#[test]
fn an_mcp_server_finishes_its_call_and_takes_the_next() {
    let pterm = Pterm::new();
    let mut server = pterm.spawn(&["mcp"]);
    let run = |command: &str| json!({"session": "a", "command": command, "timeout": 50});
    server.mcp_initialize("2025-06-18");
    server.mcp_call(2, "run", run(&format!("x=$((6 * 7)); echo begun-$x; {}; (exit 3)", gate("go"))));
    pterm.wait_for_history("a", "begun-42");
    crash(&pterm);
    pterm.write("go", "");
    server.wait_for_stdout("exit=3");
    server.mcp_call(3, "run", run("echo kept-$x"));
    server.wait_for_stdout("kept-42");
}

#[tokio::test]
async fn a_change_that_is_cut_off_fails_and_is_not_sent_again() {
    let pterm = Pterm::new();
    pterm.start("a", "cat");
    let client = client(&pterm);
    client.ask(List::default()).await.unwrap();
    let daemon = pterm.daemon_pid();
    signal(daemon, Signal::SIGSTOP);
    let mut write = client.call(Write::default().session("a").bytes(*b"cut off\n")).await.unwrap();
    let mut list = client.call(List::default()).await.unwrap();
    end(daemon, Signal::SIGKILL);

    assert_eq!(write.next().await.unwrap_err().code, ErrorCode::Interrupted);
    assert!(list.next().await.unwrap().is_some());
    answers(&pterm, "a", "later");
    assert_eq!(pterm.ok(&["read", "a"]), "later\nlater\n");
}

#[test]
fn a_deleted_socket_comes_back_with_every_session() {
    let pterm = Pterm::new();
    pterm.start("a", "cat");
    let daemon = pterm.daemon_pid();
    for word in ["one", "two"] {
        fs::remove_file(pterm.dir.join("socket")).unwrap();
        answers(&pterm, "a", word);
    }
    assert_eq!(pterm.daemon_pid(), daemon);
    crash(&pterm);
    answers(&pterm, "a", "three");
}

#[test]
fn a_home_of_150_characters_works() {
    let mut pterm = Pterm::new();
    pterm.dir.push("d".repeat(149usize.saturating_sub(pterm.dir.as_os_str().len()).max(1)));
    pterm.start("a", "cat");
    crash(&pterm);
    answers(&pterm, "a", "long");
    assert_eq!(pterm.ok(&["run", "-s", "shell", "echo works"]), "works\n");
}
