//! The table of tools. The doc comments on a tool's arguments are what a model is told about it.

mod grep;
mod kill;
mod list;
mod manage;
mod open;
mod read;
mod run;
mod send;

use std::pin::Pin;

pub use kill::KillArgs;
pub use list::ListArgs;
pub use manage::{ManageAction, ManageArgs};
pub use open::OpenArgs;
use pterm_proto::Result;
pub use read::ReadArgs;
pub use run::RunArgs;
use schemars::JsonSchema;
pub use send::SendArgs;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::arguments::without_padding;
use crate::jsonrpc::JsonObject;
use crate::{McpServer, parse, schema};

pub static TOOLS: [ToolEntry; 7] = [
    ToolEntry::of::<RunArgs>(),
    ToolEntry::of::<OpenArgs>(),
    ToolEntry::of::<SendArgs>(),
    ToolEntry::of::<ReadArgs>(),
    ToolEntry::of::<ListArgs>(),
    ToolEntry::of::<KillArgs>(),
    ToolEntry::of::<ManageArgs>(),
];

/// A tool is its arguments, and what it does with them.
trait Tool: DeserializeOwned + JsonSchema + Send {
    const NAME: &str;
    const READS_ONLY: bool = false;

    fn call(self, server: &McpServer) -> impl Future<Output = Result<String>> + Send;
}

type ToolFuture<'a> = Pin<Box<dyn Future<Output = Result<String>> + Send + 'a>>;

pub struct ToolEntry {
    pub name: &'static str,
    pub reads_only: bool,
    pub call: fn(&McpServer, JsonObject) -> ToolFuture<'_>,
    schema: fn() -> JsonObject,
}

impl ToolEntry {
    const fn of<T: Tool + 'static>() -> Self {
        Self {
            name: T::NAME,
            reads_only: T::READS_ONLY,
            call: |server, given| Box::pin(async { parse::<T>(without_padding(given))?.call(server).await }),
            schema: schema::flat::<T>,
        }
    }

    /// What `tools/list` says.
    pub fn definition(&self) -> Value {
        let mut schema = (self.schema)();
        let description = schema.remove("description").unwrap_or_default();
        let mut tool = json!({"name": self.name, "description": description, "inputSchema": schema});
        if self.reads_only {
            tool["annotations"] = json!({"readOnlyHint": true});
        }
        tool
    }
}
