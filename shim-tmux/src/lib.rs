//! The tmux front end: it turns tmux's command line into pterm's requests, and keeps no state.
//!
//! A command line is parsed ([`syntax`]), its targets are resolved against one look at the set's state
//! ([`target`], [`state`]), and each command ([`commands`]) sends requests and prints formats ([`format`]).
//! A *set* is what tmux calls a server: the workspaces and options of one `-L` or `-S`.
//!
//! This crate is internal to the `pterm` binary, and may change in any release.

#![doc(hidden)]

#[macro_use]
mod error;

mod command_line;
mod commands;
mod config_file;
mod context;
mod control;
mod events;
mod format;
mod job;
mod keys;
mod options;
mod output;
mod remote_set;
mod startup;
mod state;
mod syntax;
mod target;
mod variables;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use command_line::CommandLine;
use commands::{Prepared, hooks, run};
use context::{CallerKind, CommandContext};
use error::Result;
use pterm_proto::home::Home;
use pterm_proto::overview::Survey;
use pterm_proto::peer::{Identity, Kind};
use pterm_proto::tmux::Change;
use pterm_proto::workspace::WorkspaceId;
use pterm_proto::{Client, Dial, ErrorCode};
use remote_set::RemoteSet;
use syntax::Word;

/// The release of tmux whose behaviour this follows. Tools choose their flags by it.
const VERSION: &str = "3.6a";

/// The daemon that the front end talks to.
#[derive(Clone)]
pub struct Endpoint {
    pub dialer: Arc<dyn Dial>,
    pub home: Home,
    /// This binary, or `None` where the daemon is on another machine.
    pub binary: Option<PathBuf>,
}

/// A workspace that the caller is to show.
#[derive(Clone, Default)]
pub struct AttachRequest {
    pub workspace: WorkspaceId,
    pub read_only: bool,
    pub detach_others: bool,
    /// Whether a control client wants no output from panes.
    no_output: bool,
}

pub enum Outcome {
    Exit(u8),
    Attach(AttachRequest),
}

/// Runs a tmux command line, and prints to this process's streams.
pub async fn main(daemon: Endpoint, argv: Vec<OsString>) -> Outcome {
    let mut output = output::Printed::default();
    let outcome = async { run_process(daemon, CommandLine::parse(argv)?, &mut output).await }.await;
    let attachment = outcome.unwrap_or_else(|error| {
        output.fail(error);
        None
    });
    output.flush();
    attachment.map_or(Outcome::Exit(output.status), Outcome::Attach)
}

async fn run_process(
    daemon: Endpoint,
    call: CommandLine,
    output: &mut output::Printed,
) -> Result<Option<AttachRequest>> {
    let CommandLine { flags, statements } = &call;
    if let Some(flag) = flags.first_of("Vh") {
        output.line(if flag == 'V' {
            format!("tmux {VERSION}")
        } else {
            format!("usage: tmux {}", command_line::USAGE.0)
        });
        return Ok(None);
    }
    // The user's aliases are in the daemon, so a command that is unknown now gets a second look.
    let early = commands::prepare(statements, None);
    let any = |test: fn(&Prepared) -> bool| early.iter().flatten().any(test);
    let may_start = (statements.is_empty() || any(Prepared::starts_server)) && !flags.has('N');
    let is_person = std::io::stdin().is_terminal() && !flags.has('C');
    let identity = Identity::default().kind(if is_person { Kind::Person } else { Kind::Script });
    let client =
        if may_start { Client::new } else { Client::without_autostart }(daemon.dialer.clone(), identity);
    let set = call
        .named_set(&daemon.home)
        .or_else(|| command_line::inherited_set(&daemon.home))
        .unwrap_or_default();
    let origin = if flags.has('C') { CallerKind::Control } else { CallerKind::CommandLine };
    let mut cx = CommandContext::new(RemoteSet::new(client, &daemon, set), origin, daemon.binary);

    let has_started = match &early {
        Ok(_) if !statements.is_empty() && !any(|command| !command.stands_alone()) => false,
        Ok(_) => startup::ensure(&mut cx, may_start).await?,
        Err(error) => startup::ensure(&mut cx, false).await.map_err(|_| error.clone())?,
    };
    if may_start {
        let problems = startup::read_config(&mut cx, flags.values('f').map(String::from).collect()).await?;
        cx.output.stderr.extend(problems.into_iter().filter(|_| std::io::stderr().is_terminal()));
    }
    // A reboot ends the process that runs hooks.
    if let Some(state) =
        cx.daemon.last_state().filter(|_| !has_started && !any(|own| own.name() == "pterm-hooks"))
    {
        hooks::ensure_runner(&mut cx, &state).await?;
    }
    let outcome = run_all(&mut cx, statements).await;
    if has_started && cx.daemon.state().await?.text_option(None, "exit-empty") == "on" {
        cx.daemon.change(Change::StopIfEmpty).await?;
    }
    *output = cx.output;
    outcome.map(|()| cx.attachment.filter(|_| origin == CallerKind::CommandLine))
}

async fn run_all(cx: &mut CommandContext, statements: &[syntax::Statement]) -> Result<()> {
    let mut statements = statements.to_vec();
    if statements.is_empty() {
        let default = cx.daemon.state().await?.text_option(None, "default-client-command");
        statements = run::parse_word(cx, &Word::Text(default)).await?;
    }
    let commands = run::prepare(cx, &statements)?;
    if cx.origin == CallerKind::Control {
        cx.output.status = control::serve(cx, &commands).await;
        return Ok(());
    }
    run::commands(cx, &commands).await
}

/// What a command line from an attached client has done.
pub struct Done {
    pub output: String,
    /// An overview of this version shows all that it changed.
    pub version: u64,
}

/// Runs a tmux command line for the client that is attached on `client`.
pub async fn run_attached(
    daemon: Endpoint,
    client: Client,
    argv: Vec<OsString>,
) -> pterm_proto::Result<Done> {
    let overview = client.ask(Survey::default()).await?;
    let own_set =
        overview.own_client().and_then(|own| overview.workspace(own.workspace?)).map(|own| own.set.clone());
    let outcome = async {
        let call = CommandLine::parse(argv)?;
        let set = call.named_set(&daemon.home).or(own_set);
        let set =
            set.ok_or_else(|| error!("this session is in no window, so tmux commands have no target"))?;
        let mut cx =
            CommandContext::new(RemoteSet::new(client, &daemon, set), CallerKind::Client, daemon.binary);
        cx.daemon.viewer = overview.you;
        startup::ensure(&mut cx, false).await?;
        run_all(&mut cx, &call.statements).await?;
        if !cx.output.stderr.is_empty() {
            bail!("{}", cx.output.stderr.join("; "));
        }
        let version = cx.daemon.state().await?.overview().version;
        Ok(Done { output: String::from_utf8_lossy(&cx.output.stdout).into(), version })
    };
    outcome.await.map_err(|error: error::CommandError| ErrorCode::Failed.because(error.0))
}

/// Reads the user's `.tmux.conf` into the default set, unless that was done.
/// Returns the problems in it.
pub async fn read_config(daemon: Endpoint, client: Client) -> Vec<String> {
    let mut cx = CommandContext::new(
        RemoteSet::new(client, &daemon, String::new()),
        CallerKind::Client,
        daemon.binary,
    );
    let problems = async {
        startup::ensure(&mut cx, true).await?;
        startup::read_config(&mut cx, Vec::new()).await
    };
    problems.await.unwrap_or_else(|error| vec![error.0])
}
