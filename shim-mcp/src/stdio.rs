//! MCP on standard input and output: one message a line.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use pterm_proto::peer::{Identity, Kind};
use pterm_proto::{Client, Dial, ErrorCode, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::task::{AbortHandle, JoinSet};

use crate::jsonrpc::{RpcCode, RpcError, RpcRequest, response};
use crate::{Exchange, McpServer};

const MAX_MESSAGE: u64 = 64 << 20;
const MAX_OPEN_REQUESTS: usize = 1024;
/// How long requests may take to finish once the input has ended.
const LAST_ANSWERS: Duration = Duration::from_secs(5);

/// The limits that the daemon holds an agent to.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub read_only: bool,
    pub scope: Option<String>,
}

/// Serves one client, until it closes either stream.
pub async fn serve_stdio(dialer: Arc<dyn Dial>, access: Access) -> Result<()> {
    let identity = Identity::default().kind(Kind::Agent).read_only(access.read_only).scope(access.scope);
    let server = McpServer::new(Client::new(dialer, identity), access.read_only);
    // With nobody to read their replies, calls must not finish, or the read mark would pass that output.
    let served = tokio::select! {
        served = serve(server) => served,
        _ = tokio::task::spawn_blocking(await_reader_gone) => Ok(()),
    };
    served.map_err(|cause| ErrorCode::Failed.because(format!("cannot serve this MCP client: {cause}")))
}

async fn serve(server: McpServer) -> io::Result<()> {
    let (mut input, mut requests) = (BufReader::new(input()), OpenRequests::default());
    let (mut line, mut is_skipping) = (Vec::new(), false);
    while (&mut input).take(MAX_MESSAGE).read_until(b'\n', &mut line).await? > 0 {
        let is_cut = line.len() as u64 == MAX_MESSAGE && !line.ends_with(b"\n");
        match RpcRequest::parse(&line) {
            _ if is_skipping => {}
            _ if is_cut => refuse(None, RpcCode::InvalidRequest.because("a message may have 64 MiB")),
            Ok(Some(request)) => requests.take(&server, request),
            // A wrapper script may put text of its own on this stream, which is no request to answer.
            Ok(None) | Err(RpcError { code: RpcCode::ParseError, .. }) => {}
            Err(error) => refuse(None, error),
        }
        (line, is_skipping) = (Vec::new(), is_cut);
    }
    let finish = async { while requests.tasks.join_next().await.is_some() {} };
    let _ = tokio::time::timeout(LAST_ANSWERS, finish).await;
    Ok(())
}

/// A pipe is read on the runtime's own thread, which is quicker. Anything else needs another.
fn input() -> Box<dyn AsyncRead + Send + Unpin> {
    match io::stdin().as_fd().try_clone_to_owned().and_then(pipe::Receiver::from_owned_fd) {
        Ok(pipe) => Box::new(pipe),
        Err(_) => Box::new(tokio::io::stdin()),
    }
}

#[derive(Default)]
struct OpenRequests {
    tasks: JoinSet<()>,
    by_id: Vec<(Value, AbortHandle)>,
}

impl OpenRequests {
    fn take(&mut self, server: &McpServer, request: RpcRequest) {
        while self.tasks.try_join_next().is_some() {}
        self.by_id.retain(|(_, task)| !task.is_finished());
        match request.id.clone() {
            Some(id) if self.by_id.len() >= MAX_OPEN_REQUESTS => {
                let problem = format!("{MAX_OPEN_REQUESTS} requests are open: wait for some, or cancel them");
                refuse(Some(&id), RpcCode::InternalError.because(problem));
            }
            Some(id) => {
                let mut exchange = Exchange::new(server.clone(), request);
                let task = self.tasks.spawn(async move {
                    while let Some(message) = exchange.next().await {
                        send(&message);
                    }
                });
                self.by_id.push((id, task));
            }
            None if request.method == "notifications/cancelled" => {
                let cancelled = self.by_id.iter().filter(|(id, _)| *id == request.params["requestId"]);
                cancelled.for_each(|(_, task)| task.abort());
            }
            None => {}
        }
    }
}

fn refuse(id: Option<&Value>, error: RpcError) {
    send(&response(id, Err(error)));
}

/// Blocks while the client does not read, which holds back further requests too.
fn send(message: &Value) {
    let line = format!("{message}\n");
    let (mut rest, stdout) = (line.as_bytes(), rustix::stdio::stdout());
    while !rest.is_empty() {
        match rustix::io::write(stdout, rest) {
            Ok(length) => rest = &rest[length..],
            // The client may have left its end of the stream non-blocking.
            Err(Errno::AGAIN | Errno::INTR) => drop(poll(&mut [PollFd::new(&stdout, PollFlags::OUT)], None)),
            // `await_reader_gone` notices a client that has gone.
            Err(_) => return,
        }
    }
}

/// Blocks until the client closes standard output. A poll for no event returns only on an error or a hang-up.
fn await_reader_gone() {
    let mut output = [PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::empty())];
    let _ = rustix::io::retry_on_intr(|| poll(&mut output, None));
}
