//! `pterm rm`.

use pterm_proto::Result;
use pterm_proto::request::{List, Remove};

use super::completions::any_session;
use super::each::{self, Chosen};
use crate::context::Context;

const EXAMPLES: &str = "\
Examples:
  pterm rm --finished
  pterm rm --force scratch";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sessions
    #[arg(value_name = "NAME", required_unless_present = "finished", add = any_session())]
    names: Vec<String>,
    /// Every finished session
    #[arg(long, conflicts_with = "names")]
    finished: bool,
    /// Kill a live session first
    #[arg(short, long)]
    force: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let client = context.client()?;
        let (names, chosen) = if self.finished {
            let sessions = client.ask(List::default().finished(true)).await?;
            let finished = sessions.iter().filter(|session| session.state.is_finished());
            (finished.map(|session| session.id.into()).collect(), Chosen::FromList)
        } else {
            (self.names, Chosen::ByName)
        };
        let force = self.force && chosen == Chosen::ByName;
        let requests = names.into_iter().map(|name| Remove::default().session(name).force(force)).collect();
        each::ask(&client, requests, chosen).await?;
        context.done()
    }
}
