//! The revisions of MCP.
//!
//! Up to 2025-11-25 a client opens with `initialize`. From 2026-07-28 on, each request names its revision
//! in `_meta` instead. pterm's answers are the same in all of the former, so it remembers no handshake.

use serde_json::json;

use crate::jsonrpc::{RpcCode, RpcError, RpcRequest};

pub const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", LAST_WITH_INITIALIZE, STATELESS];
const LAST_WITH_INITIALIZE: &str = "2025-11-25";
pub const STATELESS: &str = "2026-07-28";

const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// The revision that `initialize` answers with.
pub fn negotiate(asked: Option<&str>) -> &str {
    asked.filter(|asked| REVISIONS.contains(asked) && *asked < STATELESS).unwrap_or(LAST_WITH_INITIALIZE)
}

pub fn check_supported(revision: &str) -> Result<(), RpcError> {
    let data = || Some(json!({"requested": revision, "supported": REVISIONS}));
    match REVISIONS.contains(&revision) {
        true => Ok(()),
        false => Err(RpcError {
            data: data(),
            ..RpcCode::UnsupportedRevision.because("Unsupported protocol version")
        }),
    }
}

impl RpcRequest {
    /// The revision that its `_meta` names.
    pub fn revision(&self) -> Option<&str> {
        self.params["_meta"][REVISION_KEY].as_str().filter(|_| self.method != "initialize")
    }

    pub fn is_stateless(&self) -> bool {
        self.method == "server/discover" || self.revision() >= Some(STATELESS)
    }

    /// Refuses an unknown revision, and a stateless request that does not describe its client.
    pub fn check_revision(&self, is_stateless: bool) -> Result<(), RpcError> {
        self.revision().map_or(Ok(()), check_supported)?;
        match self.revision().is_some() && self.params["_meta"][CAPABILITIES_KEY].is_object() {
            false if is_stateless => {
                Err(RpcCode::InvalidParams
                    .because(format!("_meta needs {REVISION_KEY} and {CAPABILITIES_KEY}")))
            }
            _ => Ok(()),
        }
    }
}
