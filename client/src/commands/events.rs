//! `pterm events`.

use pterm_proto::Result;
use pterm_proto::reply::Reply;
use pterm_proto::request::Events;

use super::completions::any_session;
use crate::context::Context;
use crate::print;

const EXAMPLES: &str = "\
Example:
  pterm events | jq -r 'select(.event == \"state\" and .state == \"waiting\") | .session'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One session [default: all]
    #[arg(add = any_session())]
    name: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let mut call = context.client()?.call(Events::default().session(self.name)).await?;
        let mut has_begun = false;
        while let Some(reply) = call.next().await? {
            match reply {
                Reply::Event(event) => print::json(&event)?,
                Reply::Ready if has_begun => print::note("some events may have been missed"),
                Reply::Ready => has_begun = true,
                _ => {}
            }
        }
        Ok(0)
    }
}
