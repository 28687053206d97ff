//! MCP over streamable HTTP, with the shim's tools.
//!
//! It keeps no MCP sessions, so none can expire or be lost to a restart. Clients of the revisions with
//! `initialize` still get a session id. It only tells whose call a cancellation means, as a cancelled call
//! must leave its output unread.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use pterm_mcp::McpServer;
use pterm_proto::peer::Kind;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tokio::sync::broadcast;

use crate::app::WebApp;
use crate::error::{HttpError, HttpResult};
use crate::guard::{MAX_BODY, Pool, PoolSlot, random_hex};

const SESSION_ID: &str = "mcp-session-id";

/// A client's session id, and its id for a request.
type McpRequestId = (HeaderValue, Value);

pub struct McpEndpoint {
    service: StreamableHttpService<McpServer, NeverSessionManager>,
    cancellations: broadcast::Sender<McpRequestId>,
}

impl McpEndpoint {
    pub fn new(app: &WebApp) -> Self {
        let server = McpServer::new(app.own_client(Kind::Agent), app.read_only);
        // The guard has checked the host and the origin.
        let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
        let config = config.with_legacy_session_mode(false).with_json_response(true);
        let service = StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config);
        Self { service, cancellations: broadcast::Sender::new(64) }
    }
}

pub async fn post(
    State(endpoint): State<Arc<McpEndpoint>>,
    slot: PoolSlot,
    request: Request,
) -> HttpResult<Response> {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, MAX_BODY).await.map_err(|error| HttpError::invalid(error.to_string()))?;
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    let client = head.headers.get(SESSION_ID).cloned();
    let call_id = |id: &Value| client.clone().map(|client| (client, id.clone()));
    let answer =
        async { endpoint.service.handle(Request::from_parts(head, Body::from(body))).await.into_response() };
    match message["method"].as_str() {
        Some("initialize") => Ok(([(SESSION_ID, random_hex()?)], answer.await).into_response()),
        Some("notifications/cancelled") => {
            let _ = call_id(&message["params"]["requestId"]).map(|call| endpoint.cancellations.send(call));
            Ok(answer.await)
        }
        Some("tools/call") => {
            slot.move_to(Pool::Waits)?;
            let cancellations = endpoint.cancellations.subscribe();
            Ok(tokio::select! {
                response = answer => response,
                // A cancelled request gets no response, which in HTTP is an empty stream.
                () = cancelled(call_id(&message["id"]), cancellations) => {
                    [(header::CONTENT_TYPE, "text/event-stream")].into_response()
                }
            })
        }
        _ => Ok(answer.await),
    }
}

async fn cancelled(call: Option<McpRequestId>, mut cancellations: broadcast::Receiver<McpRequestId>) {
    // The endpoint holds the sender, so the only error is having lagged.
    while !cancellations.recv().await.is_ok_and(|named| Some(named) == call) {}
}
