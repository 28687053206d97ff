//! `pterm clear`.

use pterm_proto::Result;
use pterm_proto::request::Clear;

use super::completions::any_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Line numbers go on from where they were.

Example:
  pterm clear work";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    name: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.client()?.ask(Clear::default().session(self.name)).await?;
        context.done()
    }
}
