//! The routes about the server itself.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::Json;
use pterm_proto::ErrorCode;
use pterm_proto::compact;
use pterm_proto::reply::Daemon;
use pterm_proto::request::Status;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::AppState;
use crate::error::HttpResult;
use crate::guard::{MAX_BODY, MAX_KEYS, Pool};
use crate::listen::MAX_CONNECTIONS;
use crate::page;

const READY_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Serialize, JsonSchema)]
pub struct Health {
    ok: bool,
}

pub async fn health() -> Json<Health> {
    Json(Health { ok: true })
}

pub async fn readiness(app: AppState) -> HttpResult<Json<Health>> {
    match tokio::time::timeout(READY_TIMEOUT, app.passive.ask(Status::default())).await {
        Ok(Ok(_)) => Ok(health().await),
        // The cause may name paths or hosts, and this route needs no token.
        _ => Err(ErrorCode::Unavailable.because("not ready").into()),
    }
}

/// The daemon's details, with this server's limits among its own.
#[derive(Serialize, JsonSchema)]
pub struct ServerStatus {
    #[serde(flatten)]
    daemon: Daemon,
    capabilities: Capabilities,
}

#[derive(Serialize, JsonSchema)]
pub struct Capabilities {
    /// Whether clients may only look.
    read_only: bool,
    /// Whether this build has xterm.js for its page.
    terminal: bool,
    /// Whether this server speaks TLS itself.
    tls: bool,
}

pub async fn status(app: AppState) -> HttpResult<Json<ServerStatus>> {
    let mut daemon = app.client.ask(Status::default()).await?;
    let mut own: BTreeMap<_, _> = compact::collect([
        ("body_bytes", MAX_BODY),
        ("connections", MAX_CONNECTIONS),
        ("idempotency_keys", MAX_KEYS),
    ]);
    own.extend(Pool::ALL.map(|pool| (pool.name(), pool.size())));
    daemon.limits.extend(own.into_iter().map(|(name, limit)| (format!("http_{name}"), limit as u64)));
    let capabilities =
        Capabilities { read_only: app.read_only, terminal: page::has_terminal(), tls: app.tls };
    Ok(Json(ServerStatus { daemon, capabilities }))
}
