//! `source-file` and `start-server`.

use super::run;
use crate::config_file;
use crate::context::CommandContext;
use crate::error::Result;
use crate::syntax::Args;

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    cx.require_local()?;
    let spot = cx.optional_target(args).await?;
    for pattern in args.arguments() {
        let pattern = if args.has('F') { cx.expand(&pattern, spot.as_ref()).await? } else { pattern };
        let paths = config_file::matching(&pattern);
        if paths.is_empty() && !args.has('q') {
            cx.output.fail(format!("No such file or directory: {pattern}"));
        }
        for path in paths {
            let outer = cx.current;
            cx.current = spot.as_ref().filter(|_| args.has('t')).map(|spot| spot.pane().id).or(outer);
            let outcome = run::file(cx, &path, args.has('n')).await;
            cx.current = outer;
            outcome?;
        }
    }
    Ok(())
}

/// The set is started before any command that asks for that runs, so nothing is left to do.
pub async fn start_server(_: &mut CommandContext, _: &Args) -> Result<()> {
    Ok(())
}
