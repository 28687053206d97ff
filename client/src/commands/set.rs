//! `pterm set`.

use std::ffi::OsString;

use pterm_proto::intent::Target;
use pterm_proto::request::Set;
use pterm_proto::{ErrorCode, Result};

use super::completions::any_session;
use crate::context::Context;

const EXAMPLES: &str = "\
Examples:
  pterm set logs --mute
  pterm set build --seen
  pterm set --resume 'npm run dev'   inside a session: what `pterm restore` runs there";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session [default: the one that this runs in]
    #[arg(add = any_session())]
    name: Option<String>,
    #[command(flatten)]
    changes: SetFlags,
}

#[derive(clap::Args)]
#[group(required = true)]
struct SetFlags {
    /// Keep it out of the inbox
    #[arg(long, conflicts_with = "no_mute")]
    mute: bool,
    /// Let it into the inbox again
    #[arg(long)]
    no_mute: bool,
    /// Mark its failure, result or notice as seen
    #[arg(long)]
    seen: bool,
    /// Say what it is for; '' removes that
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The command that `restore` and `restart` run in it; '' removes that
    #[arg(long, value_name = "CMD")]
    resume: Option<OsString>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let own = std::env::var("PTERM_SESSION_ID").ok().filter(|_| context.host.is_none());
        let name = match (context.target(self.name), own) {
            (Target::Session(name), _) => name,
            (_, Some(id)) => format!("@{id}"),
            _ => return Err(ErrorCode::Invalid.because("this does not run inside a session: name one")),
        };
        let SetFlags { mute, no_mute, seen, description, resume } = self.changes;
        let request = Set::default().session(name).mute((mute || no_mute).then_some(mute)).seen(seen);
        let session = context.client()?.ask(request.description(description).resume(resume)).await?;
        context.show(&session, |_| String::new())
    }
}
