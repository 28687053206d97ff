//! Waiting until a descriptor that has other owners too can be read or written.

use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

#[allow(unsafe_code)]
pub fn watch(descriptor: Rc<OwnedFd>, interest: Interest) -> io::Result<AsyncFd<Rc<OwnedFd>>> {
    // SAFETY: it stays open and keeps its number for as long as the `AsyncFd` holds its share.
    Ok(unsafe { AsyncFd::register_with_interest(descriptor, interest) }?)
}
