//! `pterm attach`, and `pterm` alone.

use pterm_config::Config;
use pterm_proto::peer::{Identity, Kind};
use pterm_proto::{Client, Result};

use super::completions::any_session;
use crate::attach::{self, AttachOptions};
use crate::context::Context;

const EXAMPLES: &str = "\
Ctrl-b d detaches, and Ctrl-b ? lists the other keys.

Examples:
  pterm attach work
  pterm attach build --read-only";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session [default: the one that you last used, else a new `main`]
    #[arg(add = any_session())]
    name: Option<String>,
    /// Watch without typing
    #[arg(long, short_alias = 'r')]
    read_only: bool,
    /// Fail if the session is missing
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
        let options = AttachOptions {
            create: !self.no_create && self.target.is_none(),
            session: self.name.or(self.target),
            read_only: self.read_only,
            detach_others: self.detach_others,
        };
        show(context, &context.config(), options).await
    }
}

pub async fn show(context: &Context, config: &Config, options: AttachOptions) -> Result<u8> {
    let identity = Identity::default().kind(Kind::Person).read_only(options.read_only);
    attach::run(Client::new(context.dialer()?, identity), config, options).await.map(|()| 0)
}
