//! The page's buttons for a new pane, a new window and zoom.

use axum::Json;
use pterm_proto::intent::{self, Beside, Edit, Location, Operation, Place, Spawn, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::AppState;
use crate::error::HttpResult;
use crate::extract::Arguments;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PaneArgs {
    session: String,
    action: PaneAction,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
enum PaneAction {
    SplitRight,
    SplitBelow,
    NewWindow,
    Zoom,
}

/// Answers with the pane that the page is to show afterwards.
pub async fn arrange(app: AppState, Arguments(given): Arguments<PaneArgs>) -> HttpResult<Json<Location>> {
    let target = Target::Session(given.session);
    let place = match given.action {
        PaneAction::SplitRight => Place::Beside(Beside::default().pane(target)),
        PaneAction::SplitBelow => Place::Beside(Beside::default().pane(target).below(true)),
        PaneAction::NewWindow => Place::Window(intent::Slot::default().workspace(target)),
        PaneAction::Zoom => {
            return Ok(Json(
                app.client.ask(Edit::default().target(target).operation(Operation::Zoom(None))).await?,
            ));
        }
    };
    // Without `focus`, whoever is attached in a terminal goes on typing where they were.
    Ok(Json(app.client.ask(Spawn::default().place(place)).await?))
}
