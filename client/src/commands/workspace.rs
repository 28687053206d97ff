//! `pterm workspace`.

use pterm_proto::Result;
use pterm_proto::intent::{Edit, Operation, Target};
use pterm_proto::listing;
use pterm_proto::overview::Survey;
use pterm_proto::text::printable;
use pterm_proto::workspace::Workspace;

use super::completions::workspace_name;
use super::pane;
use crate::context::Context;
use crate::table::TextTable;
use crate::{display, print};

const EXAMPLES: &str = "\
`pterm attach --workspace W` and `pterm new --workspace W` create a workspace.

Examples:
  pterm workspace ls
  pterm workspace kill api";

const TABLE: TextTable<5> =
    TextTable { headings: ["NAME", "WINDOWS", "PANES", "DIRECTORY", "ATTACHED"], colored: 0, free_text: 3 };

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: WorkspaceCommand,
}

#[derive(clap::Subcommand)]
enum WorkspaceCommand {
    /// List the workspaces; with --json, also their windows and panes
    #[command(alias = "list", after_help = "Example:\n  pterm workspace ls --json")]
    Ls,
    /// Give a workspace another name
    #[command(after_help = "Example:\n  pterm workspace rename main api")]
    Rename {
        /// The workspace
        #[arg(add = workspace_name())]
        old: String,
        /// Its new name
        new: String,
    },
    /// End the sessions of a workspace, keeping their history
    #[command(after_help = "Example:\n  pterm workspace kill api")]
    Kill {
        /// The workspace
        #[arg(value_name = "W", add = workspace_name())]
        name: String,
    },
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let (name, operation) = match self.command {
            WorkspaceCommand::Ls => return list(context).await,
            WorkspaceCommand::Rename { old, new } => (old, Operation::RenameWorkspace(new)),
            WorkspaceCommand::Kill { name } => (name, Operation::KillWorkspace),
        };
        let edit = Edit::default().target(Target::WorkspaceName(name)).operation(operation);
        pane::apply(context, vec![edit.wait(!context.is_attached())]).await
    }
}

async fn list(context: &Context) -> Result<u8> {
    let overview = context.client()?.ask(Survey::default().sessions(true)).await?;
    if overview.workspaces.is_empty() && !context.json && print::is_terminal() {
        print::note("no workspaces");
        return Ok(0);
    }
    let row = |workspace: &Workspace| {
        let windows = overview.windows_of(workspace.id);
        let panes: usize = windows.iter().map(|window| window.panes.len()).sum();
        let clients = overview.clients.iter().filter(|client| client.workspace == Some(workspace.id)).count();
        let directory =
            if print::is_terminal() { display::from_home(&workspace.cwd) } else { workspace.cwd.clone() };
        let attached = if clients > 0 { clients.to_string() } else { String::new() };
        ([label(workspace), windows.len().to_string(), panes.to_string(), directory, attached], None)
    };
    context.show(&listing::workspaces(&overview), |_| TABLE.render(overview.workspaces.iter().map(row)))
}

/// A workspace's name, with its set if the tmux front end keeps it apart.
pub fn label(workspace: &Workspace) -> String {
    match &*workspace.set {
        "" => workspace.name.clone(),
        set => format!("{} ({})", workspace.name, printable(set)),
    }
}
