//! `wait-for`.

use pterm_proto::tmux::{Change, Question};

use crate::context::CommandContext;
use crate::error::Result;
use crate::syntax::Args;

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let channel = args.words[0].text();
    match args.first_of("SLU") {
        Some('S') => cx.daemon.change(Change::Signal(channel)).await?,
        Some('U') => cx.daemon.change(Change::Unlock(channel)).await?,
        Some(_) => drop(cx.daemon.query(Question::Lock(channel)).await?),
        None => drop(cx.daemon.query(Question::Wait(channel)).await?),
    }
    cx.daemon.mark_stale();
    Ok(())
}
