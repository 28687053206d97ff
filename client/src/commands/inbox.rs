//! `pterm inbox`.

use pterm_proto::reply::{NeedKind, Session};
use pterm_proto::request::Inbox;
use pterm_proto::{Result, Timestamp};

use crate::context::Context;
use crate::table::TextTable;
use crate::{display, print};

const EXAMPLES: &str = "\
Examples:
  pterm inbox
  pterm inbox --json | jq -r '.[] | select(.need.kind == \"permission\") | .name'";

const TABLE: TextTable<4> =
    TextTable { headings: ["NAME", "NEED", "SINCE", "MESSAGE"], colored: 1, free_text: 3 };

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let sessions = context.client()?.ask(Inbox::default()).await?;
        if sessions.is_empty() && !context.json && print::is_terminal() {
            print::note("nothing needs you");
            return Ok(0);
        }
        context.show(&sessions, |sessions| TABLE.render(sessions.iter().filter_map(row)))
    }
}

fn row(session: &Session) -> Option<([String; 4], Option<u8>)> {
    let need = session.need.as_ref()?;
    let color = match need.kind {
        NeedKind::Failed => 31,
        NeedKind::Done => 32,
        _ => 33,
    };
    let since = display::ago(Timestamp::now() - need.since);
    Some(([session.name.clone(), need.kind.to_string(), since, need.message.clone()], Some(color)))
}
