//! The MCP tools inside the pterm binary. Nothing here is a public interface.
//!
//! A tool turns its arguments into a request, and the daemon's reply into text. No state lives here.

#![doc(hidden)]

mod arguments;
mod schema;
mod server;
mod setup;
mod status;
mod tools;

pub use arguments::{parse, size};
pub use server::{Access, McpServer, serve_stdio};
pub use setup::print_config;
pub use tools::{KillArgs, ListArgs, ManageAction, ManageArgs, OpenArgs, ReadArgs, RunArgs, SendArgs};
