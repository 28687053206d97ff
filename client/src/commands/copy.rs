//! `pterm copy`.

use pterm_proto::overview::{Order, Tell};
use pterm_proto::view::{Clipboard, LONGEST_COPY};
use pterm_proto::{ErrorCode, Result};
use tokio::io::AsyncReadExt;

use crate::clipboard;
use crate::context::Context;

const EXAMPLES: &str = "\
Example:
  git rev-parse HEAD | pterm copy";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let mut bytes = Vec::new();
        (tokio::io::stdin().take(LONGEST_COPY as u64 + 1).read_to_end(&mut bytes).await)
            .map_err(|error| ErrorCode::Failed.because(format!("cannot read standard input: {error}")))?;
        if bytes.len() > LONGEST_COPY {
            return Err(ErrorCode::Limit.because(format!("a copy holds at most {} MiB", LONGEST_COPY >> 20)));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| ErrorCode::Invalid.because("a copy must be text in UTF-8, and the input is not"))?;
        let client = context.client()?;
        client.ask(Clipboard::default().copy(text.clone())).await?;
        // The clipboard that counts is at the person's terminal. With none attached, it is this machine's.
        if client.ask(Tell::default().order(Order::Copy(text.clone()))).await.is_err()
            && let Some(command) = clipboard::command(&context.config().copy_command)
        {
            clipboard::copy(&command, &text).await?;
        }
        context.done()
    }
}
