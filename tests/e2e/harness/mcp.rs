//! Speaking to `pterm mcp` with no client library in between.

use serde_json::{Value, json};

use super::Running;

impl Running {
    /// Goes through the handshake, whose request has the id 1.
    #[track_caller]
    pub fn mcp_initialize(&mut self, revision: &str) {
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        self.mcp_send(json!({"id": 1, "method": "initialize", "params": params}));
        self.wait_for_stdout("serverInfo");
        self.mcp_send(json!({"method": "notifications/initialized"}));
    }

    /// Starts a call of a tool.
    pub fn mcp_call(&mut self, id: u32, tool: &str, arguments: Value) {
        self.mcp_send(
            json!({"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}),
        );
    }

    fn mcp_send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(format!("{message}\n"));
    }
}
