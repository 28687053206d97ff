//! Many clients at once.

use std::io::ErrorKind;

use serde_json::{Value, json};

use super::server::{Response, Web};
use crate::harness::{Pterm, endlessly, status_field, wait_until};

#[test]
fn fifty_viewers_of_a_flood_take_no_more_memory_as_it_goes_on() {
    let pterm = Pterm::new().with_config("history_limit = \"4MiB\"");
    pterm.start("flood", &endlessly(&format!("seq -f '%.0f {}' 100000", "x".repeat(100))));
    let web = Web::start(&pterm, &[]);
    let id = web.get("/sessions/flood")["id"].clone();
    let open = |count: usize, path: &str| (0..count).map(|_| web.socket(path)).collect::<Vec<_>>();
    let mut terminals = open(30, "/sessions/flood/attach?ack=true");
    let mut pages = open(10, "/page/board");
    let mut stalled = [open(5, "/sessions/flood/attach?ack=true"), open(5, "/sessions/flood/attach")];
    for terminal in stalled.iter_mut().flatten() {
        while !terminal.read().is_binary() {}
    }
    for page in &mut pages {
        page.send(json!({"type": "watch", "ids": [id]}).to_string());
    }

    let mut watch = |frames: usize| {
        for _ in 0..frames {
            for terminal in &mut terminals {
                while !terminal.read().is_binary() {}
                terminal.send(json!({"type": "ack"}).to_string());
            }
            for page in &mut pages {
                while !page.read().to_string().starts_with("{\"type\":\"frame\"") {}
                page.send(json!({"type": "ack", "id": id}).to_string());
            }
        }
        [web.process.pid(), pterm.daemon_pid()].map(|pid| status_field(pid, "RssAnon").unwrap())
    };
    let (before, after) = (watch(5), watch(25));
    // The frames in between come to over 4 MiB, and the flood to far more.
    assert!(after[0] < before[0] + 2048 && after[1] < before[1] + 8192, "{before:?} KiB became {after:?}");
    // The server may have dropped the stalled ones by now.
    let session = web.get("/sessions/flood");
    assert!((30..=40).contains(&session["attached"].as_u64().unwrap()), "{session}");
}

#[test]
fn waits_have_a_limit_of_their_own_and_block_nothing_else() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "cat"]);
    let web = Web::start(&pterm, &[]);
    let limit = web.get("/status")["limits"]["http_waits"].as_u64().unwrap() as usize;
    let wait = json!({"until": "go", "timeout": 600}).to_string();
    let begin = |_| web.begin("POST /sessions/a/wait", &[&web.bearer()], &wait);
    let mut waits: Vec<_> = (0..=limit).map(begin).collect();
    let mut refused = None;
    wait_until("one wait to be refused", || {
        refused = waits.iter().position(|stream| {
            stream.set_nonblocking(true).unwrap();
            let silent = stream.peek(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
            stream.set_nonblocking(false).unwrap();
            !silent
        });
        refused.is_some()
    });
    Response::read(waits.remove(refused.unwrap())).refuses(429, "limit", "under way");

    drop(waits.pop());
    let brief = json!({"timeout": 0.001});
    wait_until("a place to be free", || web.call("POST /sessions/a/wait", brief.clone()).status == 200);
    waits.push(begin(0));
    web.get("/sessions/a/screen");
    web.socket("/sessions/a/attach").read();
    web.post("/sessions/a/write", json!({"text": "go", "timeout": 0}));
    for stream in waits {
        assert_eq!(Response::read(stream).is(200)["reason"], "matched");
    }
}

#[test]
fn streams_have_a_limit() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let limit = web.get("/status")["limits"]["http_streams"].as_u64().unwrap();
    let mut open: Vec<_> = (0..limit).map(|_| web.socket("/page/board")).collect();
    web.call("GET /events", Value::Null).refuses(429, "limit", "streams");
    web.get("/sessions");
    open.pop();
    wait_until("a place to be free", || web.upgrade("/page/board", &[&web.bearer()]).is_ok());
}
