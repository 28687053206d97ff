//! The MCP server: lists the tools, and hands each call to one.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use pterm_proto::peer::{Identity, Kind};
use pterm_proto::text::did_you_mean;
use pterm_proto::{Client, Dial, ErrorCode, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use rustix::event::{PollFd, PollFlags, poll};

use crate::tools::{TOOLS, ToolEntry};

/// Some clients show a model only the first 250 characters, and no schema until it asks for one.
/// So those say when to choose these tools.
const INSTRUCTIONS: &str = "Use pterm instead of the built-in shell for anything interactive or long-lived: servers, \
    watchers, long builds, REPLs, debuggers, editors, ssh, password prompts, or a shell that keeps its state. \
    Its terminals outlive this connection. The user can watch or take over with `pterm attach NAME`, for example \
    to type a password. Calls wait by themselves: never sleep or poll. A reply opens with a status: exit=N \
    (finished), running (read again for more), waiting (a program wants input: send) or idle (a shell at its prompt).";

/// How often a call tells a client that asked for progress that it is still waiting.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// The limits that the daemon holds an agent to.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub read_only: bool,
    pub scope: Option<String>,
}

/// Serves one client on standard input and output, until it closes either.
pub async fn serve_stdio(dialer: Arc<dyn Dial>, access: Access) -> Result<()> {
    let identity = Identity::default().kind(Kind::Agent).read_only(access.read_only).scope(access.scope);
    let server = McpServer::new(Client::new(dialer, identity), access.read_only);
    let serving = async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    };
    // After the input's end, calls get time to finish. With nobody to read their replies they must
    // not, or the read mark would pass that output.
    let served = tokio::select! {
        served = serving => served,
        _ = tokio::task::spawn_blocking(await_reader_gone) => Ok(()),
    };
    served.map_err(|cause| ErrorCode::Failed.because(format!("cannot serve this MCP client: {cause}")))
}

/// Blocks until the client closes standard output. A poll for no event returns only on an error or a hang-up.
fn await_reader_gone() {
    let mut output = [PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::empty())];
    let _ = rustix::io::retry_on_intr(|| poll(&mut output, None));
}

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

    fn no_such_tool(&self, name: &str) -> ErrorData {
        let names: Vec<_> = self.tools().map(|tool| tool.name).collect();
        let problem = if TOOLS.iter().any(|tool| tool.name == name) {
            format!("this server is read-only, so it has no {name}")
        } else {
            format!("no tool named {name:.64?}{}", did_you_mean(name, names.iter().copied()))
        };
        ErrorData::invalid_params(format!("{problem}: use {}", names.join(", ")), None)
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pterm", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools().map(ToolEntry::definition).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| self.no_such_tool(&request.name))?;
        // Dropping a call leaves its command running, and its output unread.
        let outcome = tokio::select! {
            biased;
            () = context.ct.cancelled() => Err(ErrorCode::Interrupted.because("the call was cancelled")),
            outcome = (tool.call)(self, request.arguments.unwrap_or_default()) => outcome,
            never = report_progress(&context) => match never {},
        };
        let result = match outcome {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
        };
        Ok(result.into())
    }
}

/// Counts the seconds for a client that gave a progress token. Some clients time a silent call out early.
async fn report_progress(context: &RequestContext<RoleServer>) -> Infallible {
    if let Some(token) = context.meta.get_progress_token() {
        for seconds in 1..u32::MAX {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let progress = ProgressNotificationParam::new(token.clone(), seconds.into());
            // A client that has gone also cancels the call.
            let _ =
                context.peer.notify_progress(progress.with_message(format!("waiting for {seconds}s"))).await;
        }
    }
    std::future::pending().await
}
