//! The MCP tools inside the pterm binary.
