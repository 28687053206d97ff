//! All that goes out for one request: progress, where the client asks for it, and then the response.

use std::pin::Pin;
use std::time::Duration;

use serde_json::{Value, json};

use crate::McpServer;
use crate::jsonrpc::{RpcRequest, response};

/// How often a call tells a client that it is still waiting. Some clients time a silent call out early.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// Dropping this cancels the request. A tool's command then goes on, and its output stays unread.
pub struct Exchange {
    response: Option<Pin<Box<dyn Future<Output = Value> + Send>>>,
    progress_token: Value,
    seconds: u32,
}

impl Exchange {
    pub fn new(server: McpServer, request: RpcRequest) -> Self {
        let progress_token = request.params["_meta"]["progressToken"].clone();
        let answer = async move { response(request.id.clone().as_ref(), server.answer(request).await) };
        Self { response: Some(Box::pin(answer)), progress_token, seconds: 0 }
    }

    /// The next message, or `None` after the response.
    pub async fn next(&mut self) -> Option<Value> {
        let response = self.response.as_mut()?;
        if self.progress_token.is_null() {
            return Some(self.response.take()?.await);
        } else if let Ok(response) = tokio::time::timeout(PROGRESS_INTERVAL, response).await {
            self.response = None;
            return Some(response);
        }
        self.seconds += 1;
        let message = format!("waiting for {}s", self.seconds);
        let params =
            json!({"progressToken": self.progress_token, "progress": self.seconds, "message": message});
        Some(json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}))
    }

    pub fn is_over(&self) -> bool {
        self.response.is_none()
    }
}
