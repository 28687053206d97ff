//! The MCP server: describes itself, lists the tools, and hands each call to one.
//!
//! MCP's SDK would take a fifth of the binary and of its build time, for these five methods.

use pterm_proto::Client;
use pterm_proto::text::did_you_mean;
use serde_json::{Value, json};

use crate::jsonrpc::{JsonObject, RpcCode, RpcError, RpcRequest};
use crate::revision::{self, REVISIONS};
use crate::tools::{TOOLS, ToolEntry};

/// Some clients show a model only the first 250 characters, and no schema until it asks for one.
/// So those say when to choose these tools.
const INSTRUCTIONS: &str = "Use pterm instead of the built-in shell for anything interactive or long-lived: servers, \
    watchers, long builds, REPLs, debuggers, editors, ssh, password prompts, or a shell that keeps its state. \
    Its terminals outlive this connection. The user can watch or take over with `pterm attach NAME`, for example \
    to type a password. Calls wait by themselves: never sleep or poll. A reply opens with a status: exit=N \
    (finished), running (read again for more), waiting (a program wants input: send) or idle (a shell at its prompt).";

/// The tools, for any transport.
#[derive(Clone)]
pub struct McpServer {
    pub(crate) client: Client,
    pub(crate) read_only: bool,
}

impl McpServer {
    /// `read_only` hides the tools that write. What enforces it is the identity of `client`.
    pub fn new(client: Client, read_only: bool) -> Self {
        Self { client, read_only }
    }

    fn tools(&self) -> impl Iterator<Item = &'static ToolEntry> {
        TOOLS.iter().filter(|tool| tool.reads_only || !self.read_only)
    }

    fn no_such_tool(&self, name: &str) -> RpcError {
        let names: Vec<_> = self.tools().map(|tool| tool.name).collect();
        let problem = if TOOLS.iter().any(|tool| tool.name == name) {
            format!("this server is read-only, so it has no {name}")
        } else {
            format!("no tool named {name:.64?}{}", did_you_mean(name, names.iter().copied()))
        };
        RpcCode::InvalidParams.because(format!("{problem}: use {}", names.join(", ")))
    }

    pub(crate) async fn answer(&self, request: RpcRequest) -> Result<Value, RpcError> {
        let is_stateless = request.is_stateless();
        request.check_revision(is_stateless)?;
        let RpcRequest { method, params, .. } = request;
        let about = || json!({"name": "pterm", "version": env!("CARGO_PKG_VERSION")});
        let mut result = match method.as_str() {
            "initialize" => json!({
                "protocolVersion": revision::negotiate(params["protocolVersion"].as_str()),
                "capabilities": {"tools": {}},
                "serverInfo": about(),
                "instructions": INSTRUCTIONS,
            }),
            "server/discover" => json!({
                "supportedVersions": REVISIONS,
                "capabilities": {"tools": {}},
                "instructions": INSTRUCTIONS,
                "_meta": {"io.modelcontextprotocol/serverInfo": about()},
            }),
            "ping" if !is_stateless => json!({}),
            "tools/list" => json!({"tools": Value::from_iter(self.tools().map(ToolEntry::definition))}),
            "tools/call" => self.call(params).await?,
            _ => {
                return Err(
                    RpcCode::MethodNotFound.because(format!("pterm has tools only, and no {method:.64?}"))
                );
            }
        };
        if is_stateless {
            result["resultType"] = "complete".into();
            if method != "tools/call" {
                // An upgrade may bring other tools at any time, so no client is to keep these answers.
                (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
            }
        }
        Ok(result)
    }

    async fn call(&self, mut params: Value) -> Result<Value, RpcError> {
        let arguments = match params["arguments"].take() {
            Value::Object(arguments) => arguments,
            Value::Null => JsonObject::new(),
            _ => return Err(RpcCode::InvalidParams.because("a tool's arguments are an object")),
        };
        let name = params["name"].as_str().unwrap_or_default();
        let tool = self.tools().find(|tool| tool.name == name).ok_or_else(|| self.no_such_tool(name))?;
        let outcome = (tool.call)(self, arguments).await;
        let (is_error, text) = (outcome.is_err(), outcome.unwrap_or_else(|error| error.message));
        Ok(json!({"content": [{"type": "text", "text": text}], "isError": is_error}))
    }
}
