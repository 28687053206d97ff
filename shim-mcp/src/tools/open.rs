//! The `open` tool.

use pterm_proto::request::{New, Program};
use pterm_proto::{Result, Size};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::arguments::{SETTLE, size, start, until};
use crate::{McpServer, status};

/// Start a session for a REPL, debugger, editor, server or the user's shell. Returns its first output when
/// it asks for input, ends or is quiet for a second. Drive it with send and read.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OpenArgs {
    /// A name for it, else one is made up
    pub session: Option<String>,
    /// Program and arguments, with no shell between. Omit for a shell
    pub argv: Vec<String>,
    pub cwd: Option<String>,
    /// NAME=value items
    pub env: Vec<String>,
    /// Its purpose, shown to the user
    pub description: Option<String>,
    /// Kill it after this many seconds
    pub kill_after: Option<f64>,
    /// Default 120
    pub cols: Option<u64>,
    /// Default 40
    pub rows: Option<u64>,
    /// Use pipes, not a terminal; stderr lines are labelled
    pub pipe: bool,
    /// Run through sudo -n
    pub sudo: bool,
    /// Return once this regex matches the output
    pub until: Option<String>,
    /// Seconds, as in run
    pub timeout: Option<f64>,
}

impl OpenArgs {
    pub fn request(self) -> Result<New> {
        let program = if self.argv.is_empty() {
            Program::Shell
        } else {
            Program::Argv(self.argv.into_iter().map(Into::into).collect())
        };
        let size =
            self.cols.or(self.rows).map(|_| size(self.cols, self.rows, Size::default())).transpose()?;
        let start = start(self.cwd, &self.env, self.description, self.kill_after)?;
        Ok(New::default()
            .name(self.session)
            .start(start.program(program).size(size).pipe(self.pipe).sudo(self.sudo))
            .wait(until(self.until, None, self.timeout, None)?.settle(SETTLE)))
    }
}

impl Tool for OpenArgs {
    const NAME: &str = "open";

    async fn call(self, server: &McpServer) -> Result<String> {
        let output = server.client.ask(self.request()?).await?;
        Ok(status::of_output(&output, "", None))
    }
}
