//! The routes that list sessions and manage one.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use pterm_mcp::KillArgs;
use pterm_proto::reply::Session;
use pterm_proto::request::{Clear, Inspect, List, Remove, Rename, Resize, Restart};
use pterm_proto::{Result, Size};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::extract::{Arguments, Name, Query};
use crate::app::{App, Shared};
use crate::refusal::{Outcome, Refusal};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListQuery {
    /// Add the finished sessions.
    #[serde(default)]
    all: bool,
}

pub async fn list(State(app): Shared, Query(query): Query<ListQuery>) -> Outcome<Json<Vec<Session>>> {
    Ok(Json(app.client.ask(List::default().finished(query.all)).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InfoQuery {
    /// Add the program's environment. A read-only server refuses this.
    #[serde(default)]
    env: bool,
}

pub async fn info(
    State(app): Shared,
    Name(name): Name,
    Query(query): Query<InfoQuery>,
) -> Outcome<Json<Value>> {
    Ok(Json(app.client.ask(Inspect::default().session(name).env(query.env)).await?.flat()))
}

pub async fn remove(State(app): Shared, Name(name): Name) -> Outcome<StatusCode> {
    app.client.ask(Remove::default().session(name).force(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn kill(State(app): Shared, Arguments(given): Arguments<KillArgs>) -> Outcome<Json<Session>> {
    Ok(Json(app.client.ask(given.request()).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoArgs {
    session: String,
}

pub async fn restart(State(app): Shared, Arguments(given): Arguments<NoArgs>) -> Outcome<Json<Session>> {
    Ok(Json(app.client.ask(Restart::default().session(given.session)).await?))
}

pub async fn clear(State(app): Shared, Arguments(given): Arguments<NoArgs>) -> Outcome<Json<Session>> {
    app.client.ask(Clear::default().session(&given.session)).await?;
    Ok(Json(look_up(&app, given.session).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameArgs {
    session: String,
    /// The new name
    name: String,
}

pub async fn rename(State(app): Shared, Arguments(given): Arguments<RenameArgs>) -> Outcome<Json<Session>> {
    app.client.ask(Rename::default().session(given.session).name(&given.name)).await?;
    Ok(Json(look_up(&app, given.name).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResizeArgs {
    session: String,
    /// The new width, if it changes
    cols: Option<u64>,
    /// The new height, if it changes
    rows: Option<u64>,
}

pub async fn resize(State(app): Shared, Arguments(given): Arguments<ResizeArgs>) -> Outcome<Json<Session>> {
    if given.cols.or(given.rows).is_none() {
        return Err(Refusal::invalid("give cols, rows or both"));
    }
    let now = look_up(&app, given.session).await?;
    let size = pterm_mcp::size(given.cols, given.rows, Size { cols: now.cols, rows: now.rows })?;
    app.client.ask(Resize::default().session(now.id).size(size)).await?;
    Ok(Json(look_up(&app, now.id.into()).await?))
}

async fn look_up(app: &App, session: String) -> Result<Session> {
    Ok(app.client.ask(Inspect::default().session(session)).await?.session)
}
