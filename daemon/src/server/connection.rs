//! One client's connection: its hello, and the calls that it makes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::task::Poll;

use pterm_proto::frame::{self, CallId, Frames, Hello, ToClient, ToDaemon};
use pterm_proto::peer::Identity;
use pterm_proto::request::Request;
use pterm_proto::{Error, ErrorCode, Result, duplex, revision};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use super::{Peer, Server, ServerCall};
use crate::limits;

/// How many frames wait for a client before its calls have to.
const BACKLOG: usize = 8;

struct Connection {
    server: Rc<Server>,
    peer: Rc<Peer>,
    calls: Rc<RefCell<HashMap<CallId, Rc<ServerCall>>>>,
    outgoing: mpsc::Sender<Vec<u8>>,
    has_asked: bool,
}

pub(super) async fn serve(server: Rc<Server>, stream: UnixStream, pid: u32, number: u64, over_limit: bool) {
    let Ok((reader, mut writer)) = duplex::split(stream) else { return };
    let (outgoing, mut queue) = mpsc::channel::<Vec<u8>>(BACKLOG);
    crate::task::spawn(async move {
        while let Some(frame) = queue.recv().await
            && writer.write_all(&frame).await.is_ok()
        {}
    });
    let peer = Peer {
        pid,
        connection: number,
        revision: revision::FIRST,
        identity: Identity::default(),
        caller: Rc::default(),
    };
    let mut connection =
        Connection { server, peer: Rc::new(peer), calls: Rc::default(), outgoing, has_asked: false };
    if let Err(error) = connection.serve(Frames::new(reader), over_limit).await {
        tracing::debug!("closing the connection of process {pid}: {error}");
        connection.fail(0, error).await;
    }
    connection.calls.take().values().for_each(|call| call.cancel());
}

impl Connection {
    async fn serve(&mut self, mut frames: Frames<duplex::Reader>, over_limit: bool) -> Result<()> {
        let garbage = || ErrorCode::Invalid.because("that is not a pterm frame: see pterm-protocol(7)");
        let _ = self.outgoing.send(frame::encode(&Hello::current())?).await;
        let Some(hello) = frames.next().await? else { return Ok(()) };
        Rc::make_mut(&mut self.peer).revision = Hello::decode(hello).ok_or_else(garbage)?.revision;
        while let Some(body) = frames.next().await? {
            match frame::decode_call(body).ok_or_else(garbage)? {
                (id, Some(ToDaemon::Request(_))) if over_limit => {
                    let limit = limits::CONNECTIONS;
                    self.fail(
                        id,
                        ErrorCode::Limit.because(format!("{limit} clients are connected: close some")),
                    )
                    .await;
                }
                (id, Some(message)) => self.take(id, message).await,
                // Going on without, say, a limit that the client asked for would be wrong.
                (0, None) => return Err(too_new()),
                (id, None) => self.fail(id, too_new()).await,
            }
        }
        Ok(())
    }

    async fn take(&mut self, id: CallId, message: ToDaemon) {
        let call = self.calls.borrow().get(&id).cloned();
        match (message, call) {
            (ToDaemon::Identity(identity), _) if !self.has_asked => {
                Rc::make_mut(&mut self.peer).identity = identity
            }
            (ToDaemon::Caller(caller), _) => Rc::make_mut(&mut self.peer).caller = Rc::new(caller),
            (ToDaemon::Request(request), None) => self.begin(id, *request).await,
            (ToDaemon::Feed(feed), Some(call)) => call.feed(feed),
            (message @ (ToDaemon::Delivered | ToDaemon::Cancel), Some(call)) => {
                if message == ToDaemon::Delivered {
                    call.delivered();
                }
                call.cancel();
                self.calls.borrow_mut().remove(&id);
            }
            _ => {}
        }
    }

    async fn begin(&mut self, id: CallId, request: Request) {
        self.has_asked = true;
        if self.calls.borrow().len() >= limits::CALLS {
            let limit = limits::CALLS;
            return self
                .fail(
                    id,
                    ErrorCode::Limit.because(format!("{limit} calls are open on this connection: end some")),
                )
                .await;
        }
        if !self.server.shutdown.is_serving() {
            // The client finds the connection closed, and asks the next daemon if it may.
            return;
        }
        let call = Rc::new(ServerCall::new(
            self.server.clone(),
            self.peer.clone(),
            id,
            request.timeout(),
            self.outgoing.clone(),
        ));
        self.calls.borrow_mut().insert(id, call.clone());
        let calls = self.calls.clone();
        let mut task = Box::pin(async move {
            let outcome = (call.server.handler)(&call, request).await;
            if !call.answer(outcome).await {
                calls.borrow_mut().remove(&id);
            }
        });
        // Started here, so that requests take effect in the order they came, and before any feed.
        if std::future::poll_fn(|context| Poll::Ready(task.as_mut().poll(context))).await.is_pending() {
            crate::task::spawn(task);
        }
    }

    async fn fail(&self, id: CallId, error: Error) {
        if let Ok(frame) = frame::encode(&(id, ToClient::Failure(error))) {
            let _ = self.outgoing.send(frame).await;
        }
    }
}

fn too_new() -> Error {
    ErrorCode::Unsupported.because(format!(
        "the running daemon (version {}) does not know this request: `pterm daemon restart` loads the installed one",
        env!("CARGO_PKG_VERSION")
    ))
}
