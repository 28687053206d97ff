//! `pterm send`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use pterm_proto::request::Write;
use pterm_proto::{Client, ErrorCode, Result};
use tokio::io::AsyncReadExt;

use super::completions::live_session;
use crate::context::Context;
use crate::flags::WaitAfter;
use crate::{outcome, print};

const EXAMPLES: &str = "\
Examples:
  pterm send py 'print(6 * 7)' --wait   exits with 123 at the next prompt
  pterm send work 'npm start' --until 'listening on'
  pterm send db --stdin <schema.sql";

const CHUNK: usize = 256 << 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = live_session())]
    name: String,
    /// What to type; several lines go as a paste where the program asked for that
    #[arg(allow_negative_numbers = true)]
    text: Option<OsString>,
    /// Do not press Enter
    #[arg(long)]
    no_enter: bool,
    /// Send standard input's bytes as they are
    #[arg(long, conflicts_with = "text")]
    stdin: bool,
    /// End the program's input afterwards
    #[arg(long)]
    eof: bool,
    #[command(flatten)]
    pub wait: WaitAfter,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let client = context.client()?;
        let enter = !self.no_enter && !self.stdin && (self.text.is_some() || !self.eof);
        let mut write =
            Write::default().session(self.name).enter(enter).eof(self.eof).wait(self.wait.until());
        match self.text.map(OsString::into_string) {
            Some(Ok(text)) => write.text = Some(text),
            Some(Err(bytes)) => write.bytes = bytes.into_vec(),
            None if self.stdin => return send_stdin(context, &client, write).await,
            None => {}
        }
        deliver(context, &client, write).await
    }
}

/// Sends input, and prints what its wait returns, if it has one.
pub async fn deliver(context: &Context, client: &Client, write: Write) -> Result<u8> {
    if let Some(wait) = write.wait.clone() {
        return outcome::wait(context, client, write, &wait).await;
    }
    let answer = client.ask(write).await?;
    answer.notes.iter().for_each(|note| print::note(note));
    context.show(&answer, |_| String::new())
}

/// Sends standard input as it comes, then `last` if that has anything to do.
async fn send_stdin(context: &Context, client: &Client, mut last: Write) -> Result<u8> {
    let (mut sent, mut latest) = (0, None);
    loop {
        let mut bytes = read_stdin().await?;
        if bytes.is_empty() {
            break;
        }
        // A wait counts from its own request's input, so that request takes the last chunk.
        if last.wait.is_some() {
            std::mem::swap(&mut bytes, &mut last.bytes);
        }
        let count = bytes.len();
        let answer = client.ask(Write::default().session(&last.session).bytes(bytes)).await;
        let answer = answer.map_err(|error| match sent {
            0 => error,
            _ => error.code.because(format!("stopped after {sent} bytes; of the rest, {error}")),
        })?;
        answer.notes.iter().for_each(|note| print::note(note));
        // A rename in mid-stream must not send the rest elsewhere.
        last.session = answer.id.into();
        (sent, latest) = (sent + count, Some(answer));
    }
    match latest {
        // The program may have ended on the last byte, and would refuse another request.
        Some(answer) if !last.eof && last.wait.is_none() => context.show(&answer, |_| String::new()),
        _ => deliver(context, client, last).await,
    }
}

/// The next chunk of standard input, which is empty at its end.
pub async fn read_stdin() -> Result<Vec<u8>> {
    if crate::print::is_captured() {
        return Err(
            ErrorCode::Invalid.because("a key or the prompt has no standard input: run this in a pane")
        );
    }
    let mut bytes = Vec::with_capacity(CHUNK);
    match tokio::io::stdin().read_buf(&mut bytes).await {
        Ok(_) => Ok(bytes),
        Err(error) => Err(ErrorCode::Failed.because(format!("cannot read standard input: {error}"))),
    }
}
