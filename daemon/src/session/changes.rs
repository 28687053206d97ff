//! Waking the tasks that watch a session, and knowing when the session may rest.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::SessionId;
use tokio::sync::Notify;
use tokio::sync::futures::Notified;
use tokio::time::Instant;

/// How long after its last input or output a session gives up its memory and descriptors.
const REST_AFTER: Duration = Duration::from_millis(500);

pub struct Changes {
    session: SessionId,
    woken: Rc<DirtySessions>,
    notify: Notify,
    rest_at: Cell<Option<Instant>>,
    waiters: Cell<usize>,
    pauses: Cell<usize>,
    /// Makes a start that hangs give up.
    pub abort_start: Notify,
    /// Notified as the keeper is told to start the program.
    pub spawn_ordered: Notify,
    /// Tells the task that reads the output that there is a backlog to work off.
    pub backlog: Notify,
}

impl Changes {
    pub fn new(session: SessionId, woken: Rc<DirtySessions>) -> Self {
        let (notify, rest_at, waiters, pauses, abort_start, spawn_ordered, backlog) = Default::default();
        Self { session, woken, notify, rest_at, waiters, pauses, abort_start, spawn_ordered, backlog }
    }

    pub fn next(&self) -> Notified<'_> {
        self.notify.notified()
    }

    pub fn wake(&self) {
        self.notify.notify_waiters();
        self.woken.add(self.session);
    }

    /// Schedules a rest unless one is scheduled, so that a client that polls cannot put it off for ever.
    pub fn schedule_rest(&self) {
        if self.rest_at.get().is_none() {
            self.rest_at.set(Some(Instant::now() + REST_AFTER));
            self.wake();
        }
    }

    pub fn cancel_rest(&self) {
        self.rest_at.set(None);
    }

    pub fn rest_at(&self) -> Option<Instant> {
        self.rest_at.get()
    }

    pub fn has_waiters(&self) -> bool {
        self.waiters.get() > 0
    }

    pub fn is_output_paused(&self) -> bool {
        self.pauses.get() > 0
    }

    pub fn pause_output(&self) -> PauseGuard<'_> {
        self.pauses.update(|count| count + 1);
        PauseGuard(self)
    }

    pub fn add_waiter(self: &Rc<Self>) -> WaitGuard {
        self.waiters.update(|count| count + 1);
        self.wake();
        WaitGuard(self.clone())
    }
}

/// Counts as a wait on a session for as long as it lives.
pub struct WaitGuard(Rc<Changes>);

impl Drop for WaitGuard {
    fn drop(&mut self) {
        self.0.waiters.update(|count| count - 1);
        self.0.wake();
    }
}

/// Leaves a program's output in its terminal for as long as it lives.
pub struct PauseGuard<'a>(&'a Changes);

impl Drop for PauseGuard<'_> {
    fn drop(&mut self) {
        self.0.pauses.update(|count| count - 1);
        self.0.wake();
    }
}

/// The sessions that may have changed since subscribers were last told of them.
#[derive(Default)]
pub struct DirtySessions {
    sessions: RefCell<BTreeSet<SessionId>>,
    /// Whether there are subscribers. Without any, nothing is noted.
    is_recording: Cell<bool>,
    added: Notify,
}

impl DirtySessions {
    pub fn is_recording(&self) -> bool {
        self.is_recording.get()
    }

    pub fn set_recording(&self, is_recording: bool) {
        self.is_recording.set(is_recording);
    }

    fn add(&self, session: SessionId) {
        if self.is_recording() && self.sessions.borrow_mut().insert(session) {
            self.added.notify_one();
        }
    }

    /// Returns once a session has been noted.
    pub async fn wait(&self) {
        while self.sessions.borrow().is_empty() {
            self.added.notified().await;
        }
    }

    pub fn take(&self) -> BTreeSet<SessionId> {
        self.sessions.take()
    }
}
