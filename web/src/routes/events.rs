//! The daemon's events, as server-sent events.

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use pterm_proto::peer::Kind;
use pterm_proto::reply::Reply;
use pterm_proto::request::Events;
use pterm_proto::{Call, ErrorCode, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::app::AppState;
use crate::error::HttpResult;
use crate::extract::Query;
use crate::guard::{Pool, PoolSlot};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventsQuery {
    /// Only this session's events.
    session: Option<String>,
}

pub async fn events(
    app: AppState,
    slot: PoolSlot,
    Query(query): Query<EventsQuery>,
) -> HttpResult<impl IntoResponse> {
    slot.move_to(Pool::Streams)?;
    let mut call = app.own_client(Kind::Web).call(Events::default().session(query.session)).await?;
    // Whoever has the response's head misses nothing, and an unknown session gets its status code.
    let ready = next(&mut call).await?;
    let rest = stream::unfold(Some((call, slot)), async |open| {
        let (mut call, slot) = open?;
        Some(match next(&mut call).await {
            Ok(event) => (event, Some((call, slot))),
            Err(error) => (Event::default().event("error").data(json!({ "error": error }).to_string()), None),
        })
    });
    let all = stream::iter([ready]).chain(rest).map(Ok::<_, std::convert::Infallible>);
    // Without this header nginx holds events back.
    Ok(([("x-accel-buffering", "no")], Sse::new(all).keep_alive(KeepAlive::default())))
}

async fn next(call: &mut Call) -> Result<Event> {
    loop {
        match call.next().await? {
            Some(Reply::Ready) => return Ok(Event::default().event("ready").data("{}")),
            Some(Reply::Event(event)) => return Ok(Event::default().data(json!(event).to_string())),
            Some(_) => {}
            None => return Err(ErrorCode::Finished.because("no more events will come")),
        }
    }
}
