//! `pterm ls`.

use pterm_proto::overview::Survey;
use pterm_proto::reply::{NeedKind, Session, State};
use pterm_proto::request::List;
use pterm_proto::{Result, Timestamp};

use super::workspace;
use crate::context::Context;
use crate::table::TextTable;
use crate::{display, print};

const EXAMPLES: &str = "\
Examples:
  pterm ls -a
  pterm ls --tree
  pterm ls --json | jq -r '.[] | select(.state == \"waiting\") | .name'";

const TABLE: TextTable<6> = TextTable {
    headings: ["NAME", "STATE", "ACTIVE", "COMMAND", "DIRECTORY", "DESCRIPTION"],
    colored: 1,
    free_text: 3,
};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Add the finished sessions
    #[arg(short, long)]
    all: bool,
    /// Print only the names
    #[arg(short, long)]
    quiet: bool,
    /// Group them by workspace and window
    #[arg(long, conflicts_with = "quiet")]
    tree: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        if self.tree {
            return tree(context, self.all).await;
        }
        let sessions = context.client()?.ask(List::default().finished(self.all)).await?;
        if self.quiet {
            let names: Vec<_> = sessions.into_iter().map(|session| session.name).collect();
            return context.show(&names, |names| names.iter().flat_map(|name| [name, "\n"]).collect());
        }
        if sessions.is_empty() && !context.json && print::is_terminal() {
            print::note(if self.all { "no sessions" } else { "no live sessions; -a adds the finished ones" });
            return Ok(0);
        }
        context.show(&sessions, |sessions| table(sessions))
    }
}

fn table(sessions: &[Session]) -> String {
    let for_person = print::is_terminal();
    TABLE.render(sessions.iter().map(|session| (cells(session, for_person), color(session))))
}

/// A line for each workspace and window, with its sessions indented below. The others come last.
async fn tree(context: &Context, all: bool) -> Result<u8> {
    let overview = context.client()?.ask(Survey::default().sessions(true).foreground(true)).await?;
    let mut lines: Vec<(String, Option<&Session>)> = Vec::new();
    for workspace in &overview.workspaces {
        lines.push((workspace::label(workspace), None));
        for window in overview.windows_of(workspace.id) {
            let mark = if window.id == workspace.current { "*" } else { "" };
            lines.push((format!("  {}: {}{mark}", window.index, overview.window_name(window)), None));
            let sessions = window.panes.iter().filter_map(|pane| overview.session(pane.session));
            lines.extend(sessions.map(|session| (format!("    {}", session.name), Some(session))));
        }
    }
    let loose = overview.sessions.iter().filter(|session| session.workspace.is_none());
    let loose = loose.filter(|session| all || !session.state.is_finished());
    lines.extend(loose.map(|session| (session.name.clone(), Some(session))));
    let row = |(label, session): &(String, Option<&Session>)| {
        let mut cells = session.map(|session| cells(session, print::is_terminal())).unwrap_or_default();
        cells[0].clone_from(label);
        (cells, session.and_then(color))
    };
    let sessions = Vec::from_iter(lines.iter().filter_map(|(_, session)| *session));
    context.show(&sessions, |_| TABLE.render(lines.iter().map(row)))
}

fn cells(session: &Session, for_person: bool) -> [String; 6] {
    let active = display::ago(Timestamp::now() - session.last_active_at);
    let in_foreground = session.program.as_ref().filter(|_| session.shell && session.state != State::Idle);
    let directory = if for_person { display::from_home(&session.cwd) } else { session.cwd.clone() };
    let description = session.description.as_deref().unwrap_or_default();
    let command = in_foreground.unwrap_or(&session.command);
    [&session.name, &display::state(session), &active, command, &directory, description].map(String::from)
}

/// The SGR parameter for the state: yellow where someone is needed, red for a failure.
fn color(session: &Session) -> Option<u8> {
    match session.state {
        _ if session.need.as_ref().is_some_and(|need| need.kind == NeedKind::Failed) => Some(31),
        _ if session.need.is_some() => Some(33),
        State::Running => Some(32),
        State::Exited if session.failed => Some(31),
        State::Lost => Some(31),
        state => state.is_finished().then_some(2),
    }
}
