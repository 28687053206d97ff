//! The shared reference to a session that tasks hold.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::SessionId;

use super::changes::{Changes, WaitGuard};
use super::{Session, timers};

#[derive(Clone)]
pub struct Handle {
    pub id: SessionId,
    session: Rc<RefCell<Session>>,
    changes: Rc<Changes>,
}

impl Handle {
    pub fn new(session: Session) -> Self {
        let (id, changes) = (session.record.id, session.changes.clone());
        let handle = Self { id, session: Rc::new(RefCell::new(session)), changes };
        crate::task::spawn(timers::run(handle.clone()));
        handle
    }

    pub fn get(&self) -> RefMut<'_, Session> {
        self.session.borrow_mut()
    }

    /// Completes at the first change after this call, also one that comes before the `await`.
    pub fn changed(&self) -> tokio::sync::futures::Notified<'_> {
        self.changes.next()
    }

    /// Returns once `done` holds, and says whether that happened within `timeout`.
    pub async fn until(&self, timeout: Duration, mut done: impl FnMut(&mut Session) -> bool) -> bool {
        if done(&mut self.get()) {
            return true;
        }
        let _waiting = self.watch();
        let wait = async {
            while !done(&mut self.get()) {
                self.changed().await;
            }
        };
        tokio::time::timeout(timeout, wait).await.is_ok()
    }

    /// Keeps the session's state fresh for as long as the guard lives.
    pub fn watch(&self) -> WaitGuard {
        self.changes.add_waiter()
    }
}
