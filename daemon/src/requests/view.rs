//! Showing a session to a viewer: the rows that changed since the frame that it last took.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::reply::{EventKind, Reply};
use pterm_proto::view::{Feed, Frame, Notice, Row, View};
use pterm_proto::{ErrorCode, Result};
use tokio::time::Instant;

use crate::server::Call;
use crate::session::{Handle, Life, Session, Stroke, Typist, Viewer};
use crate::wait::wake_at;

/// The time between frames of a flood, and of a preview.
const FRAME: Duration = Duration::from_millis(16);
const PREVIEW_FRAME: Duration = Duration::from_millis(100);
/// For this long after a key, frames go out as fast as they are taken.
const ECHO: Duration = Duration::from_millis(20);
/// How long a program may hold frames back with synchronized output.
const SYNCHRONIZED: Duration = Duration::from_millis(200);
/// The most text and links in a frame. The other rows follow in the next.
const FRAME_BYTES: usize = 1 << 20;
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

/// What a viewer has been sent.
#[derive(Default)]
struct Shown {
    /// The last frame, without its rows.
    frame: Option<Frame>,
    rows: Vec<Row>,
    /// The transcript's version and whether the program had ended, unless rows are still to come.
    version: Option<(u64, bool)>,
    at: Option<Instant>,
    synchronizing_since: Option<Instant>,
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

impl Shown {
    /// The frame to send now, or else when there will be one.
    fn next_frame(&mut self, session: &mut Session, seat: &Seat) -> (Option<Frame>, Option<Instant>) {
        let finished = !session.is_live() && !session.restarting;
        let version = Some((session.transcript.version(), finished));
        if seat.is_drawing.get() || version == self.version {
            return (None, None);
        }
        let (now, screen) = (Instant::now(), &mut session.transcript.screen);
        let is_echo = seat.typed_at.get().is_some_and(|at| now < at + ECHO);
        let pace = self
            .at
            .filter(|_| !is_echo)
            .map(|at| at + if seat.viewer.preview { PREVIEW_FRAME } else { FRAME });
        self.synchronizing_since =
            (screen.is_synchronizing() && !finished).then(|| self.synchronizing_since.unwrap_or(now));
        if let Some(due) =
            pace.max(self.synchronizing_since.map(|since| since + SYNCHRONIZED)).filter(|due| *due > now)
        {
            return (None, Some(due));
        }
        let head = Frame::default().size(screen.size()).cursor(screen.cursor()).modes(screen.modes());
        let head = head.title(screen.title()).finished(finished);
        let whole = self.frame.as_ref().is_none_or(|last| last.size != head.size);
        if whole {
            self.rows = vec![Row::default(); head.size.rows.into()];
        }
        let (mut rows, mut bytes) = (Vec::new(), 0);
        (self.version, self.synchronizing_since) = (version, None);
        for ((row, old), index) in
            screen.rows().into_iter().zip(&mut self.rows).zip(0..).filter(|((row, old), _)| row != *old)
        {
            if bytes > FRAME_BYTES {
                self.version = None;
                break;
            }
            bytes += row
                .0
                .iter()
                .map(|span| 16 + span.text.len() + span.style.link.as_deref().map_or(0, str::len))
                .sum::<usize>();
            *old = row.clone();
            rows.push((index, row));
        }
        if rows.is_empty() && self.frame.as_ref() == Some(&head) {
            return (None, None);
        }
        (self.frame, self.at) = (Some(head.clone()), Some(now));
        seat.is_drawing.set(true);
        (Some(head.whole(whole).rows(rows)), None)
    }
}
