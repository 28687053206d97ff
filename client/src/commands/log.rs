//! `pterm log`.

use std::time::Duration;

use pterm_config::parse_duration;
use pterm_proto::log::{Log, LoggedCommand};
use pterm_proto::reply::{EndedBy, Reply};
use pterm_proto::{Result, Timestamp};

use super::completions::any_session;
use crate::context::Context;
use crate::table::TextTable;
use crate::{display, print};

const EXAMPLES: &str = "\
`pterm read NAME --command N` prints the output of one.

Examples:
  pterm log --failed --within 2h
  pterm log work --tail 20";

const TABLE: TextTable<7> = TextTable {
    headings: ["SESSION", "N", "STARTED", "TOOK", "STATUS", "DIRECTORY", "COMMAND"],
    colored: 4,
    free_text: 5,
};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sessions, or globs [default: all, the finished ones too]
    #[arg(value_name = "NAME", add = any_session())]
    names: Vec<String>,
    /// Only the commands that failed
    #[arg(long)]
    failed: bool,
    /// Only those that were running in this last stretch of time
    #[arg(long, value_name = "DUR", value_parser = parse_duration)]
    within: Option<Duration>,
    /// Only those whose text matches this regular expression
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Only the last N
    #[arg(long, value_name = "N")]
    tail: Option<u64>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let log = Log::default().sessions(self.names).failed(self.failed).within(self.within);
        let mut call = context.client()?.call(log.grep(self.grep).tail(self.tail).stream(true)).await?;
        let mut commands = Vec::new();
        while let Some(reply) = call.next().await? {
            match reply {
                Reply::Ready => commands.clear(),
                Reply::Commands(more) => commands.extend(more),
                _ => {}
            }
        }
        let for_person = print::is_terminal();
        if commands.is_empty() && for_person && !context.json {
            print::note("no commands");
            return Ok(0);
        }
        context.show(&commands, |commands| {
            TABLE.render(commands.iter().map(|command| (cells(command, for_person), color(command))))
        })
    }
}

fn cells(command: &LoggedCommand, for_person: bool) -> [String; 7] {
    let status = match (command.ended_by, command.exit_code, command.next) {
        (Some(EndedBy::Deadline), ..) => "deadline".into(),
        (Some(_), ..) => "killed".into(),
        (_, Some(code), _) => code.to_string(),
        (.., Some(_)) => "unknown".into(),
        _ => "running".into(),
    };
    let cwd = command.cwd.as_deref().unwrap_or("?");
    let (started, cwd) = match for_person {
        true => (display::ago(Timestamp::now() - command.started_at), display::from_home(cwd)),
        false => (command.started_at.to_string(), cwd.into()),
    };
    let (number, took) = (command.number.to_string(), display::millis(command.duration_ms));
    [&command.session, &number, &started, &took, &status, &cwd, command.command.as_deref().unwrap_or("?")]
        .map(String::from)
}

/// The SGR parameter for the status: red for a failure, green while it runs.
fn color(command: &LoggedCommand) -> Option<u8> {
    command.failed.then_some(31).or(command.next.is_none().then_some(32))
}
