//! What agents do most: running commands and reading output.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::subject::Subject;
use crate::{Sample, corpus, race};

pub fn mcp(subject: &Subject) -> Sample {
    let mut shim = subject
        .program(&subject.pterm)
        .arg("mcp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("a shim");
    let (mut input, mut output) =
        (shim.stdin.take().expect("a pipe"), BufReader::new(shim.stdout.take().expect("a pipe")));
    let mut id = 0;
    let mut call = |method: &str, params: &Value| {
        id += 1;
        let request =
            format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        input.write_all(request.as_bytes()).expect("a shim");
        let mut reply = String::new();
        output.read_line(&mut reply).expect("a reply");
        assert!(method == "initialize" || reply.contains("exit=0"), "{reply}");
    };
    let client = json!({"name": "bench", "version": "1"});
    call("initialize", &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));

    let mut bash = subject.on_terminal(&["env", "PS1=»", "bash", "--norc"]);
    let prompt = regex::bytes::Regex::new("»").expect("a pattern");
    bash.until_match(&prompt);
    let mut type_true = || {
        bash.press("true\r");
        bash.until_match(&prompt);
    };
    let in_shell = json!({"name": "run", "arguments": {"command": "true", "session": "warm"}});
    let [warm, typed] = race(300, [&mut || call("tools/call", &in_shell), &mut type_true]);

    let once = json!({"name": "run", "arguments": {"command": "true"}});
    let mut spawn_bash =
        || assert!(subject.program("/bin/bash").args(["-c", "true"]).status().expect("bash").success());
    let [one_shot, spawned] = race(300, [&mut || call("tools/call", &once), &mut spawn_bash]);
    drop(input);
    shim.wait().expect("a shim");
    vec![
        ("warm shell, ms", warm),
        ("bash on a bare terminal, ms", typed),
        ("one-shot, ms", one_shot),
        ("spawning bash -c true, ms", spawned),
    ]
}

pub fn read(subject: &Subject) -> Sample {
    for (name, lines) in [("few", "10000"), ("many", "10000000")] {
        subject.call(&["new", name, "--exit", "--", "sh", "-c", &format!("seq {lines}; echo")]);
    }
    let read = |args: &'static [&'static str]| move || assert_eq!(subject.call(args).lines().count(), 50);
    let [tail_few, tail_many, since_few, since_many] = race(
        100,
        [
            &mut read(&["read", "few", "--tail", "50"]),
            &mut read(&["read", "many", "--tail", "50"]),
            &mut read(&["read", "few", "--since", "5000", "--head", "50"]),
            &mut read(&["read", "many", "--since", "5000000", "--head", "50"]),
        ],
    );
    vec![
        ("--tail 50 of 10,000 lines, ms", tail_few),
        ("--tail 50 of 10,000,000, ms", tail_many),
        ("--since in 10,000, ms", since_few),
        ("--since in 10,000,000, ms", since_many),
    ]
}

pub fn grep(subject: &Subject) -> Sample {
    let file = corpus::log().display().to_string();
    subject.fill("log", 1, &format!("cat '{file}'"));
    let compare = |pattern: &str| {
        let ripgrep = || subject.program("rg").args([pattern, &file]).output().expect("rg on PATH").stdout;
        let own = || subject.call(&["read", "log0", "--grep", pattern]);
        assert_eq!(own().as_bytes(), ripgrep());
        race(9, [&mut || drop(own()), &mut || drop(ripgrep())])
    };
    let ([word, word_rg], [regex, regex_rg]) = (compare("fault"), compare(r"\b[a-f]{9}\b"));
    vec![
        ("a word in 200 MB, ms", word),
        ("ripgrep on that, ms", word_rg),
        ("a class in 200 MB, ms", regex),
        ("ripgrep on this, ms", regex_rg),
    ]
}
