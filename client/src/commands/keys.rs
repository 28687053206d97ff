//! `pterm keys`.

use pterm_proto::Result;
use pterm_proto::request::Write;

use super::completions::live_session;
use crate::context::Context;
use crate::flags::WaitFlags;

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
    /// Wait as `pterm wait` does; any flag below implies this
    #[arg(long, help_heading = "Waiting")]
    wait: bool,
    #[command(flatten)]
    wait_flags: WaitFlags,
}

impl Args {
    pub fn waits(&self) -> bool {
        self.wait || self.wait_flags.are_given()
    }

    pub async fn run(self, context: &Context) -> Result<u8> {
        let wait = self.waits().then(|| self.wait_flags.until());
        let write = Write::default().session(self.name).keys(self.keys).wait(wait);
        super::send::deliver(context, &context.client()?, write).await
    }
}
