//! `set-option`, `set-window-option` and `set-hook`.

use std::collections::BTreeMap;

use pterm_proto::compact;
use pterm_proto::intent::Operation;
use pterm_proto::tmux::{Change, EntryKey, Owner, Table, Value};

use super::{hooks, run};
use crate::context::CommandContext;
use crate::error::{CommandError, Result};
use crate::options::{Definition, Level, Name, Support, ValueKind, value};
use crate::state::Spot;
use crate::syntax::{Args, Word, join};

/// The options that are properties of a window, and so are applied when they are set.
pub const WINDOW_PROPERTIES: [&str; 3] = ["automatic-rename", "synchronize-panes", "window-size"];

pub async fn for_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    run(cx, &args.with('w')).await
}

pub async fn hook(cx: &mut CommandContext, args: &Args) -> Result<()> {
    if !args.has('R') {
        return run(cx, args).await;
    }
    let (name, spot, state) =
        (args.words[0].text(), cx.optional_target(args).await?, cx.daemon.state().await?);
    let items = match state.option(spot.as_ref(), &name) {
        Some(Value::Text(commands)) if name.starts_with('@') => vec![commands],
        _ => state.array_option(spot.as_ref(), &name),
    };
    run::hook(cx, &name, &items, spot.as_ref(), Vec::new()).await;
    Ok(())
}

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (spot, state) = (cx.optional_target(args).await?, cx.daemon.state().await?);
    let given = cx.expand(&args.words[0].text(), spot.as_ref()).await?;
    let found = Name::parse(&given).and_then(|name| Ok((owner(args, name.definition, spot.as_ref())?, name)));
    let (owner, name) = match found {
        Err(_) if args.has('q') => return Ok(()),
        found => found?,
    };
    let is_array = name.definition.is_some_and(|definition| definition.is_array());
    if name.index.is_some() && !is_array {
        bail!("not an array: {given}");
    } else if name.name == "synchronize-panes" && matches!(owner, Owner::Pane(_)) {
        bail!("pterm synchronizes whole windows: set synchronize-panes without -p");
    }
    let own = state.own_option(owner, &name.name);
    let items = if let Some(Value::Array(items)) = &own {
        compact::collect(items.iter().cloned())
    } else {
        BTreeMap::new()
    };
    let is_unset = args.first_of("uU").is_some();
    if let Some(Definition { kind: ValueKind::Hook, effect: Support::Nothing(reason), .. }) = name.definition
        && !is_unset
    {
        bail!("the hook {} would never run: {reason}", name.name);
    }
    if args.has('o') && !is_unset && name.index.map_or(own.is_some(), |index| items.contains_key(&index)) {
        return if args.has('q') { Ok(()) } else { Err(error!("already set: {given}")) };
    }
    let word = match args.words.get(1) {
        Some(word) if args.has('F') => Some(Word::Text(cx.expand(&word.text(), spot.as_ref()).await?)),
        word => word.cloned(),
    };
    let value = match name.definition {
        _ if is_unset && (name.index.is_none() || own.is_none()) => None,
        Some(definition) if is_array => Some(array(cx, args, definition, name.index, items, word).await?),
        definition => {
            let current =
                state.inherited_option(owner, &name.name).filter(|_| own.is_some() || definition.is_some());
            let current = current.as_ref().and_then(Value::text).unwrap_or_default();
            Some(Value::Text(scalar(args, definition, word.as_ref().map(Word::text), current)?))
        }
    };

    let mut entries = vec![(EntryKey::new(owner, Table::Options, &name.name), value)];
    let panes =
        spot.iter().filter(|_| args.has('U') && matches!(owner, Owner::Window(_))).flat_map(Spot::panes);
    entries.extend(
        panes.map(|pane| (EntryKey::new(Owner::Pane(pane.pane().id), Table::Options, &name.name), None)),
    );
    let applied = entries[0].1.clone().or_else(|| state.inherited_default(owner, &name.name));
    cx.daemon.change(Change::Put(entries)).await?;

    if let Some(Value::Text(value)) = applied.filter(|_| WINDOW_PROPERTIES.contains(&&*name.name)) {
        let follows = |window: Owner| {
            window == owner || (owner == Owner::AllWindows && state.own_option(window, &name.name).is_none())
        };
        let windows = state.overview().windows.iter().filter(|window| follows(Owner::Window(window.id)));
        for window in windows.filter_map(|window| state.window(window.id)) {
            apply_to_window(cx, &window, &name.name, &value).await?;
        }
    } else if name.definition.is_some_and(|definition| definition.kind == ValueKind::Hook) {
        let state = cx.daemon.state().await?;
        hooks::ensure_runner(cx, &state).await?;
    }
    Ok(())
}

/// Where the flags put an option. For one that tmux defines, its level decides, whatever they say.
pub fn owner(args: &Args, definition: Option<Definition>, spot: Option<&Spot>) -> Result<Owner> {
    let by_flags = match args.first_of("spw") {
        Some('s') => Level::Server,
        Some('p') => Level::Pane,
        Some(_) => Level::Window,
        None => Level::Session,
    };
    let at = |kind: &str| spot.ok_or_else(|| missing(args, kind));
    Ok(match definition.map_or(by_flags, |definition| definition.level) {
        Level::Server => Owner::Set,
        Level::Session if args.has('g') => Owner::AllWorkspaces,
        Level::Session => Owner::Workspace(at("session")?.workspace().id),
        Level::Pane if args.has('p') => Owner::Pane(at("pane")?.pane().id),
        Level::Window | Level::Pane if args.has('g') => Owner::AllWindows,
        Level::Window | Level::Pane => Owner::Window(at("window")?.window().id),
    })
}

pub fn missing(args: &Args, kind: &str) -> CommandError {
    args.value('t').map_or(error!("no current {kind}"), |target| error!("no such {kind}: {target}"))
}

pub fn scalar(
    args: &Args,
    definition: Option<Definition>,
    given: Option<String>,
    current: &str,
) -> Result<String> {
    let given = given.map(|given| match definition.map_or(ValueKind::Text, |definition| definition.kind) {
        ValueKind::Text if args.has('a') => format!("{current}{given}"),
        ValueKind::Style if args.has('a') && !current.is_empty() => format!("{current},{given}"),
        _ => given,
    });
    match definition {
        Some(definition) => value::check(&definition, given.as_deref(), current),
        None => given.ok_or_else(|| error!("empty value")),
    }
}

async fn array(
    cx: &mut CommandContext,
    args: &Args,
    definition: Definition,
    index: Option<u32>,
    mut items: BTreeMap<u32, String>,
    word: Option<Word>,
) -> Result<Value> {
    if let Some(index) = index.filter(|_| args.first_of("uU").is_some()) {
        items.remove(&index);
        return Ok(Value::Array(items.into_iter().collect()));
    }
    let word = word.ok_or_else(|| error!("empty value"))?;
    let (text, separators) = match definition.kind {
        ValueKind::Array(separators) => (word.text(), separators),
        _ => {
            let statements = run::parse_word(cx, &word).await?;
            let commands = run::prepare(cx, &statements)?;
            (join(&commands.iter().map(|command| command.statement()).collect::<Vec<_>>(), " ; "), "")
        }
    };
    if let Some(index) = index {
        let old = items.remove(&index).filter(|_| args.has('a') && definition.kind != ValueKind::Hook);
        items.insert(index, old.unwrap_or_default() + &text);
    } else {
        items.retain(|_, _| args.has('a'));
        for item in text.split(|c| separators.contains(c)).filter(|item| !item.is_empty()) {
            let free = (0..).find(|index| !items.contains_key(index));
            items.insert(free.unwrap_or_default(), item.into());
        }
    }
    Ok(Value::Array(items.into_iter().collect()))
}

/// Gives a window the property that one of [`WINDOW_PROPERTIES`] asks for.
pub async fn apply_to_window(cx: &mut CommandContext, spot: &Spot, name: &str, value: &str) -> Result<()> {
    let operation = match (name, value) {
        ("synchronize-panes", _) => Operation::Synchronize(Some(value == "on")),
        ("window-size", _) => Operation::ResizeWindow((value == "manual").then_some(spot.window().size)),
        (_, "on") => Operation::RenameWindow(None),
        _ => Operation::RenameWindow(Some(cx.daemon.with_facts(&spot.state, || spot.window_name()).await?)),
    };
    Ok(cx.daemon.edit(spot, operation).await.map(drop)?)
}
