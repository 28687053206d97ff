//! The keeper: parent of every program and of the daemon, and holder of a copy of each descriptor.
//!
//! It parses no output, serves no client and touches no user's path, so little can crash or block it.
//! When the daemon ends without saying stop, the keeper starts the installed binary and hands everything back.

mod backoff;
mod binary;
#[cfg(test)]
mod golden;
mod link;
mod main_loop;
mod programs;
mod protocol;
mod spawn;
mod stops;

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

pub use binary::{check_installed, installed_binary, spawn_role};
pub use link::{Child, HeldEntry, KeeperLink};
pub use main_loop::{KeeperMode, run};
use protocol::{Entry, KeeperOrder, Outgoing};
pub use protocol::{Exec, Exit};
pub use stops::note_signal;

/// Asks the keeper at the other end of `control` to hold `descriptors`.
pub fn hold(control: &UnixStream, key: &str, descriptors: Vec<OwnedFd>) -> io::Result<()> {
    Outgoing::new(&KeeperOrder::Hold(Entry::named(key)), descriptors)?.send(control)
}

/// Tells a keeper that the launcher's hang-up is no crash.
pub fn finish_launch(control: UnixStream) -> io::Result<()> {
    Outgoing::<OwnedFd>::new(&KeeperOrder::Restart, Vec::new())?.send(control)
}
