//! A viewer of a session: what it feeds in, and the frames and notices that go out to it.

mod shown;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::reply::{EventKind, Reply};
use pterm_proto::view::{Feed, Notice, View};
use pterm_proto::{ErrorCode, Result};
use shown::Shown;
use tokio::time::Instant;

use crate::server::Call;
use crate::session::{Handle, Life, Stroke, Typist, Viewer};
use crate::wait::wake_at;

/// How often a person's typing goes into the audit log.
const AUDIT: Duration = Duration::from_secs(10);

/// What a viewer's feeds change.
struct Seat {
    handle: Handle,
    viewer: Rc<Viewer>,
    /// Whether the last frame is yet to be taken.
    is_drawing: Cell<bool>,
    typed_at: Cell<Option<Instant>>,
    /// Bytes typed since the last audit entry.
    typed: Cell<u64>,
    /// Why it may not type, if so.
    refusal: Option<String>,
}

pub async fn view(call: &Call, request: View) -> Result<Reply> {
    let handle = call.lookup(&request.session)?;
    let identity = &call.peer.identity;
    let refusal = match call.check_writable(&handle.get().record) {
        _ if identity.read_only || request.preview => Some("this view is read-only".into()),
        allowed => allowed.err().map(|error| error.message),
    };
    let viewer = Rc::new(Viewer {
        kind: identity.kind,
        connection: call.peer.connection,
        read_only: refusal.is_some(),
        preview: request.preview,
        room: Cell::new(request.size),
        leads: Cell::new(false),
        notices: RefCell::default(),
    });
    let (is_drawing, typed_at, typed) = Default::default();
    let seat = Rc::new(Seat { handle, viewer, is_drawing, typed_at, typed, refusal });
    let _presence = Presence::begin(call, &seat, request.keep_size);
    let (fed, server) = (seat.clone(), call.server.clone());
    call.on_feed(move |feed| {
        let is_input = matches!(feed, Feed::Input(_)) && fed.refusal.is_none();
        fed.take(feed);
        if is_input {
            server.roster.borrow_mut().note_used(fed.handle.id);
        }
    });
    show(call, &seat).await
}

impl Seat {
    fn take(&self, feed: Feed) {
        let mut session = self.handle.get();
        match (feed, &self.refusal) {
            (Feed::Took, _) => self.is_drawing.set(false),
            (Feed::Size(size), _) => {
                self.viewer.room.set(Some(size));
                session.fit(&self.viewer);
            }
            (Feed::Input(_), Some(refusal)) => self.viewer.tell(&Notice::Refused(refusal.clone())),
            (_, Some(_)) => {}
            (Feed::Input(bytes), None) => {
                session.follow(&self.viewer);
                session.record.hookless = false;
                self.typed.set(self.typed.get() + bytes.len() as u64);
                self.typed_at.set(Some(Instant::now()));
                if let Err(error) = session.type_in(vec![Stroke::bytes(bytes)], "", Typist::Person) {
                    self.viewer.tell(&Notice::Refused(error.message));
                }
            }
            (Feed::Report(bytes), None) => {
                drop(session.keyboard().map(|keyboard| keyboard.push(vec![Stroke::bytes(bytes)])))
            }
            (Feed::Palette(palette), None) => session.transcript.screen.set_palette(palette),
        }
        session.wake();
    }

    fn audit(&self, call: &Call) {
        if self.typed.get() > 0 {
            call.audit_with("write", &self.handle.get(), Some(self.typed.take()), None);
        }
    }
}

/// A viewer's place among those of its session, for as long as this lives.
struct Presence<'a>(&'a Call, &'a Seat);

impl<'a> Presence<'a> {
    fn begin(call: &'a Call, seat: &'a Seat, keep_size: bool) -> Self {
        let mut session = seat.handle.get();
        session.viewers.add(seat.viewer.clone());
        if !keep_size {
            session.follow(&seat.viewer);
        }
        if !seat.viewer.preview {
            call.audit("attach", &session);
            session.emit(EventKind::Attached, |event| event);
        }
        session.wake();
        Self(call, seat)
    }
}

impl Drop for Presence<'_> {
    fn drop(&mut self) {
        let Self(call, seat) = self;
        seat.audit(call);
        let mut session = seat.handle.get();
        session.dismiss(&seat.viewer);
        if !seat.viewer.preview {
            session.emit(EventKind::Detached, |event| event);
        }
    }
}

async fn show(call: &Call, seat: &Seat) -> Result<Reply> {
    let (mut shown, mut company, mut audited_at) = (Shown::default(), Vec::new(), Instant::now());
    loop {
        let changed = seat.handle.changed();
        let (mut replies, again, removed) = {
            let mut session = seat.handle.get();
            let (present, departure) = session.viewers.company(&seat.viewer);
            if present != company && !seat.viewer.preview {
                seat.viewer.tell(&Notice::Company(present.iter().map(ToString::to_string).collect()));
                company = present;
            }
            let (frame, due) = shown.next_frame(&mut session, seat);
            let removed = matches!(session.life, Life::Removed)
                .then(|| format!("session {:?} was removed", session.record.name));
            (Vec::from_iter(frame.map(|frame| Reply::Frame(Box::new(frame)))), due.or(departure), removed)
        };
        for notice in seat.viewer.notices.take() {
            if let (Notice::Copy(text), None) = (&notice, &seat.refusal) {
                call.server.clipboard.replace(text.clone());
            }
            // A viewer that is told to leave need not first see its program end.
            replies.insert(
                if matches!(notice, Notice::Detach(_)) { 0 } else { replies.len() },
                Reply::Notice(notice),
            );
        }
        for reply in replies {
            call.send(reply).await?;
        }
        if let Some(removed) = removed {
            return Err(ErrorCode::NotFound.because(removed));
        }
        if audited_at.elapsed() > AUDIT {
            seat.audit(call);
            audited_at = Instant::now();
        }
        wake_at(changed, again).await;
    }
}
