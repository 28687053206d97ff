//! Bad input gets one clear error, and disturbs no session.

use crate::harness::Pterm;

/// A command line, its exit status, its error code and some words of its message.
const REFUSALS: &[(&str, i32, &str, &str)] = &[
    ("read biuld", 1, "not_found", "did you mean \"build\""),
    ("screen buil", 1, "not_found", "\"buil\""),
    ("info nope", 1, "not_found", "\"nope\""),
    ("kill nope", 1, "not_found", "\"nope\""),
    ("rm nope", 1, "not_found", "\"nope\""),
    ("restart nope", 1, "not_found", "\"nope\""),
    ("clear nope", 1, "not_found", "\"nope\""),
    ("split nope", 1, "not_found", "\"nope\""),
    ("detach nope", 1, "not_found", "\"nope\""),
    ("events nope", 1, "not_found", "\"nope\""),
    ("send nope hi", 1, "not_found", "\"nope\""),
    ("send nope hi --wait", 125, "not_found", "\"nope\""),
    ("wait nope", 125, "not_found", "\"nope\""),
    ("new a/b", 1, "invalid", "\"a/b\""),
    ("new .hidden", 1, "invalid", "\".hidden\""),
    ("new ''", 1, "invalid", "name"),
    ("rename build 'a b'", 1, "invalid", "\"a b\""),
    ("new x -- no-such-program", 1, "not_found", "no-such-program"),
    ("run -- no-such-program", 125, "not_found", "no-such-program"),
    ("new x --cwd /no/such/dir", 1, "not_found", "/no/such/dir"),
    ("new x --size 1x1", 2, "invalid", "2x2 to 1000x500"),
    ("resize build 1001x40", 2, "invalid", "2x2 to 1000x500"),
    ("resize build big", 2, "invalid", "COLSxROWS"),
    ("new x --env NOVALUE", 2, "invalid", "NAME=VALUE"),
    ("wait build --timeout soon", 2, "invalid", "500ms"),
    ("keys build Ecs", 1, "invalid", "did you mean \"Esc\""),
    ("kill build --signal LOUD", 1, "invalid", "LOUD"),
    ("read build --grep '('", 1, "invalid", "unclosed group"),
    ("send build hi --until '('", 125, "invalid", "unclosed group"),
    ("read build --since 9999", 1, "invalid", "9999"),
    ("send over hi", 1, "finished", "restart"),
    ("run -s build --size 80x24 true", 125, "invalid", "size"),
    ("run echo hi", 2, "invalid", "quote the command"),
    ("attach build", 1, "invalid", "terminal"),
    ("new x --attach", 1, "invalid", "terminal"),
    ("", 1, "invalid", "terminal"),
    ("--host=-oProxyCommand=x ls", 1, "invalid", "invalid host"),
];

#[test]
fn each_refusal_is_one_line_with_its_status_and_code() {
    let pterm = Pterm::new();
    pterm.ok(&["run", "-s", "build", "true"]);
    pterm.ok(&["new", "over", "--exit", "--", "true"]);
    let before = pterm.json(&["info", "build"]);
    let mut wrong = Vec::new();
    for (line, status, code, words) in REFUSALS {
        let args = shlex::split(line).unwrap();
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let (ran, json) = (pterm.run(&args), pterm.json(&args));
        let is_one_line = ran.stderr.starts_with("pterm: ") && ran.stderr.lines().count() == 1;
        let is_told = ran.stderr.contains(words) && json["error"]["code"] == *code;
        if !(is_one_line && is_told && ran.code == *status && ran.stdout.is_empty()) {
            wrong.push(format!("{ran}{json}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));

    assert_eq!(pterm.ok(&["ls", "-aq"]), "build\nover\n");
    let after = pterm.json(&["info", "build"]);
    for field in ["pid", "state", "cols", "bytes_in"] {
        assert_eq!(after[field], before[field], "{field}");
    }
}

#[test]
fn a_usage_error_exits_with_2_and_starts_no_daemon() {
    let pterm = Pterm::new();
    pterm.run(&["lss"]).fails(2, "'ls'");
    pterm.run(&["read", "a", "--tial", "3"]).fails(2, "--tail");
    pterm.run(&["kill"]).fails(2, "NAME");
    pterm.run(&["run"]).fails(2, "COMMAND");
    let ran = pterm.run(&["read", "a", "--new", "--since", "1", "--json"]);
    assert!(ran.code == 2 && ran.json()["error"]["code"] == "invalid", "{ran}");
    assert!(pterm.ok(&["--help"]).contains("Examples:"));
    assert_eq!(pterm.ok(&["--version"]), format!("pterm {}\n", env!("CARGO_PKG_VERSION")));
    assert_eq!(pterm.processes(), [0; 0]);
}
