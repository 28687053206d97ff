//! MCP over streamable HTTP, with the shim's tools.
//!
//! It keeps no MCP sessions, so none can expire or be lost to a restart. Clients of the revisions with
//! `initialize` still get a session id. It only tells whose call a cancellation means, as a cancelled call
//! must leave its output unread.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{StreamExt, stream};
use pterm_mcp::jsonrpc::{RpcCode, RpcError, RpcRequest, response};
use pterm_mcp::revision::{STATELESS, check_supported};
use pterm_mcp::{Exchange, McpServer};
use pterm_proto::peer::Kind;
use serde_json::Value;
use tokio::sync::broadcast;

use crate::app::WebApp;
use crate::error::HttpResult;
use crate::guard::{Pool, PoolSlot, random_hex};

const SESSION_ID: &str = "mcp-session-id";

/// A client's session id, and its id for a request.
type McpRequestId = (HeaderValue, Value);

pub struct McpEndpoint {
    server: McpServer,
    cancellations: broadcast::Sender<McpRequestId>,
}

impl McpEndpoint {
    pub fn new(app: &WebApp) -> Self {
        let server = McpServer::new(app.own_client(Kind::Agent), app.read_only);
        Self { server, cancellations: broadcast::Sender::new(64) }
    }
}

pub async fn post(
    State(endpoint): State<Arc<McpEndpoint>>,
    slot: PoolSlot,
    headers: HeaderMap,
    body: Bytes,
) -> HttpResult<Response> {
    let refuse = |id, error| Ok((StatusCode::BAD_REQUEST, Json(response(id, Err(error)))).into_response());
    let request = match RpcRequest::parse(&body) {
        Ok(Some(request)) => request,
        Ok(None) => return refuse(None, RpcCode::InvalidRequest.because("this server awaits no responses")),
        Err(error) => return refuse(None, error),
    };
    let call_id = |id: &Value| headers.get(SESSION_ID).map(|client| (client.clone(), id.clone()));
    let Some(id) = request.id.clone() else {
        if request.method == "notifications/cancelled" {
            let _ = call_id(&request.params["requestId"]).map(|call| endpoint.cancellations.send(call));
        }
        return Ok(StatusCode::ACCEPTED.into_response());
    };
    if let Err(error) = check_headers(&headers, &request) {
        return refuse(Some(&id), error);
    }
    if request.method == "tools/call" {
        slot.move_to(Pool::Waits)?;
    }
    let session = (request.method == "initialize").then(random_hex).transpose()?.map(|id| [(SESSION_ID, id)]);
    let (is_stateless, exchange) = (request.is_stateless(), Exchange::new(endpoint.server.clone(), request));
    let messages = stream::unfold((exchange, slot), async |(mut exchange, slot)| {
        Some(((exchange.next().await?, exchange.is_over()), (exchange, slot)))
    });
    let mut messages =
        Box::pin(messages.take_until(cancelled(call_id(&id), endpoint.cancellations.subscribe())));
    Ok(match messages.next().await {
        Some((response, true)) => {
            let is_unknown = is_stateless && response["error"]["code"] == RpcCode::MethodNotFound as i32;
            (if is_unknown { StatusCode::NOT_FOUND } else { StatusCode::OK }, session, Json(response))
                .into_response()
        }
        // A cancelled request gets no response, so its stream just ends.
        first => Sse::new(
            stream::iter(first).chain(messages).map(|(message, _)| Event::default().json_data(message)),
        )
        .into_response(),
    })
}

/// A proxy may route and authorize by the headers, so they must say what the body says.
fn check_headers(headers: &HeaderMap, request: &RpcRequest) -> Result<(), RpcError> {
    let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let check = |name, wanted: &str| {
        let encoded = format!("=?base64?{}?=", BASE64_STANDARD.encode(wanted));
        let agrees = |value: &HeaderValue| *value == *wanted || *value == *encoded;
        match headers.contains_key(name) && headers.get_all(name).iter().all(agrees) {
            true => Ok(()),
            false => Err(RpcCode::HeaderMismatch.because(format!("the header {name} must be {wanted:.64?}"))),
        }
    };
    let revision = text("mcp-protocol-version").filter(|_| request.method != "initialize");
    revision.as_deref().map_or(Ok(()), check_supported)?;
    let is_stateless = request.is_stateless() || revision.as_deref() >= Some(STATELESS);
    request.check_revision(is_stateless)?;
    request.revision().map_or(Ok(()), |revision| check("mcp-protocol-version", revision))?;
    if is_stateless {
        check("mcp-method", &request.method)?;
        let tool = request.params["name"].as_str().filter(|_| request.method == "tools/call");
        tool.map_or(Ok(()), |tool| check("mcp-name", tool))?;
    }
    Ok(())
}

async fn cancelled(call: Option<McpRequestId>, mut cancellations: broadcast::Receiver<McpRequestId>) {
    // The endpoint holds the sender, so the only error is having lagged.
    while !cancellations.recv().await.is_ok_and(|named| Some(named) == call) {}
}
