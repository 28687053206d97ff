//! The commands that move or swap panes and windows.

use pterm_proto::ErrorCode;
use pterm_proto::intent::{Index, Operation, Place, Slot};

use super::new;
use crate::context::CommandContext;
use crate::error::Result;
use crate::remote_set::edit;
use crate::syntax::Args;
use crate::target::{Expect, Found};

/// Where `-t`, `-a`, `-b` and `-k` put a window. The error is the number, which another window has.
pub fn slot(args: &Args, found: &Found) -> Result<Slot, u32> {
    let own = found.spot.window().index;
    let index = match (args.first_of("ba"), found.index) {
        (Some(side), None) => Index::Insert(own + u32::from(side == 'a')),
        (Some(side), Some(index)) if index == own => Index::Insert(own + u32::from(side == 'a')),
        (_, Some(index)) if index == own && !args.has('k') => return Err(index),
        (_, Some(index)) => Index::At(index),
        (None, None) => Index::Free,
    };
    Ok(Slot::default().workspace(found.spot.target()).index(index).replace(args.has('k')))
}

/// Whether a pane was refused because its neighbour is too small to be split.
pub fn is_no_room(error: &pterm_proto::Error) -> bool {
    error.code == ErrorCode::Limit && error.message.starts_with("no space")
}

pub async fn join_pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (moved, neighbour) = (cx.source(args, Expect::Pane).await?, cx.target(args, Expect::Pane).await?);
    if moved.pane().id == neighbour.pane().id {
        bail!("source and target panes must be different");
    }
    let place = Place::Beside(new::beside(cx, args, &neighbour).await?);
    match cx.daemon.ask(edit(&moved, Operation::MovePane(place)).focus(!args.has('d'))).await {
        Err(error) if is_no_room(&error) => bail!("create pane failed: pane too small"),
        joined => drop(joined?),
    }
    if !args.has('d') {
        cx.daemon.edit(&moved, Operation::SelectWindow).await?;
        cx.current = Some(moved.pane().id);
    }
    Ok(())
}

pub async fn break_pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let pane = cx.find(args.value('s'), Expect::Pane).await?.spot;
    let found = cx.find(args.value('t'), Expect::Slot).await?;
    let slot = slot(args, &found).map_err(|index| error!("index in use: {index}"))?;
    let name = args.value('n').map(String::from);
    let is_alone = pane.window().panes.len() == 1;
    let operation = match is_alone {
        true => Operation::MoveWindow(slot),
        false => Operation::MovePane(Place::Window(slot.name(name.clone()))),
    };
    let location = cx.daemon.ask(edit(&pane, operation).focus(!args.has('d'))).await?;
    if is_alone && name.is_some() {
        cx.daemon.edit(&pane, Operation::RenameWindow(name)).await?;
    }
    cx.current = location.pane.filter(|_| !args.has('d')).or(cx.current);
    let Some(spot) = cx.locate(&location).await? else { return Ok(()) };
    new::adopt_window(cx, &spot).await?;
    new::report(cx, args, &spot, new::PANE_FORMAT).await
}

pub async fn move_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    if args.has('r') {
        let spot = cx.target(args, Expect::Workspace).await?;
        return Ok(cx.daemon.edit(&spot, Operation::Renumber).await.map(drop)?);
    }
    let (moved, found) =
        (cx.source(args, Expect::Window).await?, cx.find(args.value('t'), Expect::Slot).await?);
    let is_in_place =
        found.spot.window().id == moved.window().id && found.index == Some(moved.window().index);
    if is_in_place && args.first_of("ab").is_none() {
        bail!("same index: {}", moved.window().index);
    }
    let slot = slot(args, &found).map_err(|index| error!("index in use: {index}"))?;
    cx.daemon.ask(edit(&moved, Operation::MoveWindow(slot)).focus(!args.has('d'))).await?;
    // tmux renumbers what the window has left, but only where `-s` did not name it.
    let renumbers = !args.has('s') && moved.state.text_option(Some(&moved), "renumber-windows") == "on";
    if renumbers && let Some(left) = cx.daemon.state().await?.workspace(moved.workspace().id) {
        cx.daemon.edit(&left, Operation::Renumber).await?;
    }
    Ok(())
}

pub async fn swap_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (moved, other) = (cx.source(args, Expect::Window).await?, cx.target(args, Expect::Window).await?);
    if moved.window().id == other.window().id {
        return Ok(());
    }
    // Unlike elsewhere, it is `-d` that takes the selection along.
    Ok(cx
        .daemon
        .ask(edit(&moved, Operation::SwapWindow(other.target())).focus(args.has('d')))
        .await
        .map(drop)?)
}

pub async fn swap_pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (source, spot) = (cx.source(args, Expect::Pane).await?, cx.target(args, Expect::Pane).await?);
    let other = args.first_of("DU").map_or(source, |flag| spot.pane_by(if flag == 'D' { 1 } else { -1 }));
    let swap =
        edit(&spot, Operation::SwapPane(other.target())).focus(!args.has('d')).keep_zoom(args.has('Z'));
    Ok(cx.daemon.ask(swap).await.map(drop)?)
}

pub async fn rotate(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    cx.daemon
        .ask(edit(&spot, Operation::Rotate { backward: args.has('D') }).keep_zoom(args.has('Z')))
        .await?;
    cx.current = cx.daemon.state().await?.window(spot.window().id).map(|active| active.pane().id);
    Ok(())
}
