//! `pterm resize`.

use pterm_proto::request::Resize;
use pterm_proto::{Result, Size};

use super::completions::live_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Example:
  pterm resize work 200x50";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = live_session())]
    name: String,
    /// Its new size, from 2x2 to 1000x500
    #[arg(value_name = "COLSxROWS")]
    size: Size,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.client()?.ask(Resize::default().session(self.name).size(self.size)).await?;
        context.done()
    }
}
