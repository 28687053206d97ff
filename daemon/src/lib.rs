//! The keeper and the daemon inside the pterm binary. Nothing here is a public interface.

#![doc(hidden)]

mod clock;
mod ending;
mod hooks;
mod inbox;
mod keeper;
mod launch;
mod limits;
mod log;
mod offload;
mod readiness;
mod requests;
mod resume;
mod server;
mod session;
mod shell;
mod socket;
pub mod store;
mod sys;
mod task;
mod wait;
mod workspace;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

pub use keeper::installed_binary;
use launch::{LaunchMode, launch};
use pterm_proto::home::Home;
use pterm_proto::{ErrorCode, Result};
pub use sys::{anonymous_file, ignores_interrupts};

/// Starts the daemon unless one runs. In the foreground, this returns once it has stopped.
///
/// Call it before this process has threads or open files of its own.
pub fn start(foreground: bool) -> Result<()> {
    launch(if foreground { LaunchMode::Foreground } else { LaunchMode::Background })
}

/// Whether a process runs. A zombie does not, since in a container nobody may ever reap it.
pub fn is_running(pid: u32) -> bool {
    sys::ProcessId::find(pid).is_some_and(sys::ProcessId::is_alive)
}

/// The environment that process `pid` was started with.
pub fn environment_of(pid: u32) -> Option<BTreeMap<String, String>> {
    sys::ProcessId::find(pid).map(|process| process.environment())
}

/// Runs one of pterm's own background processes, where the command line names one. Call it first.
pub fn internal() -> Option<ExitCode> {
    sys::child::keep_exit_statuses();
    let outcome = match std::env::args_os().nth(1)?.to_str()? {
        pterm_proto::LAUNCH => launch(LaunchMode::OnDemand),
        sys::KEEPER => {
            in_background(|home, control| keeper::run(home, control, keeper::KeeperMode::Background))
        }
        sys::DAEMON => in_background(|home, control| {
            server::run(home, control, |call, request| Box::pin(requests::serve(call, request)))
        }),
        _ => return None,
    };
    Some(outcome.map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "pterm: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}

fn in_background(run: impl FnOnce(Home, UnixStream) -> io::Result<()>) -> Result<()> {
    let home = Home::locate()?;
    sys::name_this_process();
    log::start(&home);
    take_control()
        .and_then(|control| run(home, control))
        .map_err(|error| ErrorCode::Failed.because(error.to_string()))
}

/// Moves the control socket off standard input, where a child would inherit it.
fn take_control() -> io::Result<UnixStream> {
    let control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    control.peer_addr()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(control)
}
