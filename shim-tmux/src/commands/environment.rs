//! `set-environment` and `show-environment`.

use std::collections::BTreeMap;

use pterm_proto::compact;
use pterm_proto::intent::Operation;
use pterm_proto::tmux::{Owner, Table, Value};

use super::set_option::missing;
use crate::context::CommandContext;
use crate::error::Result;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;

/// The workspace that the command is about, or `None` for the whole set.
async fn workspace(cx: &mut CommandContext, args: &Args) -> Result<Option<Spot>> {
    if args.has('g') {
        return Ok(None);
    }
    cx.target(args, Expect::Workspace).await.map(Some).map_err(|_| missing(args, "session"))
}

fn owner(spot: Option<&Spot>) -> Owner {
    spot.map_or(Owner::Set, |spot| Owner::Workspace(spot.workspace().id))
}

pub async fn set(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (name, mut given) = (args.words[0].text(), args.argument(1));
    match (args.first_of("ur"), &given) {
        _ if name.is_empty() => bail!("empty variable name"),
        _ if name.contains('=') => bail!("variable name contains ="),
        (Some(flag), Some(_)) => bail!("can't specify a value with -{flag}"),
        (None, None) => bail!("no value specified"),
        (_, Some(format)) if args.has('F') => {
            let spot = cx.optional_target(args).await?;
            given = Some(cx.expand(format, spot.as_ref()).await?);
        }
        _ => {}
    }
    let spot = workspace(cx, args).await?;
    let hidden = given.clone().filter(|_| args.has('h'));
    if hidden.is_some()
        || cx.daemon.state().await?.entry(owner(spot.as_ref()), Table::HiddenVariables, &name).is_some()
    {
        cx.daemon.put(owner(spot.as_ref()), Table::HiddenVariables, &name, hidden.map(Value::Text)).await?;
    }
    let is_unset = args.has('u') || (args.has('h') && !args.has('r'));
    match spot {
        Some(spot) if is_unset => {
            Ok(cx.daemon.edit(&spot, Operation::UnsetVariable(name)).await.map(drop)?)
        }
        Some(spot) => Ok(cx.daemon.edit(&spot, Operation::SetVariable(name, given)).await.map(drop)?),
        // A program inherits its caller's environment, so to unset a variable of that is to remove it.
        None if is_unset && std::env::var_os(&name).is_none() => {
            cx.daemon.put(Owner::Set, Table::Variables, &name, None).await
        }
        None => {
            let value = given.filter(|_| !is_unset).map_or(Value::Removed, Value::Text);
            cx.daemon.put(Owner::Set, Table::Variables, &name, Some(value)).await
        }
    }
}

pub async fn show(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (spot, state) = (workspace(cx, args).await?, cx.daemon.state().await?);
    let stored = |table| {
        state
            .table(owner(spot.as_ref()), table)
            .map(|(name, value)| (name.to_owned(), value.text().map(String::from)))
    };
    let (hidden, mut shown): (BTreeMap<_, _>, BTreeMap<_, _>) = match &spot {
        Some(spot) => (
            compact::collect(stored(Table::HiddenVariables)),
            compact::collect(spot.workspace().env.iter().cloned()),
        ),
        None => {
            let own = std::env::vars_os()
                .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok())));
            (
                compact::collect(stored(Table::HiddenVariables)),
                compact::collect(own.chain(stored(Table::Variables))),
            )
        }
    };
    let only = args.argument(0);
    if let Some(name) = only.as_ref().filter(|name| !shown.contains_key(*name) && !hidden.contains_key(*name))
    {
        bail!("unknown variable: {name}");
    }
    shown.retain(|name, _| !hidden.contains_key(name));
    for (name, value) in if args.has('h') { hidden } else { shown } {
        let escape = |c: char| "$`\"\\".contains(c).then_some('\\').into_iter().chain([c]);
        match (value, args.has('s')) {
            _ if only.as_ref().is_some_and(|only| *only != name) => {}
            (Some(value), false) => cx.output.line(format!("{name}={value}")),
            (None, false) => cx.output.line(format!("-{name}")),
            (Some(value), true) => {
                cx.output.line(format!(
                    "{name}=\"{}\"; export {name};",
                    String::from_iter(value.chars().flat_map(escape))
                ));
            }
            (None, true) => cx.output.line(format!("unset {name};")),
        }
    }
    Ok(())
}
