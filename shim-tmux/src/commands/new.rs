//! The commands that start a program in a pane.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pterm_proto::intent::{Beside, NewWorkspace, Operation, Place, Respawn, Spawn};
use pterm_proto::request::{Program, Start};
use pterm_proto::tmux::Owner;
use pterm_proto::{ErrorCode, Size};

use super::{clients, moves, rename, resize};
use crate::context::{CallerKind, CommandContext};
use crate::error::Result;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;

pub const PANE_FORMAT: &str = "#{session_name}:#{window_index}.#{pane_index}";

pub async fn session(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let state = cx.daemon.state().await?;
    let name =
        cx.expand_flag(args, 's', None).await?.map(|name| rename::workspace_name(&name)).transpose()?;
    let namesake = state.workspaces().into_iter().find(|spot| Some(&spot.workspace().name) == name.as_ref());
    let existing = if name.is_some() { namesake } else { cx.default_spot(&state) };
    if let Some(existing) = existing.filter(|_| args.has('A')) {
        return clients::show(cx, &existing, args, args.first_of("DX").is_some()).await;
    }
    let attaches = !args.has('d') && cx.files.is_empty();
    let viewport = if attaches { clients::viewport(cx, &state)? } else { None };
    let default = state.text_option(None, "default-size").parse().unwrap_or(Size { cols: 80, rows: 24 });
    let (own, given) = (viewport.or_else(clients::terminal_size).unwrap_or(default), |flag| args.value(flag));
    let length = |flag, what, own, default| match given(flag) {
        Some("-") => Ok(own),
        Some(text) => resize::count(text, what),
        None => Ok(default),
    };
    let asked = Size {
        cols: length('x', "width", own.cols, default.cols)?,
        rows: length('y', "height", own.rows, default.rows)?,
    };

    let variables: Vec<_> = variables(args).map(|(name, value)| (name.into(), Some(value.into()))).collect();
    let workspace = NewWorkspace::default().set(&cx.daemon.set).name(name.clone()).env(variables).tmux(true);
    let place = Place::Workspace(workspace.window_name(cx.expand_flag(args, 'n', None).await?));
    let around = cx.default_spot(&state);
    let start = start(cx, args, 'c', around.as_ref())
        .await?
        .env(Vec::new())
        .size(viewport.unwrap_or(asked).clamped());
    let location = match cx.daemon.ask(Spawn::default().place(place).start(start).focus(true)).await {
        Err(error) if error.code == ErrorCode::Exists => {
            bail!("duplicate session: {}", name.unwrap_or_default())
        }
        spawned => spawned?,
    };
    cx.current = location.pane;
    let Some(spot) = cx.locate(&location).await? else { return Ok(()) };
    adopt_window(cx, &spot).await?;
    report(cx, args, &spot, "#{session_name}:").await?;
    if attaches { clients::show(cx, &spot, args, false).await } else { Ok(()) }
}

pub async fn window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let found = cx.find(args.value('t'), Expect::Slot).await?;
    let name = cx.expand_flag(args, 'n', Some(&found.spot)).await?;
    if args.has('S') && name.is_some() && found.index.is_none() {
        match &found.spot.windows().into_iter().filter(|spot| spot.window().name == name).collect::<Vec<_>>()
            [..]
        {
            [] => {}
            [_] if args.has('d') => return Ok(()),
            [namesake] => return super::select::go_to(cx, namesake).await,
            _ => bail!("multiple windows named {}", name.unwrap_or_default()),
        }
    }
    let slot =
        moves::slot(args, &found).map_err(|index| error!("create window failed: index {index} in use"))?;
    let start = start(cx, args, 'c', Some(&found.spot)).await?;
    let spawn = Spawn::default().place(Place::Window(slot.name(name))).start(start).focus(!args.has('d'));
    let location = cx.daemon.ask(spawn).await.map_err(|error| error!("create window failed: {error}"))?;
    cx.current = location.pane.filter(|_| !args.has('d')).or(cx.current);
    let Some(spot) = cx.locate(&location).await? else { return Ok(()) };
    adopt_window(cx, &spot).await?;
    report(cx, args, &spot, PANE_FORMAT).await
}

pub async fn split(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let neighbour = cx.target(args, Expect::Pane).await?;
    let place = Place::Beside(beside(cx, args, &neighbour).await?);
    let start = start(cx, args, 'c', Some(&neighbour)).await?;
    let location = match cx.daemon.ask(Spawn::default().place(place).start(start).focus(!args.has('d'))).await
    {
        Err(error) if moves::is_no_room(&error) => bail!("no space for new pane"),
        spawned => spawned.map_err(|error| error!("create pane failed: {error}"))?,
    };
    cx.current = location.pane.filter(|_| !args.has('d')).or(cx.current);
    if args.has('Z')
        && let Some(active) = cx.daemon.state().await?.window(neighbour.window().id)
    {
        cx.daemon.edit(&active, Operation::Zoom(Some(true))).await?;
    }
    let Some(spot) = cx.locate(&location).await? else { return Ok(()) };
    report(cx, args, &spot, PANE_FORMAT).await
}

/// Where the flags of `split-window` and `join-pane` put a pane.
pub async fn beside(cx: &mut CommandContext, args: &Args, neighbour: &Spot) -> Result<Beside> {
    let percent = cx.expand_flag(args, 'p', Some(neighbour)).await?.map(|percent| percent + "%");
    let size = cx.expand_flag(args, 'l', Some(neighbour)).await?.or(percent);
    let beside = Beside::default().pane(neighbour.target()).below(!args.has('h')).before(args.has('b'));
    Ok(beside.full(args.has('f')).size(size.map(|size| resize::extent(&size, "size")).transpose()?))
}

pub async fn respawn_pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    if !args.has('k') && !cx.daemon.facts(&spot).await?.session.state.is_finished() {
        bail!("respawn pane failed: pane {} still active", cx.expand(PANE_FORMAT, Some(&spot)).await?);
    }
    respawn(cx, args, &spot).await
}

pub async fn respawn_window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let panes = cx.target(args, Expect::Window).await?.panes();
    for pane in panes.iter().filter(|_| !args.has('k')) {
        if !cx.daemon.facts(pane).await?.session.state.is_finished() {
            bail!("respawn window failed: window {} still active", cx.expand("#S:#I", Some(pane)).await?);
        }
    }
    for pane in &panes[1..] {
        cx.daemon.edit(pane, Operation::KillPane).await?;
    }
    respawn(cx, args, &panes[0]).await
}

async fn respawn(cx: &mut CommandContext, args: &Args, spot: &Spot) -> Result<()> {
    let mut start = start(cx, args, 'c', Some(spot)).await?;
    start.cwd.take_if(|_| !args.has('c'));
    let request = Respawn::default().pane(spot.target()).start(start).kill(true);
    cx.daemon.ask(request).await.map(drop).map_err(|error| error!("respawn pane failed: {error}"))
}

/// The program, variables and directory that the arguments name.
pub async fn start(
    cx: &mut CommandContext,
    args: &Args,
    directory_flag: char,
    around: Option<&Spot>,
) -> Result<Start> {
    let program = match &args.arguments()[..] {
        [] => Program::Shell,
        [script] if script.is_empty() => Program::Shell,
        [script] => Program::Script(script.into()),
        argv => Program::Argv(argv.iter().map(Into::into).collect()),
    };
    let own = std::env::current_dir().ok().filter(|_| cx.origin != CallerKind::Client);
    let base = own.or(around.map(|spot| PathBuf::from(&spot.workspace().cwd))).unwrap_or_default();
    let directory = base.join(cx.expand_flag(args, directory_flag, around).await?.unwrap_or_default());
    // Like tmux, start at home where the directory is missing. Only the daemon's machine can tell.
    let is_usable = cx.binary.is_none() || directory.is_dir();
    let fallback = || std::env::home_dir().filter(|home| home.is_dir()).unwrap_or(Path::new("/").into());
    let cwd = if is_usable { directory } else { fallback() };
    let env: Vec<(OsString, OsString)> =
        variables(args).map(|(name, value)| (name.into(), value.into())).collect();
    Ok(Start::default().program(program).cwd(cwd.into_os_string()).env(env).tmux(true))
}

fn variables(args: &Args) -> impl Iterator<Item = (&str, &str)> {
    args.values('e').filter_map(|assignment| assignment.split_once('=')).filter(|(name, _)| !name.is_empty())
}

/// Gives a new window the properties that global options ask for.
pub async fn adopt_window(cx: &mut CommandContext, spot: &Spot) -> Result<()> {
    for name in super::set_option::WINDOW_PROPERTIES {
        if let Some(value) = spot.state.text(Owner::AllWindows, pterm_proto::tmux::Table::Options, name)
            && (name != "automatic-rename" || spot.window().name.is_none())
        {
            super::set_option::apply_to_window(cx, spot, name, value).await?;
        }
    }
    Ok(())
}

/// Prints what `-P` asks for.
pub async fn report(cx: &mut CommandContext, args: &Args, spot: &Spot, default_format: &str) -> Result<()> {
    if args.has('P') {
        let line = cx.expand(args.value('F').unwrap_or(default_format), Some(spot)).await?;
        cx.output.line(line);
    }
    Ok(())
}
