//! The routes that list sessions and manage one.

use axum::Json;
use axum::http::StatusCode;
use pterm_mcp::KillArgs;
use pterm_proto::listing::{self, ListedWorkspace};
use pterm_proto::overview::Survey;
use pterm_proto::reply::Session;
use pterm_proto::request::{Clear, Inspect, List, Remove, Rename, Resize, Restart};
use pterm_proto::{Result, Size};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::precondition::RunQuery;
use crate::app::{AppState, WebApp};
use crate::error::{HttpError, HttpResult};
use crate::extract::{Arguments, Query, SessionName};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListQuery {
    /// Add the finished sessions.
    #[serde(default)]
    all: bool,
}

pub async fn list(app: AppState, Query(query): Query<ListQuery>) -> HttpResult<Json<Vec<Session>>> {
    Ok(Json(app.client.ask(List::default().finished(query.all)).await?))
}

pub async fn workspaces(app: AppState) -> HttpResult<Json<Vec<ListedWorkspace>>> {
    Ok(Json(listing::workspaces(&app.client.ask(Survey::default().sessions(true)).await?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InfoQuery {
    /// Add the program's environment. A read-only server refuses this.
    #[serde(default)]
    env: bool,
}

pub async fn info(
    app: AppState,
    SessionName(name): SessionName,
    Query(query): Query<InfoQuery>,
) -> HttpResult<Json<Value>> {
    Ok(Json(app.client.ask(Inspect::default().session(name).env(query.env)).await?.flat()))
}

#[derive(Deserialize, JsonSchema)]
pub struct RemoveQuery {
    /// Act only if this is still the session's `run`, which a restart raises.
    run: Option<u64>,
    /// With `false`, a live session is refused and not killed.
    force: Option<bool>,
}

pub async fn remove(
    app: AppState,
    SessionName(name): SessionName,
    Query(only): Query<RemoveQuery>,
) -> HttpResult<StatusCode> {
    app.client.ask(Remove::default().session(name).force(only.force.unwrap_or(true)).run(only.run)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn kill(
    app: AppState,
    Query(only): Query<RunQuery>,
    Arguments(given): Arguments<KillArgs>,
) -> HttpResult<Json<Session>> {
    Ok(Json(app.client.ask(given.request().run(only.run)).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoArgs {
    session: String,
}

pub async fn restart(
    app: AppState,
    Query(only): Query<RunQuery>,
    Arguments(given): Arguments<NoArgs>,
) -> HttpResult<Json<Session>> {
    Ok(Json(app.client.ask(Restart::default().session(given.session).run(only.run)).await?))
}

pub async fn clear(app: AppState, Arguments(given): Arguments<NoArgs>) -> HttpResult<Json<Session>> {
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

pub async fn rename(app: AppState, Arguments(given): Arguments<RenameArgs>) -> HttpResult<Json<Session>> {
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

pub async fn resize(app: AppState, Arguments(given): Arguments<ResizeArgs>) -> HttpResult<Json<Session>> {
    if given.cols.or(given.rows).is_none() {
        return Err(HttpError::invalid("give cols, rows or both"));
    }
    let now = look_up(&app, given.session).await?;
    let size = pterm_mcp::size(given.cols, given.rows, Size { cols: now.cols, rows: now.rows })?;
    app.client.ask(Resize::default().session(now.id).size(size)).await?;
    Ok(Json(look_up(&app, now.id.into()).await?))
}

async fn look_up(app: &WebApp, session: String) -> Result<Session> {
    Ok(app.client.ask(Inspect::default().session(session)).await?.session)
}
