//! The far end: joins standard input and output to the daemon's socket.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::thread;

use pterm_proto::frame::{self, CallId, ToDaemon};
use pterm_proto::home::Home;
use pterm_proto::peer::Caller;
use pterm_proto::{ErrorCode, Local, Result};
use tokio::sync::mpsc;

use super::{HEARTBEAT, HEARTBEAT_INTERVAL, greeting};

/// Returns once either side has hung up.
pub async fn proxy(binary: OsString, may_start: bool) -> Result<()> {
    let broken = |error: io::Error| ErrorCode::Failed.because(format!("cannot reach the client: {error}"));
    let daemon = connect(binary, may_start).await;
    let greeting = greeting::encode(daemon.as_ref().map(drop).map_err(Clone::clone));
    unbuffered(io::stdout()).and_then(|mut out| out.write_all(greeting.as_bytes())).map_err(broken)?;
    let caller = frame::encode(&(0 as CallId, ToDaemon::Caller(Caller::current())))?;
    relay(daemon?, caller).await.map_err(broken)
}

async fn connect(binary: OsString, may_start: bool) -> Result<UnixStream> {
    let local = Local::new(Home::locate()?, Some(binary));
    (local.connect(may_start).await?.into_std())
        .and_then(|socket| socket.set_nonblocking(false).map(|()| socket))
        .map_err(|error| ErrorCode::Failed.because(format!("cannot use the daemon's socket: {error}")))
}

/// Copies both ways on plain threads, because a runtime cannot shut down while it reads standard input.
async fn relay(mut from_daemon: UnixStream, caller: Vec<u8>) -> io::Result<()> {
    let mut to_daemon = from_daemon.try_clone()?;
    let (mut input, mut output) = (unbuffered(io::stdin())?, unbuffered(io::stdout())?);
    let (input_ended, mut either_ended) = mpsc::channel(2);
    let output_ended = input_ended.clone();
    thread::Builder::new().spawn(move || {
        // If the daemon hung up, its last replies must still be copied, so the other thread reports that.
        if forward(&mut input, &mut to_daemon, &caller).is_ok() {
            let _ = input_ended.try_send(());
        }
    })?;
    thread::Builder::new().spawn(move || {
        let _ = copy(&mut from_daemon, &mut output);
        let _ = output_ended.try_send(());
    })?;
    let mut heartbeat = unbuffered(io::stderr())?;
    thread::Builder::new().spawn(move || {
        while heartbeat.write_all(format!("\n{HEARTBEAT}\n").as_bytes()).is_ok() {
            thread::sleep(HEARTBEAT_INTERVAL);
        }
    })?;
    either_ended.recv().await;
    Ok(())
}

/// Passes on the client's hello, then this side's `caller`, so that programs get this machine's
/// environment, then all the rest. Fails only where the daemon does not take it.
fn forward(client: &mut File, daemon: &mut UnixStream, caller: &[u8]) -> io::Result<()> {
    let mut length = [0; 4];
    if client.read_exact(&mut length).is_err() {
        return Ok(());
    }
    daemon.write_all(&length)?;
    copy(&mut client.take(u32::from_le_bytes(length).into()), daemon)?;
    daemon.write_all(caller)?;
    copy(client, daemon)
}

/// Copies until `source` ends or breaks. `io::copy` would splice, and a splice that waits on a socket
/// keeps the pipe's reader from what is already in it.
fn copy(source: &mut impl Read, sink: &mut impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match source.read(&mut buffer) {
            Ok(length @ 1..) => sink.write_all(&buffer[..length])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return Ok(()),
        }
    }
}

fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}
