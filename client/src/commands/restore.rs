//! `pterm restore`.

use pterm_proto::Result;
use pterm_proto::reply::{RestoreAction, Restored};
use pterm_proto::request::Restore;

use crate::context::Context;
use crate::table::TextTable;
use crate::{display, print};

const EXAMPLES: &str = "\
Examples:
  pterm restore
  pterm restore --workspace api";

const TABLE: TextTable<4> =
    TextTable { headings: ["NAME", "RESULT", "DIRECTORY", "COMMAND"], colored: 1, free_text: 2 };

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only the sessions of this workspace
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let results = context.client()?.ask(Restore::default().workspace(self.workspace)).await?;
        if results.is_empty() && !context.json {
            print::note("no session is lost");
            return Ok(0);
        }
        context.show(&results, |results| TABLE.render(results.iter().map(row)))?;
        for result in results.iter().filter(|_| !context.json) {
            result.notes.iter().for_each(|note| print::note(&format!("{}: {note}", result.session)));
        }
        Ok(results.iter().any(|result| result.action == RestoreAction::Failed).into())
    }
}

fn row(result: &Restored) -> ([String; 4], Option<u8>) {
    let directory = if print::is_terminal() { display::from_home(&result.cwd) } else { result.cwd.clone() };
    let cells = [
        &result.session,
        &result.action.to_string(),
        &directory,
        result.command.as_deref().unwrap_or_default(),
    ];
    (cells.map(String::from), (result.action == RestoreAction::Failed).then_some(31))
}
