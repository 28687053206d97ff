//! `select-layout`, `next-layout` and `previous-layout`.

use pterm_proto::intent::{Extent, Operation, Preset};
use pterm_proto::tmux::{Change, EntryKey, Owner, Table, Value};

use super::resize::extent;
use crate::context::CommandContext;
use crate::error::Result;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;

pub async fn select(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    arrange(cx, args, &spot).await
}

pub async fn next(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    arrange(cx, &args.with('n'), &spot).await
}

pub async fn previous(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    arrange(cx, &args.with('p'), &spot).await
}

async fn arrange(cx: &mut CommandContext, args: &Args, spot: &Spot) -> Result<()> {
    let owner = Owner::Window(spot.window().id);
    let last = spot.state.note(owner, "preset").and_then(preset_named);
    let undo = || spot.state.note(owner, "previous-layout").filter(|_| args.has('o')).map(String::from);
    let (layout, count) = (args.argument(0).or_else(undo), Preset::ALL.len());
    let preset = match (args.first_of("npE"), &layout) {
        (Some('n'), _) => Some(last.map_or(0, |last| (last + 1) % count)),
        (Some('p'), _) => Some(last.map_or(count - 1, |last| (last + count - 1) % count)),
        (Some(_), _) => None,
        (None, Some(name)) => preset_named(name),
        (None, None) => last,
    };
    let preset = preset.map(|index| Preset::ALL[index]);
    let operation = match (preset, &layout) {
        (Some((preset, _)), _) => Operation::Preset { preset, main: main_size(spot, preset) },
        _ if args.has('E') => Operation::Spread,
        (None, Some(layout)) => Operation::Custom(layout.clone()),
        (None, None) => Operation::Zoom(Some(false)),
    };
    cx.daemon.edit(spot, operation).await.map_err(|error| match &layout {
        Some(layout) if !layout.contains(['{', '[']) => error!("invalid layout: {layout}"),
        _ => error.into(),
    })?;
    let notes = [
        ("previous-layout", Some(spot.window().layout_string())),
        ("preset", preset.map(|own| own.1.into())),
    ];
    let entry = |(name, text): (&str, Option<String>)| {
        Some((EntryKey::new(owner, Table::Notes, name), Some(Value::Text(text?))))
    };
    match cx.daemon.change(Change::Put(notes.into_iter().filter_map(entry).collect())).await {
        // The window has just ended, and the set with it.
        Err(error) if error.code == pterm_proto::ErrorCode::Unavailable => Ok(()),
        stored => Ok(stored?),
    }
}

/// The place in [`Preset::ALL`] of the preset that `name` is or alone begins.
fn preset_named(name: &str) -> Option<usize> {
    let mut begun = (0..Preset::ALL.len()).filter(|index| Preset::ALL[*index].1.starts_with(name));
    let exact = Preset::ALL.iter().position(|(_, own)| *own == name);
    exact.or_else(|| begun.next().filter(|_| begun.next().is_none()))
}

/// What the options give the main pane. It grows to take what the others are not to have.
fn main_size(spot: &Spot, preset: Preset) -> Option<Extent> {
    let size = spot.window().size;
    let (dimension, room) = match preset {
        Preset::MainHorizontal | Preset::MainHorizontalMirrored => ("height", size.rows - 1),
        Preset::MainVertical | Preset::MainVerticalMirrored => ("width", size.cols - 1),
        _ => return None,
    };
    let option = |pane: &str| {
        let text = spot.state.text_option(Some(spot), &format!("{pane}-pane-{dimension}"));
        extent(&text, dimension).ok().filter(|_| text != "0").map(|extent| extent.of(room))
    };
    let rest = option("other").map_or(0, |other| room.saturating_sub(other));
    option("main").map(|main| Extent::Cells(main.max(rest).max(1)))
}
