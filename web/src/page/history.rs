//! Pages of a session's history, and searches in it.

use axum::Json;
use pterm_proto::Line;
use pterm_proto::view::{Find, Lines};
use serde::{Deserialize, Serialize};

use super::styled::{JsonSpan, spans};
use crate::app::AppState;
use crate::error::HttpResult;
use crate::extract::{Query, SessionName};
use crate::guard::{Pool, PoolSlot};

const MAX_LINES: u32 = 1000;

#[derive(Deserialize)]
pub struct LinesQuery {
    from: Option<Line>,
    count: u32,
}

#[derive(Serialize)]
pub struct HistoryPage {
    from: Line,
    first: Line,
    next: Line,
    /// Lines from this one on are on the screen, and may still change.
    top: Line,
    /// A folded line, which its program has printed again further on, is `None`.
    lines: Vec<Option<Vec<JsonSpan>>>,
}

pub async fn lines(
    app: AppState,
    SessionName(name): SessionName,
    Query(range): Query<LinesQuery>,
) -> HttpResult<Json<HistoryPage>> {
    let request = Lines::default().session(name).from(range.from).count(range.count.min(MAX_LINES));
    let page = app.passive.ask(request).await?;
    let is_shown = |line| !page.folded.iter().any(|(from, next)| (from.0..next.0).contains(&line));
    let lines = page.lines.into_iter().zip(page.from.0..);
    let lines = lines.map(|(row, line)| is_shown(line).then(|| spans(row))).collect();
    Ok(Json(HistoryPage { from: page.from, first: page.first, next: page.next, top: page.top, lines }))
}

#[derive(Deserialize)]
pub struct FindQuery {
    pattern: String,
    from: Line,
    backward: bool,
}

pub async fn find(
    app: AppState,
    slot: PoolSlot,
    SessionName(name): SessionName,
    Query(search): Query<FindQuery>,
) -> HttpResult<Json<Option<Line>>> {
    slot.move_to(Pool::Waits)?;
    let request = Find::default().session(name).pattern(search.pattern).from(search.from);
    Ok(Json(app.passive.ask(request.backward(search.backward)).await?))
}
