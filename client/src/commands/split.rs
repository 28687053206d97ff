//! `pterm split`.

use std::ffi::OsString;

use pterm_proto::Result;
use pterm_proto::request::Split;

use super::completions::live_session;
use crate::context::Context;
use crate::flags;

const EXAMPLES: &str = "\
Examples:
  pterm split work
  pterm split work --below -- htop";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = live_session())]
    name: String,
    /// The program and its arguments [default: your shell]
    #[arg(last = true, value_name = "PROGRAM")]
    argv: Vec<OsString>,
    /// Put the new pane below, not to the right
    #[arg(long)]
    below: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.config();
        let split =
            Split::default().session(self.name).below(self.below).program(flags::program(None, self.argv));
        let session = context.client_for_new_session()?.ask(split).await?;
        context.show(&session, |session| format!("{}\n", session.name))
    }
}
