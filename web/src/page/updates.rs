//! The daemon's sessions and workspaces as a stream of changes, for the board.

use std::collections::BTreeMap;
use std::time::Duration;

use pterm_proto::compact;
use pterm_proto::overview::{Overview, Subscribe, Update};
use pterm_proto::reply::Reply;
use pterm_proto::request::{Events, List, Status};
use pterm_proto::{Client, Error, ErrorCode, Result};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

/// How often the daemon is asked whether it still answers, and how long it may take.
const CHECK_INTERVAL: Duration = Duration::from_secs(3);
const CHECK_TIMEOUT: Duration = Duration::from_secs(5);
/// How long an older daemon's events gather before its sessions are listed again.
const EVENT_PAUSE: Duration = Duration::from_millis(50);

/// Sends everything once, and then what changes, until the daemon stops or no longer answers.
pub async fn follow(client: Client, updates: mpsc::Sender<Update>) -> Result<()> {
    let stream = async {
        match subscribe(&client, &updates).await {
            Err(error) if error.code == ErrorCode::Unsupported => compare_lists(&client, &updates).await,
            ended => ended,
        }
    };
    tokio::select! {
        ended = stream => ended.and(Err(ErrorCode::Unavailable.because("the daemon has stopped"))),
        error = await_silence(&client) => Err(error),
    }
}

async fn subscribe(client: &Client, updates: &mpsc::Sender<Update>) -> Result<()> {
    let mut call = client.call(Subscribe::default()).await?;
    while let Some(reply) = call.next().await? {
        if let Reply::Update(mut update) = reply {
            // The page shows no variables, and a read-only one must not get them.
            update.changed.workspaces.iter_mut().for_each(|workspace| workspace.env.clear());
            update.changed.clients.clear();
            let _ = updates.send(*update).await;
        }
    }
    Ok(())
}

/// A daemon of release 0.1.0 takes no subscribers, so its list is fetched after each event.
async fn compare_lists(client: &Client, updates: &mpsc::Sender<Update>) -> Result<()> {
    let (mut events, mut known, mut whole) = (client.call(Events::default()).await?, BTreeMap::new(), true);
    loop {
        // A new title or directory raises no event.
        if let Ok(next) = timeout(CHECK_INTERVAL, events.next()).await
            && next?.is_none()
        {
            return Ok(());
        }
        let _ = timeout(EVENT_PAUSE, async { while let Ok(Some(_)) = events.next().await {} }).await;
        let mut changed = client.ask(List::default().finished(true)).await?;
        let mut before =
            std::mem::replace(&mut known, compact::collect(changed.iter().map(|one| (one.id, one.clone()))));
        changed.retain(|session| before.remove(&session.id).as_ref() != Some(session));
        if whole || !changed.is_empty() || !before.is_empty() {
            let update = Update::default().whole(std::mem::take(&mut whole));
            let update = update.changed(Overview::default().sessions(changed));
            let _ = updates.send(update.removed_sessions(Vec::from_iter(before.into_keys()))).await;
        }
    }
}

/// Returns when the daemon keeps its connection but answers nothing, as a frozen one or a dead ssh link does.
async fn await_silence(client: &Client) -> Error {
    loop {
        sleep(CHECK_INTERVAL).await;
        // The client gives up by itself on a daemon that a signal has stopped.
        let answer = timeout(CHECK_TIMEOUT, client.ask(Status::default())).await;
        if answer.ok().is_none_or(|answer| answer.is_err_and(|error| error.code == ErrorCode::Failed)) {
            return ErrorCode::Interrupted.because("the daemon does not answer");
        }
    }
}
