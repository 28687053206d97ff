//! Control mode, `tmux -C`: commands come on standard input, and their output, the panes' output and
//! notifications go to standard output.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::mem::take;

use pterm_proto::compact;
use pterm_proto::intent::Target;
use pterm_proto::overview::{Attach, Destination, Order, Overview};
use pterm_proto::reply::Reply;
use pterm_proto::request::Read;
use pterm_proto::workspace::WorkspaceId;
use pterm_proto::{Call, Client, ErrorCode, SessionId, Size, Timestamp};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::commands::Prepared;
use crate::commands::run;
use crate::context::CommandContext;
use crate::error::Result;
use crate::events::{self, HookEvent};
use crate::output::Printed;
use crate::state::client_name;
use crate::syntax::Word;
use crate::variables::{visible_layout, window_flags};

const MAX_LINE: u64 = 1 << 20;

/// Runs `first`, and then serves until the client is detached or its input ends. Returns the exit status.
pub async fn serve(cx: &mut CommandContext, first: &[Prepared]) -> u8 {
    let mut control = Control { out: Printed::default(), count: 0, started_at: Timestamp::now() };
    let succeeded = control.run(cx, first, 0).await;
    let reason = if cx.attachment.is_some() { control.attached(cx).await.err() } else { None };
    control.out.line(reason.as_ref().map_or("%exit".into(), |reason| format!("%exit {reason}")));
    control.out.flush();
    (!succeeded || reason.is_some()).into()
}

struct Control {
    out: Printed,
    /// How many commands have run.
    count: u64,
    started_at: Timestamp,
}

impl Control {
    /// Runs commands up to the first that fails. `flags` is 1 for those that the client sent.
    async fn run(&mut self, cx: &mut CommandContext, commands: &[Prepared], flags: u8) -> bool {
        for command in commands {
            let outcome = run::commands(cx, std::slice::from_ref(command)).await;
            if !self.answer(cx, outcome, flags) {
                return false;
            }
        }
        true
    }

    fn answer(&mut self, cx: &mut CommandContext, outcome: Result<()>, flags: u8) -> bool {
        self.count += 1;
        let guard = format!("{} {} {flags}", Timestamp::now().0 / 1000, self.count);
        let Printed { stdout, stderr, .. } = take(&mut cx.output);
        self.out.line(format!("%begin {guard}"));
        String::from_utf8_lossy(&stdout).lines().for_each(|line| self.out.line(line));
        stderr
            .iter()
            .chain(outcome.as_ref().err().map(|error| &error.0))
            .for_each(|line| self.out.line(line));
        self.out.line(format!("%{} {guard}", if outcome.is_ok() { "end" } else { "error" }));
        outcome.is_ok()
    }

    async fn run_line(&mut self, cx: &mut CommandContext, line: String) {
        cx.current = None;
        cx.daemon.mark_stale();
        match run::parse_word(cx, &Word::Text(line))
            .await
            .and_then(|statements| run::prepare(cx, &statements))
        {
            Ok(commands) => self.run(cx, &commands, 1).await,
            Err(error) => self.answer(cx, Err(error!("parse error: {error}")), 1),
        };
    }

    async fn attached(&mut self, cx: &mut CommandContext) -> Result<()> {
        let Some(attachment) = cx.attachment.clone() else { return Ok(()) };
        // Each stream has a connection of its own, so that a backlog in one holds up no command.
        let (client, mut workspace) = (cx.daemon.another_client(), attachment.workspace);
        let mut updates = attach(&client, workspace, attachment.detach_others).await?;
        let (sender, mut output) = mpsc::channel(64);
        let mut panes = Followers { client: cx.daemon.another_client(), sender, tasks: BTreeMap::new() };
        let (mut input, mut overview) = (lines(), Overview::default());
        while self.out.flush() {
            tokio::select! {
                biased;
                reply = updates.next() => match reply {
                    Ok(Some(Reply::Update(update))) => {
                        let before = (overview.you.is_some()).then(|| overview.clone());
                        overview.apply(*update);
                        cx.daemon.viewer = overview.you;
                        cx.daemon.mark_stale();
                        let Some(own) = overview.own_client().and_then(|client| client.workspace) else { break };
                        if before.is_none() || own != workspace {
                            let own = overview.workspace(own).cloned().unwrap_or_default();
                            self.out.line(format!("%session-changed ${} {}", own.serial, own.name));
                        }
                        workspace = own;
                        for event in before.as_ref().map_or(Vec::new(), |before| events::between(before, &overview, &cx.daemon.set)) {
                            notification(cx, &event, workspace).await.into_iter().for_each(|line| self.out.line(line));
                        }
                        panes.follow(cx, &overview, workspace, self.started_at).await;
                    }
                    Ok(Some(Reply::Order(Order::Message(text)))) => self.out.line(format!("%message {text}")),
                    Ok(Some(Reply::Order(Order::Detach(_))) | None) => break,
                    Ok(Some(_)) => {}
                    Err(error) if error.code == ErrorCode::Interrupted => updates = attach(&client, workspace, false).await?,
                    Err(error) => return Err(error.into()),
                },
                line = input.recv(), if overview.you.is_some() => match line.filter(|line| !line.is_empty()) {
                    Some(line) => self.run_line(cx, line).await,
                    None => return Ok(()),
                },
                Some((session, serial, bytes)) = output.recv() => {
                    let is_elsewhere = overview.pane_of(session).is_some_and(|(window, _)| window.workspace != workspace);
                    if !is_elsewhere && cx.attachment.as_ref().is_some_and(|own| !own.no_output) {
                        self.pane_output(serial, &bytes);
                    }
                }
            }
        }
        Ok(())
    }

    fn pane_output(&mut self, serial: u32, bytes: &[u8]) {
        self.out.stdout.extend(format!("%output %{serial} ").bytes());
        for byte in bytes {
            match byte {
                ..b' ' | b'\\' => self.out.stdout.extend(format!("\\{byte:03o}").bytes()),
                _ => self.out.stdout.push(*byte),
            }
        }
        self.out.stdout.push(b'\n');
    }
}

/// A control client attaches as one that reconnects does, since it must not resize any window.
async fn attach(client: &Client, workspace: WorkspaceId, detach_others: bool) -> Result<Call> {
    let attach = Attach::default().to(Destination::Target(Target::Workspace(workspace))).reconnect(true);
    let term = std::env::var("TERM").unwrap_or_default();
    Ok(client.call(attach.size(Size { cols: 80, rows: 24 }).detach_others(detach_others).term(term)).await?)
}

/// The lines of standard input, without their ends.
fn lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    compact::spawn(async move {
        let (mut input, mut line) = (BufReader::new(tokio::io::stdin()), Vec::new());
        while (&mut input).take(MAX_LINE).read_until(b'\n', &mut line).await.is_ok() && line.ends_with(b"\n")
        {
            if sender
                .send(String::from_utf8_lossy(&take(&mut line)).trim_end_matches(['\r', '\n']).into())
                .await
                .is_err()
            {
                break;
            }
        }
    });
    lines
}

async fn notification(cx: &mut CommandContext, event: &HookEvent<'_>, shown: WorkspaceId) -> Option<String> {
    let (workspace, is_shown) = (event.workspace, event.workspace.id == shown);
    let unlinked = if is_shown { "" } else { "unlinked-" };
    let mut line = match (event.name, event.window) {
        ("session-created" | "session-closed", _) => return Some("%sessions-changed".into()),
        ("session-renamed", _) => {
            return Some(format!("%session-renamed ${} {}", workspace.serial, workspace.name));
        }
        ("client-detached", _) => return Some(format!("%client-detached {}", client_name(event.client?))),
        ("session-window-changed", _) => format!("%session-window-changed ${}", workspace.serial),
        ("window-linked", _) => format!("%{unlinked}window-add"),
        ("window-unlinked", _) => "%unlinked-window-close".into(),
        ("window-renamed", _) => format!("%{unlinked}window-renamed"),
        ("window-pane-changed", _) => "%window-pane-changed".into(),
        ("window-layout-changed", _) if is_shown => "%layout-change".into(),
        _ => return None,
    };
    let window = event.window?;
    let _ = write!(line, " @{}", window.serial);
    let _ = match event.name {
        "window-renamed" => write!(line, " {}", window.name.as_ref()?),
        "window-pane-changed" => write!(line, " %{}", window.active_pane()?.serial),
        "window-layout-changed" => {
            let flags = window_flags(&cx.daemon.state().await.ok()?.window(window.id)?);
            write!(line, " {} {} {flags}", window.layout_string(), visible_layout(window)?)
        }
        _ => Ok(()),
    };
    Some(line)
}

/// The tasks that pass on the panes' output. Each ends with its program, and gives the offset that it reached.
struct Followers {
    client: Client,
    sender: mpsc::Sender<(SessionId, u32, Vec<u8>)>,
    tasks: BTreeMap<SessionId, JoinHandle<u64>>,
}

impl Followers {
    /// A pane that was made after `since` is followed from its first byte, and an older one from now.
    async fn follow(
        &mut self,
        cx: &mut CommandContext,
        overview: &Overview,
        workspace: WorkspaceId,
        since: Timestamp,
    ) {
        self.tasks.retain(|session, task| !task.is_finished() || overview.pane_of(*session).is_some());
        for (_, pane) in overview.panes().filter(|(window, _)| window.workspace == workspace) {
            let Some(session) = overview.session(pane.session) else { continue };
            let offset = match self.tasks.get_mut(&session.id) {
                Some(task) if task.is_finished() && !session.state.is_finished() => task.await.ok(),
                Some(_) => None,
                None if session.created_at >= since => Some(0),
                None => {
                    let spot = cx.daemon.state().await.ok().and_then(|state| state.pane(pane.id));
                    async { Some(cx.daemon.facts(&spot?).await.ok()?.bytes_out) }.await
                }
            };
            let Some(mut offset) = offset else { continue };
            let (client, sender, id, serial) =
                (self.client.clone(), self.sender.clone(), session.id, pane.serial);
            let task = async move {
                let read = Read::default().session(id).raw(true).since(offset).follow(true);
                let Ok(mut call) = client.call(read).await else { return offset };
                while let Ok(Some(reply)) = call.next().await {
                    match reply {
                        Reply::Stdout(bytes) => drop(sender.send((id, serial, bytes)).await),
                        Reply::Output(end) => offset = end.next,
                        _ => {}
                    }
                }
                offset
            };
            self.tasks.insert(id, tokio::spawn(task));
        }
    }
}
