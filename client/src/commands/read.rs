//! `pterm read`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pterm_proto::reply::Reply;
use pterm_proto::request::Read;
use pterm_proto::{Client, Result};
use serde_json::json;

use super::completions::any_session;
use crate::context::Context;
use crate::outcome::Printer;
use crate::print;

const EXAMPLES: &str = "\
Examples:
  pterm read build --tail 50
  pterm read build --grep 'error|warning' -C 2 -n
  pterm read work --command -1
  pterm read web --new --follow";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    name: String,
    /// Start at the read mark, and move it
    #[arg(long, conflicts_with = "since")]
    new: bool,
    /// Only the output of this command in `pterm log`; -1 is the last
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["new", "raw"])]
    command: Option<i64>,
    /// Start at this line; with --raw, at this byte offset
    #[arg(long, value_name = "LINE")]
    since: Option<u64>,
    /// Only the first N lines
    #[arg(long, value_name = "N")]
    head: Option<u64>,
    /// Only the last N lines; with --head, both ends
    #[arg(long, value_name = "N")]
    tail: Option<u64>,
    /// Only the lines that match this regular expression
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Add N lines on each side of a match
    #[arg(short = 'C', long, value_name = "N", requires = "grep")]
    context: Option<u32>,
    /// Start each line with its number
    #[arg(short = 'n', long)]
    line_numbers: bool,
    /// Cut the output to about this many tokens of 4 bytes
    #[arg(long, value_name = "N", conflicts_with = "follow")]
    max_tokens: Option<u64>,
    /// Go on printing new output until the session finishes
    #[arg(short, long)]
    follow: bool,
    /// Keep colours and styles
    #[arg(long)]
    color: bool,
    /// Print the latest bytes as the program wrote them
    #[arg(long, conflicts_with_all = ["new", "head", "tail", "grep", "line_numbers", "color"])]
    raw: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let request = (Read::default().session(self.name).unread(self.new).since(self.since))
            .command(self.command)
            .head(self.head)
            .tail(self.tail)
            .grep(self.grep)
            .context(self.context.unwrap_or(0))
            .numbers(self.line_numbers)
            .max_tokens(self.max_tokens)
            .color(self.color)
            .raw(self.raw)
            .follow(self.follow)
            .stream(self.max_tokens.is_none());
        let client = context.client()?;
        if context.json && self.follow {
            return follow_as_json(&client, request).await;
        }
        let mut printer = Printer::new(context);
        let answer = printer.take_all(&client, request).await?;
        printer.finish(&answer).map(|()| 0)
    }
}

/// A line for each piece of output, since the end may never come.
async fn follow_as_json(client: &Client, request: Read) -> Result<u8> {
    let mut call = client.call(request).await?;
    while let Some(reply) = call.next().await? {
        match reply {
            Reply::Text(text) => print::json(&json!({ "output": text }))?,
            Reply::Stdout(bytes) => print::json(&json!({ "output": BASE64_STANDARD.encode(bytes) }))?,
            Reply::Output(answer) => print::json(&answer)?,
            _ => {}
        }
    }
    Ok(0)
}
