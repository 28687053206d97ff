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

use super::complaints::{Complaints, Heard};
use super::{HEARTBEAT_EVERY, greeting};

pub const BUFFER: usize = 64 << 10;
const DEAD_AFTER: Duration = HEARTBEAT_EVERY.saturating_mul(4);
/// How long ssh gets to leave by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Whether ssh may turn to the person at the terminal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompts {
    Allowed,
    Never,
}

/// How a link ended.
#[derive(PartialEq, Eq)]
pub enum End {
    Closed,
    Silent,
}

pub struct Tunnel {
    /// Held until the proxy has greeted.
    undertaker: Option<Undertaker>,
    ssh: Child,
    stdout: BufReader<ChildStdout>,
    pub complaints: Complaints,
}

impl Tunnel {
    /// Once the link stands, ssh leaves when the returned input closes. It is not killed as this process
    /// exits, because it may still hold the last frames.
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
        let undertaker = ssh.id().and_then(|pid| Undertaker::hire(pid).ok());
        let (stdout, complaints) = (BufReader::with_capacity(BUFFER, stdout), Complaints::new(stderr));
        Ok((Self { undertaker, ssh, stdout, complaints }, stdin))
    }

    /// The proxy's greeting, or nothing where ssh ends without one.
    pub async fn greeting(&mut self, prompts: Prompts) -> Option<Result<()>> {
        let listen = async {
            let _ = timeout(Duration::from_secs(1), hear_all(&mut self.complaints)).await;
            // A slow start may be ssh asking the person to touch a key or to open a link.
            let shown = prompts == Prompts::Allowed && io::stderr().is_terminal();
            loop {
                if shown {
                    self.complaints.take().for_each(|line| drop(writeln!(io::stderr(), "{line}")));
                }
                if self.complaints.hear().await.is_none() {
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

    /// From here on, the end of its input is what ends ssh.
    pub async fn settle(&mut self) {
        if let Some(undertaker) = self.undertaker.take() {
            undertaker.dismiss().await;
        }
    }

    /// Passes the daemon's bytes to `client`. Time spent waiting for the client is not silence.
    pub async fn carry(&mut self, client: &mut DuplexStream) -> End {
        // An rc file may have sent the proxy's standard error elsewhere.
        let mut beating = false;
        loop {
            tokio::select! {
                biased;
                bytes = self.stdout.fill_buf() => match bytes {
                    Ok(bytes @ [_, ..]) if client.write_all(bytes).await.is_ok() => {
                        let length = bytes.len();
                        self.stdout.consume(length);
                    }
                    _ => return End::Closed,
                },
                Some(heard) = self.complaints.hear() => beating |= matches!(heard, Heard::Heartbeat),
                () = sleep(DEAD_AFTER), if beating => return End::Silent,
            }
        }
    }

    /// Waits a little for ssh to leave, then makes it. Returns its status if it left by itself.
    pub async fn finish(&mut self) -> Option<ExitStatus> {
        self.settle().await;
        let status = timeout(GRACE, self.ssh.wait()).await.ok().and_then(io::Result::ok);
        if let Some(pid) = self.ssh.id() {
            // This lets ssh put the terminal back and end its `ProxyCommand`.
            let _ = signal::kill(Pid::from_raw(pid.cast_signed()), Signal::SIGTERM);
            if timeout(GRACE, self.ssh.wait()).await.is_err() {
                let _ = self.ssh.kill().await;
            }
        }
        // A `ControlPersist` master may keep the stream open.
        let _ = timeout(Duration::from_millis(100), hear_all(&mut self.complaints)).await;
        status
    }
}

async fn hear_all(complaints: &mut Complaints) {
    while complaints.hear().await.is_some() {}
}

/// Ends ssh when it is dropped, or when this process dies in any way. An ssh that is still connecting
/// or prompting does not read its input, and so would never notice.
struct Undertaker(Child);

impl Undertaker {
    fn hire(ssh: u32) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(format!("read _ || kill {ssh}")).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    async fn dismiss(mut self) {
        if let Some(orders) = &mut self.0.stdin {
            let _ = orders.write_all(b"\n").await;
        }
    }
}
