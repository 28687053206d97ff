//! `source-file` and `start-server`.

use crate::context::Context;
use crate::error::Result;
use crate::run;
use crate::syntax::Args;

pub async fn run(cx: &mut Context, args: &Args) -> Result<()> {
    cx.require_local()?;
    let spot = cx.optional_target(args).await?;
    for pattern in args.arguments() {
        let pattern = if args.has('F') { cx.expand(&pattern, spot.as_ref()).await? } else { pattern };
        let paths = matching_files(&pattern);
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

pub fn matching_files(pattern: &str) -> Vec<String> {
    let pattern = with_home(pattern);
    if pattern == "-" || std::path::Path::new(&pattern).exists() {
        return vec![pattern];
    }
    glob::glob(&pattern).into_iter().flatten().flatten().map(|path| path.to_string_lossy().into()).collect()
}

/// Replaces a `~/` that quotes have kept from the shell or the parser.
pub fn with_home(path: &str) -> String {
    let home = path.strip_prefix("~/").zip(std::env::home_dir());
    home.map_or(path.into(), |(rest, home)| home.join(rest).to_string_lossy().into())
}

/// The set is started before any command that asks for that runs, so nothing is left to do.
pub async fn start_server(_: &mut Context, _: &Args) -> Result<()> {
    Ok(())
}
