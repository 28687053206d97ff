//! `pterm detach`.

use pterm_proto::Result;
use pterm_proto::request::Detach;

use super::completions::live_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Examples:
  pterm detach work
  pterm detach @$PTERM_SESSION_ID   from inside a session";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = live_session())]
    name: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.client()?.ask(Detach::default().session(self.name)).await?;
        context.done()
    }
}
