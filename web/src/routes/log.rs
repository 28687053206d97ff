//! The routes that look across sessions: their commands, and a search of what they printed.

use axum::Json;
use axum::response::IntoResponse;
use pterm_config::parse_duration;
use pterm_proto::log::{Grep, Log, LoggedCommand};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::AppState;
use crate::error::HttpResult;
use crate::extract::Query;
use crate::guard::{Pool, PoolSlot};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogQuery {
    /// Names or globs, with commas between them. The default is all sessions.
    session: Option<String>,
    /// Only the commands that failed.
    #[serde(default)]
    failed: bool,
    /// Only the commands that ran in this last stretch of time, such as `10m`.
    within: Option<String>,
    /// Only the commands whose text matches this regular expression.
    grep: Option<String>,
    /// Only the last this many.
    tail: Option<u64>,
}

pub async fn log(app: AppState, Query(query): Query<LogQuery>) -> HttpResult<Json<Vec<LoggedCommand>>> {
    let within = query.within.as_deref().map(parse_duration).transpose()?;
    let request = Log::default().sessions(names(query.session)).failed(query.failed).within(within);
    Ok(Json(app.client.ask(request.grep(query.grep).tail(query.tail)).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GrepQuery {
    /// A regular expression.
    pattern: String,
    /// Names or globs, with commas between them. The default is all sessions.
    session: Option<String>,
    /// Skip what was printed longer ago than this, such as `10m`.
    within: Option<String>,
    /// Whether upper and lower case count as the same.
    #[serde(default)]
    ignore_case: bool,
    /// How many lines to add on each side of a match.
    #[serde(default)]
    context: u32,
    /// Only the last this many matches in each session.
    tail: Option<u64>,
}

pub async fn grep(
    app: AppState,
    slot: PoolSlot,
    Query(query): Query<GrepQuery>,
) -> HttpResult<impl IntoResponse> {
    slot.move_to(Pool::Waits)?;
    let within = query.within.as_deref().map(parse_duration).transpose()?;
    let request = Grep::default().pattern(query.pattern).sessions(names(query.session)).within(within);
    let request = request.ignore_case(query.ignore_case).context(query.context).tail(query.tail);
    let matches = app.client.ask(request).await?;
    Ok((matches.truncated.then_some([("pterm-truncated", "true")]), Json(matches.lines)))
}

fn names(list: Option<String>) -> Vec<String> {
    list.iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(String::from)
        .collect()
}
