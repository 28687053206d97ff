//! Starting processes: programs, and pterm's own.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use pterm_proto::home::Home;
use pterm_proto::peer::RESOURCES;
use rustix::fs::Mode;
use rustix::process::{Rlimit, getrlimit, setrlimit};

use super::protocol::Exec;
use crate::sys::child;

/// Starts a program as the leader of a new Unix session, and returns its pid.
pub fn program(exec: Exec, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<u32> {
    let Exec { program, arg0, args, env, cwd, umask, limits, terminal } = exec;
    let mut command = Command::new(program);
    command.arg0(arg0).args(args).env_clear().envs(env).current_dir(cwd);
    command.stdin(stdin).stdout(stdout).stderr(stderr);
    child::detach(&mut command, move || {
        if terminal {
            rustix::process::ioctl_tiocsctty(rustix::stdio::stdout())?;
        }
        rustix::process::umask(Mode::from_raw_mode(umask));
        for (resource, &(current, maximum)) in RESOURCES.into_iter().zip(&limits) {
            // A hard limit above the keeper's own cannot be had; the nearest one will do.
            if setrlimit(resource, Rlimit { current, maximum }).is_err() {
                let maximum = getrlimit(resource).maximum;
                let current = [current, maximum].into_iter().flatten().min();
                let _ = setrlimit(resource, Rlimit { current, maximum });
            }
        }
        Ok(())
    });
    Ok(command.spawn()?.id())
}

/// The path of the installed binary, which after an upgrade is no longer the one that runs.
pub fn installed_binary() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?.into_os_string();
    Ok(OsString::from_vec(path.as_bytes().strip_suffix(b" (deleted)").unwrap_or(path.as_bytes()).to_vec())
        .into())
}

/// Starts the keeper or the daemon, with a control socket as its standard input.
///
/// Where the installed binary is gone, the running one stands in.
pub fn spawn_role(role: &str, home: &Home, prepare: impl Fn(&mut Command)) -> io::Result<(u32, UnixStream)> {
    let installed =
        std::env::var_os(super::BINARY_VAR).map_or_else(installed_binary, |path| Ok(path.into()))?;
    let start = |binary: &std::path::Path| {
        let (near, far) = UnixStream::pair()?;
        let mut command = Command::new(binary);
        command.arg0(&installed).arg(role).current_dir("/").stdin(OwnedFd::from(far)).stdout(Stdio::null());
        prepare(&mut command);
        // In `/`, a relative path would name another home.
        command.env(super::BINARY_VAR, &installed).envs(home.custom.then_some(("PTERM_HOME", &home.runtime)));
        child::detach(&mut command, || Ok(()));
        io::Result::Ok((command.spawn()?.id(), near))
    };
    start(&installed).or_else(|_| start(child::RUNNING_BINARY.as_ref()))
}
