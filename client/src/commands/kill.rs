//! `pterm kill`.

use pterm_proto::Result;
use pterm_proto::compact::Sort;
use pterm_proto::request::{Kill, List};

use super::completions::live_session;
use super::each::{self, Chosen};
use crate::context::Context;

const EXAMPLES: &str = "\
Examples:
  pterm kill web build
  pterm kill web --signal HUP";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sessions
    #[arg(value_name = "NAME", required_unless_present_any = ["all", "target"], add = live_session())]
    names: Vec<String>,
    /// Every live session
    #[arg(long, conflicts_with_all = ["names", "target"])]
    all: bool,
    /// Kill at once, with no hang-up first
    #[arg(short, long, conflicts_with = "signal")]
    force: bool,
    /// Only send this signal, by name or number, to the foreground job
    #[arg(long, value_name = "SIG")]
    signal: Option<String>,
    /// tmux's way to name the session
    #[arg(short, hide = true, add = live_session())]
    target: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let client = context.client()?;
        let (names, chosen): (Vec<String>, _) = if self.all {
            let mut live = client.ask(List::default()).await?;
            // This command dies with the session that it runs in, so that one goes last.
            let own = std::env::var("PTERM_SESSION_ID").ok().and_then(|id| id.parse().ok());
            live.order_by_key(|session| Some(session.id.0) == own);
            (live.iter().map(|session| session.id.into()).collect(), Chosen::FromList)
        } else {
            (self.names.into_iter().chain(self.target).collect(), Chosen::ByName)
        };
        let kill = Kill::default().force(self.force).signal(self.signal);
        let requests = names.into_iter().map(|name| kill.clone().session(name)).collect();
        context.show(&each::ask(&client, requests, chosen).await?, |_| String::new())
    }
}
