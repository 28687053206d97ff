//! `pterm pane`.

use pterm_proto::Result;
use pterm_proto::intent::{Direction, Edit, Extent, Operation, Place, Slot, Target};

use super::completions::any_session;
use super::split::SideFlags;
use crate::context::Context;

const EXAMPLES: &str = "\
Inside a session, NAME defaults to that session.

Examples:
  pterm pane join agent-2 --to agent-1
  pterm pane resize logs --height 10";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: PaneCommand,
}

#[derive(clap::Subcommand)]
enum PaneCommand {
    /// Move a session, running or not, into a pane beside another
    #[command(after_help = "Example:\n  pterm pane join agent-2 --to agent-1 --below")]
    Join {
        /// The session to move
        #[arg(add = any_session())]
        name: String,
        /// The session whose pane is split [default: the one that this runs in]
        #[arg(long, value_name = "OTHER", add = any_session())]
        to: Option<String>,
        #[command(flatten)]
        side: SideFlags,
    },
    /// Give a pane a window of its own
    #[command(after_help = "Example:\n  pterm pane break logs")]
    Break(SessionArg),
    /// Exchange two panes, in one window or in two
    #[command(after_help = "Example:\n  pterm pane swap editor tests")]
    Swap {
        /// One session
        #[arg(add = any_session())]
        a: String,
        /// The other
        #[arg(add = any_session())]
        b: String,
    },
    /// Have a pane fill its window, or undo that
    #[command(after_help = "Example:\n  pterm pane zoom editor")]
    Zoom(SessionArg),
    /// Make a pane the active one, or its neighbour
    #[command(after_help = "Examples:\n  pterm pane focus editor\n  pterm pane focus --left")]
    Focus(FocusFlags),
    /// Move a pane's borders
    #[command(
        after_help = "Examples:\n  pterm pane resize logs --up 5\n  pterm pane resize tree --width 30%"
    )]
    Resize(ResizeFlags),
}

// The session that a command about a pane or a window names.
#[derive(clap::Args)]
pub struct SessionArg {
    /// The session [default: the one that this runs in]
    #[arg(add = any_session())]
    pub name: Option<String>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").args(["name", "left", "right", "up", "down", "last"]).required(true))]
struct FocusFlags {
    /// The session
    #[arg(add = any_session())]
    name: Option<String>,
    /// The pane on the left of the one that this runs in
    #[arg(long)]
    left: bool,
    /// The pane on its right
    #[arg(long)]
    right: bool,
    /// The pane above it
    #[arg(long)]
    up: bool,
    /// The pane below it
    #[arg(long)]
    down: bool,
    /// The pane that was active before
    #[arg(long)]
    last: bool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("how").required(true).multiple(true))]
struct ResizeFlags {
    #[command(flatten)]
    pane: SessionArg,
    /// Move its border left by this many cells
    #[arg(long, value_name = "N", group = "how", conflicts_with_all = ["right", "width"])]
    left: Option<u16>,
    /// Move its border right
    #[arg(long, value_name = "N", group = "how", conflicts_with = "width")]
    right: Option<u16>,
    /// Move its border up
    #[arg(long, value_name = "N", group = "how", conflicts_with_all = ["down", "height"])]
    up: Option<u16>,
    /// Move its border down
    #[arg(long, value_name = "N", group = "how", conflicts_with = "height")]
    down: Option<u16>,
    /// Its width, in cells or as a percentage of the window
    #[arg(long, value_name = "SIZE", group = "how")]
    width: Option<Extent>,
    /// Its height
    #[arg(long, value_name = "SIZE", group = "how")]
    height: Option<Extent>,
}

const DIRECTIONS: [Direction; 4] = [Direction::Left, Direction::Right, Direction::Up, Direction::Down];

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let edit = |name, operation| Edit::default().target(context.target(name)).operation(operation);
        let edits = match self.command {
            PaneCommand::Join { name, to, side } => {
                vec![edit(Some(name), Operation::MovePane(side.of(context.target(to))))]
            }
            PaneCommand::Break(SessionArg { name }) => {
                let place = Place::Window(Slot::default().workspace(context.target(name.clone())));
                // Whoever breaks out the pane that they are in goes with it.
                vec![edit(name.clone(), Operation::MovePane(place)).focus(name.is_none())]
            }
            PaneCommand::Swap { a, b } => vec![edit(Some(a), Operation::SwapPane(Target::Session(b)))],
            PaneCommand::Zoom(SessionArg { name }) => vec![edit(name, Operation::Zoom(None))],
            PaneCommand::Focus(FocusFlags { name: Some(name), .. }) => {
                [Operation::SelectPane, Operation::SelectWindow]
                    .map(|step| edit(Some(name.clone()), step))
                    .into()
            }
            PaneCommand::Focus(FocusFlags { left, right, up, down, .. }) => {
                let toward =
                    DIRECTIONS.into_iter().zip([left, right, up, down]).find(|(_, is_given)| *is_given);
                vec![edit(
                    None,
                    toward.map_or(Operation::SelectLastPane, |(to, _)| Operation::SelectToward(to)),
                )]
            }
            PaneCommand::Resize(ResizeFlags { pane, left, right, up, down, width, height }) => {
                let moves = DIRECTIONS.into_iter().zip([left, right, up, down]);
                let moves =
                    moves.filter_map(|(direction, cells)| Some(Operation::ResizeBy(direction, cells?)));
                let sizes = width.or(height).map(|_| Operation::ResizeTo { width, height });
                moves.chain(sizes).map(|operation| edit(pane.name.clone(), operation)).collect()
            }
        };
        apply(context, edits).await
    }
}

/// Sends each edit in turn.
pub async fn apply(context: &Context, edits: Vec<Edit>) -> Result<u8> {
    let client = context.client()?;
    for edit in edits {
        context.located(client.ask(edit).await?);
    }
    context.done()
}
