//! The socket that keeps the page's list of sessions and their previews live.
//!
//! Events would do for the list, but a browser allows one server only six plain connections in all tabs.

use std::collections::HashMap;
use std::time::Duration;

use axum::response::Response;
use pterm_proto::reply::{Cursor, Reply, Session};
use pterm_proto::request::{Events, List};
use pterm_proto::view::{Feed, Frame, View};
use pterm_proto::{Client, ErrorCode, Result, SessionId};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::styled::{JsonSpan, spans};
use crate::app::AppState;
use crate::socket::{self, Received, Socket, Upgrade};

const MAX_PREVIEWS: usize = 64;

/// How long events gather before the sessions are listed again.
const AFTER_EVENT: Duration = Duration::from_millis(50);
/// A new title, directory or foreground program raises no event, but comes with output.
const AFTER_OUTPUT: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum FromPage {
    /// The sessions whose previews show.
    Watch { ids: Vec<SessionId> },
    /// The page wants this preview's next frame.
    Ack { id: SessionId },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ToPage {
    /// Those that changed since the socket opened or the last of these.
    Sessions { changed: Vec<Session>, removed: Vec<SessionId> },
    Frame {
        id: SessionId,
        cols: u16,
        rows: u16,
        whole: bool,
        alternate: bool,
        lines: Vec<(u16, Vec<JsonSpan>)>,
        cursor: Option<Cursor>,
    },
}

/// What the tasks that follow the daemon tell the socket.
enum BoardUpdate {
    Event,
    Frame(SessionId, Box<Frame>),
}

pub async fn board(app: AppState, upgrade: Upgrade) -> Response {
    upgrade.then(async move |mut socket| {
        let outcome = serve(&mut socket, app.passive_client()).await;
        socket.close(outcome).await;
    })
}

async fn serve(socket: &mut Socket, client: Client) -> Result<()> {
    // It has room for a frame of each preview, which is all that they send unasked.
    let (tell, mut news) = mpsc::channel(MAX_PREVIEWS + 1);
    let mut tasks = JoinSet::new();
    tasks.spawn(follow_events(client.clone(), tell.clone()));
    // The way to ask each preview for its next frame. Dropping it ends the preview.
    let mut previews: HashMap<SessionId, mpsc::Sender<()>> = HashMap::new();
    let mut known = None;
    let mut list_at: Option<Instant> = None;
    loop {
        tokio::select! {
            received = socket.receive() => {
                let Received::Text(text) = received? else { continue };
                match socket::parse(&text)? {
                    FromPage::Ack { id } => drop(previews.get(&id).map(|acks| acks.try_send(()))),
                    FromPage::Watch { mut ids } => {
                        ids.truncate(MAX_PREVIEWS);
                        previews.retain(|id, _| ids.contains(id));
                        for id in ids {
                            previews.entry(id).or_insert_with(|| {
                                let (ack, acks) = mpsc::channel(1);
                                tasks.spawn(preview(client.clone(), id, acks, tell.clone()));
                                ack
                            });
                        }
                    }
                }
            }
            Some(news) = news.recv() => {
                let due = Instant::now() + if let BoardUpdate::Event = news { AFTER_EVENT } else { AFTER_OUTPUT };
                list_at = Some(list_at.map_or(due, |planned| planned.min(due)));
                if let BoardUpdate::Frame(id, frame) = news {
                    socket.send_json(&ToPage::frame(id, *frame)).await?;
                }
            }
            () = sleep_until(list_at.unwrap_or_else(Instant::now)), if list_at.is_some() => {
                list_at = None;
                let sessions = client.ask(List::default().finished(true)).await?;
                if let Some(changes) = ToPage::changes(&mut known, sessions) {
                    socket.send_json(&changes).await?;
                }
            }
            Some(Ok(outcome)) = tasks.join_next() => outcome?,
        }
    }
}

async fn follow_events(client: Client, tell: mpsc::Sender<BoardUpdate>) -> Result<()> {
    let mut events = client.call(Events::default()).await?;
    while events.next().await?.is_some() {
        // Waiting for room would hold up the list. When there is none, other news causes a list anyway.
        let _ = tell.try_send(BoardUpdate::Event);
    }
    Err(ErrorCode::Unavailable.because("the daemon has stopped"))
}

async fn preview(
    client: Client,
    id: SessionId,
    mut acks: mpsc::Receiver<()>,
    tell: mpsc::Sender<BoardUpdate>,
) -> Result<()> {
    loop {
        let mut view = client.call(View::default().session(id).preview(true)).await?;
        let feeder = view.feeder();
        loop {
            tokio::select! {
                ack = acks.recv() => match ack {
                    Some(()) => drop(feeder.send(Feed::Took).await),
                    None => return Ok(()),
                },
                reply = view.next() => match reply {
                    Ok(Some(Reply::Frame(frame))) => drop(tell.send(BoardUpdate::Frame(id, frame)).await),
                    Ok(Some(_)) => {}
                    Err(error) if error.code == ErrorCode::Interrupted => break,
                    // The session is gone, which the list will show.
                    Ok(None) | Err(_) => return Ok(()),
                },
            }
        }
    }
}

impl ToPage {
    fn frame(id: SessionId, frame: Frame) -> Self {
        Self::Frame {
            id,
            cols: frame.size.cols,
            rows: frame.size.rows,
            whole: frame.whole,
            alternate: frame.modes.alternate,
            cursor: (!frame.modes.cursor_hidden && !frame.finished).then_some(frame.cursor),
            lines: frame.rows.into_iter().map(|(index, row)| (index, spans(row))).collect(),
        }
    }

    /// The first list always counts as a change, even an empty one.
    fn changes(known: &mut Option<HashMap<SessionId, Session>>, sessions: Vec<Session>) -> Option<Self> {
        let first = known.is_none();
        let mut before = known.take().unwrap_or_default();
        let differs = |session: &&Session| before.remove(&session.id).as_ref() != Some(*session);
        let changed: Vec<_> = sessions.iter().filter(differs).cloned().collect();
        let removed: Vec<_> = before.into_keys().collect();
        *known = Some(sessions.into_iter().map(|session| (session.id, session)).collect());
        (first || !changed.is_empty() || !removed.is_empty()).then_some(Self::Sessions { changed, removed })
    }
}
