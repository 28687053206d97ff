//! A person's way into a session, and out again.

use std::rc::Rc;

use pterm_proto::layout::{Open, Opened};
use pterm_proto::peer::Kind;
use pterm_proto::reply::{Reply, State};
use pterm_proto::request::{Detach, Start};
use pterm_proto::view::Notice;
use pterm_proto::{ErrorCode, Result, SessionId, Size};

use crate::server::{Call, Plan};
use crate::session::{Handle, Life, Purpose, Record, Viewer, refresh_agent};
use crate::sys::Process;

pub async fn open(call: &Call, request: Open) -> Result<Reply> {
    let (server, may_change) = (&call.server, !call.peer.identity.read_only);
    let outer = enclosing_viewer(call)?;
    let handle = find_or_create(call, &request, may_change).await?;
    let layout = server.roster.borrow().layout_of(handle.id);
    if let Some((enclosing, viewer)) = &outer {
        viewer.tell(&Notice::Switch(handle.id));
        enclosing.get().wake();
    } else if may_change {
        server.roster.borrow_mut().note_used(handle.id);
        for pane in layout.panes().filter_map(|id| server.get(id)) {
            refresh_agent(&server.host, pane.id, &call.peer.caller);
            if request.detach_others {
                dismiss(&pane, "another client took over", |viewer| {
                    viewer.connection != call.peer.connection
                });
            }
            pane.get().record.personal = true;
            pane.get().save();
            // A command runs again only when asked, and a `resume` command is one.
            let is_shell = pane.get().record.is_shell();
            if is_shell && pane.get().record.resume.is_none() {
                call.revive(&pane).await?;
            }
        }
    }
    let opened = Opened::default().session(handle.get().summary()).layout(layout).switched(outer.is_some());
    Ok(Reply::Opened(Box::new(opened)))
}

async fn find_or_create(call: &Call, request: &Open, may_change: bool) -> Result<Handle> {
    let name =
        request.session.clone().or_else(|| last_used(call).map(Into::into)).unwrap_or_else(|| "main".into());
    let mut start = Start::default().size(request.size.map(Size::clamped));
    let name = match call.session_if_any(&name).await {
        Some(handle) if request.sibling && may_change => {
            start.cwd = Some(handle.get().directory_for_sibling());
            None
        }
        Some(handle) => return Ok(handle),
        None if request.create && may_change && !name.starts_with('@') => Some(name),
        None => return call.lookup(&name),
    };
    call.check_start(&mut start, Purpose::Own)?;
    call.create(Plan { name, start, record: Record::default().personal(true), ..Plan::default() }).await
}

/// The session that a person last used, among those that nobody has closed.
fn last_used(call: &Call) -> Option<SessionId> {
    let last = call.server.roster.borrow().last_used();
    let rank = |handle: &Handle| {
        let session = handle.get();
        let is_open = session.record.personal && (session.is_live() || session.state() == State::Lost);
        is_open.then(|| (Some(handle.id) == last, session.record.last_active_at, handle.id))
    };
    call.sessions().iter().filter_map(rank).max().map(|(.., id)| id)
}

/// Where this client runs inside a session: that session, and the person who should switch instead.
///
/// Showing a session inside another could feed a screen back into itself, so it is never done.
fn enclosing_viewer(call: &Call) -> Result<Option<(Handle, Rc<Viewer>)>> {
    let lineage = Process::find(call.peer.pid).map(Process::lineage).unwrap_or_default();
    let variable = |name| call.peer.caller.var(name).and_then(|value| value.to_str());
    let claimed = variable("PTERM_SESSION_ID").and_then(|id| id.parse().ok()).map(SessionId);
    let encloses = |handle: &Handle| {
        let session = handle.get();
        let is_claimed =
            claimed == Some(handle.id) && variable("PTERM_SESSION") == Some(&session.record.name);
        matches!(&session.life, Life::Live(live) if is_claimed || lineage.contains(&live.process.pid))
    };
    let Some(enclosing) = call.server.all().into_iter().find(encloses) else { return Ok(None) };
    let viewer = enclosing
        .get()
        .viewers
        .people()
        .find(|viewer| viewer.kind == Kind::Person && !viewer.read_only)
        .cloned();
    let name = enclosing.get().record.name.clone();
    viewer.map(|viewer| Some((enclosing, viewer))).ok_or_else(|| {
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
        .viewers
        .people()
        .filter(|viewer| chosen(viewer))
        .for_each(|viewer| viewer.tell(&Notice::Detach(reason.into())));
    session.wake();
}
