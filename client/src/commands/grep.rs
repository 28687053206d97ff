//! `pterm grep`.

use std::time::Duration;

use pterm_config::parse_duration;
use pterm_proto::Result;
use pterm_proto::log::Grep;
use pterm_proto::reply::Reply;

use super::completions::any_session;
use crate::context::Context;
use crate::print;

const EXAMPLES: &str = "\
Prints NAME:LINE:text. Exits with 0 if a line matched, 1 if none did, and 2 on an error.

Examples:
  pterm grep -i 'error|panic' --within 1h
  pterm grep 'listening on' web 'api-*' -C 2";

/// The status of an error, since 1 means that nothing matched.
const ERROR: u8 = 2;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A regular expression
    #[arg(value_name = "RE")]
    pattern: String,
    /// The sessions, or globs [default: all, the finished ones too]
    #[arg(value_name = "NAME", add = any_session())]
    names: Vec<String>,
    /// Skip sessions and commands that have been over for this long
    #[arg(long, value_name = "DUR", value_parser = parse_duration)]
    within: Option<Duration>,
    /// Take upper and lower case for the same
    #[arg(short, long)]
    ignore_case: bool,
    /// Add N lines on each side of a match
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<u32>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let grep = Grep::default().pattern(self.pattern).sessions(self.names).within(self.within);
        let grep = grep.ignore_case(self.ignore_case).context(self.context.unwrap_or(0));
        let mut has_found = false;
        let searched = search(context, grep.stream(true).as_text(!context.json), &mut has_found).await;
        if context.json && (has_found || searched.is_ok()) {
            print::out(if has_found { "]\n" } else { "[]\n" })?;
        }
        Ok(searched.map_or_else(
            |error| {
                print::error(&error, context.json);
                ERROR
            },
            |()| (!has_found).into(),
        ))
    }
}

/// Prints the matches as they come. Under `--json` they are an array that is left open.
async fn search(context: &Context, grep: Grep, has_found: &mut bool) -> Result<()> {
    let mut call = context.client()?.call(grep).await?;
    while let Some(reply) = call.next().await? {
        let text = match reply {
            Reply::Text(text) => text,
            Reply::Matches(found) => {
                found.notes.iter().for_each(|note| print::note(note));
                let items = found.lines.iter().map(print::to_json).collect::<Result<Vec<_>>>()?;
                let opening = if *has_found { "," } else { "[" };
                if items.is_empty() { String::new() } else { format!("{opening}{}", items.join(",")) }
            }
            _ => continue,
        };
        *has_found |= !text.is_empty();
        print::out(text)?;
    }
    Ok(())
}
