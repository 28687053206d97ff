//! The routes that read a session's history and its screen.

use axum::Json;
use pterm_proto::reply::{Output, Screen};
use pterm_proto::request::{Look, Read};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::AppState;
use crate::error::{HttpError, HttpResult};
use crate::extract::{Query, SessionName};

const DEFAULT_LINES: u64 = 50;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum Mode {
    Full,
    Head,
    Tail,
    HeadTail,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadQuery {
    /// Which part. The default is `full`, or `tail` where `lines` is given.
    mode: Option<Mode>,
    /// How many lines from each end. The default is 50.
    lines: Option<u64>,
    /// Start at this line, such as a reply's `next`.
    since: Option<u64>,
    /// Only lines that match this regular expression.
    grep: Option<String>,
    /// How many lines on each side of a match.
    #[serde(default)]
    context: u32,
    /// Start each line with its number.
    #[serde(default)]
    numbers: bool,
    /// Keep styles, as escape sequences.
    #[serde(default)]
    color: bool,
    /// Cut the output to about this many tokens of 4 bytes.
    max_tokens: Option<u64>,
}

pub async fn read(
    app: AppState,
    SessionName(name): SessionName,
    Query(query): Query<ReadQuery>,
) -> HttpResult<Json<Output>> {
    let lines = Some(query.lines.unwrap_or(DEFAULT_LINES));
    let (head, tail) = match (query.mode, query.lines) {
        (None | Some(Mode::Full), None) => (None, None),
        (Some(Mode::Full), Some(_)) => {
            return Err(HttpError::invalid("lines needs mode=head, tail or head-tail"));
        }
        (Some(Mode::Head), _) => (lines, None),
        (Some(Mode::Tail) | None, _) => (None, lines),
        (Some(Mode::HeadTail), _) => (lines, lines),
    };
    let request = Read::default().session(name).since(query.since).head(head).tail(tail);
    let request = request.grep(query.grep).context(query.context).numbers(query.numbers);
    Ok(Json(app.client.ask(request.color(query.color).max_tokens(query.max_tokens)).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScreenQuery {
    /// Keep styles, as escape sequences.
    #[serde(default)]
    color: bool,
}

pub async fn screen(
    app: AppState,
    SessionName(name): SessionName,
    Query(query): Query<ScreenQuery>,
) -> HttpResult<Json<Screen>> {
    Ok(Json(app.client.ask(Look::default().session(name).color(query.color)).await?))
}
