//! Release 0.1.0's requests about splits, in terms of windows.

use pterm_proto::Result;
use pterm_proto::intent::{Beside, Place, Spawn};
use pterm_proto::layout::Arrange;
use pterm_proto::reply::Reply;
use pterm_proto::request::{Split, Start};

use super::panes;
use crate::server::{ServerCall, workspaces};
use crate::session::describe;
use crate::workspace;

pub async fn split(call: &ServerCall, request: Split) -> Result<Reply> {
    let halved = call.session(&request.session).await?;
    let place = Place::Beside(Beside::default().pane(halved.id).below(request.below));
    let spawn = Spawn::default().place(place).start(Start::default().program(request.program));
    let pane = panes::start_in_pane(call, spawn).await?;
    let summary = describe::summary(&pane.get());
    Ok(Reply::Session(Box::new(summary)))
}

pub fn arrange(call: &ServerCall, request: Arrange) -> Result<Reply> {
    request.layout.panes().try_for_each(|id| call.by_id(id).map(drop))?;
    workspaces::edit(call, |editor| workspace::arrange(editor, &request.layout)).map(|_| Reply::Done)
}

pub fn layouts(call: &ServerCall) -> Reply {
    let mut layouts = call.server.workspaces.get().all_shares();
    layouts.retain(|layout| layout.panes().all(|id| call.by_id(id).is_ok()));
    Reply::Layouts(layouts)
}
