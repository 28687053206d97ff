//! `pterm screen`.

use pterm_proto::Result;
use pterm_proto::request::Look;

use super::completions::any_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Example:
  pterm screen edit --color";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    name: String,
    /// Keep colours and styles
    #[arg(long)]
    color: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let screen = context.client()?.ask(Look::default().session(self.name).color(self.color)).await?;
        context.show(&screen, |screen| screen.lines.iter().flat_map(|line| [line, "\n"]).collect())
    }
}
