//! `pterm has`.

use pterm_proto::Result;
use pterm_proto::request::List;

use super::completions::live_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Example:
  pterm has web || echo 'web is down'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "pterm has [OPTIONS] <NAME>")]
pub struct Args {
    /// The session
    #[arg(required_unless_present = "target", add = live_session())]
    name: Option<String>,
    /// tmux's way to name the session
    #[arg(short, hide = true, conflicts_with = "name")]
    target: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let name = self.name.or(self.target).unwrap_or_default();
        let sessions = context.client()?.ask(List::default()).await?;
        let live = sessions.iter().any(|session| session.name == name || session.id.to_string() == name);
        context.show(&serde_json::json!({ "live": live }), |_| String::new())?;
        Ok((!live).into())
    }
}
