//! The commands that kill. A killed pane's history stays, as that of any finished session.

use pterm_proto::ErrorCode;
use pterm_proto::compact::Sort;
use pterm_proto::intent::Operation;
use pterm_proto::tmux::{Change, Owner, Table};

use crate::context::CommandContext;
use crate::error::Result;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;

pub async fn pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let is_same = |a: &Spot, b: &Spot| a.pane().id == b.pane().id;
    kill(cx, chosen(args, &spot, spot.panes(), is_same), Operation::KillPane, is_same).await
}

pub async fn window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    let is_same = |a: &Spot, b: &Spot| a.window().id == b.window().id;
    kill(cx, chosen(args, &spot, spot.windows(), is_same), Operation::KillWindow, is_same).await
}

pub async fn session(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Workspace).await?;
    let doomed = chosen(args, &spot, spot.state.workspaces(), is_same_workspace);
    kill(cx, doomed, Operation::KillWorkspace, is_same_workspace).await
}

/// Ends this set only. The daemon, and every other set, go on.
pub async fn server(cx: &mut CommandContext, _: &Args) -> Result<()> {
    let state = cx.daemon.state().await?;
    // The set must stop with its last workspace even if this process dies with that.
    cx.daemon.put(Owner::Set, Table::Options, "exit-empty", None).await?;
    kill(cx, state.workspaces(), Operation::KillWorkspace, is_same_workspace).await?;
    Ok(cx.daemon.change(Change::StopIfEmpty).await?)
}

fn is_same_workspace(a: &Spot, b: &Spot) -> bool {
    a.workspace().id == b.workspace().id
}

/// The target, or with `-a` all the others.
fn chosen(args: &Args, target: &Spot, all: Vec<Spot>, is_same: fn(&Spot, &Spot) -> bool) -> Vec<Spot> {
    all.into_iter().filter(|spot| is_same(spot, target) != args.has('a')).collect()
}

async fn kill(
    cx: &mut CommandContext,
    mut doomed: Vec<Spot>,
    operation: Operation,
    is_same: fn(&Spot, &Spot) -> bool,
) -> Result<()> {
    // This process dies with its own pane, so that goes last.
    let own = doomed.first().and_then(|spot| cx.callers_pane(&spot.state));
    doomed.order_by_key(|spot| own.as_ref().is_some_and(|own| is_same(own, spot)));
    for spot in doomed {
        match cx.daemon.edit(&spot, operation.clone()).await {
            // It has just ended by itself.
            Err(error) if error.code == ErrorCode::NotFound => {}
            killed => drop(killed?),
        }
    }
    Ok(())
}
