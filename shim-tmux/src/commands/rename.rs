//! `rename-session` and `rename-window`.

use pterm_proto::ErrorCode;
use pterm_proto::intent::Operation;

use crate::context::CommandContext;
use crate::error::Result;
use crate::syntax::{Args, escape_controls};
use crate::target::Expect;

pub async fn session(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Workspace).await?;
    let name = workspace_name(&cx.expand(&args.argument(0).unwrap_or_default(), Some(&spot)).await?)?;
    match cx.daemon.edit(&spot, Operation::RenameWorkspace(name.clone())).await {
        Err(error) if error.code == ErrorCode::Exists => bail!("duplicate session: {name}"),
        renamed => Ok(renamed.map(drop)?),
    }
}

pub async fn window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    let name = cx.expand(&args.argument(0).unwrap_or_default(), Some(&spot)).await?;
    Ok(cx.daemon.edit(&spot, Operation::RenameWindow(Some(escape_controls(&name)))).await.map(drop)?)
}

/// The name with an underscore for each character that would split a target.
pub fn workspace_name(given: &str) -> Result<String> {
    if given.is_empty() {
        bail!("invalid session: ");
    }
    Ok(escape_controls(&given.replace([':', '.'], "_")))
}
