//! Who looks at a session, and whose size it has.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::Size;
use pterm_proto::peer::Kind;
use pterm_proto::view::Notice;
use tokio::time::Instant;

use super::{Life, Session};

/// How many notices wait for a stalled viewer.
const NOTICES: usize = 16;
/// How long an agent or a script counts as present after it wrote.
const PRESENT: Duration = Duration::from_secs(30);

pub struct Viewer {
    pub kind: Kind,
    /// The connection that it came on. The panes of one client share it.
    pub connection: u64,
    pub read_only: bool,
    pub preview: bool,
    pub room: Cell<Option<Size>>,
    /// Whether it has attached or typed, and so may have the session take its size.
    pub leads: Cell<bool>,
    pub notices: RefCell<VecDeque<Notice>>,
}

impl Viewer {
    pub fn tell(&self, notice: &Notice) {
        let mut notices = self.notices.borrow_mut();
        // Only the latest of each kind matters, but for notifications.
        if !matches!(notice, Notice::Notification { .. }) {
            notices.retain(|old| std::mem::discriminant(old) != std::mem::discriminant(notice));
        } else if notices.len() >= NOTICES {
            return;
        }
        notices.push_back(notice.clone());
    }
}

#[derive(Default)]
pub struct Viewers {
    /// The one who typed last is last.
    all: Vec<Rc<Viewer>>,
    /// The last client that wrote without being attached.
    writer: Option<(Kind, Instant)>,
}

impl Viewers {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Those who are attached, the one who typed last first.
    pub fn people(&self) -> impl Iterator<Item = &Rc<Viewer>> {
        self.all.iter().rev().filter(|viewer| !viewer.preview)
    }

    pub fn attached(&self) -> u32 {
        self.people().count() as u32
    }

    pub fn tell(&self, notice: &Notice) {
        self.people().for_each(|viewer| viewer.tell(notice));
    }

    pub fn add(&mut self, viewer: Rc<Viewer>) {
        self.all.insert(0, viewer);
    }

    pub fn note_writer(&mut self, kind: Kind) {
        self.writer = Some((kind, Instant::now() + PRESENT));
    }

    /// Who is here besides `viewer`, and when that changes by itself.
    pub fn company(&self, viewer: &Viewer) -> (Vec<Kind>, Option<Instant>) {
        let writer = self.writer.filter(|(_, until)| *until > Instant::now());
        let others =
            self.people().filter(|other| other.connection != viewer.connection).map(|other| other.kind);
        (others.chain(writer.map(|(kind, _)| kind)).collect(), writer.map(|(_, until)| until))
    }

    fn sizer(&self) -> Option<&Rc<Viewer>> {
        self.people().find(|viewer| !viewer.read_only && viewer.room.get().is_some())
    }
}

impl Session {
    /// Makes the size follow `viewer` from now on.
    pub fn follow(&mut self, viewer: &Rc<Viewer>) {
        viewer.leads.set(true);
        self.viewers.all.sort_by_key(|other| Rc::ptr_eq(other, viewer));
        self.fit(viewer);
    }

    /// Takes the size of `viewer`, if that is the one to follow.
    pub fn fit(&mut self, viewer: &Rc<Viewer>) {
        let is_alone = self.viewers.attached() == 1;
        if let Some(room) = self
            .viewers
            .sizer()
            .filter(|sizer| Rc::ptr_eq(sizer, viewer) && (sizer.leads.get() || is_alone))
            .and_then(|sizer| sizer.room.get())
        {
            self.resize(room.clamped());
        }
    }

    pub fn dismiss(&mut self, viewer: &Rc<Viewer>) {
        let had_size = self.viewers.sizer().is_some_and(|sizer| Rc::ptr_eq(sizer, viewer));
        self.viewers.all.retain(|other| !Rc::ptr_eq(other, viewer));
        if let Some(next) = self.viewers.sizer().filter(|_| had_size).cloned() {
            self.fit(&next);
        }
        self.stir();
    }

    pub fn resize(&mut self, size: Size) {
        if size == self.transcript.screen.size() || matches!(self.life, Life::Removed) {
            return;
        }
        // What the program wrote for the old size is read at the old size.
        self.catch_up();
        self.transcript.resize(size);
        if let Life::Live(live) = &self.life {
            live.wiring.resize(size);
        }
        self.record.size = size;
        self.save_later();
    }
}
