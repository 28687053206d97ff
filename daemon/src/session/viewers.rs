//! Who looks at a session, and whose size it has.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::Size;
use pterm_proto::compact::Sort;
use pterm_proto::peer::Kind;
use pterm_proto::view::Notice;
use tokio::time::Instant;

use super::changes::Changes;

/// How many notices wait for a stalled viewer.
const MAX_NOTICES: usize = 16;
/// How long an agent or a script counts as present after it wrote.
const WRITER_PRESENCE: Duration = Duration::from_secs(30);

/// Who a viewer is, and what it may do.
#[derive(Clone, Copy)]
pub struct ViewerRole {
    pub kind: Kind,
    /// The connection that the viewer came on. The panes of one client share it.
    pub connection: u64,
    pub read_only: bool,
    pub preview: bool,
}

pub struct Viewer {
    pub role: ViewerRole,
    viewport: Cell<Option<Size>>,
    /// Whether the viewer has attached or typed, and so may give the session its size.
    leads: Cell<bool>,
    /// Whether a person can see the view, so that what happens there counts as seen.
    focused: Cell<bool>,
    notices: RefCell<VecDeque<Notice>>,
    changes: Rc<Changes>,
}

impl Viewer {
    pub fn tell(&self, notice: &Notice) {
        let mut notices = self.notices.borrow_mut();
        // Only the latest of each kind matters, but for notifications.
        if !matches!(notice, Notice::Notification { .. }) {
            notices.retain(|old| std::mem::discriminant(old) != std::mem::discriminant(notice));
        } else if notices.len() >= MAX_NOTICES {
            return;
        }
        notices.push_back(notice.clone());
        self.changes.wake();
    }

    pub fn take_notices(&self) -> VecDeque<Notice> {
        self.notices.take()
    }
}

/// The methods that return a size return the one that the session should now take.
#[derive(Default)]
pub struct Viewers {
    /// The one who typed last is last.
    all: Vec<Rc<Viewer>>,
    /// The last client that wrote without being attached, and until when it counts as present.
    writer: Option<(Kind, Instant)>,
    /// Whether an attached terminal has ever shown the session.
    pub was_shown: bool,
}

impl Viewers {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Those who are attached, the one who typed last first.
    pub fn people(&self) -> impl Iterator<Item = &Rc<Viewer>> {
        self.all.iter().rev().filter(|viewer| !viewer.role.preview)
    }

    pub fn attached(&self) -> u32 {
        self.people().count() as u32
    }

    pub fn tell(&self, notice: &Notice) {
        self.people().for_each(|viewer| viewer.tell(notice));
    }

    pub(super) fn add(&mut self, role: ViewerRole, changes: Rc<Changes>) -> Rc<Viewer> {
        let (viewport, leads, focused, notices) = Default::default();
        self.was_shown |= role.kind == Kind::Person && !role.preview;
        self.all.insert(0, Rc::new(Viewer { role, viewport, leads, focused, notices, changes }));
        self.all[0].clone()
    }

    pub fn remove(&mut self, viewer: &Rc<Viewer>) -> Option<Size> {
        let had_size = self.sizer().is_some_and(|sizer| Rc::ptr_eq(sizer, viewer));
        self.all.retain(|other| !Rc::ptr_eq(other, viewer));
        self.size_from(self.sizer().filter(|_| had_size)?)
    }

    /// Makes the size follow `viewer` from now on.
    pub fn follow(&mut self, viewer: &Rc<Viewer>) -> Option<Size> {
        viewer.leads.set(true);
        self.all.order_by_key(|other| Rc::ptr_eq(other, viewer));
        self.size_from(viewer)
    }

    pub fn set_viewport(&mut self, viewer: &Rc<Viewer>, size: Option<Size>) -> Option<Size> {
        viewer.viewport.set(size);
        self.size_from(viewer)
    }

    pub fn set_focus(&mut self, viewer: &Viewer, focused: bool) -> Option<Size> {
        viewer.focused.set(focused && matches!(viewer.role.kind, Kind::Person | Kind::Web));
        None
    }

    pub fn is_seen(&self) -> bool {
        self.people().any(|viewer| viewer.focused.get())
    }

    pub fn note_writer(&mut self, kind: Kind) {
        self.writer = Some((kind, Instant::now() + WRITER_PRESENCE));
    }

    /// Who is here besides `viewer`, and when that changes by itself.
    pub fn others(&self, viewer: &Viewer) -> (Vec<Kind>, Option<Instant>) {
        // The page's own keypad writes as a client of the page's kind.
        let writer = self.writer.filter(|(kind, until)| {
            *until > Instant::now() && (*kind, viewer.role.kind) != (Kind::Web, Kind::Web)
        });
        let others = self.people().filter(|other| other.role.connection != viewer.role.connection);
        let kinds = others.map(|other| other.role.kind).chain(writer.map(|(kind, _)| kind));
        (kinds.collect(), writer.map(|(_, until)| until))
    }

    pub fn has_sizer(&self) -> bool {
        self.sizer().is_some()
    }

    /// The viewer whose size the session follows.
    fn sizer(&self) -> Option<&Rc<Viewer>> {
        self.people().find(|viewer| !viewer.role.read_only && viewer.viewport.get().is_some())
    }

    /// The size of `viewer`, if that is the one to follow.
    fn size_from(&self, viewer: &Rc<Viewer>) -> Option<Size> {
        let is_followed = Rc::ptr_eq(self.sizer()?, viewer) && (viewer.leads.get() || self.attached() == 1);
        viewer.viewport.get().filter(|_| is_followed).map(Size::clamped)
    }
}
