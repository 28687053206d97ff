//! The flags that every command takes: which daemon it talks to, and in which form it answers.

use std::ffi::OsString;
use std::io::{IsTerminal, stdin};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pterm_config::{CommandCheck, Config};
use pterm_proto::home::Home;
use pterm_proto::intent::{Location, Target};
use pterm_proto::peer::{Identity, Kind};
use pterm_proto::{Client, Dial, ErrorCode, Local, Result, SessionId};
use serde::Serialize;

use crate::print;
use crate::remote::Ssh;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// Use the daemon on another machine, through ssh
    #[arg(long, global = true, value_hint = clap::ValueHint::Hostname)]
    pub host: Option<String>,
    /// Print the result, or the error, as JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[arg(skip)]
    attachment: Option<Attachment>,
    /// What checks the command lines that the config binds to keys.
    #[arg(skip)]
    pub command_check: Option<CommandCheck>,
}

/// The attached client that a command runs in, from a key or from the prompt.
struct Attachment {
    client: Client,
    /// The session that had the focus when the command was given.
    session: SessionId,
    output: print::Captured,
    /// The version of the overview that shows all that the command has changed.
    version: AtomicU64,
}

impl Context {
    /// The context of a command that an attached client runs, while `session` has the focus.
    pub fn attached(client: Client, session: SessionId, host: Option<String>) -> Self {
        let (output, version) = Default::default();
        Self { host, attachment: Some(Attachment { client, session, output, version }), ..Self::default() }
    }

    /// Where an attached client's command prints to.
    pub fn output(&self) -> print::Captured {
        self.attachment.as_ref().map(|attachment| attachment.output.clone()).unwrap_or_default()
    }

    /// What an attached client's command has printed.
    pub fn take_output(&self) -> String {
        self.output().take()
    }

    /// An attached client holds typed keys back until its overview has this version.
    pub fn version(&self) -> u64 {
        self.attachment.as_ref().map_or(0, |attachment| attachment.version.load(Ordering::Relaxed))
    }

    /// The session that had the focus, for a command that an attached client runs.
    pub fn focus(&self) -> Option<SessionId> {
        self.attachment.as_ref().map(|attachment| attachment.session)
    }

    pub fn is_attached(&self) -> bool {
        self.attachment.is_some()
    }

    /// The session of this name, else the one that the command runs in.
    pub fn target(&self, name: Option<String>) -> Target {
        name.or(self.focus().map(Into::into)).map_or(Target::Here, Target::Session)
    }

    /// Notes the answer to a change of the workspaces, and hands it on.
    pub fn located(&self, location: Location) -> Location {
        if let Some(attachment) = &self.attachment {
            attachment.version.store(location.version, Ordering::Relaxed);
        }
        location
    }

    /// The attached client's connection, else the one that `connect` makes.
    fn connection(&self, connect: impl FnOnce(Arc<dyn Dial>) -> Client) -> Result<Client> {
        match &self.attachment {
            Some(attachment) => Ok(attachment.client.clone()),
            None => self.dialer().map(connect),
        }
    }

    pub fn dialer(&self) -> Result<Arc<dyn Dial>> {
        Ok(match &self.host {
            Some(host) => Arc::new(Ssh::new(host)?),
            None => Arc::new(Local::new(Home::locate()?, Some(binary()))),
        })
    }

    pub fn client(&self) -> Result<Client> {
        self.connection(|dialer| Client::new(dialer, Identity::default()))
    }

    /// A client that never starts a daemon.
    pub fn client_if_running(&self) -> Result<Client> {
        self.connection(|dialer| Client::without_autostart(dialer, Identity::default()))
    }

    /// A client whose new sessions count as a person's if a person typed this command.
    pub fn client_for_new_session(&self) -> Result<Client> {
        let kind = if at_terminal() { Kind::Person } else { Kind::Script };
        self.connection(|dialer| Client::new(dialer, Identity::default().kind(kind)))
    }

    /// This machine's settings, after a warning for each problem in them.
    pub fn config(&self) -> Config {
        let (config, problems) = load_config(self.command_check);
        // An attached client has told of them when it read the file.
        problems.iter().filter(|_| !self.is_attached()).for_each(|problem| print::warning(problem));
        config
    }

    /// Prints `value` under `--json`, else the result of `text`.
    pub fn show<T: Serialize>(&self, value: &T, text: impl FnOnce(&T) -> String) -> Result<u8> {
        if self.json { print::json(value) } else { print::out(text(value)) }.map(|()| 0)
    }

    /// The result of a command with no output: `{}` under `--json`, and status 0.
    pub fn done(&self) -> Result<u8> {
        self.show(&serde_json::Map::new(), |_| String::new())
    }

    /// How the user would begin another command for the same daemon.
    pub fn pterm(&self) -> String {
        let host = self.host.as_deref().and_then(|host| shlex::try_quote(host).ok());
        host.map_or("pterm".into(), |host| format!("pterm --host {host}"))
    }
}

/// This machine's settings, and a line for each problem in them.
pub fn load_config(check: Option<CommandCheck>) -> (Config, Vec<String>) {
    Home::locate().map(|home| Config::load_checked(&home, check)).unwrap_or_default()
}

pub fn at_terminal() -> bool {
    stdin().is_terminal() && print::is_terminal()
}

/// The path of this binary, or of the one that has replaced it.
pub fn binary() -> OsString {
    pterm_daemon::installed_binary().unwrap_or_else(|_| "pterm".into()).into()
}

/// Runs `work` on this thread, and does not wait for a read of standard input that it leaves behind.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = (tokio::runtime::Builder::new_current_thread().enable_all().build())
        .map_err(|error| ErrorCode::Failed.because(format!("cannot start: {error}")))?;
    // Without its type, so that the runtime's loop is not compiled anew for each command.
    let work: Pin<Box<dyn Future<Output = Result<T>>>> = Box::pin(work);
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}
