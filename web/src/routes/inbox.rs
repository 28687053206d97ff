//! The routes for what needs a person, and for bringing back lost sessions.

use std::ffi::OsString;

use axum::Json;
use pterm_proto::reply::{Restored, Session};
use pterm_proto::request::{Inbox, Restore, Set};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::AppState;
use crate::error::{HttpError, HttpResult};
use crate::extract::{Arguments, JsonBody};
use crate::guard::{Pool, PoolSlot};

pub async fn inbox(app: AppState) -> HttpResult<Json<Vec<Session>>> {
    Ok(Json(app.client.ask(Inbox::default()).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetArgs {
    session: String,
    /// Whether the session is to have no needs
    mute: Option<bool>,
    /// Mark it as seen
    #[serde(default)]
    seen: bool,
    /// What it is for. An empty text removes the description
    description: Option<String>,
    /// The command that `restore` and a restart run. An empty text removes it
    resume: Option<String>,
}

pub async fn set(app: AppState, JsonBody(body): JsonBody) -> HttpResult<Json<Session>> {
    let SetArgs { session, mute, seen, description, resume } = pterm_mcp::parse(body.clone())?;
    // Reading the arguments drops empty texts, which here remove a value.
    let if_empty = |field: &str| body.get(field).filter(|text| *text == "").map(|_| String::new());
    let (description, resume) = (description.or(if_empty("description")), resume.or(if_empty("resume")));
    if !seen && mute.is_none() && description.is_none() && resume.is_none() {
        return Err(HttpError::invalid("nothing to set: give mute, seen, description or resume"));
    }
    let request = Set::default().session(session).mute(mute).seen(seen).description(description);
    Ok(Json(app.client.ask(request.resume(resume.map(OsString::from))).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreArgs {
    /// Only the sessions of this workspace
    workspace: Option<String>,
}

pub async fn restore(
    app: AppState,
    slot: PoolSlot,
    Arguments(given): Arguments<RestoreArgs>,
) -> HttpResult<Json<Vec<Restored>>> {
    slot.move_to(Pool::Waits)?;
    Ok(Json(app.client.ask(Restore::default().workspace(given.workspace)).await?))
}
