//! A viewer of a session: what it feeds in, and the frames and notices that go out to it.

mod frames;
mod loan;
mod window;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use frames::FrameDiffer;
pub use frames::whole_frame;
use loan::LoanSlot;
use pterm_proto::peer::Kind;
use pterm_proto::reply::{EventKind, Reply};
use pterm_proto::view::{Feed, LoanEnd, Notice, View};
use pterm_proto::{ErrorCode, Result};
use tokio::sync::Notify;
use tokio::time::Instant;
use window::WindowLink;

use crate::server::{ServerCall, allow};
use crate::session::{Handle, InputChunk, InputSource, Session, Viewer, ViewerRole, emit, write_input};
use crate::wait::wake_at;

/// How often a person's typing goes into the audit log.
const AUDIT_INTERVAL: Duration = Duration::from_secs(10);

/// The state of one view, which the client's feeds change.
struct ViewState {
    handle: Handle,
    viewer: Rc<Viewer>,
    /// Whether the client has yet to acknowledge the last frame.
    is_drawing: Cell<bool>,
    /// Wakes the view for a feed that changes nothing in the session.
    fed: Notify,
    loan: LoanSlot,
    /// How many bytes of input have come.
    received: Cell<u64>,
    typed_at: Cell<Option<Instant>>,
    /// Bytes typed since the last audit entry.
    typed: Cell<u64>,
    /// Why the viewer may not type, if it may not.
    refusal: Option<String>,
    /// A read-only client changes nothing, not even what counts as seen.
    marks_seen: bool,
}

pub async fn view(call: &ServerCall, mut request: View) -> Result<Reply> {
    let handle = call.lookup(&request.session)?;
    let identity = &call.peer.identity;
    let refusal = match allow::check_writable(call, handle.get().record()) {
        _ if identity.read_only || request.preview => Some("this view is read-only".into()),
        allowed => allowed.err().map(|error| error.message),
    };
    let viewer = handle.get().add_viewer(ViewerRole {
        kind: identity.kind,
        connection: call.peer.connection,
        read_only: refusal.is_some(),
        preview: request.preview,
    });
    let (is_drawing, fed, loan, received, typed_at, typed) = Default::default();
    let view = Rc::new(ViewState {
        handle,
        viewer,
        is_drawing,
        fed,
        loan,
        received,
        typed_at,
        typed,
        refusal,
        marks_seen: !identity.read_only,
    });
    let window = WindowLink::new(call, view.handle.id, &mut request, view.refusal.is_none());
    let _guard = ViewerGuard::new(call, &view, &request);
    let fed = view.clone();
    call.on_feed(move |feed| window.pass(feed).into_iter().for_each(|feed| fed.take(feed)));
    show(call, &view).await
}

impl ViewState {
    fn take(&self, feed: Feed) {
        let mut session = self.handle.get();
        match (feed, &self.refusal) {
            (Feed::Took, _) => {
                self.is_drawing.set(false);
                self.fed.notify_one();
            }
            (Feed::Lend(loan), refusal) => {
                self.loan
                    .begin(Some(loan).filter(|_| refusal.is_none() && self.viewer.role.kind == Kind::Person));
                self.fed.notify_one();
            }
            (Feed::Recall, _) => {
                self.loan.end(LoanEnd::Recalled);
                self.fed.notify_one();
            }
            (Feed::Size(size), _) => {
                session.update_viewers(|viewers| viewers.set_viewport(&self.viewer, Some(size)))
            }
            (Feed::Input(_), Some(refusal)) => self.viewer.tell(&Notice::Refused(refusal.clone())),
            (Feed::Focus(focused), _) => {
                session.update_viewers(|viewers| viewers.set_focus(&self.viewer, focused && self.marks_seen))
            }
            (_, Some(_)) => {}
            (Feed::Input(bytes), None) => {
                session.update_viewers(|viewers| viewers.follow(&self.viewer));
                session.note_writer(None, false);
                self.typed.set(self.typed.get() + bytes.len() as u64);
                self.received.set(self.received.get() + bytes.len() as u64);
                self.typed_at.set(Some(Instant::now()));
                if let Err(error) =
                    write_input(&mut session, vec![InputChunk::bytes(bytes)], "", InputSource::Person)
                {
                    self.viewer.tell(&Notice::Refused(error.message));
                }
            }
            (Feed::Report(bytes), None) => report(&mut session, bytes),
            (Feed::Palette(palette), None) => {
                let theme_report = session.screen_mut().set_palette(palette);
                report(&mut session, theme_report);
            }
        }
    }

    fn audit(&self, call: &ServerCall) {
        if self.typed.get() > 0 {
            call.audit_with("write", &self.handle.get(), Some(self.typed.take()), None);
        }
    }
}

/// Gives the program bytes that nobody typed. A program that is gone or far behind does without them.
fn report(session: &mut Session, bytes: Vec<u8>) {
    if !bytes.is_empty() {
        drop(session.keyboard().map(|keyboard| keyboard.push(vec![InputChunk::bytes(bytes)])));
    }
}

/// Announces a viewer, and removes it from its session when dropped.
struct ViewerGuard<'a>(&'a ServerCall, &'a ViewState);

impl<'a> ViewerGuard<'a> {
    fn new(call: &'a ServerCall, view: &'a ViewState, request: &View) -> Self {
        let mut session = view.handle.get();
        session.update_viewers(|viewers| {
            viewers.set_focus(&view.viewer, view.marks_seen && !request.unfocused);
            viewers.set_viewport(&view.viewer, request.size);
            if request.keep_size { None } else { viewers.follow(&view.viewer) }
        });
        if !view.viewer.role.preview {
            call.audit("attach", &session);
            emit(&mut session, EventKind::Attached, |event| event);
        }
        Self(call, view)
    }
}

impl Drop for ViewerGuard<'_> {
    fn drop(&mut self) {
        let Self(call, view) = self;
        view.audit(call);
        let mut session = view.handle.get();
        session.update_viewers(|viewers| viewers.remove(&view.viewer));
        if !view.viewer.role.preview {
            emit(&mut session, EventKind::Detached, |event| event);
        }
    }
}

async fn show(call: &ServerCall, view: &ViewState) -> Result<Reply> {
    let (mut frames, mut others, mut audited_at) =
        (FrameDiffer::new(call.peer.revision), Vec::new(), Instant::now());
    // A client can show its next session before its recall of the loan has arrived here.
    let has_focus = || {
        let client = call.server.clients.on_connection(call.peer.connection);
        client.is_none_or(|client| client.session() == view.handle.id)
    };
    loop {
        if !view.is_drawing.get() {
            view.handle.screen_ready().await;
        }
        let changed = view.handle.changed();
        let (mut replies, again, removed) = {
            let mut session = view.handle.get();
            let (present, departure) = session.viewers().others(&view.viewer);
            if present != others && !view.viewer.role.preview {
                view.viewer.tell(&Notice::Company(present.iter().map(ToString::to_string).collect()));
                others = present;
            }
            let (frame, due) = frames.next_frame(&mut session, view);
            let removed = session.is_removed().then(|| format!("session {:?} was removed", session.name()));
            (Vec::from_iter(frame.map(|frame| Reply::Frame(Box::new(frame)))), due.or(departure), removed)
        };
        for notice in view.viewer.take_notices() {
            if let (Notice::Copy(text), None) = (&notice, &view.refusal) {
                call.server.clipboard.replace(text.clone());
            }
            // A viewer that is told to leave need not first see its program end.
            replies.insert(
                if matches!(notice, Notice::Detach(_)) { 0 } else { replies.len() },
                Reply::Notice(notice),
            );
        }
        replies.extend(view.loan.take_end().map(Reply::LoanEnded));
        for reply in replies {
            call.send(reply).await?;
        }
        if let Some(removed) = removed {
            return Err(ErrorCode::NotFound.because(removed));
        }
        if audited_at.elapsed() > AUDIT_INTERVAL {
            view.audit(call);
            audited_at = Instant::now();
        }
        tokio::select! {
            biased;
            () = view.fed.notified() => {}
            keys = view.loan.read_keys(has_focus) => match keys {
                Some(keys) if view.handle.get().is_over() => view.loan.end(LoanEnd::Input(keys)),
                Some(keys) => call.feed(Feed::Input(keys)),
                None => {}
            },
            () = wake_at(changed, again) => {}
        }
    }
}
