//! `pterm keys`.

use pterm_proto::Result;
use pterm_proto::request::Write;

use super::completions::live_session;
use crate::context::Context;
use crate::flags::WaitAfter;

const EXAMPLES: &str = "\
Examples:
  pterm keys web C-c
  pterm keys edit Esc : w q Enter --wait";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = live_session())]
    name: String,
    /// One character, or a name such as Enter, Esc, Tab, Up, PageDown, F5, C-c, M-x or S-Enter
    #[arg(required = true, value_name = "KEY")]
    keys: Vec<String>,
    #[command(flatten)]
    pub wait: WaitAfter,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let write = Write::default().session(self.name).keys(self.keys).wait(self.wait.until());
        super::send::deliver(context, &context.client()?, write).await
    }
}
