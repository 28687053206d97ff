//! `pterm paste`.

use pterm_proto::Result;
use pterm_proto::view::Clipboard;
use serde_json::json;

use crate::context::Context;

const EXAMPLES: &str = "\
Example:
  pterm paste | wc -l";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let text = context.client()?.ask(Clipboard::default()).await?;
        context.show(&json!({ "text": text }), |_| text)
    }
}
