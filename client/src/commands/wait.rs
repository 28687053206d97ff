//! `pterm wait`.

use pterm_proto::reply::Reason;
use pterm_proto::request::Wait;
use pterm_proto::{Line, Result};

use super::completions::any_session;
use crate::context::Context;
use crate::flags::WaitFlags;
use crate::outcome::{self, Printer};
use crate::print;

const EXAMPLES: &str = "\
Exits with the command's status; 123 if it waits for input, 124 on --timeout, 125 if pterm fails.

Examples:
  pterm wait build
  pterm wait lint test 'job-*'   until the first of them ends or asks
  pterm wait web --until 'listening on' --timeout 30s";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sessions, or globs; with several, the first that has a reason ends the wait
    #[arg(value_name = "NAME", required = true, add = any_session())]
    names: Vec<String>,
    /// Search and print from this line, and leave the read mark alone
    #[arg(long, value_name = "LINE")]
    since: Option<u64>,
    #[command(flatten)]
    wait: WaitFlags,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let wait = self.wait.until().since(self.since.map(Line));
        let is_choice = self.names.len() > 1 || self.names.iter().any(|name| name.contains(['*', '?']));
        let mut names = self.names.into_iter();
        let request = Wait::default().session(names.next().unwrap_or_default()).others(Vec::from_iter(names));
        let mut printer = Printer::new(context);
        let answer = printer.take_all(&context.client()?, request.wait(wait.clone())).await?;
        printer.finish(&answer)?;
        if let Some(reason) =
            answer.reason.filter(|reason| is_choice && !context.json && *reason != Reason::Timeout)
        {
            print::note(&format!("{}: {reason}", answer.session));
        }
        Ok(outcome::report(context, &answer, &wait, false))
    }
}
