//! The routes that may wait for a program.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use pterm_mcp::{OpenArgs, ReadArgs, RunArgs, SendArgs};
use pterm_proto::Result;
use pterm_proto::reply::Output;
use pterm_proto::request::Until;
use schemars::JsonSchema;
use serde::Deserialize;

use super::precondition::WriteQuery;
use crate::app::AppState;
use crate::error::HttpResult;
use crate::extract::{Arguments, Query};
use crate::guard::{Pool, PoolSlot};

type OutputResult = HttpResult<Json<Output>>;

/// Lifts what MCP imposes for a model's sake, the cap on the timeout and the default cut of the output,
/// and counts a real wait among the waits.
fn prepare(until: Until, timeout: Option<f64>, max_tokens: Option<u64>, slot: &PoolSlot) -> Result<Until> {
    let asked = timeout.map(|seconds| Duration::from_secs_f64(seconds.clamp(0.0, u32::MAX.into())));
    let timeout = asked.or(until.timeout);
    if timeout != Some(Duration::ZERO) {
        slot.move_to(Pool::Waits)?;
    }
    Ok(until.timeout(timeout).max_tokens(max_tokens))
}

/// A timeout of 0 is no wait at all, and so leaves the read mark where an agent expects it.
fn prepare_optional(
    until: Option<Until>,
    timeout: Option<f64>,
    max_tokens: Option<u64>,
    slot: &PoolSlot,
) -> Result<Option<Until>> {
    until.filter(|_| timeout != Some(0.0)).map(|until| prepare(until, timeout, max_tokens, slot)).transpose()
}

pub async fn run(app: AppState, slot: PoolSlot, Arguments(given): Arguments<RunArgs>) -> OutputResult {
    let (timeout, max_tokens) = (given.timeout, given.max_tokens);
    let mut request = given.request()?;
    request.wait = prepare(request.wait, timeout, max_tokens, &slot)?;
    Ok(Json(app.client.ask(request).await?))
}

pub async fn create(
    app: AppState,
    slot: PoolSlot,
    Arguments(given): Arguments<OpenArgs>,
) -> HttpResult<(StatusCode, Json<Output>)> {
    let timeout = given.timeout;
    let mut request = given.request()?;
    request.wait = prepare_optional(request.wait, timeout, None, &slot)?;
    Ok((StatusCode::CREATED, Json(app.client.ask(request).await?)))
}

pub async fn write(
    app: AppState,
    slot: PoolSlot,
    Query(only): Query<WriteQuery>,
    Arguments(given): Arguments<SendArgs>,
) -> OutputResult {
    let (timeout, max_tokens) = (given.timeout, given.max_tokens);
    let mut request = given.request()?.run(only.run).need(only.need()?);
    request.wait = prepare_optional(request.wait, timeout, max_tokens, &slot)?;
    Ok(Json(app.client.ask(request).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaitArgs {
    session: String,
    /// Return once this regex matches output since the last input
    until: Option<String>,
    /// Return after this many seconds with no output
    quiet: Option<f64>,
    /// Go on waiting when the program asks for input
    #[serde(default)]
    exit: bool,
    /// Search and return from this line, and leave the read mark alone
    since: Option<u64>,
    timeout: Option<f64>,
    max_tokens: Option<u64>,
}

pub async fn wait(app: AppState, slot: PoolSlot, Arguments(given): Arguments<WaitArgs>) -> OutputResult {
    let WaitArgs { session, until, quiet, exit, since, timeout, max_tokens } = given;
    let mut request = ReadArgs { session, until, quiet, since, timeout, ..ReadArgs::default() }.wait()?;
    request.wait = prepare(request.wait.pause(None).exit(exit), timeout, max_tokens, &slot)?;
    Ok(Json(app.client.ask(request).await?))
}
