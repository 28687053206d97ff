//! `pterm rename`.

use pterm_proto::Result;
use pterm_proto::request::Rename;

use super::completions::any_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Example:
  pterm rename run-12 build";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    old: String,
    /// Its new name
    new: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.client()?.ask(Rename::default().session(self.old).name(self.new)).await?;
        context.done()
    }
}
