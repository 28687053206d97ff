//! A WebSocket that notices when its peer is gone.

use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use pterm_proto::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until, timeout};

use crate::clock;
use crate::error::{HttpError, HttpResult};
use crate::guard::{MAX_BODY, Pool, PoolSlot};

/// How long a peer may be silent before it is pinged, and how long it then has to answer or to read.
const PEER_TIMEOUT: Duration = Duration::from_secs(30);

const BEAT_INTERVAL: Duration = Duration::from_secs(2);

/// A request for a WebSocket, with its place among the streams.
pub struct Upgrade(WebSocketUpgrade, PoolSlot);

impl<S: Send + Sync> FromRequestParts<S> for Upgrade {
    type Rejection = HttpError;

    async fn from_request_parts(head: &mut Parts, state: &S) -> HttpResult<Self> {
        let refuse = |cause: WebSocketUpgradeRejection| {
            let message = format!("this route is a WebSocket: {}", cause.body_text());
            HttpError::new(StatusCode::UPGRADE_REQUIRED, ErrorCode::Invalid, message)
        };
        let upgrade = WebSocketUpgrade::from_request_parts(head, state).await.map_err(refuse)?;
        let slot = PoolSlot::from_request_parts(head, state).await?;
        slot.move_to(Pool::Streams)?;
        Ok(Self(upgrade, slot))
    }
}

impl Upgrade {
    /// With `heartbeat`, the peer must answer each `beat` message: see [`Heartbeat`].
    pub fn then<F>(self, heartbeat: bool, serve: impl FnOnce(Socket) -> F + Send + 'static) -> Response
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let Self(upgrade, slot) = self;
        let upgrade = upgrade.max_message_size(MAX_BODY).max_frame_size(MAX_BODY).read_buffer_size(4096);
        upgrade.protocols(["pterm"]).on_upgrade(move |inner| async move {
            serve(Socket {
                inner,
                peer: Liveness::Heard(Instant::now()),
                heartbeat: heartbeat.then(Heartbeat::new),
            })
            .await;
            drop(slot);
        })
    }
}

pub struct Socket {
    inner: WebSocket,
    peer: Liveness,
    heartbeat: Option<Heartbeat>,
}

/// The server sends its time every two seconds, and the peer sends each one back. A socket keeps its
/// messages in order, so a message is no older than the last time that came back before it. The socket
/// closes when that time is stale, which is why no input arrives late.
struct Heartbeat {
    due: Instant,
    echoed: u64,
}

impl Heartbeat {
    fn new() -> Self {
        Self { due: Instant::now(), echoed: clock::now() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum HeartbeatMessage {
    Beat { at: u64 },
}

#[derive(Clone, Copy)]
enum Liveness {
    Heard(Instant),
    Pinged(Instant),
}

pub enum Received {
    Text(String),
    Binary(Vec<u8>),
}

impl Socket {
    /// Cancel-safe. A socket that the peer closed is an error like any other.
    pub async fn receive(&mut self) -> Result<Received> {
        loop {
            let (Liveness::Heard(since) | Liveness::Pinged(since)) = self.peer;
            let beat_due = self.heartbeat.as_ref().map(|heartbeat| heartbeat.due);
            let message = tokio::select! {
                biased;
                () = sleep_until(beat_due.unwrap_or(since)), if beat_due.is_some() => {
                    self.beat().await?;
                    continue;
                }
                message = self.inner.recv() => message,
                () = sleep_until(since + PEER_TIMEOUT) => {
                    let Liveness::Heard(_) = self.peer else { return Err(gone()) };
                    self.peer = Liveness::Pinged(Instant::now());
                    self.send(Message::Ping(Vec::new().into())).await?;
                    continue;
                }
            };
            self.peer = Liveness::Heard(Instant::now());
            self.check_heartbeat()?;
            match message.ok_or_else(gone)? {
                Ok(Message::Text(text)) => match (&mut self.heartbeat, serde_json::from_str(&text)) {
                    (Some(heartbeat), Ok(HeartbeatMessage::Beat { at })) => heartbeat.echoed = at,
                    _ => return Ok(Received::Text(text.as_str().into())),
                },
                Ok(Message::Binary(bytes)) => return Ok(Received::Binary(bytes.into())),
                Ok(_) => {}
                Err(error) => return Err(ErrorCode::Invalid.because(format!("bad WebSocket data: {error}"))),
            }
        }
    }

    async fn beat(&mut self) -> Result<()> {
        self.check_heartbeat()?;
        if let Some(heartbeat) = &mut self.heartbeat {
            heartbeat.due = Instant::now() + BEAT_INTERVAL;
        }
        self.send_json(&HeartbeatMessage::Beat { at: clock::now() }).await
    }

    fn check_heartbeat(&self) -> Result<()> {
        if self.heartbeat.as_ref().is_some_and(|heartbeat| clock::is_stale(heartbeat.echoed)) {
            Err(gone())
        } else {
            Ok(())
        }
    }

    pub async fn send_json(&mut self, message: &impl Serialize) -> Result<()> {
        let text =
            serde_json::to_string(message).map_err(|error| ErrorCode::Failed.because(error.to_string()))?;
        self.send(Message::text(text)).await
    }

    /// Returns once the kernel has the message, so at most one waits here for a peer that does not read.
    pub async fn send(&mut self, message: Message) -> Result<()> {
        timeout(PEER_TIMEOUT, self.inner.send(message)).await.ok().and_then(Result::ok).ok_or_else(gone)
    }

    /// Closes the socket, after sending the error if there is one.
    pub async fn close(mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            if error == gone() {
                return;
            }
            let _ = self.send_json(&serde_json::json!({ "type": "error", "error": error })).await;
        }
        let _ = self.send(Message::Close(None)).await;
    }
}

pub fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        ErrorCode::Invalid.because(format!("a text message must be JSON with a known \"type\": {error}"))
    })
}

fn gone() -> Error {
    ErrorCode::Failed.because("the WebSocket's peer is gone")
}
