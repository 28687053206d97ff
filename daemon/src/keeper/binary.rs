//! Which binary runs as the keeper and the daemon, and starting it.
//!
//! A restart loads the installed binary. An upgrade may have left one that cannot run, such as a
//! truncated file or a build for a newer libc, so a changed binary is tried out first.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use pterm_proto::home::Home;

use crate::sys::{self, child};

/// The variable through which the keeper and the daemon pass on the path of the installed binary.
const BINARY_VAR: &str = "PTERM_INSTALLED_BINARY";

/// How long a new binary has to print its version.
const TRIAL_TIMEOUT: Duration = Duration::from_secs(10);

/// The path of the installed binary, which after an upgrade is no longer the one that runs.
pub fn installed_binary() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?.into_os_string();
    let path = path.as_bytes().strip_suffix(b" (deleted)").unwrap_or(path.as_bytes());
    Ok(OsString::from_vec(path.to_vec()).into())
}

fn installed() -> io::Result<PathBuf> {
    std::env::var_os(BINARY_VAR).map_or_else(installed_binary, |path| Ok(path.into()))
}

/// Says why the installed binary cannot take the place of this process's. This blocks.
///
/// A binary that was removed is no obstacle, since the running one then stands in.
pub fn check_installed() -> Result<(), String> {
    check_against(sys::running_binary().as_deref())
}

fn check_against(running: Option<&Path>) -> Result<(), String> {
    let Ok(installed) = installed() else { return Ok(()) };
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    if running.is_some_and(|running| identity(&installed).is_none_or(|new| Some(new) == identity(running))) {
        return Ok(());
    }
    try_out(&installed).map_err(|cause| format!("the installed {} cannot run ({cause})", installed.display()))
}

fn try_out(binary: &Path) -> io::Result<()> {
    let (near, far) = UnixStream::pair()?;
    let mut command = Command::new(binary);
    command.arg("--version").stdin(Stdio::null());
    command.stdout(OwnedFd::from(far.try_clone()?)).stderr(OwnedFd::from(far));
    let mut trial = command.spawn()?;
    drop(command);
    near.set_read_timeout(Some(TRIAL_TIMEOUT))?;
    let mut said = Vec::new();
    let _ = near.take(4096).read_to_end(&mut said);
    let _ = trial.kill();
    let status = trial.wait()?;
    match String::from_utf8_lossy(&said).trim() {
        said if said.lines().any(|line| line.starts_with("pterm ")) => Ok(()),
        "" => Err(io::Error::other(format!("it printed no version; {status}"))),
        said => Err(io::Error::other(pterm_proto::text::printable(said).into_owned())),
    }
}

/// Starts a daemon from the installed binary. If that cannot run, it uses `last`, the binary of the daemon
/// before, and returns the reason too.
pub(super) fn spawn_daemon(
    home: &Home,
    last: Option<&OwnedFd>,
) -> io::Result<(u32, UnixStream, Option<String>)> {
    let last = last.and_then(|last| sys::descriptor_path(last.as_fd())).or_else(sys::running_binary);
    let problem = last.as_deref().and_then(|last| check_against(Some(last)).err());
    let start = |binary: &Path| spawn(binary, sys::DAEMON, home, |_| {});
    let (pid, control) = match last {
        Some(last) if problem.is_some() => start(&last),
        Some(last) => start(&installed()?).or_else(|_| start(&last)),
        None => start(&installed()?),
    }?;
    Ok((pid, control, problem))
}

/// Starts this process's own binary, which is known to run, in a hidden `role`.
pub fn spawn_role(role: &str, home: &Home, prepare: impl Fn(&mut Command)) -> io::Result<(u32, UnixStream)> {
    spawn(&sys::running_binary().map_or_else(installed, Ok)?, role, home, prepare)
}

/// The new process gets a control socket as its standard input.
fn spawn(
    binary: &Path,
    role: &str,
    home: &Home,
    prepare: impl Fn(&mut Command),
) -> io::Result<(u32, UnixStream)> {
    let (installed, (near, far)) = (installed()?, UnixStream::pair()?);
    let mut command = Command::new(binary);
    command.arg0(&installed).arg(role).current_dir("/").stdin(OwnedFd::from(far)).stdout(Stdio::null());
    prepare(&mut command);
    // In `/`, a relative path would name another home.
    command.env(BINARY_VAR, &installed).envs(home.custom.then_some(("PTERM_HOME", &home.runtime)));
    child::detach(&mut command);
    Ok((command.spawn()?.id(), near))
}
