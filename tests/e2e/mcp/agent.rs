//! An agent: the official MCP client, with `pterm mcp` as its server.

use nix::sys::signal::killpg;
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::harness::{Pterm, Running, Signal, wait_for};

pub const NEWEST: &str = "2026-07-28";

pub struct Agent {
    bridge: Running,
    /// The server's `pid`, the agreed `revision`, and the `list` of tools.
    pub server: Value,
    pub calls: u64,
    /// How many of the calls were only needed because the machine stalled.
    pub stalls: u64,
    /// The size of all results so far, as JSON.
    pub reply_bytes: usize,
}

/// A tool's text.
#[derive(Debug)]
pub struct Said {
    /// The first line.
    pub status: String,
    /// All the rest.
    pub body: String,
}

impl Said {
    /// The rest, given that the status line holds `words`.
    #[track_caller]
    pub fn is(self, words: &str) -> String {
        assert!(self.status.contains(words), "expected {words:?} in the status of {self:?}");
        self.body
    }

    /// Asserts that the status line holds `words`, and the rest `text`.
    #[track_caller]
    pub fn shows(&self, words: &str, text: &str) {
        assert!(self.status.contains(words) && self.body.contains(text), "no {words:?}, {text:?}: {self:?}");
    }

    /// The session that the status line names.
    pub fn session(&self) -> &str {
        self.status[1..].split(' ').next().unwrap()
    }

    /// The number after `name=`.
    #[track_caller]
    pub fn number(&self, name: &str) -> u64 {
        let text = format!("{}\n{}", self.status, self.body);
        let (_, rest) = text.split_once(&format!("{name}=")).unwrap_or_else(|| panic!("no {name}: {self:?}"));
        rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
    }
}

impl Agent {
    #[track_caller]
    pub fn new(pterm: &Pterm) -> Self {
        Self::start(pterm, "2025-11-25", &["mcp"])
    }

    /// `args` go to pterm.
    #[track_caller]
    pub fn start(pterm: &Pterm, revision: &str, args: &[&str]) -> Self {
        let mut node = pterm.program("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/mcp/bridge.js"));
        let bridge = Running::start(node.arg(revision).arg(&pterm.binary).args(args));
        let mut agent = Self { bridge, server: Value::Null, calls: 0, stalls: 0, reply_bytes: 0 };
        agent.server = agent.outcome(0);
        agent
    }

    pub fn tools(&self) -> &[Value] {
        self.server["list"]["tools"].as_array().unwrap()
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
    }

    /// Calls a tool, which must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Said {
        let id = self.begin(tool, arguments);
        self.finish(id)
    }

    /// Calls a tool that should not leave the program running. On a busy machine a quick program can be
    /// silent for long enough to end the wait, and then an agent reads on.
    #[track_caller]
    pub fn settle(&mut self, tool: &str, arguments: Value) -> Said {
        let mut said = self.call(tool, arguments);
        while said.status.contains(" running ") {
            self.stalls += 1;
            assert!(self.stalls < 4, "{said:?}");
            let more = self.call("read", json!({"session": said.session()}));
            said = Said { status: more.status, body: said.body + &more.body };
        }
        said
    }

    /// Calls a tool, which must fail with `words` in its message.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, words: &str) {
        let id = self.begin(tool, arguments);
        let result = &self.outcome(id)["result"];
        assert!(result["isError"] == true && text(result).contains(words), "expected {words:?}: {result}");
    }

    /// Starts a call, and returns its id.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.calls += 1;
        self.bridge.write(format!("{}\n", json!({"id": self.calls, "name": tool, "arguments": arguments})));
        self.calls
    }

    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Said {
        let outcome = self.outcome(id);
        let result = &outcome["result"];
        assert!(result.is_object() && result["isError"] != true, "{outcome}");
        self.reply_bytes += result.to_string().len();
        let (status, body) = text(result).split_once('\n').unwrap_or((text(result), ""));
        Said { status: status.into(), body: body.into() }
    }

    #[track_caller]
    pub fn cancel(&mut self, id: u64) {
        self.bridge.write(format!("{}\n", json!({"id": id, "cancel": true})));
        assert!(self.outcome(id)["error"].is_string());
    }

    /// A call's `result`, or the client's `error`.
    #[track_caller]
    pub fn outcome(&self, id: u64) -> Value {
        let start = format!("{{\"id\":{id},");
        wait_for(&format!("the outcome of call {id}"), || {
            let stdout = self.bridge.stdout();
            let line = stdout.lines().find(|line| line.starts_with(&start));
            line.and_then(|line| serde_json::from_str(line).ok()).ok_or_else(|| self.bridge.stderr())
        })
    }

    /// Kills the server's whole process group, as clients do when they exit.
    pub fn kill_server(&self) {
        killpg(Pid::from_raw(self.server["pid"].as_i64().unwrap() as i32), Signal::SIGKILL).unwrap();
    }
}

/// Major clients drop the text when structured content comes with it.
#[track_caller]
fn text(result: &Value) -> &str {
    assert!(result["content"].as_array().is_some_and(|blocks| blocks.len() == 1), "{result}");
    assert!(result.get("structuredContent").is_none(), "{result}");
    result["content"][0]["text"].as_str().unwrap()
}
