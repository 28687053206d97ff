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

    /// Returns once the screen is not on another thread.
    pub async fn screen_returned(&self) {
        let job_end = || {
            let mut session = self.get();
            session.transcript.poll_job();
            if !session.transcript.is_screen_away() {
                session.next_size.into_iter().for_each(|size| session.resize(size));
            }
            session.transcript.job_end()
        };
        while let Some(end) = job_end() {
            end.await;
            self.changes.wake();
        }
    }

    /// Returns once the screen can take output at little cost.
    pub(super) async fn screen_woken(&self) {
        self.screen_returned().await;
        self.get().transcript.start_waking();
        self.screen_returned().await;
    }

    /// Returns once the screen's lines and cells can be read at little cost, which holds until the caller's
    /// next `await`.
    pub async fn screen_ready(&self) {
        let has_work = |session: &mut Session| {
            session.transcript.is_screen_away()
                || session.next_size.is_some()
                || session.transcript.lacks_cache()
        };
        if has_work(&mut self.get()) {
            // Output would make the cache stale before this task has its turn. The end of the pause wakes
            // every wait, so a pause for nothing would keep them awake for ever.
            let _pause = self.changes.pause_output();
            self.screen_returned().await;
            while self.get().transcript_mut().start_filling_cache() {
                self.screen_returned().await;
            }
        }
    }

    /// [`Session::catch_up`] and then [`screen_ready`](Self::screen_ready).
    pub async fn catch_up(&self) {
        self.screen_woken().await;
        self.get().catch_up();
        self.screen_ready().await;
    }

    /// Keeps the session's state fresh for as long as the guard lives.
    pub fn watch(&self) -> WaitGuard {
        self.changes.add_waiter()
    }
}
