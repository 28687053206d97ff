//! The `run` tool.

use pterm_proto::Result;
use pterm_proto::request::{Program, Run};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::arguments::{start, until};
use crate::{McpServer, status};

/// Run a shell command and get its exact output and exit status. Returns when it ends, asks for input
/// (answer with send) or times out (it keeps running: continue with read). Long output is cut in the middle
/// and stays readable, so do not pipe to head or tail.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunArgs {
    /// Shell text, any number of lines
    pub command: String,
    /// A lasting shell, made if missing, that keeps cd, exports and background jobs. Omit for a one-off
    pub session: Option<String>,
    /// Run it in the shell whose prompt the session shows, behind ssh, su or docker exec
    #[serde(default)]
    pub nested: bool,
    pub cwd: Option<String>,
    /// NAME=value items
    #[serde(default)]
    pub env: Vec<String>,
    /// Its purpose, shown to the user
    pub description: Option<String>,
    /// Kill it after this many seconds
    pub kill_after: Option<f64>,
    /// Return once this regex matches the output, such as a server's ready line
    pub until: Option<String>,
    /// Seconds to wait: default 30, max 50, 0 returns at once. Never kills
    pub timeout: Option<f64>,
    /// Output budget, default 2000
    pub max_tokens: Option<u64>,
}

impl RunArgs {
    pub fn request(self) -> Result<Run> {
        let start = start(self.cwd, &self.env, self.description, self.kill_after)?;
        Ok(Run::default()
            .session(self.session)
            .nested(self.nested)
            .start(start.program(Program::Script(self.command.into())))
            .wait(until(self.until, None, self.timeout, self.max_tokens)?))
    }
}

impl Tool for RunArgs {
    const NAME: &str = "run";

    async fn call(self, server: &McpServer) -> Result<String> {
        let max_tokens = self.max_tokens;
        let output = server.client.ask(self.request()?).await?;
        Ok(status::of_output(&output, "", max_tokens))
    }
}
