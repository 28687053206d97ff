//! A change acts once, on the run and the prompt that it was meant for, and never late.

use serde_json::{Value, json};

use super::server::{Response, Web};
use crate::harness::{Pterm, wait_for_eq, wait_until};

#[test]
fn a_request_with_a_key_acts_once_and_gives_the_first_answer() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let headers = [&web.bearer(), "Idempotency-Key: one"];
    let command = "echo ran >>log; until [ -e go ]; do sleep 0.05; done; echo $$";
    let body = json!({ "command": command, "timeout": 600 }).to_string();
    let lost = web.begin("POST /run", &headers, &body);
    wait_until("the command to start", || pterm.home.join("log").exists());
    drop(lost);
    let waiting = web.begin("POST /run", &headers, &body);
    std::fs::write(pterm.home.join("go"), "").unwrap();
    let first = Response::read(waiting).is(200);
    assert_eq!(first["exit_code"], 0);
    assert_eq!(web.send("POST /run", &headers, &body).is(200), first);
    assert_eq!(pterm.file("log"), "ran\n");

    web.send("POST /run", &headers, r#"{"command":"true"}"#).refuses(422, "invalid", "another request");
    let long = format!("Idempotency-Key: {}", "k".repeat(256));
    web.send("POST /run", &[&web.bearer(), &long], &body).refuses(400, "invalid", "255 bytes");
    web.send("POST /run", &["Idempotency-Key: one"], &body).refuses(401, "denied", "token");
}

#[test]
fn a_change_that_the_page_sent_to_an_earlier_server_is_refused() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "cat"]);
    let web = Web::start(&pterm, &[]);
    let sent = web.send("POST /sessions/a/write", &[&web.bearer(), "Pterm-Sent-At: 1"], r#"{"text":"x"}"#);
    sent.refuses(502, "interrupted", "restarted");
    assert_eq!(web.get("/sessions/a")["bytes_in"], 0);
}

#[test]
fn a_change_for_an_earlier_run_is_refused() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "cat"]);
    let web = Web::start(&pterm, &[]);
    let run = web.get("/sessions/a")["run"].clone();
    let pid = web.post(&format!("/sessions/a/restart?run={run}"), Value::Null)["pid"].clone();
    for (route, body) in [
        ("POST /sessions/a/write", json!({"text": "x"})),
        ("POST /sessions/a/kill", Value::Null),
        ("POST /sessions/a/restart", Value::Null),
        ("DELETE /sessions/a", Value::Null),
    ] {
        web.call(&format!("{route}?run={run}"), body).refuses(409, "finished", "restarted");
    }
    web.call("DELETE /sessions/a?force=false", Value::Null).refuses(409, "busy", "live");
    let after = web.get("/sessions/a");
    assert!(after["pid"] == pid && after["bytes_in"] == 0, "{after}");
}

#[test]
fn an_answer_to_an_earlier_prompt_is_refused() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "bash", "-c", "read -p 'One? '; read -p 'Two? '"]);
    let web = Web::start(&pterm, &[]);
    let need = || web.get("/inbox")[0]["need"].clone();
    wait_for_eq(|| need()["message"].clone(), "One?");
    let route = format!("POST /sessions/a/write?need={}", need()["since"].as_str().unwrap());
    web.call(&route, json!({"text": "y", "timeout": 0})).is(200);
    wait_for_eq(|| need()["message"].clone(), "Two?");
    web.call(&route, json!({"text": "y", "timeout": 0})).refuses(409, "finished", "has gone");
    web.call("POST /sessions/a/write?need=soon", json!({"text": "y"})).refuses(400, "invalid", "since");
    assert_eq!(web.get("/sessions/a")["bytes_in"], 2);
}
