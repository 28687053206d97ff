//! Runs statements and config files, and the hooks that follow commands.

use std::mem::take;

use pterm_proto::tmux::{Owner, Table, Value};

use super::Prepared;
use crate::config_file;
use crate::context::{CallerKind, CommandContext};
use crate::error::Result;
use crate::format::is_true;
use crate::state::Spot;
use crate::syntax::{Item, Script, Statement, Word};

/// How deep commands may run other commands, so that a file that sources itself ends.
const MAX_DEPTH: usize = 32;

/// Parses commands that are given as one argument: a block, or text.
pub async fn parse_word(cx: &mut CommandContext, word: &Word) -> Result<Vec<Statement>> {
    match word {
        Word::Block(statements) => Ok(statements.clone()),
        Word::Text(text) => {
            let state = cx.daemon.state().await?;
            Script::statements(text, &|name| state.variable(name))
        }
    }
}

/// Looks up each command and checks its flags. The user's aliases count once the state is known.
pub fn prepare(cx: &CommandContext, statements: &[Statement]) -> Result<Vec<Prepared>> {
    super::prepare(statements, cx.daemon.last_state().as_deref())
}

pub async fn text(cx: &mut CommandContext, word: &Word) -> Result<()> {
    let statements = parse_word(cx, word).await?;
    let prepared = prepare(cx, &statements)?;
    commands(cx, &prepared).await
}

/// Runs commands in order, up to the first that fails.
pub async fn commands(cx: &mut CommandContext, commands: &[Prepared]) -> Result<()> {
    if cx.depth == MAX_DEPTH {
        bail!("too many nested commands: does a file or a hook run itself?");
    }
    for command in commands {
        cx.acted_on = None;
        cx.depth += 1;
        let outcome = command.run(cx).await;
        cx.depth -= 1;
        if cx.origin == CallerKind::CommandLine && cx.files.is_empty() {
            cx.output.flush();
        }
        if cx.hook.is_empty() {
            let hook =
                if outcome.is_ok() { format!("after-{}", command.name()) } else { "command-error".into() };
            Box::pin(after(cx, &hook)).await;
        }
        outcome?;
    }
    Ok(())
}

/// Most commands have no hook, and the state from before the command says so without a round trip.
async fn after(cx: &mut CommandContext, name: &str) {
    if cx.daemon.last_state().is_some_and(|state| state.entries().any(|(key, _)| key.name == name))
        && let Ok(state) = cx.daemon.state().await
    {
        let spot = cx.acted_on.and_then(|pane| state.pane(pane)).or_else(|| cx.default_spot(&state));
        hook(cx, name, &state.array_option(spot.as_ref(), name), spot.as_ref(), Vec::new()).await;
    }
}

/// Runs a hook's commands with `spot` as their default target. One that fails does not stop the others.
pub async fn hook(
    cx: &mut CommandContext,
    name: &str,
    items: &[String],
    spot: Option<&Spot>,
    mut variables: Vec<(&'static str, String)>,
) {
    variables.push(("hook", name.into()));
    let outer = (cx.current, std::mem::replace(&mut cx.hook, variables));
    for item in items {
        cx.current = spot.map(|spot| spot.pane().id);
        if let Err(error) = text(cx, &Word::Text(item.clone())).await {
            cx.output.fail(error);
        }
    }
    (cx.current, cx.hook) = outer;
}

/// Runs a config file, or with `parse_only` only checks it. A bad line is named, and the rest still runs.
pub async fn file(cx: &mut CommandContext, path: &str, parse_only: bool) -> Result<()> {
    let text = config_file::read(path)?;
    let (mut script, mut conditions) = (Script::new(&text), Conditions::default());
    cx.files.push(path.into());
    let outcome = async {
        loop {
            let state = cx.daemon.state().await?;
            let Some((line, item)) = script.next(&|name| state.variable(name)) else { return Ok(()) };
            if let Err(error) = async { run_item(cx, item?, &mut conditions, parse_only).await }.await {
                cx.output.fail(format!("{path}:{line}: {error}"));
            }
        }
    };
    let outcome = outcome.await;
    cx.files.pop();
    if !take(&mut conditions.0).is_empty() {
        cx.output.fail(format!("{path}: an %if has no %endif"));
    }
    outcome
}

/// For each open `%if`: whether its current branch runs, and whether no later branch may.
#[derive(Default)]
struct Conditions(Vec<(bool, bool)>);

async fn run_item(
    cx: &mut CommandContext,
    item: Item,
    conditions: &mut Conditions,
    parse_only: bool,
) -> Result<()> {
    let is_active = conditions.0.last().is_none_or(|(runs, _)| *runs);
    let mut close =
        |word: &str| conditions.0.pop().map(|(_, done)| done).ok_or_else(|| error!("{word} without %if"));
    let (done, condition) = match item {
        Item::Commands(statements) if is_active => {
            let prepared = prepare(cx, &statements)?;
            return if parse_only { Ok(()) } else { commands(cx, &prepared).await };
        }
        Item::Assignment { name, value, hidden } if is_active && !parse_only => {
            let table = if hidden { Table::HiddenVariables } else { Table::Variables };
            return cx.daemon.put(Owner::Set, table, &name, Some(Value::Text(value))).await;
        }
        Item::Commands(_) | Item::Assignment { .. } => return Ok(()),
        Item::Endif => return close("%endif").map(drop),
        Item::If(condition) => (!is_active, condition),
        Item::Elif(condition) => (close("%elif")?, condition),
        Item::Else => (close("%else")?, "1".into()),
    };
    let state = cx.daemon.state().await?;
    let spot = cx.default_spot(&state);
    let runs = !done && is_true(&cx.expand(&condition, spot.as_ref()).await?);
    conditions.0.push((runs, done || runs));
    Ok(())
}
