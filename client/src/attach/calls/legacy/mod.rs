//! Stands in for workspaces where the daemon is release 0.1.0, which has only sessions and splits.
//!
//! The adapter lists sessions and layouts after each event, shows a person's as the windows of one
//! nameless workspace, and turns intents into that release's requests. Nothing else in the client knows
//! how panes are laid out.

mod model;
mod tiling;

use std::time::Duration;

use model::LegacyModel;
use pterm_proto::compact;
use pterm_proto::intent::{Location, Operation, Place, Target};
use pterm_proto::layout::{Arrange, Layout, Layouts, Open};
use pterm_proto::overview::{Attach, Destination, Update};
use pterm_proto::reply::{EventKind, Reply};
use pterm_proto::request::{Events, Kill, List, Split};
use pterm_proto::{Client, Error, ErrorCode, Result, SessionId};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use super::attachment::AttachmentEnd;
use super::{AppEvent, Backend, Intent};

/// The least time between two lists, however many events busy agents cause.
const LIST_INTERVAL: Duration = Duration::from_millis(100);

type QueuedIntent = (Intent, oneshot::Sender<Result<Location>>);

#[derive(Clone)]
pub struct LegacyHandle {
    jobs: mpsc::Sender<QueuedIntent>,
    stale: mpsc::Sender<()>,
}

impl LegacyHandle {
    pub async fn send(&self, intent: Intent) -> Result<Location> {
        let (sender, answer) = oneshot::channel();
        self.jobs.send((intent, sender)).await.map_err(|_| restarted())?;
        answer.await.map_err(|_| restarted())?
    }

    /// Has the adapter list again, after a change that no event tells of.
    pub fn refresh(&self) {
        // A full channel means that a list is due already.
        let _ = self.stale.try_send(());
    }
}

pub async fn serve(calls: &Backend, request: &mut watch::Receiver<Attach>) -> Result<AttachmentEnd> {
    let ((jobs, mut queue), (stale, mut due)) = (mpsc::channel::<QueuedIntent>(16), mpsc::channel(1));
    let handle = LegacyHandle { jobs, stale };
    let mut events = calls.client.call(Events::default()).await?;
    events.next().await?;
    let listening = async {
        // A second `Ready` comes from a new daemon, which may be a later release.
        while let Some(Reply::Event(event)) = events.next().await? {
            if event.event == EventKind::Attention {
                calls.emit(AppEvent::Attention(event.id, event.message)).await;
            }
            handle.refresh();
        }
        Err(restarted())
    };
    let serving = async {
        let first = request.borrow_and_update().clone();
        let mut adapter = Adapter { client: calls.client.clone(), model: LegacyModel::new(first.size) };
        if adapter.start(first).await? {
            return Ok(AttachmentEnd::Switched);
        }
        calls.emit(AppEvent::Connected(Some(handle.clone()))).await;
        loop {
            let update = Update::default().whole(true).changed(adapter.model.overview());
            calls.emit(AppEvent::Update(Box::new(update))).await;
            let next_list = Instant::now() + LIST_INTERVAL;
            tokio::select! {
                Some((intent, answer)) = queue.recv() => {
                    let outcome = adapter.apply(intent).await;
                    adapter.list().await?;
                    let _ = answer.send(outcome.map(|()| adapter.model.location()));
                }
                Ok(()) = request.changed() => adapter.model.resize(request.borrow_and_update().size),
                Some(()) = async { sleep_until(next_list).await; due.recv().await } => adapter.list().await?,
            }
        }
    };
    // Events go first: they learn that the daemon was stopped before a list could start another.
    tokio::select! {
        biased;
        outcome = listening => outcome,
        outcome = serving => outcome,
    }
}

struct Adapter {
    client: Client,
    model: LegacyModel,
}

impl Adapter {
    /// Returns whether an enclosing client switched in this one's place.
    async fn start(&mut self, attach: Attach) -> Result<bool> {
        let open = Open::default().detach_others(attach.detach_others);
        let switched = match attach.to {
            Destination::Target(target) if attach.reconnect => {
                self.model.focus_on(self.model.session_of(&target)?);
                false
            }
            Destination::Name { name, create } => self.open(open.session(name).create(create)).await?,
            Destination::Target(Target::Session(name)) => self.open(open.session(name)).await?,
            Destination::LastUsed => self.open(open.create(true)).await?,
            _ => return Err(too_old()),
        };
        self.list().await?;
        Ok(switched)
    }

    async fn list(&mut self) -> Result<()> {
        let (sessions, layouts) = (List::default().finished(true), Layouts::default());
        let (sessions, layouts) = tokio::try_join!(self.client.ask(sessions), self.client.ask(layouts))?;
        self.model.replace(sessions, layouts);
        Ok(())
    }

    async fn open(&mut self, open: Open) -> Result<bool> {
        let opened = self.client.ask(open.size(self.model.size())).await?;
        self.model.focus_on(opened.session.id);
        Ok(opened.switched)
    }

    async fn apply(&mut self, intent: Intent) -> Result<()> {
        let opening = |session: SessionId| Open::default().session(session.to_string());
        let focus = self.model.focus();
        match intent {
            Intent::Switch(to) => self.open(opening(self.model.find(&to)?)).await.map(drop),
            Intent::Spawn(Place::Beside(beside)) => {
                self.model.check_room(beside.below)?;
                let session = self.client.ask(Split::default().session(focus).below(beside.below)).await?;
                self.model.focus_on(session.id);
                Ok(())
            }
            Intent::Spawn(_) => self.open(opening(focus).create(true).sibling(true)).await.map(drop),
            Intent::Edit(target, operation) => {
                let session = self.model.session_of(&target)?;
                let layout = match operation {
                    Operation::KillPane if self.model.is_live(session) => {
                        // A kill takes long where a program ignores the hang-up, and input must not wait.
                        let client = self.client.clone();
                        compact::spawn(
                            async move { drop(client.ask(Kill::default().session(session)).await) },
                        );
                        None
                    }
                    Operation::KillPane => {
                        self.model.leave_pane(session);
                        Some(Layout::single(session))
                    }
                    operation => self.model.edit(session, operation)?,
                };
                let Some(layout) = layout else { return Ok(()) };
                self.client.ask(Arrange::default().layout(layout)).await
            }
        }
    }
}

fn restarted() -> Error {
    ErrorCode::Interrupted.because("the daemon has restarted")
}

fn too_old() -> Error {
    ErrorCode::Unsupported
        .because("the daemon is too old for that: run `pterm daemon restart`, which ends nothing")
}
