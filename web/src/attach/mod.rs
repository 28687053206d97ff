//! A session's terminal over a WebSocket: a view's frames go out, and input comes in.

mod messages;
mod paint;

use std::time::{Duration, Instant};

use axum::extract::ws::Message;
use axum::response::Response;
use messages::{FromViewer, ToViewer};
use paint::FramePainter;
use pterm_proto::reply::Reply;
use pterm_proto::request::Inspect;
use pterm_proto::view::{Feed, Frame, Palette, View};
use pterm_proto::{Call, Client, ErrorCode, Feeder, Result, Size, revision};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::AppState;
use crate::error::{HttpError, HttpResult};
use crate::extract::{Query, SessionName};
use crate::socket::{self, Received, Socket, Upgrade};

/// Input from this long before the daemon's connection broke may not have reached the program.
const IN_TRANSIT: Duration = Duration::from_secs(1);

/// What is to happen after a view has ended without an error.
enum ViewEnd {
    Close,
    Reopen,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The viewer's width. With `rows`, the session takes this size.
    cols: Option<u16>,
    /// The viewer's height.
    rows: Option<u16>,
    /// Leave the session's size alone until this viewer types.
    #[serde(default)]
    keep_size: bool,
    /// Send each frame only after `{"type":"ack"}` for the one before, so that a slow viewer never lags.
    #[serde(default)]
    ack: bool,
    /// Send a `beat` every two seconds, and close unless each comes back, so that no input arrives late.
    #[serde(default)]
    heartbeat: bool,
    /// `cols` and `rows` are for all the panes of the session's window.
    #[serde(default)]
    whole_window: bool,
    /// Nobody sees the screen yet, so the inbox is to keep the session's news.
    #[serde(default)]
    hidden: bool,
}

pub async fn attach(
    app: AppState,
    SessionName(name): SessionName,
    Query(asked): Query<Parameters>,
    upgrade: Upgrade,
) -> HttpResult<Response> {
    let size = match (asked.cols, asked.rows) {
        (Some(cols), Some(rows)) => Some(Size { cols, rows }.checked()?),
        (None, None) => None,
        _ => return Err(HttpError::invalid("give both cols and rows, or neither")),
    };
    let client = app.passive_client();
    // By id, so that a view which starts again after a rename finds the same session.
    let id = client.ask(Inspect::default().session(name)).await?.session.id;
    let view = View::default()
        .session(id)
        .size(size)
        .keep_size(asked.keep_size)
        .unfocused(asked.hidden)
        .whole_window(asked.whole_window);
    Ok(upgrade.then(asked.heartbeat, async move |socket| {
        let mut viewer = TerminalRelay {
            socket,
            view,
            acks: asked.ack,
            confirms: asked.heartbeat,
            read_only: app.read_only,
            painter: FramePainter::default(),
            screen: None,
            palette: None,
            typed_at: None,
        };
        let outcome = viewer.serve(&client).await;
        viewer.socket.close(outcome).await;
    }))
}

struct TerminalRelay {
    socket: Socket,
    /// The request as it would have to be sent now.
    view: View,
    acks: bool,
    /// Whether the viewer is told of each piece of input that has arrived.
    confirms: bool,
    read_only: bool,
    painter: FramePainter,
    /// What the viewer was last told of the screen.
    screen: Option<ToViewer>,
    palette: Option<Palette>,
    typed_at: Option<Instant>,
}

impl TerminalRelay {
    /// Outlives restarts of the daemon.
    async fn serve(&mut self, client: &Client) -> Result<()> {
        loop {
            match self.relay(client).await {
                Ok(ViewEnd::Reopen) => {}
                Err(error) if error.code == ErrorCode::Interrupted => {
                    self.view.keep_size = true;
                    if self.typed_at.take().is_some_and(|at| at.elapsed() < IN_TRANSIT) {
                        let message = "the daemon restarted: what you typed last may not have arrived".into();
                        self.socket.send_json(&ToViewer::Refused { message }).await?;
                    }
                }
                outcome => return outcome.map(drop),
            }
        }
    }

    async fn relay(&mut self, client: &Client) -> Result<ViewEnd> {
        // A daemon that never answers also reads as `Interrupted`, and must not be tried for ever.
        let opened = open_view(client, self.view.clone()).await;
        let mut call = opened.map_err(|error| ErrorCode::Unavailable.because(error.message))?;
        let feeder = call.feeder();
        if let Some(palette) = self.palette.clone() {
            feeder.send(Feed::Palette(palette)).await?;
        }
        loop {
            tokio::select! {
                received = self.socket.receive() => {
                    if let Some(end) = self.forward(received?, &feeder).await? {
                        return Ok(end);
                    }
                }
                reply = call.next() => match reply? {
                    Some(Reply::Frame(frame)) => self.show(&frame, &feeder).await?,
                    Some(Reply::Notice(notice)) => {
                        let Some(message) = ToViewer::notice(notice) else { continue };
                        self.socket.send_json(&message).await?;
                        if let ToViewer::Detached { .. } = message {
                            return Ok(ViewEnd::Close);
                        }
                    }
                    Some(_) => {}
                    None => return Err(ErrorCode::NotFound.because("the session was removed")),
                },
            }
        }
    }

    async fn show(&mut self, frame: &Frame, feeder: &Feeder) -> Result<()> {
        let screen = ToViewer::screen(frame);
        if self.screen.as_ref() != Some(&screen) {
            self.socket.send_json(self.screen.insert(screen)).await?;
        }
        self.socket.send(Message::binary(self.painter.paint(frame))).await?;
        if self.acks { Ok(()) } else { feeder.send(Feed::Took).await }
    }

    async fn forward(&mut self, received: Received, feeder: &Feeder) -> Result<Option<ViewEnd>> {
        let (fits, feed) = match received {
            Received::Binary(bytes) => (false, Feed::Input(bytes)),
            Received::Text(text) => {
                let message = socket::parse(&text)?;
                (matches!(message, FromViewer::Fit { .. }), message.into())
            }
        };
        match &feed {
            Feed::Took => {}
            Feed::Input(bytes) => return self.type_in(bytes.len(), feed, feeder).await.map(|()| None),
            _ if self.read_only => return Ok(None),
            // A session takes the size of a view that opens.
            Feed::Size(size) if fits => {
                (self.view.size, self.view.keep_size) = (Some(*size), false);
                return Ok(Some(ViewEnd::Reopen));
            }
            Feed::Size(size) => self.view.size = Some(*size),
            Feed::Palette(palette) => self.palette = Some(palette.clone()),
            Feed::Focus(visible) => self.view.unfocused = !visible,
            _ => {}
        }
        feeder.send(feed).await.map(|()| None)
    }

    async fn type_in(&mut self, bytes: usize, input: Feed, feeder: &Feeder) -> Result<()> {
        if self.confirms {
            self.socket.send_json(&ToViewer::Received { bytes }).await?;
        }
        if self.read_only {
            return self
                .socket
                .send_json(&ToViewer::Refused { message: crate::guard::read_only().message })
                .await;
        }
        self.typed_at = Some(Instant::now());
        feeder.send(input).await
    }
}

/// Leaves out of the request what a daemon of release 0.1.0 would refuse.
async fn open_view(client: &Client, view: View) -> Result<Call> {
    let is_old = client.daemon_revision().await? == revision::FIRST;
    client.call(if is_old { view.unfocused(false).whole_window(false) } else { view }).await
}
