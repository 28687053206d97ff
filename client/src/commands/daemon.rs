//! `pterm daemon`.

use std::time::Duration;

use pterm_config::{Config, missing_override};
use pterm_daemon::{environment_of, is_running};
use pterm_proto::home::Home;
use pterm_proto::reply::Daemon;
use pterm_proto::request::{RestartDaemon, Status, StopDaemon};
use pterm_proto::{Client, ErrorCode, Result, Timestamp};
use tokio::time::{Instant, sleep};

use crate::context::{Context, block_on};
use crate::{display, print};

/// How long a daemon may take to exit, or to be replaced after a restart.
const STOP_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(3);

const EXAMPLES: &str = "\
Any command starts the daemon when it is needed.

Examples:
  pterm daemon status
  pterm daemon restart";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, subcommand_value_name = "ACTION", subcommand_help_heading = "Actions")]
pub struct Args {
    #[command(subcommand)]
    action: DaemonCommand,
}

#[derive(clap::Subcommand)]
enum DaemonCommand {
    /// Start the daemon, with any PTERM_<KEY> variables overriding its config
    #[command(after_help = "Example:\n  PTERM_HISTORY_LIMIT=0 pterm daemon start")]
    Start {
        /// Stay in the foreground, for a service manager
        #[arg(long)]
        foreground: bool,
    },
    /// Stop the daemon, unless sessions are live
    #[command(after_help = "Example:\n  pterm daemon stop --kill")]
    Stop {
        /// Kill the live sessions first
        #[arg(long)]
        kill: bool,
    },
    /// Load the installed binary and the config, and end nothing
    #[command(after_help = "Example:\n  pterm daemon restart")]
    Restart,
    /// Show the daemon's processes, limits and problems; exit with 1 if none runs
    #[command(after_help = "Example:\n  pterm daemon status --json")]
    Status,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<u8> {
        match self.action {
            DaemonCommand::Start { foreground } => start(context, foreground),
            DaemonCommand::Stop { kill } => block_on(stop(context, kill)),
            DaemonCommand::Restart => block_on(restart(context)),
            DaemonCommand::Status => block_on(status(context)),
        }
    }
}

fn start(context: &Context, foreground: bool) -> Result<u8> {
    match (&context.host, foreground) {
        (Some(_), true) => {
            return Err(ErrorCode::Invalid.because("--foreground is for this machine: leave out --host"));
        }
        (Some(_), false) => {}
        (None, _) => {
            context.config();
            pterm_daemon::start(foreground)?;
        }
    }
    if foreground {
        return Ok(0);
    }
    let daemon = block_on(async { context.client()?.ask(Status::default()).await })?;
    let environment = environment_of(daemon.pid).filter(|_| context.host.is_none());
    if let Some(name) = environment.as_ref().and_then(missing_override) {
        return Err(ErrorCode::Exists.because(format!(
            "a daemon is running without this {name}: `pterm daemon stop` first, \
             or set it in the config and run `pterm daemon restart`"
        )));
    }
    context.show(&daemon, |_| String::new())
}

/// The daemon's details, if one runs.
async fn find(client: &Client) -> Result<Option<Daemon>> {
    match client.ask(Status::default()).await {
        Err(error) if error.code == ErrorCode::Unavailable => Ok(None),
        found => found.map(Some),
    }
}

async fn stop(context: &Context, kill: bool) -> Result<u8> {
    let client = context.client_if_running()?;
    let Some(daemon) = find(&client).await? else { return context.done() };
    client.ask(StopDaemon::default().kill(kill)).await?;
    let deadline = Instant::now() + STOP_TIMEOUT;
    while let Some(pid) = daemon.pids.iter().find(|pid| context.host.is_none() && is_running(**pid)) {
        if Instant::now() > deadline {
            return Err(
                ErrorCode::Failed.because(format!("the daemon has stopped, but process {pid} remains"))
            );
        }
        sleep(POLL_INTERVAL).await;
    }
    context.done()
}

async fn restart(context: &Context) -> Result<u8> {
    let client = context.client_if_running()?;
    let daemon = match find(&client).await? {
        None => context.client()?.ask(Status::default()).await?,
        Some(old) => {
            client.ask(RestartDaemon::default()).await?;
            await_new_daemon(&client, &old).await?
        }
    };
    daemon.notes.iter().for_each(|note| print::warning(note));
    context.show(&daemon, |_| String::new())
}

async fn await_new_daemon(client: &Client, old: &Daemon) -> Result<Daemon> {
    let deadline = Instant::now() + STOP_TIMEOUT;
    while Instant::now() < deadline {
        match find(client).await? {
            Some(daemon) if daemon.pid != old.pid => return Ok(daemon),
            _ => sleep(POLL_INTERVAL).await,
        }
    }
    Err(ErrorCode::Unavailable
        .because(format!("the daemon has not come back: see its log in {}", old.state_dir)))
}

async fn status(context: &Context) -> Result<u8> {
    let found = context.client_if_running()?.ask(Status::default()).await;
    // The file may have changed since the daemon read it.
    let problems = if context.host.is_none() { Config::load(&Home::locate()?).1 } else { Vec::new() };
    let mut daemon = found.inspect_err(|_| problems.iter().for_each(|problem| print::warning(problem)))?;
    for problem in problems {
        if !daemon.notes.iter().any(|note| note.contains(&problem)) {
            daemon.notes.push(problem);
        }
    }
    context.show(&daemon, describe)
}

fn describe(daemon: &Daemon) -> String {
    let mut rows = vec![("version", daemon.version.clone()), ("pid", daemon.pid.to_string())];
    rows.extend(daemon.pids.iter().filter(|pid| **pid != daemon.pid).map(|pid| ("keeper", pid.to_string())));
    rows.extend([
        ("uptime", display::duration(Timestamp::now() - daemon.started_at)),
        ("sessions", daemon.sessions.to_string()),
        ("socket", daemon.socket.clone()),
        ("state", daemon.state_dir.clone()),
    ]);
    rows.extend(daemon.limits.iter().map(|(name, limit)| ("limits", format!("{name} = {limit}"))));
    rows.extend(daemon.sandbox.iter().map(|restriction| ("sandbox", restriction.clone())));
    rows.extend(daemon.notes.iter().map(|note| ("warning", note.clone())));
    display::fields(&rows)
}
