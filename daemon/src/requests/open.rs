//! A person's way into a session, and out again.

use std::rc::Rc;

use pterm_proto::layout::{Open, Opened};
use pterm_proto::peer::Kind;
use pterm_proto::reply::{Reply, State};
use pterm_proto::request::{Detach, Start};
use pterm_proto::view::Notice;
use pterm_proto::{ErrorCode, Result, SessionId, Size};

use crate::server::{self, Call, SessionPlan, allow};
use crate::session::{Handle, Purpose, Record, Viewer, describe, refresh_agent};
use crate::sys::Process;

pub async fn open(call: &Call, request: Open) -> Result<Reply> {
    let (server, may_change) = (&call.server, !call.peer.identity.read_only);
    let outer = enclosing_viewer(call)?;
    let handle = find_or_create(call, &request, may_change).await?;
    let layout = server.roster.borrow().layout_of(handle.id);
    if let Some(viewer) = &outer {
        viewer.tell(&Notice::Switch(handle.id));
    } else if may_change {
        server.roster.borrow_mut().note_used(handle.id);
        for pane in layout.panes().filter_map(|id| server.sessions.get(id)) {
            refresh_agent(&server.shared, pane.id, &call.peer.caller);
            if request.detach_others {
                dismiss(&pane, "another client took over", |viewer| {
                    viewer.role.connection != call.peer.connection
                });
            }
            pane.get().update(|record| record.personal = true);
            // A command runs again only when asked, and a `resume` command is one.
            let is_shell = pane.get().record().is_shell();
            if is_shell && pane.get().record().resume.is_none() {
                server::revive(call, &pane).await?;
            }
        }
    }
    let opened =
        Opened::default().session(describe::summary(&handle.get())).layout(layout).switched(outer.is_some());
    Ok(Reply::Opened(Box::new(opened)))
}

async fn find_or_create(call: &Call, request: &Open, may_change: bool) -> Result<Handle> {
    let name =
        request.session.clone().or_else(|| last_used(call).map(Into::into)).unwrap_or_else(|| "main".into());
    let mut start = Start::default().size(request.size.map(Size::clamped));
    let name = match call.session_if_any(&name).await {
        Some(handle) if request.sibling && may_change => {
            start.cwd = Some(describe::directory_for_sibling(&handle.get()));
            None
        }
        Some(handle) => return Ok(handle),
        None if request.create && may_change && !name.starts_with('@') => Some(name),
        None => return call.lookup(&name),
    };
    allow::check_start(call, &mut start, Purpose::Own)?;
    server::create(
        call,
        SessionPlan { name, start, record: Record::default().personal(true), ..SessionPlan::default() },
    )
    .await
}

/// The session that a person last used, among those that nobody has closed.
fn last_used(call: &Call) -> Option<SessionId> {
    let last = call.server.roster.borrow().last_used();
    let rank = |handle: &Handle| {
        let session = handle.get();
        let is_open = session.record().personal && (session.is_live() || session.state() == State::Lost);
        is_open.then(|| (Some(handle.id) == last, session.record().last_active_at, handle.id))
    };
    call.sessions().iter().filter_map(rank).max().map(|(.., id)| id)
}

/// Where this client runs inside a session: the person attached to it, who should switch instead.
///
/// Showing a session inside another could feed a screen back into itself, so it is never done.
fn enclosing_viewer(call: &Call) -> Result<Option<Rc<Viewer>>> {
    let lineage = Process::find(call.peer.pid).map(Process::lineage).unwrap_or_default();
    let variable = |name| call.peer.caller.var(name).and_then(|value| value.to_str());
    let claimed = variable("PTERM_SESSION_ID").and_then(|id| id.parse().ok()).map(SessionId);
    let encloses = |handle: &Handle| {
        let session = handle.get();
        let is_claimed = claimed == Some(handle.id) && variable("PTERM_SESSION") == Some(session.name());
        session.running().is_some_and(|program| is_claimed || lineage.contains(&program.process().pid))
    };
    let Some(enclosing) = call.server.sessions.all().into_iter().find(encloses) else { return Ok(None) };
    let viewer = enclosing
        .get()
        .viewers()
        .people()
        .find(|viewer| viewer.role.kind == Kind::Person && !viewer.role.read_only)
        .cloned();
    let name = enclosing.get().name().to_owned();
    viewer.map(Some).ok_or_else(|| {
        ErrorCode::Invalid.because(format!(
            "this runs inside session {name:?}, and no attached terminal shows that, so there is none to switch: \
             attach from outside pterm (with PTERM_SESSION_ID unset)"
        ))
    })
}

pub fn detach(call: &Call, request: Detach) -> Result<Reply> {
    let handle = call.lookup(&request.session)?;
    dismiss(&handle, "`pterm detach` was run", |_| true);
    call.audit("detach", &handle.get());
    Ok(Reply::Done)
}

fn dismiss(handle: &Handle, reason: &str, chosen: impl Fn(&Viewer) -> bool) {
    let session = handle.get();
    session
        .viewers()
        .people()
        .filter(|viewer| chosen(viewer))
        .for_each(|viewer| viewer.tell(&Notice::Detach(reason.into())));
}
