//! `show-options`, `show-window-options` and `show-hooks`.

use pterm_proto::tmux::{Owner, Table, Value};

use super::set_option::owner;
use crate::context::CommandContext;
use crate::error::Result;
use crate::options::{self, Name, ValueKind};
use crate::state::TmuxState;
use crate::syntax::{Args, quote};

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    show(cx, args, |is_hook| !is_hook || args.has('H')).await
}

pub async fn for_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    run(cx, &args.with('w')).await
}

pub async fn hooks(cx: &mut CommandContext, args: &Args) -> Result<()> {
    show(cx, args, |is_hook| is_hook).await
}

/// `is_listed` says, of hooks and of other options, whether a whole list has them.
async fn show(cx: &mut CommandContext, args: &Args, is_listed: impl Fn(bool) -> bool) -> Result<()> {
    let (spot, state) = (cx.optional_target(args).await?, cx.daemon.state().await?);
    let given = cx.expand(&args.argument(0).unwrap_or_default(), spot.as_ref()).await?;
    let lines = (|| {
        if !args.words.is_empty() {
            let name = Name::parse(&given)?;
            let lines = lines(&state, args, owner(args, name.definition, spot.as_ref())?, &name);
            return lines
                .or(name.definition.map(|_| Vec::new()))
                .ok_or_else(|| error!("invalid option: {given}"));
        }
        let owner = owner(args, None, spot.as_ref())?;
        let users =
            state.table(owner, Table::Options).filter(|(name, _)| name.starts_with('@') && is_listed(false));
        let defined =
            options::all().filter(|own| own.applies_to(owner) && is_listed(own.kind == ValueKind::Hook));
        let names = users.map(|(name, _)| (name, None)).chain(defined.map(|own| (own.name, Some(own))));
        let names = names.map(|(name, definition)| Name { name: name.into(), index: None, definition });
        Ok(names.filter_map(|name| lines(&state, args, owner, &name)).flatten().collect())
    })();
    match lines {
        Err(_) if args.has('q') => {}
        lines => lines?.iter().for_each(|line| cx.output.line(line)),
    }
    Ok(())
}

/// Gives `None` where the option is not set. A `*` marks one that is inherited.
fn lines(
    state: &TmuxState,
    args: &Args,
    owner: Owner,
    Name { name, index, definition }: &Name,
) -> Option<Vec<String>> {
    let own = state.own_option(owner, name).map(|value| (value, ""));
    let (value, mark) =
        own.or_else(|| Some((state.inherited_option(owner, name).filter(|_| args.has('A'))?, "*")))?;
    let is_text = definition
        .is_none_or(|own| matches!(own.kind, ValueKind::Text | ValueKind::Style | ValueKind::Array(_)));
    let line =
        |index: Option<u32>, value: &str| match index.map(|index| format!("[{index}]")).unwrap_or_default() {
            _ if args.has('v') => value.to_owned(),
            index if is_text => format!("{name}{index}{mark} {}", quote(value)),
            index => format!("{name}{index}{mark} {value}"),
        };
    Some(match (value, index) {
        (Value::Array(items), Some(index)) => {
            vec![line(Some(*index), items.iter().find(|item| item.0 == *index).map_or("", |item| &item.1))]
        }
        (Value::Array(items), None) if items.is_empty() => {
            Vec::from_iter((!args.has('v')).then(|| format!("{name}{mark}")))
        }
        (Value::Array(items), None) => items.iter().map(|(index, item)| line(Some(*index), item)).collect(),
        (value, _) => vec![line(None, value.text()?)],
    })
}
