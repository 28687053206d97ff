//! Accepting connections, and putting the socket file back when someone has deleted it.

use std::cell::Cell;
use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Duration;

use interprocess::local_socket::traits::tokio::Listener as _;
use interprocess::os::unix::uds_local_socket::tokio::Listener;
use tokio::net::UnixStream;

use super::{Server, connection};
use crate::{limits, socket};

/// `claim` is what the keeper holds under [`socket::KEY`].
pub(super) async fn listen(server: Rc<Server>, mut claim: Vec<Rc<OwnedFd>>) -> io::Result<()> {
    let listener_on =
        |held: Option<&Rc<OwnedFd>>| Listener::try_from(held.ok_or(io::ErrorKind::NotFound)?.try_clone()?);
    let (mut listener, recovery_socket) = (listener_on(claim.first())?, listener_on(claim.get(2)).ok());
    let open = Rc::new(Cell::new(0));
    for number in 1.. {
        tokio::select! {
            (stream, pid) = accept(Some(&listener)) => {
                let (server, open) = (server.clone(), open.clone());
                crate::task::spawn(async move {
                    let over_limit = open.replace(open.get() + 1) >= limits::CONNECTIONS;
                    connection::serve(server, stream, pid, number, over_limit).await;
                    open.set(open.get() - 1);
                });
            }
            // A client that found no socket file calls here. Dropping its connection tells it to try again.
            _client = accept(recovery_socket.as_ref()) => match restore_socket(&server, &mut claim) {
                Ok(()) => listener = listener_on(claim.first())?,
                Err(error) => tracing::warn!("cannot put the socket back: {error}"),
            },
        }
    }
    Ok(())
}

fn restore_socket(server: &Server, claim: &mut [Rc<OwnedFd>]) -> io::Result<()> {
    let home = &server.shared.home;
    let answers = home.with_socket_address(|path| std::os::unix::net::UnixStream::connect(path)).is_ok();
    let [listener, lock, ..] = claim else { return Ok(()) };
    if answers || !server.shutdown.is_serving() {
        return Ok(());
    }
    socket::prepare(home).map_err(io::Error::other)?;
    if let Some(fresh) = socket::lock(home)? {
        *lock = Rc::new(fresh);
    }
    *listener = Rc::new(socket::listen(home)?);
    server.shared.keeper.hold(socket::KEY, Vec::new(), claim.to_vec());
    tracing::info!("the socket file was gone, and is back");
    Ok(())
}

/// The next connection from this same user, with the process that made it.
async fn accept(listener: Option<&Listener>) -> (UnixStream, u32) {
    let Some(listener) = listener else { return std::future::pending().await };
    loop {
        match listener
            .accept()
            .await
            .map(UnixStream::from)
            .and_then(|stream| Ok((stream.peer_cred()?, stream)))
        {
            Ok((peer, stream)) if peer.uid() == rustix::process::geteuid().as_raw() => {
                return (stream, peer.pid().unwrap_or(0) as u32);
            }
            Ok((peer, _)) => tracing::debug!("refused a connection from uid {}", peer.uid()),
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
