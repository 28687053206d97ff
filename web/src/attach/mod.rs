//! A session's terminal over a WebSocket: a view's frames go out, and input comes in.

mod messages;
mod paint;

use axum::extract::ws::Message;
use axum::response::Response;
use messages::{FromViewer, ToViewer};
use paint::FramePainter;
use pterm_proto::reply::Reply;
use pterm_proto::request::Inspect;
use pterm_proto::view::{Feed, Frame, Palette, View};
use pterm_proto::{Client, ErrorCode, Feeder, Result, Size};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::AppState;
use crate::error::{HttpError, HttpResult};
use crate::routes::{Name, Query};
use crate::socket::{self, Received, Socket, Upgrade};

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
}

pub async fn attach(
    app: AppState,
    Name(name): Name,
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
    let view = View::default().session(id).size(size).keep_size(asked.keep_size);
    Ok(upgrade.then(async move |socket| {
        let mut viewer = TerminalRelay {
            socket,
            view,
            acks: asked.ack,
            read_only: app.read_only,
            painter: FramePainter::default(),
            screen: None,
            palette: None,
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
    read_only: bool,
    painter: FramePainter,
    /// What the viewer was last told of the screen.
    screen: Option<ToViewer>,
    palette: Option<Palette>,
}

impl TerminalRelay {
    /// Outlives restarts of the daemon.
    async fn serve(&mut self, client: &Client) -> Result<()> {
        loop {
            match self.relay(client).await {
                Err(error) if error.code == ErrorCode::Interrupted => self.view.keep_size = true,
                outcome => return outcome,
            }
        }
    }

    async fn relay(&mut self, client: &Client) -> Result<()> {
        // A daemon that never answers also reads as `Interrupted`, and must not be tried for ever.
        let opened = client.call(self.view.clone()).await;
        let mut call = opened.map_err(|error| ErrorCode::Unavailable.because(error.message))?;
        let feeder = call.feeder();
        if let Some(palette) = self.palette.clone() {
            feeder.send(Feed::Palette(palette)).await?;
        }
        loop {
            tokio::select! {
                received = self.socket.receive() => self.forward(received?, &feeder).await?,
                reply = call.next() => match reply? {
                    Some(Reply::Frame(frame)) => self.show(&frame, &feeder).await?,
                    Some(Reply::Notice(notice)) => {
                        let Some(message) = ToViewer::notice(notice) else { continue };
                        self.socket.send_json(&message).await?;
                        if let ToViewer::Detached { .. } = message {
                            return Ok(());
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

    async fn forward(&mut self, received: Received, feeder: &Feeder) -> Result<()> {
        let feed = match received {
            Received::Binary(bytes) => Feed::Input(bytes),
            Received::Text(text) => socket::parse::<FromViewer>(&text)?.into(),
        };
        match &feed {
            Feed::Took => {}
            Feed::Input(_) if self.read_only => {
                let message = crate::guard::read_only().message;
                return self.socket.send_json(&ToViewer::Refused { message }).await;
            }
            _ if self.read_only => return Ok(()),
            Feed::Size(size) => self.view.size = Some(*size),
            Feed::Palette(palette) => self.palette = Some(palette.clone()),
            _ => {}
        }
        feeder.send(feed).await
    }
}
