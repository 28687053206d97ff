//! The daemon's claim on a home: its lock, its socket, and the recovery socket.

use std::fs::{self, Permissions, TryLockError};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use interprocess::local_socket::{GenericFilePath, ListenerNonblockingMode, ListenerOptions, Name, ToFsName};
use interprocess::os::unix::uds_local_socket::Listener;
use pterm_proto::home::Home;
use pterm_proto::{ErrorCode, Result};

use crate::store::private;

/// The keeper's key for the listener, the lock and the optional recovery socket, in that order.
pub const KEY: &str = "socket";

/// Makes the home's directories, and refuses any that is not this user's.
pub fn prepare(home: &Home) -> Result<()> {
    let failed = |dir: &Path, error: io::Error| {
        ErrorCode::Failed
            .because(format!("cannot use {}: {error}; PTERM_HOME names another place", dir.display()))
    };
    private::make_dir(&home.runtime).map_err(|error| failed(&home.runtime, error))?;
    home.check_owner()?;
    // The user chose PTERM_HOME and its mode. The socket and the state in it are private all the same.
    for dir in [&home.state, &home.runtime].into_iter().take(if home.custom { 1 } else { 2 }) {
        private::claim_dir(dir).map_err(|error| failed(dir, error))?;
    }
    Ok(())
}

/// The lock on the state directory, unless another daemon has it.
pub fn lock(home: &Home) -> io::Result<Option<OwnedFd>> {
    let file = private::file().open(home.state.join("lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file.into())),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Listens on a new socket file. Only the holder of the lock may.
pub fn listen(home: &Home) -> io::Result<OwnedFd> {
    let _ = fs::remove_file(home.socket());
    let listener = home.with_socket_address(|path| bind(path.to_fs_name::<GenericFilePath>()?))?;
    fs::set_permissions(home.socket(), Permissions::from_mode(0o600))?;
    Ok(listener)
}

/// Listens for clients that find the socket file deleted. Anyone can take this abstract name first.
pub fn recovery_socket(home: &Home) -> Option<OwnedFd> {
    crate::sys::listen_abstract(&home.tag())
}

fn bind(name: Name<'_>) -> io::Result<OwnedFd> {
    let options =
        ListenerOptions::new().name(name).reclaim_name(false).nonblocking(ListenerNonblockingMode::Both);
    options.create_sync_as::<Listener>().map(OwnedFd::from)
}

/// Tells clients why no daemon answers, so that they need not wait. The next daemon removes the note.
pub fn refuse_clients(home: &Home, listener: Option<&OwnedFd>, reason: &str) {
    let _ = fs::write(
        home.failure_file(),
        format!("{reason}; its programs wait, see {}", crate::log::path(home).display()),
    );
    while listener.is_some_and(|listener| rustix::net::accept(listener).is_ok()) {}
}
