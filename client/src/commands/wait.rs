//! `pterm wait`.

use pterm_proto::request::Wait;
use pterm_proto::{Line, Result};

use super::completions::any_session;
use crate::context::Context;
use crate::flags::WaitFlags;
use crate::outcome;

const EXAMPLES: &str = "\
Exits with the command's status; 123 if it waits for input, 124 on --timeout, 125 if pterm fails.

Examples:
  pterm wait build
  pterm wait web --until 'listening on' --timeout 30s";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    name: String,
    /// Search and print from this line, and leave the read mark alone
    #[arg(long, value_name = "LINE")]
    since: Option<u64>,
    #[command(flatten)]
    wait: WaitFlags,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let wait = self.wait.until().since(self.since.map(Line));
        let request = Wait::default().session(self.name).wait(wait.clone());
        outcome::wait(context, &context.client()?, request, &wait).await
    }
}
