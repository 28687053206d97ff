//! Pages of a session's history, and searches in it.

use axum::Json;
use axum::extract::State;
use pterm_proto::Line;
use pterm_proto::view::{Find, Lines};
use serde::{Deserialize, Serialize};

use super::styled::{Span, spans};
use crate::app::Shared;
use crate::guard::{Pool, Slot};
use crate::refusal::Outcome;
use crate::routes::{Name, Query};

const MAX_LINES: u32 = 1000;

#[derive(Deserialize)]
pub struct Range {
    from: Option<Line>,
    count: u32,
}

#[derive(Serialize)]
pub struct Page {
    from: Line,
    first: Line,
    next: Line,
    lines: Vec<Vec<Span>>,
}

pub async fn lines(State(app): Shared, Name(name): Name, Query(range): Query<Range>) -> Outcome<Json<Page>> {
    let request = Lines::default().session(name).from(range.from).count(range.count.min(MAX_LINES));
    let page = app.probe.ask(request).await?;
    let lines = page.lines.into_iter().map(spans).collect();
    Ok(Json(Page { from: page.from, first: page.first, next: page.next, lines }))
}

#[derive(Deserialize)]
pub struct Search {
    pattern: String,
    from: Line,
    backward: bool,
}

pub async fn find(
    State(app): Shared,
    slot: Slot,
    Name(name): Name,
    Query(search): Query<Search>,
) -> Outcome<Json<Option<Line>>> {
    slot.move_to(Pool::Waits)?;
    let request = Find::default().session(name).pattern(search.pattern).from(search.from);
    Ok(Json(app.probe.ask(request.backward(search.backward)).await?))
}
