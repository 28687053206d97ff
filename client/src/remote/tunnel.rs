//! One ssh process, from its start to its end.

use std::io::{self, IsTerminal, Write};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{self, SigHandler, SigSet, Signal};
use nix::unistd::{Pid, setsid};
use pterm_proto::Result;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{sleep, timeout};

use super::stderr::{SshStderr, StderrLine};
use super::{HEARTBEAT_INTERVAL, greeting};

pub const BUFFER_BYTES: usize = 64 << 10;
const SILENCE_TIMEOUT: Duration = HEARTBEAT_INTERVAL.saturating_mul(4);
/// How long ssh gets to exit by itself.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Whether ssh may ask for a password or a confirmation on the terminal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompts {
    Allowed,
    Never,
}

/// How a link ended.
#[derive(PartialEq, Eq)]
pub enum LinkEnd {
    Closed,
    Silent,
}

pub struct Tunnel {
    /// Ends ssh if this process dies before the proxy's greeting arrives.
    guard: Option<KillGuard>,
    ssh: Child,
    stdout: BufReader<ChildStdout>,
    pub stderr: SshStderr,
}

impl Tunnel {
    /// Starts ssh. Once connected, it exits when the returned input closes. It is not killed when this
    /// process exits, because it may still have frames to send.
    pub fn start(mut command: Command, prompts: Prompts) -> io::Result<(Self, ChildStdin)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[allow(unsafe_code)]
        // SAFETY: between fork and exec, the closure only makes async-signal-safe system calls.
        unsafe {
            command.pre_exec(move || {
                // Ctrl-C is for the remote command, so the link must outlive it. Shells unblock the
                // signal and ssh's multiplexing client handles it, so neither measure does alone.
                signal::signal(Signal::SIGINT, SigHandler::SigIgn)?;
                SigSet::from(Signal::SIGINT).thread_block()?;
                // Without a terminal, not even a jump host's ssh can write over the screen.
                if prompts == Prompts::Never {
                    setsid()?;
                }
                Ok(())
            });
        }
        let mut ssh = command.spawn()?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let guard = ssh.id().and_then(|pid| KillGuard::spawn(pid).ok());
        let (stdout, stderr) = (BufReader::with_capacity(BUFFER_BYTES, stdout), SshStderr::new(stderr));
        Ok((Self { guard, ssh, stdout, stderr }, stdin))
    }

    /// The proxy's greeting, or `None` if ssh ends without one.
    pub async fn greeting(&mut self, prompts: Prompts) -> Option<Result<()>> {
        let listen = async {
            let _ = timeout(Duration::from_secs(1), read_to_end(&mut self.stderr)).await;
            // A slow start may be ssh asking the person to touch a key or to open a link.
            let shown = prompts == Prompts::Allowed && io::stderr().is_terminal();
            loop {
                if shown {
                    self.stderr.take().for_each(|line| drop(writeln!(io::stderr(), "{line}")));
                }
                if self.stderr.read_line().await.is_none() {
                    return std::future::pending().await;
                }
            }
        };
        tokio::select! {
            biased;
            greeting = greeting::receive(&mut self.stdout) => greeting,
            never = listen => never,
        }
    }

    /// Stops guarding ssh, which from now on exits when its input closes.
    pub async fn disarm_guard(&mut self) {
        if let Some(guard) = self.guard.take() {
            guard.disarm().await;
        }
    }

    /// Passes the daemon's bytes to `client`. Time spent waiting for `client` is no sign of a dead link.
    pub async fn relay(&mut self, client: &mut DuplexStream) -> LinkEnd {
        // An rc file may have sent the proxy's standard error elsewhere.
        let mut has_heartbeat = false;
        loop {
            tokio::select! {
                biased;
                bytes = self.stdout.fill_buf() => match bytes {
                    Ok(bytes @ [_, ..]) if client.write_all(bytes).await.is_ok() => {
                        let length = bytes.len();
                        self.stdout.consume(length);
                    }
                    _ => return LinkEnd::Closed,
                },
                Some(line) = self.stderr.read_line() => has_heartbeat |= matches!(line, StderrLine::Heartbeat),
                () = sleep(SILENCE_TIMEOUT), if has_heartbeat => return LinkEnd::Silent,
            }
        }
    }

    /// Waits briefly for ssh to exit, then kills it. Returns its status if it exited by itself.
    pub async fn finish(&mut self) -> Option<ExitStatus> {
        self.disarm_guard().await;
        let status = timeout(EXIT_TIMEOUT, self.ssh.wait()).await.ok().and_then(io::Result::ok);
        if let Some(pid) = self.ssh.id() {
            // This lets ssh put the terminal back and end its `ProxyCommand`.
            let _ = signal::kill(Pid::from_raw(pid.cast_signed()), Signal::SIGTERM);
            if timeout(EXIT_TIMEOUT, self.ssh.wait()).await.is_err() {
                let _ = self.ssh.kill().await;
            }
        }
        // A `ControlPersist` master may keep the stream open.
        let _ = timeout(Duration::from_millis(100), read_to_end(&mut self.stderr)).await;
        status
    }
}

async fn read_to_end(stderr: &mut SshStderr) {
    while stderr.read_line().await.is_some() {}
}

/// Kills ssh when the guard is dropped, or when this process dies. An ssh that is still connecting
/// or prompting does not read its input, and so would never notice.
struct KillGuard(Child);

impl KillGuard {
    fn spawn(ssh: u32) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(format!("read _ || kill {ssh}")).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    async fn disarm(mut self) {
        if let Some(input) = &mut self.0.stdin {
            let _ = input.write_all(b"\n").await;
        }
    }
}
