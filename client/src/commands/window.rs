//! `pterm window`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pterm_proto::Result;
use pterm_proto::intent::{Edit, Index, Operation, Preset, Slot, Target};

use super::completions::workspace_name;
use super::pane::{self, SessionArg};
use crate::context::Context;

const EXAMPLES: &str = "\
NAME is any session in the window. Inside a session, it defaults to that session.

Examples:
  pterm window layout agent-1 tiled
  pterm window rename editor code";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: WindowCommand,
}

#[derive(clap::Subcommand)]
enum WindowCommand {
    /// Arrange a window's panes by a preset
    #[command(allow_missing_positional = true, after_help = "Example:\n  pterm window layout agent-1 tiled")]
    Layout {
        #[command(flatten)]
        window: SessionArg,
        /// The preset, or the one after the last
        #[arg(value_parser = layouts())]
        layout: Operation,
    },
    /// Give a window a name
    #[command(allow_missing_positional = true, after_help = "Example:\n  pterm window rename editor code")]
    Rename {
        #[command(flatten)]
        window: SessionArg,
        /// Its name. An empty one has it go by its active pane again
        title: String,
    },
    /// Move a window to another workspace or number
    #[command(group = clap::ArgGroup::new("to").required(true).multiple(true))]
    #[command(after_help = "Example:\n  pterm window move logs --workspace api --index 9")]
    Move {
        #[command(flatten)]
        window: SessionArg,
        /// The workspace, which is created if missing
        #[arg(long, value_name = "W", group = "to", add = workspace_name())]
        workspace: Option<String>,
        /// The number, which must be free [default: the first free one]
        #[arg(long, value_name = "N", group = "to")]
        index: Option<u32>,
    },
    /// Send what is typed in one pane to all panes of its window
    #[command(after_help = "Example:\n  pterm window sync host-1 --off")]
    Sync {
        #[command(flatten)]
        window: SessionArg,
        /// Stop doing so
        #[arg(long)]
        off: bool,
    },
    /// End the sessions of a window, keeping their history
    #[command(after_help = "Example:\n  pterm window kill logs")]
    Kill(SessionArg),
}

fn layouts() -> impl TypedValueParser<Value = Operation> {
    PossibleValuesParser::new(Preset::ALL.iter().map(|(_, name)| *name).chain(["next"])).map(|given| {
        let preset = Preset::ALL.into_iter().find(|(_, name)| *name == given);
        preset.map_or(Operation::NextPreset { backward: false }, |(preset, _)| Operation::Preset {
            preset,
            main: None,
        })
    })
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let (SessionArg { name }, operation) = match self.command {
            WindowCommand::Layout { window, layout } => (window, layout),
            WindowCommand::Rename { window, title } => {
                (window, Operation::RenameWindow(Some(title).filter(|title| !title.is_empty())))
            }
            WindowCommand::Move { window, workspace, index } => {
                let workspace =
                    workspace.map_or_else(|| context.target(window.name.clone()), Target::WorkspaceName);
                let slot = Slot::default().workspace(workspace).index(index.map_or(Index::Free, Index::At));
                (window, Operation::MoveWindow(slot))
            }
            WindowCommand::Sync { window, off } => (window, Operation::Synchronize(Some(!off))),
            WindowCommand::Kill(window) => (window, Operation::KillWindow),
        };
        let edit = Edit::default().target(context.target(name)).operation(operation);
        pane::apply(context, vec![edit.wait(!context.is_attached())]).await
    }
}
