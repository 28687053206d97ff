//! Waking the tasks that watch a session, and knowing when the session may rest.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::sync::futures::Notified;
use tokio::time::Instant;

/// How long after its last input or output a session gives up its memory and descriptors.
const REST_AFTER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Changes {
    notify: Notify,
    rest_at: Cell<Option<Instant>>,
    waiters: Cell<usize>,
}

impl Changes {
    pub fn next(&self) -> Notified<'_> {
        self.notify.notified()
    }

    pub fn wake(&self) {
        self.notify.notify_waiters();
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
