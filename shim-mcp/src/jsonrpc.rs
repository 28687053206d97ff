//! JSON-RPC 2.0, as far as a server needs it that sends no requests.

use serde_json::{Value, json};

pub type JsonObject = serde_json::Map<String, Value>;

/// A request, or without an id a notification.
pub struct RpcRequest {
    pub id: Option<Value>,
    pub method: String,
    /// An object, or null.
    pub params: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RpcCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    HeaderMismatch = -32020,
    UnsupportedRevision = -32022,
}

#[derive(Debug)]
pub struct RpcError {
    pub code: RpcCode,
    pub message: String,
    pub data: Option<Value>,
}

impl RpcCode {
    pub fn because(self, message: impl Into<String>) -> RpcError {
        RpcError { code: self, message: message.into(), data: None }
    }
}

impl RpcRequest {
    /// Returns `None` for a response, which nothing here has asked for.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>, RpcError> {
        let mut message: Value = serde_json::from_slice(bytes)
            .map_err(|error| RpcCode::ParseError.because(format!("that is not JSON: {error}")))?;
        let invalid = || RpcCode::InvalidRequest.because("send one JSON-RPC 2.0 request, and no batch");
        if message["jsonrpc"] != "2.0" {
            return Err(invalid());
        } else if message.get("result").or(message.get("error")).is_some() {
            return Ok(None);
        }
        let (id, params) = (message.get("id").cloned(), message["params"].take());
        let is_valid =
            id.iter().all(|id| id.is_string() || id.is_number()) && (params.is_object() || params.is_null());
        let method = message["method"].as_str().filter(|_| is_valid).ok_or_else(invalid)?;
        Ok(Some(Self { id, method: method.into(), params }))
    }
}

/// The response to the request of this `id`. That is unknown for one that could not be read.
pub fn response(id: Option<&Value>, outcome: Result<Value, RpcError>) -> Value {
    let mut response = json!({"jsonrpc": "2.0"});
    id.into_iter().for_each(|id| response["id"] = id.clone());
    match outcome {
        Ok(result) => response["result"] = result,
        Err(RpcError { code, message, data }) => {
            response["error"] = json!({"code": code as i32, "message": message});
            data.into_iter().for_each(|data| response["error"]["data"] = data);
        }
    }
    response
}
