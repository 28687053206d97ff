//! Splits a socket into halves that cause no needless wake-ups.
//!
//! tokio's own stream always listens for room to write, and the kernel reports room each time the
//! peer reads. That doubles the wake-ups in a key's echo. This listens only while the socket is full.

use std::io;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::net::{SendFlags, Shutdown};
use tokio::io::AsyncWrite;
use tokio::net::UnixStream;
// These are the types by which tokio watches any descriptor in one direction.
pub use tokio::net::unix::pipe::Receiver as Reader;
use tokio::net::unix::pipe::Sender;

/// macOS lacks the flag. There a program must ignore SIGPIPE, as Rust programs do by default.
#[cfg(target_os = "linux")]
const NO_SIGPIPE: SendFlags = SendFlags::NOSIGNAL;
#[cfg(not(target_os = "linux"))]
const NO_SIGPIPE: SendFlags = SendFlags::empty();

pub struct Writer {
    socket: OwnedFd,
    while_full: Option<Sender>,
}

pub fn split(stream: UnixStream) -> io::Result<(Reader, Writer)> {
    let socket = OwnedFd::from(stream.into_std()?);
    Ok((Reader::from_owned_fd_unchecked(socket.try_clone()?)?, Writer { socket, while_full: None }))
}

impl AsyncWrite for Writer {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        loop {
            if let Some(watch) = &self.while_full {
                ready!(watch.poll_write_ready(context))?;
                self.while_full = None;
            }
            match rustix::net::send(&self.socket, bytes, NO_SIGPIPE) {
                Err(rustix::io::Errno::AGAIN) => {
                    self.while_full = Some(Sender::from_owned_fd_unchecked(self.socket.try_clone()?)?);
                }
                sent => return Poll::Ready(Ok(sent?)),
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(rustix::net::shutdown(&self.socket, Shutdown::Write)?))
    }
}
