//! Shell commands that tmux runs outside any pane, and processes that outlive the command that starts them.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use pterm_proto::tmux::{self, Owner, Table};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::context::CommandContext;
use crate::error::{CommandError, Result};
use crate::state::{Spot, TmuxState};

/// Variables by which a process counts as part of a pane, and is ended with it.
const OF_THE_PANE: [&str; 2] = ["PTERM_SESSION", "PTERM_SESSION_ID"];

/// The variables that lead a job's `tmux` back to this set. `None` takes a variable away.
pub fn environment(
    cx: &CommandContext,
    state: &TmuxState,
    spot: Option<&Spot>,
) -> Vec<(String, Option<OsString>)> {
    let stored = state.table(Owner::Set, Table::Variables).map(|(name, value)| (name, value.text()));
    let own =
        spot.iter().flat_map(|spot| &spot.workspace().env).map(|(name, value)| (&**name, value.as_deref()));
    let mut variables: Vec<_> =
        stored.chain(own).map(|(name, value)| (name.into(), value.map(Into::into))).collect();

    let (bin, path) = (tmux::bin_dir(&cx.daemon.home), state.variable("PATH").unwrap_or_default());
    let others = std::env::split_paths(&path).filter(|dir| *dir != bin);
    let path = std::env::join_paths([bin.clone()].into_iter().chain(others)).ok();
    let serial = spot.map_or(-1_i64, |spot| spot.workspace().serial.into());
    let socket = format!("{},{},{serial}", cx.daemon.socket_path().display(), state.daemon_pid);
    variables.extend([
        ("PATH".into(), path),
        (tmux::BIN_VARIABLE.into(), Some(bin.into())),
        ("TMUX".into(), Some(socket.into())),
        ("TMUX_PANE".into(), spot.map(|spot| format!("%{}", spot.pane().serial).into())),
    ]);
    variables
}

/// `sh -c script`, with no input and no output.
pub fn shell(cx: &CommandContext, state: &TmuxState, spot: Option<&Spot>, script: &str) -> Result<Command> {
    cx.require_local()?;
    let mut command = Command::new("/bin/sh");
    for (name, value) in environment(cx, state, spot) {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    for name in OF_THE_PANE {
        command.env_remove(name);
    }
    command.args(["-c", "--", script]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

pub fn failed(error: std::io::Error) -> CommandError {
    error!("failed to run command: {error}")
}

/// The status as a shell would give it.
pub fn exit_status(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

/// Runs one of the front end's commands in a process of its own, and returns once that has called
/// [`report_ready`] or has ended.
pub async fn detach(
    cx: &CommandContext,
    state: &TmuxState,
    spot: Option<&Spot>,
    argv: Vec<String>,
) -> Result<()> {
    // A shell starts it and exits, since the end of a pane takes along all whose parents are in the pane.
    let mut command = shell(cx, state, spot, "\"$0\" tmux \"$@\" &")?;
    command.arg(cx.require_local()?).arg("-S").arg(cx.daemon.socket_path()).args(argv).stdout(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    if let Some(mut stdout) = child.stdout.take() {
        stdout.read(&mut [0]).await.map_err(failed)?;
    }
    child.wait().await.map(drop).map_err(failed)
}

/// Frees a detached process from the terminal that started it, and lets its parent go on.
pub fn report_ready() {
    let _ = rustix::process::setsid();
    if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(null);
    }
}
