//! Starting a program without waiting for its exec, which may hang on a user's directory or `PATH`.

use std::convert::Infallible;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use pterm_proto::peer::RESOURCES;
use rustix::fs::Mode;
use rustix::io::Errno;
use rustix::process::{Rlimit, getrlimit, setrlimit};

use super::protocol::Exec;
use crate::sys::child;

/// A forked child that has yet to exec. It becomes readable once that has worked or failed.
pub struct PendingExec(PipeReader);

impl PendingExec {
    /// The exec's errno, if it failed. A successful exec closes the pipe with nothing written.
    pub fn error(mut self) -> Option<i32> {
        let mut errno = [0; 4];
        self.0.read_exact(&mut errno).ok().map(|()| i32::from_ne_bytes(errno))
    }
}

impl AsFd for PendingExec {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Forks the leader of a new Unix session, and returns its pid.
pub fn program(exec: Exec, streams: [OwnedFd; 3]) -> io::Result<(u32, PendingExec)> {
    let (reader, writer) = io::pipe()?;
    let pid = child::fork_detached(|| {
        let redirected = redirect(&streams);
        // A child that hangs must not hold other sessions' terminals and pipes open.
        let mut report = child::close_all_but(writer.as_fd());
        let Err(error) = redirected.and_then(|()| become_program(exec));
        let _ = report.write_all(&errno_of(&error).to_ne_bytes());
    })?;
    Ok((pid, PendingExec(reader)))
}

pub fn errno_of(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error())
}

fn redirect([stdin, stdout, stderr]: &[OwnedFd; 3]) -> io::Result<()> {
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    Ok(rustix::stdio::dup2_stderr(stderr)?)
}

fn become_program(exec: Exec) -> io::Result<Infallible> {
    let Exec { program, arg0, args, env, cwd, umask, limits, terminal } = exec;
    let mut command = Command::new(program);
    command.arg0(arg0).args(args).env_clear().envs(env).current_dir(cwd);
    if terminal {
        rustix::process::ioctl_tiocsctty(rustix::stdio::stdout())?;
    }
    rustix::process::umask(Mode::from_raw_mode(umask as _));
    // The limits come last, so that a small one on memory cannot fail the steps before the exec.
    child::before_exec(&mut command, move || {
        for (&resource, &(current, maximum)) in RESOURCES.iter().zip(&limits) {
            // A hard limit above the keeper's own cannot be had; the nearest one will do.
            if setrlimit(resource, Rlimit { current, maximum }).is_err() {
                let maximum = getrlimit(resource).maximum;
                let current = [current, maximum].into_iter().flatten().min();
                let _ = setrlimit(resource, Rlimit { current, maximum });
            }
        }
        Ok(())
    });
    Err(command.exec())
}
