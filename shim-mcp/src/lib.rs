//! The MCP tools inside the pterm binary. Nothing here is a public interface.
//!
//! A tool turns its arguments into a request, and the daemon's reply into text. No state lives here.

#![doc(hidden)]

mod arguments;
mod exchange;
pub mod jsonrpc;
pub mod revision;
mod schema;
mod server;
mod setup;
mod status;
mod stdio;
mod tools;

pub use arguments::{parse, size};
pub use exchange::Exchange;
pub use server::McpServer;
pub use setup::print_config;
pub use stdio::{Access, serve_stdio};
pub use tools::{KillArgs, ListArgs, ManageAction, ManageArgs, OpenArgs, ReadArgs, RunArgs, SendArgs};
