//! Release 0.1.0's way into a session, and detaching people from one.

use pterm_proto::intent::{Place, Slot};
use pterm_proto::layout::{Open, Opened};
use pterm_proto::reply::Reply;
use pterm_proto::request::{Detach, Start};
use pterm_proto::view::Notice;
use pterm_proto::{Result, Size};

use super::attach::{self, EnclosingViewer};
use super::destination;
use crate::server::workspaces::Placement;
use crate::server::{self, ServerCall, SessionPlan, Shown, allow};
use crate::session::{Handle, Record, describe, refresh_agent};

pub async fn open(call: &ServerCall, request: Open) -> Result<Reply> {
    let (server, may_change) = (&call.server, !call.peer.identity.read_only);
    let outer = EnclosingViewer::find(call)?;
    let handle = find_or_create(call, &request, may_change).await?;
    let layout = server.workspaces.get().shares_of(handle.id);
    if let Some(outer) = &outer {
        outer.switch(call, &destination::Arrived::named(handle.clone())).await?;
    } else if may_change {
        server.session_index.borrow_mut().note_used(handle.id);
        if request.detach_others {
            let shown = Shown::of(&server.workspaces.get(), handle.id);
            attach::detach_others(call, shown);
        }
        for pane in layout.panes().filter_map(|id| server.sessions.get(id)) {
            refresh_agent(&server.shared, pane.id, &call.peer.caller);
            pane.get().update(|record| record.personal = true);
            if destination::starts_unasked(&pane) {
                server::revive(call, &pane).await?;
            }
        }
    }
    let opened =
        Opened::default().session(describe::summary(&handle.get())).layout(layout).switched(outer.is_some());
    Ok(Reply::Opened(Box::new(opened)))
}

async fn find_or_create(call: &ServerCall, request: &Open, may_change: bool) -> Result<Handle> {
    let name = request.session.clone().or_else(|| destination::last_used(call).map(Into::into));
    let name = name.unwrap_or_else(|| destination::FIRST_NAME.into());
    let start = Start::default().size(request.size.map(Size::clamped));
    let mut plan = SessionPlan { start, record: Record::default().personal(true), ..SessionPlan::default() };
    let mut placement = None;
    match call.session_if_any(&name).await {
        Some(handle) if request.sibling && may_change => {
            plan.options.inherits_cwd = true;
            plan.start.cwd = Some(describe::directory_for_sibling(&handle.get()));
            let beside = call.server.workspaces.get().position_of(handle.id);
            placement = beside.map(|at| Placement::at(Place::Window(Slot::default().workspace(at.session))));
        }
        Some(handle) => return Ok(handle),
        None if request.create && may_change && !name.starts_with('@') => plan.name = Some(name),
        None => return call.lookup(&name),
    }
    allow::check_start(call, &mut plan.start)?;
    server::create_in(call, plan, placement).await
}

pub fn detach(call: &ServerCall, request: Detach) -> Result<Reply> {
    let handle = call.lookup(&request.session)?;
    handle.get().viewers().tell(&Notice::Detach("`pterm detach` was run".into()));
    call.audit("detach", &handle.get());
    Ok(Reply::Done)
}
