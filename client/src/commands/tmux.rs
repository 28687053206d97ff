//! `pterm tmux`, which is also what this binary does when it is named `tmux`.

use std::ffi::OsString;
use std::path::Path;

use pterm_proto::home::Home;
use pterm_proto::intent::{Location, Target};
use pterm_proto::overview::Destination;
use pterm_proto::{ErrorCode, Result};
use pterm_tmux::{AttachRequest, Endpoint, Outcome};

use crate::attach::AttachOptions;
use crate::context::{Context, binary, block_on};
use crate::print;

const EXAMPLES: &str = "\
`pterm man pterm-tmux` lists the commands, and what differs from tmux.

Examples:
  pterm tmux new-session -d -s work
  pterm tmux -L test list-panes -a -F '#{pane_id} #{pane_current_command}'
  pterm tmux check-config   the lines of ~/.tmux.conf that have no effect";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tmux's own flags and commands
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARG")]
    argv: Vec<OsString>,
}

impl Args {
    /// This process's arguments, if it was started under the name `tmux`.
    pub fn if_named_tmux() -> Option<Self> {
        let mut argv = std::env::args_os();
        (Path::new(&argv.next()?).file_name()? == "tmux").then(|| Self { argv: argv.collect() })
    }

    pub fn run(self, context: &Context) -> Result<u8> {
        let daemon = daemon(context)?;
        block_on(async {
            let AttachRequest { workspace, read_only, detach_others, .. } =
                match pterm_tmux::main(daemon, self.argv).await {
                    Outcome::Exit(status) => return Ok(status),
                    Outcome::Attach(attachment) => attachment,
                };
            let to = Destination::Target(Target::Workspace(workspace));
            super::attach::show(context, context.config(), AttachOptions { to, read_only, detach_others })
                .await
        })
    }

    /// Runs from a key or the prompt of an attached client.
    pub async fn run_attached(self, context: &Context) -> Result<u8> {
        let (daemon, client) = (daemon(context)?, context.client()?);
        let done = off_thread(move || pterm_tmux::run_attached(daemon, client, self.argv)).await??;
        context.located(Location::default().version(done.version));
        print::out(done.output).map(|()| 0)
    }
}

/// Has the default set read the user's `.tmux.conf`, for `tmux = true`. Returns the problems in it.
pub async fn read_config(context: &Context) -> Result<Vec<String>> {
    let (daemon, client) = (daemon(context)?, context.client()?);
    off_thread(move || pterm_tmux::read_config(daemon, client)).await
}

fn daemon(context: &Context) -> Result<Endpoint> {
    let binary = context.host.is_none().then(|| binary().into());
    Ok(Endpoint { dialer: context.dialer()?, home: Home::locate()?, binary })
}

/// The front end reads files as it goes, which must not hold up an attached client's keys and screen.
async fn off_thread<F: Future<Output: Send + 'static>>(
    work: impl FnOnce() -> F + Send + 'static,
) -> Result<F::Output> {
    let runtime = tokio::runtime::Handle::current();
    let outcome = tokio::task::spawn_blocking(move || runtime.block_on(work())).await;
    outcome.map_err(|error| ErrorCode::Failed.because(error.to_string()))
}
