//! The commands that list what there is.

use std::rc::Rc;

use super::table::COMMANDS;
use crate::context::CommandContext;
use crate::error::Result;
use crate::format::{Reader, expand};
use crate::state::{Spot, TmuxState};
use crate::syntax::Args;
use crate::target::Expect;
use crate::variables::FormatScope;

const SESSION: &str =
    "#S: #{session_windows} windows (created #{t:session_created})#{?session_attached, (attached),}";
const WINDOW: &str = "#I: #W#{window_raw_flags} (#{window_panes} panes) [#{window_width}x#{window_height}] ";
const WINDOW_DETAILS: &str = "[layout #{window_layout}] #{window_id}#{?window_active, (active),}";
const PANE: &str = "#P: [#{pane_width}x#{pane_height}] [history #{history_size}/#{history_limit}, \
    #{history_bytes} bytes] #D#{?pane_active, (active),}#{?pane_dead, (dead),}";
const CLIENT: &str =
    "#{client_name}: #S [#{client_width}x#{client_height} #{client_termname}] (#{client_flags})";

pub async fn has_session(cx: &mut CommandContext, args: &Args) -> Result<()> {
    cx.target(args, Expect::Workspace).await.map(drop)
}

pub async fn sessions(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let all = cx.daemon.state().await?.workspaces();
    print(cx, args, SESSION, "session_format", all).await
}

pub async fn windows(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (format, workspaces) = match args.has('a') {
        true => (format!("#S:{WINDOW}"), cx.daemon.state().await?.workspaces()),
        false => (format!("{WINDOW}{WINDOW_DETAILS}"), vec![cx.target(args, Expect::Workspace).await?]),
    };
    print(cx, args, &format, "window_format", workspaces.iter().flat_map(Spot::windows).collect()).await
}

pub async fn panes(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (place, windows) = match args.first_of("as") {
        Some('a') => {
            ("#S:#I.", cx.daemon.state().await?.workspaces().iter().flat_map(Spot::windows).collect())
        }
        Some(_) => ("#I.", cx.target(args, Expect::Window).await?.windows()),
        None => ("", vec![cx.target(args, Expect::Window).await?]),
    };
    print(cx, args, &format!("{place}{PANE}"), "pane_format", windows.iter().flat_map(Spot::panes).collect())
        .await
}

/// `level` is the variable that tells a format what kind of thing it is about.
async fn print(
    cx: &mut CommandContext,
    args: &Args,
    format: &str,
    level: &'static str,
    spots: Vec<Spot>,
) -> Result<()> {
    let subject = FormatScope { client: None, ..cx.subject(None).await? }.with(level, 1);
    cx.print_list(args, format, spots.into_iter().map(|spot| subject.at(spot)).collect()).await
}

pub async fn clients(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let only =
        if args.has('t') { Some(cx.target(args, Expect::Workspace).await?.workspace().id) } else { None };
    let subject = cx.subject(None).await?;
    let clients =
        subject.state.overview().clients.iter().filter(|client| only.is_none() || client.workspace == only);
    let items = clients.map(|client| FormatScope {
        spot: subject.state.shown_by(client),
        client: Some(client.clone()),
        ..subject.clone()
    });
    cx.print_list(args, CLIENT, items.collect()).await
}

pub async fn commands(cx: &mut CommandContext, args: &Args) -> Result<()> {
    const FORMAT: &str =
        "#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}";
    let only = args.argument(0).map(|name| super::full_name(&name)).transpose()?;
    let state = Rc::new(TmuxState::new(Default::default(), None));
    for spec in COMMANDS.iter().filter(|spec| only.is_none_or(|name| name == spec.name)) {
        let subject = FormatScope { state: state.clone(), spot: None, client: None, extra: Vec::new() };
        let subject = subject.with("command_list_name", spec.name).with("command_list_alias", spec.alias);
        let subject = subject.with("command_list_usage", spec.usage.0);
        cx.output.line(expand(args.value('F').unwrap_or(FORMAT), &subject, Reader::Plain));
    }
    Ok(())
}
