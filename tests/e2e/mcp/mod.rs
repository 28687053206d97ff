//! Agents: the MCP tools through the official client, their guards, and hooks.

mod agent;
mod clients;
mod guards;
mod hooks;
mod protocol;
mod tasks;
mod tools;

pub use agent::Agent;
