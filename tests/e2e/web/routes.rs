//! What each route does for a client with the token.

use serde_json::{Value, json};

use super::server::Web;
use crate::harness::{Pterm, Running, output, seq};

#[test]
fn run_gives_the_exact_output_and_status() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let ran = web.post("/run", json!({"command": "seq 20000; echo $A; exit 3", "env": ["A=b"]}));
    assert!(ran["output"] == seq(1..=20000) + "b\n", "it was cut: {}", ran["truncated"]);
    assert_eq!((&ran["exit_code"], &ran["reason"]), (&json!(3), &json!("done")));
    assert_eq!(web.post("/run", json!({"command": "seq 20000", "max_tokens": 50}))["truncated"], true);

    web.post("/run", json!({"session": "sh", "command": "export KEPT=1"}));
    assert_eq!(web.post("/run", json!({"session": "sh", "command": "echo $KEPT"}))["output"], "1\n");
    let begun = web.post("/run", json!({"session": "sh", "command": "sleep 600", "timeout": 0}));
    assert_eq!(begun["reason"], "timeout");
    web.call("POST /run", json!({"session": "sh", "command": "true"})).refuses(409, "busy", "sleep");
    web.call("POST /run", json!({"command": "true", "timeout": -1})).refuses(400, "invalid", "timeout");
    web.call("POST /run", json!({"command": "true", "until": "("})).refuses(400, "invalid", "");
}

#[test]
fn a_session_is_created_driven_and_removed() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let asker =
        json!({"session": "é", "argv": ["sh", "-c", "echo name?; read a; echo hi $a; cat"], "until": "name"});
    // A pattern may match before its line has ended, and then that line comes again.
    assert_eq!(output(&web.post("/sessions", asker.clone())).trim_end(), "name?");
    web.call("POST /sessions", asker).refuses(409, "exists", "é");
    assert_eq!(web.post("/sessions/%C3%A9/rename", json!({"name": "a"}))["name"], "a");

    pterm.wait_for_history("a", "name?\n");
    web.post("/sessions/a/write", json!({"text": "you", "timeout": 0}));
    let greeted = web.post("/sessions/a/wait", json!({"until": "hi you"}));
    assert!(greeted["reason"] == "matched" && output(&greeted).trim_end().ends_with("hi you"));
    let echoed = web.post("/sessions/a/write", json!({"text": "again", "until": "again"}));
    let repeated = if output(&greeted).ends_with('\n') { "" } else { "hi you\n" };
    assert_eq!(output(&echoed).trim_end(), format!("{repeated}again\nagain"));
    assert_eq!(web.get("/sessions/a/screen")["lines"][2], "hi you");

    let resized = web.post("/sessions/a/resize", json!({"cols": 60}));
    assert_eq!((&resized["cols"], &resized["rows"]), (&json!(60), &json!(40)));
    web.call("POST /sessions/a/resize", json!({"rows": 1})).refuses(400, "invalid", "2x2");
    web.call("POST /sessions/a/kill", json!({"session": "b"})).refuses(400, "invalid", "path");
    let info = web.get(&format!("/sessions/@{}?env=true", resized["id"]));
    assert!(info["name"] == "a" && info["env"]["PTERM_SESSION"].is_string(), "{info}");

    assert_eq!(web.post("/sessions/a/kill", Value::Null)["state"], "killed");
    web.call("POST /sessions/a/write", json!({"text": "x"})).refuses(409, "finished", "");
    assert_eq!(web.get("/sessions"), json!([]));
    assert_eq!(web.get("/sessions?all=true"), pterm.json(&["ls", "-a"]));
    web.post("/sessions/a/clear", Value::Null);
    assert_eq!(web.get("/sessions/a/read?grep=you")["output"], "");
    assert!(web.post("/sessions/a/restart", Value::Null)["pid"].is_u64());
    assert_eq!(web.call("DELETE /sessions/a", Value::Null).status, 204);
    for route in ["GET /sessions/a", "DELETE /sessions/a", "GET /sessions/a/read", "GET /events?session=a"] {
        web.call(route, Value::Null).refuses(404, "not_found", "\"a\"");
    }
    web.call("GET /sessions/%ff", Value::Null).refuses(400, "invalid", "UTF-8");
}

#[test]
fn read_has_each_mode() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    web.post("/sessions", json!({"session": "a", "argv": ["seq", "100"], "timeout": 0}));
    web.post("/sessions/a/wait", json!({"exit": true}));
    let read =
        |query: &str| web.get(&format!("/sessions/a/read?{query}"))["output"].as_str().unwrap().to_owned();
    assert_eq!(
        [read(""), read("mode=full"), read("mode=tail")].map(|text| text.lines().count()),
        [100, 100, 50]
    );
    assert_eq!(read("mode=head&lines=2"), "1\n2\n");
    assert_eq!(read("lines=2"), "99\n100\n");
    assert_eq!(read("mode=head&lines=2&since=41"), "41\n42\n");
    assert_eq!(read("grep=%5E77&context=1"), "76\n77\n78\n");
    let ends = read("mode=head-tail&lines=1");
    assert!(ends.starts_with("1\n") && ends.ends_with("\n100\n") && ends.contains("omitted"), "{ends}");
    for (query, words) in
        [("mode=middle", "head-tail"), ("lines=-1", "lines"), ("tail=3", "tail"), ("grep=(", "")]
    {
        web.call(&format!("GET /sessions/a/read?{query}"), Value::Null).refuses(400, "invalid", words);
    }
}

#[test]
fn events_stream_across_a_daemon_restart() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let url = format!("http://{}/events", web.address);
    let curl = Running::start(pterm.program("curl").args(["-sN", "-H", &web.bearer(), &url]));
    curl.wait_for_stdout("event: ready\n");
    pterm.ok(&["daemon", "restart"]);
    curl.wait_for_stdout("event: ready\ndata: {}\n\nevent: ready\n");
    pterm.ok(&["new", "a", "--", "sh", "-c", "exit 4"]);
    let seen = curl.wait_for_stdout("\"exit_code\":4");
    assert!(
        seen.contains("data: {\"event\":\"started\"") && seen.contains("data: {\"event\":\"ended\""),
        "{seen}"
    );
    pterm.ok(&["daemon", "stop"]);
    assert!(curl.finish().exits(0).contains("event: error\ndata: {\"error\":{\"code\""));
}

#[test]
fn readiness_follows_the_daemon_and_does_not_start_it() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    pterm.ok(&["daemon", "stop"]);
    assert_eq!(web.send("GET /readyz", &[], "").is(503)["error"]["message"], "not ready");
    web.send("GET /healthz", &[], "").is(200);
    let status = web.get("/status");
    assert_eq!(status["capabilities"], json!({"read_only": false, "terminal": true, "tls": false}));
    assert!(status["version"] == env!("CARGO_PKG_VERSION") && status["limits"]["http_waits"].is_u64());
    web.send("GET /readyz", &[], "").is(200);
}

#[test]
fn the_openapi_document_describes_the_real_replies() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let document = web.get("/openapi.json");
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        assert!(document.pointer(reference.split('"').next().unwrap()).is_some(), "{reference:.60}");
    }
    let ran = web.post("/run", json!({"session": "a", "command": "true"}));
    let replies = [
        ("/run", "post", ran),
        ("/status", "get", web.get("/status")),
        ("/sessions/{name}", "get", web.get("/sessions/a")),
        ("/sessions/{name}/screen", "get", web.get("/sessions/a/screen")),
    ];
    for (path, method, reply) in replies {
        let schema =
            &document["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"];
        assert_eq!(
            fields(&document, schema),
            reply.as_object().unwrap().keys().collect::<Vec<_>>(),
            "{path}"
        );
    }
    let rename = &document["paths"]["/sessions/{name}/rename"]["post"]["requestBody"];
    assert_eq!(fields(&document, &rename["content"]["application/json"]["schema"]), ["name"]);
}

fn fields<'a>(document: &'a Value, schema: &'a Value) -> Vec<&'a String> {
    match (schema["$ref"].as_str(), schema["allOf"].as_array()) {
        (Some(reference), _) => fields(document, document.pointer(&reference[1..]).unwrap()),
        (_, Some(parts)) => parts.iter().flat_map(|part| fields(document, part)).collect(),
        _ => schema["properties"].as_object().unwrap().keys().collect(),
    }
}
