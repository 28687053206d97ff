//! The commands, a file each. Each turns its arguments into requests and prints the replies.
//!
//! [`CliCommand`] is the one table behind the command line, the key bindings and the prompt of attach.

mod attach;
mod clear;
pub mod completions;
mod copy;
mod daemon;
mod detach;
mod each;
mod events;
mod grep;
mod has;
mod inbox;
mod info;
mod keys;
mod kill;
mod log;
mod ls;
mod man;
mod mcp;
mod new;
mod pane;
mod paste;
mod popup;
mod prompt;
mod proxy;
mod read;
mod rename;
mod resize;
mod restart;
mod restore;
mod rm;
mod run;
mod screen;
mod send;
mod set;
mod split;
pub mod tmux;
mod wait;
mod web;
mod window;
mod workspace;

use std::pin::Pin;

pub use prompt::check_line;
use pterm_proto::Result;

use crate::context::{Context, block_on};

const EXAMPLES: &str = "\
With no command, pterm attaches to the session that you last used, or to a new one. Ctrl-b d detaches.

Examples:
  pterm attach work               a shell that outlives your terminal
  pterm run -s work 'make test'   run a command in it; get its output and status
  pterm read work --tail 20       the end of its history";

/// A terminal multiplexer that people and AI agents share
#[derive(clap::Parser)]
#[command(name = "pterm", bin_name = "pterm", version, max_term_width = 110, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub context: Context,
}

// The hidden aliases are tmux's names. Deferring builds the flags of one command, not of all.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum CliCommand {
    /// Show a session in this terminal, creating it if it is missing
    #[command(visible_alias = "a", aliases = ["at", "attach-session"])]
    Attach(attach::Args),
    /// Start a session in the background and print its name
    #[command(alias = "new-session")]
    New(new::Args),
    /// Run a command, print its output and exit with its status
    Run(run::Args),
    /// Type text into a session, then Enter
    Send(send::Args),
    /// Press keys in a session
    Keys(keys::Args),
    /// Wait until a command ends or asks for input, and print the unread output
    Wait(wait::Args),
    /// Print a session's history
    Read(read::Args),
    /// Search the history of all sessions
    Grep(grep::Args),
    /// List the commands that have run, with their statuses
    Log(log::Args),
    /// Print a session's screen
    Screen(screen::Args),
    /// List the sessions
    #[command(aliases = ["list", "list-sessions"])]
    Ls(ls::Args),
    /// List the sessions that need a person, most urgent first
    Inbox(inbox::Args),
    /// Exit with 0 if a session is live, else with 1
    #[command(alias = "has-session")]
    Has(has::Args),
    /// Show a session's command, processes, times and counters
    Info(info::Args),
    /// End sessions and their processes, keeping their history
    #[command(alias = "kill-session")]
    Kill(kill::Args),
    /// Delete finished sessions and their history
    Rm(rm::Args),
    /// Start a session's program again, in the same history
    Restart(restart::Args),
    /// Bring back the sessions that were lost when the machine went down
    Restore(restore::Args),
    /// Mute a session, mark it as seen, or change its description or resume command
    Set(set::Args),
    /// Drop a session's stored history and command log
    Clear(clear::Args),
    /// Give a session another name
    Rename(rename::Args),
    /// Change a session's size
    Resize(resize::Args),
    /// Start a session in a new pane and print its name
    Split(split::Args),
    /// Join, break out, swap, zoom, focus or resize panes
    Pane(pane::Args),
    /// Arrange, rename, move, synchronize or kill a window
    Window(window::Args),
    /// List, rename or kill workspaces
    Workspace(workspace::Args),
    /// Run a program in a box over the panes, and exit with its status
    Popup(popup::Args),
    /// Put standard input in the paste buffer and the clipboard
    Copy(copy::Args),
    /// Print the paste buffer
    Paste(paste::Args),
    /// Detach everyone from a session
    Detach(detach::Args),
    /// Print what happens to sessions, as JSON lines
    Events(events::Args),
    /// Run tmux commands, for the tools, scripts and configs that were made for tmux
    Tmux(tmux::Args),
    /// Serve the sessions to an AI agent, over MCP on standard input and output
    Mcp(mcp::Args),
    /// Serve the sessions to a browser, and over REST and MCP
    Web(web::Args),
    /// Start, stop, restart or inspect the daemon
    Daemon(daemon::Args),
    /// Print the script that makes a shell complete commands and session names
    Completions(completions::Args),
    /// Show the manual, or install it
    Man(man::Args),
    /// Join standard input and output to the daemon, for `--host`
    #[command(hide = true)]
    Proxy(proxy::Args),
}

impl Default for CliCommand {
    fn default() -> Self {
        Self::Attach(attach::Args::default())
    }
}

impl CliCommand {
    /// Whether its exit status is that of a command in a session.
    pub fn waits(&self) -> bool {
        match self {
            Self::Run(_) | Self::Wait(_) => true,
            Self::New(args) => args.waits(),
            Self::Send(args) => args.wait.is_asked(),
            Self::Keys(args) => args.wait.is_asked(),
            _ => false,
        }
    }

    /// Returns the exit status.
    pub fn run(self, context: &Context) -> Result<u8> {
        match self {
            Self::Events(args) => block_on(args.run(context)),
            Self::Copy(args) => block_on(args.run(context)),
            Self::Mcp(args) => block_on(args.run(context)),
            Self::Web(args) => block_on(args.run(context)),
            Self::Proxy(args) => block_on(args.run()),
            Self::Daemon(args) => args.run(context),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(context),
            Self::Tmux(args) => args.run(context),
            command => block_on(command.run_anywhere(context)),
        }
    }

    /// The commands that an attached client can run too.
    async fn run_anywhere(self, context: &Context) -> Result<u8> {
        // Boxed, or the compiler would merge all commands into one function that is slow to optimize.
        let work: Pin<Box<dyn Future<Output = Result<u8>> + Send>> = match self {
            Self::Attach(args) => Box::pin(args.run(context)),
            Self::New(args) => Box::pin(args.run(context)),
            Self::Run(args) => Box::pin(args.run(context)),
            Self::Send(args) => Box::pin(args.run(context)),
            Self::Keys(args) => Box::pin(args.run(context)),
            Self::Wait(args) => Box::pin(args.run(context)),
            Self::Read(args) => Box::pin(args.run(context)),
            Self::Grep(args) => Box::pin(args.run(context)),
            Self::Log(args) => Box::pin(args.run(context)),
            Self::Screen(args) => Box::pin(args.run(context)),
            Self::Ls(args) => Box::pin(args.run(context)),
            Self::Inbox(args) => Box::pin(args.run(context)),
            Self::Set(args) => Box::pin(args.run(context)),
            Self::Restore(args) => Box::pin(args.run(context)),
            Self::Has(args) => Box::pin(args.run(context)),
            Self::Info(args) => Box::pin(args.run(context)),
            Self::Kill(args) => Box::pin(args.run(context)),
            Self::Rm(args) => Box::pin(args.run(context)),
            Self::Restart(args) => Box::pin(args.run(context)),
            Self::Clear(args) => Box::pin(args.run(context)),
            Self::Rename(args) => Box::pin(args.run(context)),
            Self::Resize(args) => Box::pin(args.run(context)),
            Self::Split(args) => Box::pin(args.run(context)),
            Self::Pane(args) => Box::pin(args.run(context)),
            Self::Window(args) => Box::pin(args.run(context)),
            Self::Workspace(args) => Box::pin(args.run(context)),
            Self::Popup(args) => Box::pin(args.run(context)),
            Self::Paste(args) => Box::pin(args.run(context)),
            Self::Detach(args) => Box::pin(args.run(context)),
            Self::Tmux(args) => Box::pin(args.run_attached(context)),
            Self::Copy(_)
            | Self::Events(_)
            | Self::Mcp(_)
            | Self::Web(_)
            | Self::Proxy(_)
            | Self::Daemon(_)
            | Self::Completions(_)
            | Self::Man(_) => unreachable!("`run` takes these itself, and `parse_line` refuses them"),
        };
        work.await
    }
}
