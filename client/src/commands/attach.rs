//! `pterm attach`, and `pterm` alone.

use std::sync::Arc;

use pterm_config::Config;
use pterm_proto::overview::{Destination, Switch};
use pterm_proto::peer::{Identity, Kind};
use pterm_proto::reply::{Session, State};
use pterm_proto::request::List;
use pterm_proto::{Client, Result};

use super::completions::{any_session, workspace_name};
use super::prompt::{check_line, parse_line};
use crate::attach::{self, AttachOptions, CommandCall, CommandOutput, CommandTable, StartsOnce};
use crate::context::{Context, load_config};

const EXAMPLES: &str = "\
Ctrl-b d detaches, and Ctrl-b ? lists the other keys.

Examples:
  pterm attach work
  pterm attach --workspace blog
  pterm attach build --read-only";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session, else the workspace [default: what you last used, else a new `main`]
    #[arg(add = any_session())]
    name: Option<String>,
    /// The workspace, as it was left
    #[arg(long, value_name = "W", conflicts_with_all = ["name", "target"], add = workspace_name())]
    workspace: Option<String>,
    /// Watch without typing
    #[arg(long, short_alias = 'r')]
    read_only: bool,
    /// Fail if it is missing
    #[arg(long)]
    no_create: bool,
    /// Detach everyone else from it
    #[arg(long, short_alias = 'd')]
    detach_others: bool,
    /// tmux's way to name the session, which never creates it
    #[arg(short, hide = true, conflicts_with = "name", add = any_session())]
    target: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        attach::require_terminal()?;
        let create = !self.no_create && self.target.is_none();
        let to = match (self.workspace, self.name.or(self.target)) {
            (Some(name), _) => Destination::Workspace { name, create },
            (None, Some(name)) => Destination::Name { name, create },
            (None, None) if create => Destination::LastUsed,
            (None, None) => last_used(context).await?,
        };
        let options = AttachOptions { to, read_only: self.read_only, detach_others: self.detach_others };
        show(context, context.config(), options).await
    }
}

/// Where there is a live session of a person's, what was last used. Without one, that would create `main`.
async fn last_used(context: &Context) -> Result<Destination> {
    let sessions = context.client()?.ask(List::default().finished(true)).await?;
    let is_open = |session: &Session| {
        session.personal && (session.state == State::Lost || !session.state.is_finished())
    };
    Ok(match sessions.iter().any(is_open) {
        true => Destination::LastUsed,
        false => Destination::Name { name: "main".into(), create: false },
    })
}

/// Attaches this terminal. From a key or the prompt, it switches the client that is attached already.
pub async fn show(context: &Context, config: Config, options: AttachOptions) -> Result<u8> {
    if context.is_attached() {
        context.located(context.client()?.ask(Switch::default().to(options.to)).await?);
        return Ok(0);
    }
    if config.tmux && !options.read_only {
        super::tmux::read_config(context).await?.iter().for_each(|problem| crate::print::warning(problem));
    }
    let identity = Identity::default().kind(Kind::Person).read_only(options.read_only);
    let table = CommandTable {
        commands: super::prompt::attached_commands,
        load_config: || load_config(Some(check_line)),
        check: check_line,
        run: |call| Box::pin(run_line(call)),
    };
    attach::run(
        Client::new(Arc::new(StartsOnce::new(context.dialer()?)), identity),
        config,
        options,
        table,
        context.host.clone(),
    )
    .await
    .map(|()| 0)
}

async fn run_line(CommandCall { line, client, session, host }: CommandCall) -> Result<CommandOutput> {
    let context = Context::attached(client, session, host);
    parse_line(&line)?.run_attached(&context).await?;
    Ok(CommandOutput { text: context.take_output(), version: context.version() })
}
