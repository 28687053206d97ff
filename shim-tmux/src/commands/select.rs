//! The commands that select a pane or a window.

use pterm_proto::intent::{Direction, Operation};
use pterm_proto::tmux::{Owner, Table, Value};

use crate::context::CommandContext;
use crate::error::Result;
use crate::remote_set::edit;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;

/// The first of `-L`, `-R`, `-U` and `-D` that was given.
pub fn direction(args: &Args) -> Option<Direction> {
    let all = [('L', Direction::Left), ('R', Direction::Right), ('U', Direction::Up), ('D', Direction::Down)];
    all.into_iter().find(|(flag, _)| args.has(*flag)).map(|(_, direction)| direction)
}

pub async fn pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    if args.has('l') {
        return go_back(cx, args, &spot).await;
    }
    if args.first_of("mM").is_some() {
        let is_marked = spot.state.marked().is_some_and(|marked| marked.pane().id == spot.pane().id);
        let mark = (!args.has('M') && !is_marked).then(|| spot.pane().id.0.to_string());
        return cx.daemon.put_note(Owner::Set, "marked", mark).await;
    }
    if let Some(style) = args.value('P') {
        for name in ["window-style", "window-active-style"] {
            cx.daemon
                .put(Owner::Pane(spot.pane().id), Table::Options, name, Some(Value::Text(style.into())))
                .await?;
        }
    }
    if let Some(title) = cx.expand_flag(args, 'T', Some(&spot)).await? {
        return Ok(cx.daemon.edit(&spot, Operation::SetPaneTitle(Some(title))).await.map(drop)?);
    }
    // `-e` turns input on, and here it never is off.
    if args.has('e') {
        return Ok(());
    }
    activate(cx, args, &spot, direction(args).map_or(Operation::SelectPane, Operation::SelectToward)).await
}

pub async fn last_pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    go_back(cx, args, &spot).await
}

async fn go_back(cx: &mut CommandContext, args: &Args, spot: &Spot) -> Result<()> {
    let other =
        || spot.panes().into_iter().find(|pane| !pane.is_active_pane() && spot.window().panes.len() == 2);
    let last = spot.window().last.and_then(|last| spot.state.pane(last)).or_else(other);
    activate(cx, args, &last.ok_or_else(|| error!("no last pane"))?, Operation::SelectPane).await
}

async fn activate(cx: &mut CommandContext, args: &Args, spot: &Spot, operation: Operation) -> Result<()> {
    let location = cx.daemon.ask(edit(spot, operation).keep_zoom(args.has('Z'))).await?;
    (cx.current, cx.acted_on) = (location.pane, location.pane);
    Ok(())
}

pub async fn window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    match args.first_of("npl") {
        Some('n') => step(cx, args, &spot, 1).await,
        Some('p') => step(cx, args, &spot, -1).await,
        None if !(args.has('T') && spot.is_current_window()) => go_to(cx, &spot).await,
        _ => go_to_last(cx, &spot).await,
    }
}

pub async fn next_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Workspace).await?;
    step(cx, args, &spot, 1).await
}

pub async fn previous_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Workspace).await?;
    step(cx, args, &spot, -1).await
}

pub async fn last_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Workspace).await?;
    go_to_last(cx, &spot).await
}

/// Goes to the next window in one direction, or with `-a` to the next one that rang its bell.
async fn step(cx: &mut CommandContext, args: &Args, spot: &Spot, direction: i64) -> Result<()> {
    let current = spot.state.workspace(spot.workspace().id).unwrap_or(spot.clone());
    let has_rung =
        |window: &Spot| window.panes().iter().filter_map(Spot::facts).any(|facts| facts.session.attention);
    let find = || {
        let mut others =
            (1..spot.windows().len() as i64).map(|distance| current.window_by(distance * direction));
        others.find(|window| !args.has('a') || has_rung(window))
    };
    let found = cx.daemon.with_facts(&spot.state, find).await?;
    go_to(cx, &found.ok_or_else(|| error!("no {} window", if direction > 0 { "next" } else { "previous" }))?)
        .await
}

async fn go_to_last(cx: &mut CommandContext, spot: &Spot) -> Result<()> {
    let last = spot.workspace().last.and_then(|last| spot.state.window(last));
    go_to(cx, &last.ok_or_else(|| error!("no last window"))?).await
}

pub async fn go_to(cx: &mut CommandContext, spot: &Spot) -> Result<()> {
    cx.daemon.edit(spot, Operation::SelectWindow).await?;
    (cx.current, cx.acted_on) = (Some(spot.window().active), Some(spot.window().active));
    Ok(())
}
