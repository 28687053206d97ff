//! Telling subscribers what changed. Each update is worked out once, and shared by all of them.
//!
//! A change to the workspaces goes out at once, since a person waits to see it. Sessions change far more
//! often, so those that were woken are looked at a little later, and go out if they differ.

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::overview::{Overview, Update};
use pterm_proto::reply;
use tokio::sync::broadcast;
use tokio::time::sleep;

use super::Server;
use crate::session::describe;
use crate::workspace::ModelChanges;

/// How far a subscriber may fall behind before it gets a whole overview again.
const BACKLOG: usize = 256;
/// How long a woken session is left alone, so that looking at it does not delay a key's echo.
const SETTLE_TIME: Duration = Duration::from_millis(20);
/// How many times that wait begins again for a key that came in it, as they do while one is held down.
const MAX_SETTLES: usize = 10;
/// The least time between two rounds, however busy the sessions are.
const ROUND_INTERVAL: Duration = Duration::from_millis(80);
/// How old the published `last_active_at` of an otherwise unchanged session may get.
const ACTIVITY_LAG: Duration = Duration::from_secs(5);

pub struct Publisher {
    /// What subscribers have. Its sessions are up to date only while there are subscribers.
    overview: RefCell<Overview>,
    updates: broadcast::Sender<Rc<Update>>,
}

impl Default for Publisher {
    fn default() -> Self {
        Self { overview: RefCell::default(), updates: broadcast::Sender::new(BACKLOG) }
    }
}

impl Publisher {
    pub fn overview(&self) -> Ref<'_, Overview> {
        self.overview.borrow()
    }
}

/// The updates from one overview on.
pub struct Subscription {
    server: Rc<Server>,
    updates: broadcast::Receiver<Rc<Update>>,
}

impl Subscription {
    pub fn new(server: &Rc<Server>) -> (Self, Overview) {
        let publisher = &server.publisher;
        if publisher.updates.receiver_count() == 0 {
            let sessions = server.sessions.all();
            // Sessions are probed only while someone listens, so their timers must look again.
            sessions.iter().for_each(|handle| drop(handle.watch()));
            let summaries = sessions.iter().map(|handle| describe::summary(&handle.get()));
            publisher.overview.borrow_mut().sessions = summaries.collect();
            server.shared.woken.set_recording(true);
        } else {
            publish(server, ModelChanges::default());
        }
        (
            Self { server: server.clone(), updates: publisher.updates.subscribe() },
            publisher.overview().clone(),
        )
    }

    /// The next update. It is a whole one where the subscriber has fallen behind. Cancel-safe.
    pub async fn next(&mut self) -> Rc<Update> {
        self.updates.recv().await.unwrap_or_else(|_| {
            self.updates = self.updates.resubscribe();
            Rc::new(Update::default().whole(true).changed(self.server.publisher.overview().clone()))
        })
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.server.shared.woken.set_recording(self.server.publisher.updates.receiver_count() > 1);
    }
}

/// Publishes the sessions that change, for as long as the daemon runs.
pub(super) async fn run(server: Rc<Server>) {
    loop {
        server.shared.woken.wait().await;
        for _ in 0..MAX_SETTLES {
            let last_key = server.shared.last_key.get();
            sleep(SETTLE_TIME).await;
            if server.shared.last_key.get() == last_key {
                break;
            }
        }
        publish(&server, ModelChanges::default());
        sleep(ROUND_INTERVAL).await;
    }
}

/// Sends `changes`, with the clients and the woken sessions that differ from what subscribers have.
pub fn publish(server: &Server, changes: ModelChanges) {
    let mut overview = server.publisher.overview.borrow_mut();
    let mut update = Update::default()
        .removed_workspaces(changes.removed_workspaces)
        .removed_windows(changes.removed_windows);
    (update.changed.workspaces, update.changed.windows) = (changes.workspaces, changes.windows);

    let mut clients = server.clients.describe(&server.workspaces.get());
    let has_left = |id: &_| clients.iter().all(|client| client.id != *id);
    update.removed_clients = overview.clients.iter().map(|client| client.id).filter(has_left).collect();
    clients.retain(|client| overview.client(client.id) != Some(client));
    update.changed.clients = clients;

    for id in server.shared.woken.take() {
        match (server.sessions.get(id).map(|handle| describe::summary(&handle.get())), overview.session(id)) {
            (Some(now), before) if before.is_none_or(|before| is_news(before, &now)) => {
                update.changed.sessions.push(now)
            }
            (None, Some(_)) => update.removed_sessions.push(id),
            _ => {}
        }
    }
    if update != Update::default() {
        update.changed.version = overview.version + 1;
        overview.apply(update.clone());
        let _ = server.publisher.updates.send(Rc::new(update));
    }
}

fn is_news(before: &reply::Session, now: &reply::Session) -> bool {
    now.last_active_at - before.last_active_at > ACTIVITY_LAG
        || *before != now.clone().last_active_at(before.last_active_at)
}
