//! The `manage` tool.

use pterm_proto::request::{Clear, Inspect, Remove, Rename, Resize, Restart};
use pterm_proto::{Result, Size};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::McpServer;
use crate::arguments::{invalid, size};

/// resize a session (cols, rows), restart its program, rename it (name), clear its history, or remove a
/// finished one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ManageArgs {
    pub session: String,
    pub action: ManageAction,
    pub cols: Option<u64>,
    pub rows: Option<u64>,
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ManageAction {
    Resize,
    Restart,
    Rename,
    Clear,
    Remove,
}

impl Tool for ManageArgs {
    const NAME: &str = "manage";

    async fn call(self, server: &McpServer) -> Result<String> {
        let (client, session) = (&server.client, self.session.as_str());
        let outcome = match (self.action, self.cols.or(self.rows), self.name) {
            (ManageAction::Resize, Some(_), None) => {
                let now = client.ask(Inspect::default().session(session)).await?.session;
                let size = size(self.cols, self.rows, Size { cols: now.cols, rows: now.rows })?;
                client.ask(Resize::default().session(session).size(size)).await?;
                format!("resized to {size}")
            }
            (ManageAction::Rename, None, Some(name)) => {
                client.ask(Rename::default().session(session).name(&name)).await?;
                format!("renamed to {name}")
            }
            (ManageAction::Restart, None, None) => {
                client.ask(Restart::default().session(session)).await?;
                "restarted".into()
            }
            (ManageAction::Clear, None, None) => {
                client.ask(Clear::default().session(session)).await?;
                "cleared".into()
            }
            (ManageAction::Remove, None, None) => {
                client.ask(Remove::default().session(session)).await?;
                "removed".into()
            }
            _ => {
                return Err(invalid(
                    "resize needs cols or rows, rename needs name, and the rest take neither",
                ));
            }
        };
        Ok(format!("[{session} {outcome}]"))
    }
}
