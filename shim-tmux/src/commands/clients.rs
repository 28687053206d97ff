//! The commands that attach, switch, detach and refresh clients.

use std::io::IsTerminal;
use std::time::Duration;

use pterm_proto::Size;
use pterm_proto::intent::{Operation, Target};
use pterm_proto::overview::{Destination, Order, Switch};

use super::resize;
use crate::AttachRequest;
use crate::context::{CallerKind, CommandContext};
use crate::error::Result;
use crate::state::{Spot, TmuxState, is_control};
use crate::syntax::Args;
use crate::target::Expect;

/// How long `detach-client` waits for its clients to go, so that the next command does not list them.
const DETACH_TIMEOUT: Duration = Duration::from_secs(1);

pub fn terminal_size() -> Option<Size> {
    let size = rustix::termios::tcgetwinsize(std::io::stdin()).ok().filter(|size| size.ws_col > 0)?;
    Some(Size { cols: size.ws_col, rows: size.ws_row })
}

/// The viewport that the caller will have for a window once it is attached, where that is known.
pub fn viewport(cx: &CommandContext, state: &TmuxState) -> Result<Option<Size>> {
    match cx.origin {
        CallerKind::CommandLine if !std::io::stdin().is_terminal() => {
            bail!("open terminal failed: not a terminal")
        }
        CallerKind::CommandLine => {
            let status = u16::from(state.text_option(None, "status") != "off");
            Ok(terminal_size().map(|size| Size { rows: size.rows.saturating_sub(status), ..size }))
        }
        CallerKind::Client => {
            Ok(cx.daemon.viewer.and_then(|id| state.overview().client(id)).map(|client| client.size))
        }
        CallerKind::Control => Ok(None),
    }
}

pub async fn attach(cx: &mut CommandContext, args: &Args) -> Result<()> {
    if cx.daemon.state().await?.overview().workspaces.is_empty() {
        bail!("no sessions");
    }
    let spot = cx.target(args, Expect::Workspace).await?;
    viewport(cx, &spot.state)?;
    if args.value('t').is_some_and(|target| target.contains([':', '.', '@', '%'])) {
        cx.daemon.edit(&spot, Operation::SelectPane).await?;
        cx.daemon.edit(&spot, Operation::SelectWindow).await?;
    }
    show(cx, &spot, args, args.first_of("dx").is_some()).await
}

/// Has the caller show `spot`'s workspace: at once if it is attached, and else after its last command.
pub async fn show(cx: &mut CommandContext, spot: &Spot, args: &Args, detach_others: bool) -> Result<()> {
    viewport(cx, &spot.state)?;
    cx.current = Some(spot.pane().id);
    let workspace = spot.workspace().id;
    let Some(client) = cx.daemon.viewer else {
        let mut attachment =
            AttachRequest { workspace, detach_others, read_only: args.has('r'), ..Default::default() };
        set_flags(&mut attachment, args)?;
        cx.attachment = Some(attachment);
        return Ok(());
    };
    for other in spot.clients().filter(|other| detach_others && other.id != client) {
        cx.daemon.tell(other.id, Order::Detach("detached".into())).await?;
    }
    let to = Destination::Target(Target::Workspace(workspace));
    Ok(cx.daemon.ask(Switch::default().client(client).to(to)).await.map(drop)?)
}

fn set_flags(attachment: &mut AttachRequest, args: &Args) -> Result<()> {
    for flag in args.values('f').flat_map(|flags| flags.split(',')) {
        let is_on = !flag.starts_with('!');
        match flag.trim_start_matches('!') {
            "read-only" => attachment.read_only = is_on,
            "no-output" => attachment.no_output = is_on,
            // A client sizes no window until it types.
            "ignore-size" | "" => {}
            _ => bail!("pterm does not support the client flag {flag}"),
        }
    }
    Ok(())
}

pub async fn switch(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (client, spot) = (cx.client(args.value('c')).await?, cx.target(args, Expect::Workspace).await?);
    let all = spot.state.workspaces();
    let own = all.iter().position(|other| Some(other.workspace().id) == client.workspace).unwrap_or(0);
    let workspace = |spot: &Spot| Target::Workspace(spot.workspace().id);
    let to = match args.first_of("npl") {
        Some('n') if all.len() == 1 => bail!("can't find next session"),
        Some('p') if all.len() == 1 => bail!("can't find previous session"),
        Some('n') => workspace(&all[(own + 1) % all.len()]),
        Some('p') => workspace(&all[(own + all.len() - 1) % all.len()]),
        Some(_) => Target::Workspace(client.last_workspace.ok_or_else(|| error!("can't find last session"))?),
        None => spot.target(),
    };
    cx.current = cx.daemon.ask(Switch::default().client(client.id).to(Destination::Target(to))).await?.pane;
    Ok(())
}

pub async fn detach(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (target, state) = (cx.client(args.value('t')).await?, cx.daemon.state().await?);
    let ids: Vec<_> = match args.value('s') {
        Some(name) => {
            cx.find(Some(name), Expect::Workspace).await?.spot.clients().map(|client| client.id).collect()
        }
        None => {
            let all = state.overview().clients.iter().map(|client| client.id);
            all.filter(|id| (*id == target.id) != args.has('a')).collect()
        }
    };
    for id in &ids {
        cx.daemon.tell(*id, Order::Detach("detached".into())).await?;
    }
    let others: Vec<_> = ids.into_iter().filter(|id| Some(*id) != cx.daemon.viewer).collect();
    let gone = async {
        while cx.daemon.state().await?.overview().clients.iter().any(|client| others.contains(&client.id)) {
            tokio::time::sleep(Duration::from_millis(2)).await;
            cx.daemon.mark_stale();
        }
        Ok(())
    };
    tokio::time::timeout(DETACH_TIMEOUT, gone).await.unwrap_or(Ok(()))
}

pub async fn refresh(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let client = cx.client(args.value('t')).await?;
    if args.has('f') {
        let own = cx.attachment.as_mut().filter(|_| Some(client.id) == cx.daemon.viewer);
        set_flags(own.ok_or_else(|| error!("only a control client can change its own flags"))?, args)?;
    }
    let Some(size) = args.value('C') else { return cx.daemon.tell(client.id, Order::Redraw).await };
    if !is_control(&client) {
        bail!("not a control client");
    }
    // The size is that of one window, as in `@1:80x24`, or of all that the client can show.
    let (window, size) = size.split_once(':').map_or((None, size), |(window, size)| (Some(window), size));
    let (cols, rows) = size.split_once(['x', ',']).ok_or_else(|| error!("bad size argument"))?;
    let size =
        Size { cols: resize::count(cols, "width")?, rows: resize::count(rows, "height")? }.checked()?;
    let windows = match window {
        Some(_) => vec![cx.find(window, Expect::Window).await?.spot],
        None => cx.daemon.state().await?.shown_by(&client).iter().flat_map(Spot::windows).collect(),
    };
    for spot in windows.iter().filter(|spot| !spot.window().fixed_size) {
        // The window takes the size, and stays free to follow the next person who types in it.
        cx.daemon.edit(spot, Operation::ResizeWindow(Some(size))).await?;
        cx.daemon.edit(spot, Operation::ResizeWindow(None)).await?;
    }
    Ok(())
}
