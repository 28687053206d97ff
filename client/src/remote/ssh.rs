//! The near end: what to tell ssh, and what its failures mean.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pterm_proto::compact;
use pterm_proto::{Dial, Dialing, Error, ErrorCode, Result, Transport};
use tokio::process::Command;
use tokio::time::timeout;

use super::tunnel::{BUFFER_BYTES, LinkEnd, Prompts, Tunnel};

/// The user's config may be meant for logins: a terminal, a command of its own, forwarded ports.
const OPTIONS: [&str; 6] = [
    "RequestTTY=no",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
];

/// Where the remote `pterm` may be. A command that ssh runs often misses the login's `PATH`.
const REMOTE_PATHS: &str = r#"pterm "$HOME/.cargo/bin/pterm" "$HOME/.local/bin/pterm""#;
const NOT_INSTALLED: i32 = 127;
const SSH_FAILED: i32 = 255;

/// How long a try to reconnect may take. The first connection has no limit, as a person may be typing.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Ssh {
    host: String,
    program: OsString,
    arguments: Vec<OsString>,
    history: Arc<Mutex<LinkHistory>>,
}

/// How earlier connections went, which decides the options for the next one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LinkHistory {
    NeverConnected,
    /// A reconnect must not prompt, because attach may have drawn its screen by now.
    Connected,
    /// A reconnect must also bypass `ControlMaster`, whose shared connection may be dead.
    WentSilent,
}

impl Ssh {
    pub fn new(host: &str) -> Result<Self> {
        let is_odd = |c: char| c.is_whitespace() || c.is_control();
        if host.is_empty() || host.starts_with('-') || host.contains("@-") || host.contains(is_odd) {
            return Err(ErrorCode::Invalid.because(format!(
                "invalid host {host:?}: give [USER@]HOST or ssh://[USER@]HOST:PORT, \
                 and put ssh's options in ~/.ssh/config or PTERM_SSH"
            )));
        }
        let line = std::env::var_os("PTERM_SSH").filter(|line| !line.is_empty()).unwrap_or("ssh".into());
        let mut words = shlex::bytes::split(line.as_bytes()).into_iter().flatten().map(OsString::from_vec);
        let program = words.next().ok_or_else(|| {
            ErrorCode::Invalid.because(format!("PTERM_SSH={line:?} is not a command: check its quotes"))
        })?;
        let history = Arc::new(Mutex::new(LinkHistory::NeverConnected));
        Ok(Self { host: host.into(), program, arguments: words.collect(), history })
    }

    async fn connect(&self, may_start: bool) -> Result<Transport> {
        let history = *self.history.lock().unwrap_or_else(PoisonError::into_inner);
        let (prompts, limit) = match history {
            LinkHistory::NeverConnected => (Prompts::Allowed, Duration::MAX),
            _ => (Prompts::Never, RECONNECT_TIMEOUT),
        };
        let (mut tunnel, input) =
            Tunnel::start(self.command(history, may_start), prompts).map_err(|error| {
                let program = self.program.display();
                ErrorCode::Failed
                    .because(format!("cannot run {program}: {error}: install OpenSSH or set PTERM_SSH"))
            })?;
        let greeting = timeout(limit, tunnel.greeting(prompts)).await.inspect_err(|_| {
            remember(&self.history, LinkHistory::WentSilent);
        });
        let Ok(Some(Ok(()))) = greeting else {
            drop(input);
            let status = tunnel.finish().await.and_then(|status| status.code());
            return Err(match greeting {
                Ok(Some(Err(error))) => error.code.because(format!("{}: {error}", self.host)),
                _ => self.explain(&tunnel, status, history),
            });
        };
        tunnel.disarm_guard().await;
        if history == LinkHistory::NeverConnected {
            remember(&self.history, LinkHistory::Connected);
        }

        let (reader, mut to_reader) = tokio::io::duplex(BUFFER_BYTES);
        let history = self.history.clone();
        compact::spawn(async move {
            if tunnel.relay(&mut to_reader).await == LinkEnd::Silent {
                remember(&history, LinkHistory::WentSilent);
            }
            drop(to_reader);
            tunnel.finish().await;
        });
        Ok(Transport { reader: Box::new(reader), writer: Box::new(input), caller: None })
    }

    /// For each option ssh takes the first value, so those in `PTERM_SSH` win.
    fn command(&self, history: LinkHistory, may_start: bool) -> Command {
        let more: &[&str] = match history {
            LinkHistory::NeverConnected => &[],
            LinkHistory::Connected => &["BatchMode=yes"],
            LinkHistory::WentSilent => &["BatchMode=yes", "ControlPath=none"],
        };
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).args(OPTIONS.iter().chain(more).flat_map(|option| ["-o", option]));
        // The login shell may be fish or csh, which agree with sh on little but single quotes.
        let flag = if may_start { "" } else { " --no-start" };
        command.arg("--").arg(&self.host).arg(format!(
            r#"exec sh -c 'for p in {REMOTE_PATHS}; do command -v "$p" >/dev/null && exec "$p" proxy{flag}; done; exit {NOT_INSTALLED}'"#
        ));
        command
    }

    /// Why ssh ended with no greeting from the proxy.
    fn explain(&self, tunnel: &Tunnel, status: Option<i32>, history: LinkHistory) -> Error {
        let (host, reason) = (&self.host, tunnel.stderr.last());
        let cause = reason.map_or_else(String::new, |reason| format!(": {reason}"));
        let is_refused = tunnel.stderr.reports_refusal();
        match (status, history) {
            (Some(NOT_INSTALLED), _) => ErrorCode::Failed.because(format!(
                "pterm is not installed on {host}: put it on the PATH that ssh gives commands there, \
                 or in ~/.cargo/bin or ~/.local/bin"
            )),
            (Some(SSH_FAILED) | None, LinkHistory::NeverConnected) => {
                let code = if is_refused { ErrorCode::Denied } else { ErrorCode::Failed };
                code.because(format!("cannot connect to {host}{cause} (check that `ssh {host}` works)"))
            }
            (Some(SSH_FAILED), _) if is_refused => ErrorCode::Denied.because(format!(
                "cannot reconnect to {host} without a prompt{cause} (run the command again)"
            )),
            (Some(status), LinkHistory::NeverConnected) => ErrorCode::Failed.because(format!(
                "pterm on {host} exited with status {status}{cause} (check `ssh {host} pterm --version`; \
                 PuTTY also has a program of that name)"
            )),
            _ => ErrorCode::Interrupted.because(format!("lost the link to {host}{cause}")),
        }
    }
}

impl Dial for Ssh {
    fn dial(&self, may_start: bool) -> Dialing<'_> {
        Box::pin(self.connect(may_start))
    }
}

fn remember(history: &Mutex<LinkHistory>, latest: LinkHistory) {
    *history.lock().unwrap_or_else(PoisonError::into_inner) = latest;
}
