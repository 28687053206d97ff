//! One connection: a task that writes frames, and one that routes those it reads to their calls.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;

use super::{Dial, connection_broke};
use crate::compact;
use crate::frame::{self, CallId, Frames, Hello, ToClient, ToDaemon};
use crate::peer::Identity;
use crate::request::Request;
use crate::{ErrorCode, Result};

/// How many frames may wait to be written, and to be taken by one call.
const BACKLOG: usize = 16;

/// A frame, and who wants to know when it is written.
type QueuedFrame = (Vec<u8>, Option<oneshot::Sender<()>>);

pub struct Multiplexer {
    /// The revision in the daemon's hello.
    pub revision: u32,
    outgoing: mpsc::Sender<QueuedFrame>,
    calls: OpenCalls,
    last_id: AtomicU64,
    reader: AbortHandle,
}

/// The open calls, or `None` once the connection has broken.
#[derive(Clone)]
struct OpenCalls(Arc<Mutex<Option<ReplyQueues>>>);

type ReplyQueues = HashMap<CallId, mpsc::Sender<ToClient>>;

impl OpenCalls {
    fn lock(&self) -> MutexGuard<'_, Option<ReplyQueues>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Multiplexer {
    /// Returns only after the daemon's hello, so that no request goes to a daemon that is on its way out.
    pub async fn open(dialer: &dyn Dial, identity: &Identity, may_start: bool) -> Result<Self> {
        let mut transport = dialer.dial(may_start).await?;
        let mut opening = frame::encode(&Hello::current())?;
        opening.extend(frame::encode(&(0 as CallId, ToDaemon::Identity(identity.clone())))?);
        if let Some(caller) = transport.caller {
            opening.extend(frame::encode(&(0 as CallId, ToDaemon::Caller(caller)))?);
        }
        let gone = || ErrorCode::Interrupted.because("the daemon closed the connection: see its log");
        transport.writer.write_all(&opening).await.map_err(|_| gone())?;

        let mut frames = Frames::new(transport.reader);
        let greeting = frames.next().await?.ok_or_else(gone)?;
        let Hello { revision, .. } = Hello::decode(greeting)
            .ok_or_else(|| ErrorCode::Failed.because("what answers on the socket is not pterm"))?;

        let calls = OpenCalls(Arc::new(Mutex::new(Some(HashMap::new()))));
        let (outgoing, queue) = mpsc::channel(BACKLOG);
        compact::spawn(write_frames(transport.writer, queue));
        let reader = compact::spawn(route_frames(frames, calls.clone())).abort_handle();
        Ok(Self { revision, outgoing, calls, last_id: AtomicU64::new(0), reader })
    }

    pub fn is_open(&self) -> bool {
        self.calls.lock().is_some() && !self.outgoing.is_closed()
    }

    /// Starts a call. On a broken connection its frames just end.
    pub async fn begin(&self, request: Request) -> Result<(CallId, mpsc::Receiver<ToClient>)> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let frame = frame::encode(&(id, ToDaemon::Request(Box::new(request))))?;
        let (queue, frames) = mpsc::channel(BACKLOG);
        if let Ok(room) = self.outgoing.reserve().await
            && let Some(calls) = self.calls.lock().as_mut()
        {
            calls.insert(id, queue);
            room.send((frame, None));
        }
        Ok((id, frames))
    }

    pub async fn send(&self, id: CallId, message: &ToDaemon) -> Result<()> {
        self.outgoing.send((frame::encode(&(id, message))?, None)).await.map_err(|_| connection_broke())
    }

    /// For a message that must be out before this process may exit.
    pub async fn send_and_flush(&self, id: CallId, message: &ToDaemon) -> Result<()> {
        let (written, was_written) = oneshot::channel();
        self.outgoing
            .send((frame::encode(&(id, message))?, Some(written)))
            .await
            .map_err(|_| connection_broke())?;
        was_written.await.map_err(|_| connection_broke())
    }

    pub fn cancel(&self, id: CallId) {
        if let Some(calls) = self.calls.lock().as_mut() {
            calls.remove(&id);
        }
        if let (Ok(frame), Ok(runtime)) =
            (frame::encode(&(id, ToDaemon::Cancel)), tokio::runtime::Handle::try_current())
        {
            let outgoing = self.outgoing.clone();
            runtime.spawn(async move { outgoing.send((frame, None)).await.is_ok() });
        }
    }
}

impl Drop for Multiplexer {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

async fn write_frames(mut writer: impl AsyncWrite + Unpin, mut queue: mpsc::Receiver<QueuedFrame>) {
    while let Some((frame, written)) = queue.recv().await {
        if writer.write_all(&frame).await.is_err() {
            return;
        }
        if let Some(written) = written {
            let _ = written.send(());
        }
    }
}

async fn route_frames(mut frames: Frames<impl AsyncRead + Unpin>, calls: OpenCalls) {
    while let Ok(Some(body)) = frames.next().await {
        let Some((id, message)) = frame::decode_call(body) else { break };
        let message = message.unwrap_or_else(|| {
            ToClient::Failure(
                ErrorCode::Unsupported.because("the daemon's reply is unreadable: upgrade this client"),
            )
        });
        let queue = calls.lock().as_mut().and_then(|calls| match message {
            ToClient::Part { .. } => calls.get(&id).cloned(),
            _ => calls.remove(&id),
        });
        if let Some(queue) = queue {
            let _ = queue.send(message).await;
        }
    }
    *calls.lock() = None;
}
