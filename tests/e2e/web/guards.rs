//! What stands before every route. The routes come from the OpenAPI document, so a new one is tried too.

use serde_json::{Value, json};

use super::server::Web;
use crate::harness::Pterm;

const OPEN: [&str; 2] = ["GET /healthz", "GET /readyz"];
/// It takes no body and changes nothing.
const ACCESS: &str = "POST /page/access";
const PAGE_ROUTES: [&str; 5] = [
    ACCESS,
    "GET /page/board",
    "POST /page/sessions/a/arrange",
    "GET /page/sessions/a/lines?count=1",
    "GET /page/sessions/a/find",
];

/// A server with a session `a`, and each of its routes as `METHOD PATH`.
fn serve(pterm: &Pterm, flags: &[&str]) -> (Web, Vec<String>) {
    pterm.ok(&["new", "a", "--", "cat"]);
    let web = Web::start(pterm, flags);
    let mut routes = PAGE_ROUTES.map(String::from).to_vec();
    for (path, methods) in web.get("/openapi.json")["paths"].as_object().unwrap() {
        let route = |method: &String| format!("{} {}", method.to_uppercase(), path.replace("{name}", "a"));
        routes.extend(methods.as_object().unwrap().keys().map(route));
    }
    assert!(routes.len() >= 32, "{routes:?}");
    (web, routes)
}

#[track_caller]
fn assert_untouched(pterm: &Pterm) {
    let info = pterm.json(&["info", "a"]);
    assert!(info["pid"].is_u64() && info["bytes_in"] == 0 && info["restarts"] == 0, "{info}");
    assert_eq!(pterm.ok(&["ls", "-aq"]), "a\n");
}

#[test]
fn every_route_but_the_health_checks_needs_the_right_token() {
    let pterm = Pterm::new();
    let (web, routes) = serve(&pterm, &[]);
    let token = &web.token;
    let wrong = [
        format!("Authorization: Bearer {}", "0".repeat(token.len())),
        format!("Authorization: Bearer {}", &token[..token.len() - 1]),
        format!("X-API-Key: {token}0"),
        "X-API-Key: ".into(),
    ];
    for route in routes.iter().filter(|route| !OPEN.contains(&route.as_str())) {
        let missing = web.send(route, &[&format!("Cookie: token={token}")], "");
        missing.refuses(401, "denied", "Authorization: Bearer");
        assert!(missing.head.contains("www-authenticate: bearer"));
        for header in &wrong {
            web.send(route, &[header], r#"{"text":"x"}"#).refuses(401, "denied", "wrong token");
        }
    }
    web.send(&format!("GET /sessions?token={token}"), &[], "").refuses(401, "denied", "");
    for route in OPEN {
        assert_eq!(web.send(route, &[], "").is(200), json!({"ok": true}));
    }
    for header in [format!("X-API-Key: {token}"), format!("authorization: bearer {token}")] {
        assert_eq!(web.send("GET /sessions", &[&header], "").is(200)[0]["name"], "a");
    }
    assert_untouched(&pterm);
}

#[test]
fn a_foreign_origin_or_host_is_refused_even_with_the_token() {
    let pterm = Pterm::new();
    let (web, routes) = serve(&pterm, &["--origin", "https://term.example"]);
    let bearer = web.bearer();
    for route in routes.iter().map(String::as_str).chain(["GET /", "GET /page/main.js", "OPTIONS /run"]) {
        for origin in ["Origin: https://other.example", "Origin: null", "Origin: http://127.0.0.1:1"] {
            web.send(route, &[&bearer, origin], "").refuses(403, "denied", "--origin");
        }
        web.send(route, &[&bearer, "Host: other.example"], "").refuses(403, "denied", "other.example");
    }
    for path in ["/sessions/a/attach", "/page/board"] {
        assert_eq!(web.upgrade(path, &[&bearer, "Origin: https://other.example"]).err(), Some(403));
        assert_eq!(web.upgrade(path, &[]).err(), Some(401));
        assert_eq!(web.upgrade(path, &["Sec-WebSocket-Protocol: pterm, token.d3Jvbmc"]).err(), Some(401));
    }
    web.send("GET /sessions", &[&bearer, &format!("Origin: http://{}", web.address)], "").is(200);
    web.send("GET /sessions", &[&bearer, "Host: term.example", "Origin: https://term.example"], "").is(200);
    assert_untouched(&pterm);
}

#[test]
fn a_malformed_or_oversized_body_gets_a_json_error_and_changes_nothing() {
    let pterm = Pterm::new();
    let (web, routes) = serve(&pterm, &[]);
    let bearer = web.bearer();
    let limit = web.get("/status")["limits"]["http_body_bytes"].as_u64().unwrap() as usize;
    let huge = " ".repeat(limit + 1);
    for route in routes.iter().filter(|route| route.starts_with("POST")) {
        web.send(route, &[&bearer], &huge).refuses(413, "limit", "2 MiB");
        if route == "POST /mcp" || route == ACCESS {
            continue;
        }
        for body in ["{", "[]", "\"text\"", "a=b", &"[".repeat(1000)] {
            web.send(route, &[&bearer], body).refuses(400, "invalid", "JSON object");
        }
        web.call(route, json!({"nonsense": 1})).refuses(400, "invalid", "unknown argument \"nonsense\"");
    }
    let chunked = format!("{:x}\r\n{huge}\r\n0\r\n\r\n", huge.len());
    web.send("POST /run", &[&bearer, "Transfer-Encoding: chunked"], &chunked).refuses(413, "limit", "2 MiB");
    let mcp = [&bearer, "Content-Type: application/json", "Accept: application/json, text/event-stream"];
    assert_eq!(web.send("POST /mcp", &mcp, "{").is(400)["error"]["code"], -32700);
    assert_untouched(&pterm);
}

#[test]
fn a_read_only_server_changes_nothing_by_any_route() {
    let pterm = Pterm::new();
    let (web, routes) = serve(&pterm, &["--read-only"]);
    for route in routes.iter().filter(|route| !route.starts_with("GET")) {
        if !["POST /mcp", "POST /sessions/a/wait", ACCESS].contains(&route.as_str()) {
            web.call(route, json!({})).refuses(403, "denied", "--read-only");
        }
    }
    web.call("GET /sessions/a?env=true", Value::Null).refuses(403, "denied", "read-only");
    assert_eq!(web.get("/status")["capabilities"]["read_only"], true);

    let mut socket = web.socket("/sessions/a/attach?cols=50&rows=10");
    socket.send(json!({"type": "resize", "cols": 30, "rows": 5}).to_string());
    socket.send(json!({"type": "report", "text": "x"}).to_string());
    socket.send(b"typed\r".to_vec());
    while !socket.read().to_string().contains("refused") {}
    assert_eq!(web.get("/sessions/a")["cols"], 120);
    assert_untouched(&pterm);

    pterm.ok(&["send", "a", "unread"]);
    for _ in 0..2 {
        let seen = web.post("/sessions/a/wait", json!({"until": "unread"}));
        assert!(seen["output"].as_str().unwrap().contains("unread"), "{seen}");
    }
}

#[test]
fn the_allow_list_holds_over_http() {
    let pterm = Pterm::new().with_config("allow = [\"cat\"]");
    pterm.ok(&["new", "shell"]);
    let web = Web::start(&pterm, &[]);
    web.post("/sessions", json!({"argv": ["cat"], "timeout": 0}));
    web.call("POST /sessions", json!({"argv": ["sh"]})).refuses(403, "denied", "");
    web.call("POST /sessions/shell/write", json!({"text": "id"})).refuses(403, "denied", "");
    let mut socket = web.socket("/sessions/shell/attach");
    socket.send(b"id\r".to_vec());
    while !socket.read().to_string().contains("refused") {}
    assert_eq!(web.get("/sessions/shell")["bytes_in"], 0);
}

#[test]
fn every_response_has_a_strict_content_security_policy() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    for route in ["GET /", "GET /page/vendor/xterm.js", "GET /sessions", "GET /nowhere"] {
        let head = web.send(route, &[], "").head;
        assert!(head.contains("content-security-policy: default-src 'none'") && head.contains("nosniff"));
        assert!(!head.contains("unsafe") && !head.contains("access-control"), "{head}");
    }
    web.send("GET /page/../Cargo.toml", &[], "").refuses(404, "not_found", "/openapi.json");
    let wrong_method = web.call("PUT /sessions", Value::Null);
    wrong_method.refuses(405, "invalid", "PUT");
    assert!(wrong_method.head.contains("allow: get,head,post"), "{wrong_method:?}");
}

#[test]
fn a_stateless_mcp_request_is_refused_unless_its_headers_say_what_its_body_says() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let params = json!({"name": "run", "arguments": {"command": "echo ran >>runs"}, "_meta": meta});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    let post = |headers: &[&str]| web.send("POST /mcp", &[&[&*web.bearer()], headers].concat(), &body);
    let (revision, method, name) =
        ("MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", "Mcp-Name: run");
    for headers in [
        &[method, name][..],
        &[revision, name],
        &[revision, method],
        &[revision, method, "Mcp-Name: read"],
        &[revision, method, name, "Mcp-Name: read"],
        &["MCP-Protocol-Version: 2025-11-25", method, name],
    ] {
        assert_eq!(post(headers).is(400)["error"]["code"], -32020, "{headers:?}");
    }
    assert_eq!(post(&[revision, method, name]).is(200)["result"]["isError"], false);
    assert_eq!(pterm.file("runs"), "ran\n");
}
