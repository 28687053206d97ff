//! `pterm restart`.

use pterm_proto::Result;
use pterm_proto::request::Restart;

use super::completions::any_session;
use crate::context::Context;

const EXAMPLES: &str = "\
A live session is killed first.

Example:
  pterm restart web";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    name: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.config();
        let session = context.client()?.ask(Restart::default().session(self.name)).await?;
        context.show(&session, |_| String::new())
    }
}
