//! The socket that keeps the page's sessions, workspaces and previews up to date.
//!
//! Events would do for the list, but a browser allows one server only six plain connections in all tabs.

use std::collections::HashMap;

use axum::response::Response;
use pterm_proto::overview::Update;
use pterm_proto::reply::{Cursor, Reply};
use pterm_proto::view::{Feed, Frame, View};
use pterm_proto::{Client, ErrorCode, Result, SessionId};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::styled::{JsonSpan, spans};
use super::updates;
use crate::app::{AppState, WebApp};
use crate::clock;
use crate::extract::Query;
use crate::socket::{self, Received, Socket, Upgrade};

/// More cards than the largest screen shows at once.
const MAX_PREVIEWS: usize = 256;

#[derive(Deserialize)]
pub struct BoardQuery {
    #[serde(default)]
    heartbeat: bool,
}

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
    /// The first message. `at` is the server's [`clock`].
    Hello {
        at: u64,
        read_only: bool,
    },
    Update(Box<Update>),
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

pub async fn board(app: AppState, Query(query): Query<BoardQuery>, upgrade: Upgrade) -> Response {
    upgrade.then(query.heartbeat, async move |mut socket| {
        let outcome = serve(&mut socket, &app).await;
        socket.close(outcome).await;
    })
}

async fn serve(socket: &mut Socket, app: &WebApp) -> Result<()> {
    socket.send_json(&ToPage::Hello { at: clock::now(), read_only: app.read_only }).await?;
    let client = app.passive_client();
    // There is room for a frame of each preview, which is all that they send unasked.
    let (frame_sender, mut frames) = mpsc::channel(MAX_PREVIEWS);
    let (update_sender, mut updates) = mpsc::channel(1);
    let mut tasks = JoinSet::new();
    tasks.spawn(updates::follow(client.clone(), update_sender));
    // The way to ask each preview for its next frame. Dropping it ends the preview.
    let mut previews: HashMap<SessionId, mpsc::Sender<()>> = HashMap::new();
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
                                tasks.spawn(preview(client.clone(), id, acks, frame_sender.clone()));
                                ack
                            });
                        }
                    }
                }
            }
            Some(update) = updates.recv() => socket.send_json(&ToPage::Update(Box::new(update))).await?,
            Some(frame) = frames.recv() => socket.send_json(&frame).await?,
            Some(Ok(outcome)) = tasks.join_next() => outcome?,
        }
    }
}

async fn preview(
    client: Client,
    id: SessionId,
    mut acks: mpsc::Receiver<()>,
    frames: mpsc::Sender<ToPage>,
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
                    Ok(Some(Reply::Frame(frame))) => drop(frames.send(ToPage::frame(id, *frame)).await),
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
}
