//! The `kill` tool.

use pterm_proto::Result;
use pterm_proto::request::Kill;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::{McpServer, status};

/// End a session and all its processes. Its output stays readable. To stop only the current command, send
/// the key C-c.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KillArgs {
    pub session: String,
    /// Only send this signal, such as TERM, to the foreground job
    pub signal: Option<String>,
    /// Give no time to clean up
    #[serde(default)]
    pub force: bool,
}

impl KillArgs {
    pub fn request(self) -> Kill {
        Kill::default().session(self.session).signal(self.signal).force(self.force)
    }
}

impl Tool for KillArgs {
    const NAME: &str = "kill";

    async fn call(self, server: &McpServer) -> Result<String> {
        let signal = self.signal.clone();
        let session = server.client.ask(self.request()).await?;
        Ok(match signal {
            // The state in this reply is from before the signal took effect.
            Some(signal) => format!("[{} sent {signal}]", session.name),
            None => status::of_session(&session),
        })
    }
}
