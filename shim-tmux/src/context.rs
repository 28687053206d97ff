//! What a command runs with: who asked, what an empty target means, and where its output goes.

use std::path::PathBuf;
use std::rc::Rc;

use pterm_proto::intent::Location;
use pterm_proto::overview::Attached;
use pterm_proto::workspace::PaneId;

use crate::AttachRequest;
use crate::error::Result;
use crate::format::{self, Reader, is_true};
use crate::output::Printed;
use crate::remote_set::RemoteSet;
use crate::state::{Spot, TmuxState, client_name};
use crate::syntax::Args;
use crate::target::{Expect, Found, Resolver, is_client};
use crate::variables::FormatScope;

/// Where commands come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallerKind {
    /// A `tmux` process with a directory and standard streams of its own.
    CommandLine,
    /// A key binding or the prompt of an attached client.
    Client,
    /// `tmux -C`.
    Control,
}

pub struct CommandContext {
    pub daemon: RemoteSet,
    pub origin: CallerKind,
    pub output: Printed,
    /// This binary, for background work. It is `None` where the daemon is on another machine.
    pub binary: Option<PathBuf>,
    /// The pane that earlier commands on this line have made the default target.
    pub current: Option<PaneId>,
    /// The pane that the running command is about, and so its hook too.
    pub acted_on: Option<PaneId>,
    /// The variables of the running hook. No hook fires within one.
    pub hook: Vec<(&'static str, String)>,
    /// The config files that are being read, innermost last.
    pub files: Vec<String>,
    /// What to show once the commands have run.
    pub attachment: Option<AttachRequest>,
    /// How deep commands run other commands.
    pub depth: usize,
    /// Whether this is a background process, whose parent waits to hear that it is under way.
    pub is_detached: bool,
}

impl CommandContext {
    pub fn new(daemon: RemoteSet, origin: CallerKind, binary: Option<PathBuf>) -> Self {
        let (output, current, acted_on, hook, files, attachment, depth, is_detached) = Default::default();
        Self {
            daemon,
            origin,
            output,
            binary,
            current,
            acted_on,
            hook,
            files,
            attachment,
            depth,
            is_detached,
        }
    }

    /// What an empty target means. As in tmux, a caller in a pane gets the active pane of its workspace.
    pub fn default_spot(&self, state: &Rc<TmuxState>) -> Option<Spot> {
        let of_viewer = || state.shown_by(state.overview().client(self.daemon.viewer?)?);
        let of_caller = || state.workspace(self.callers_pane(state)?.workspace().id);
        let latest = || {
            let used = |spot: &Spot| {
                let workspace = spot.workspace();
                (workspace.attached_at.unwrap_or(workspace.created_at), workspace.id)
            };
            state.workspaces().into_iter().max_by_key(used)
        };
        self.current.and_then(|pane| state.pane(pane)).or_else(of_viewer).or_else(of_caller).or_else(latest)
    }

    /// The pane in which this process runs, if that is one of this set's.
    pub fn callers_pane(&self, state: &Rc<TmuxState>) -> Option<Spot> {
        let variable = |name: &str| std::env::var(name).ok().filter(|_| self.origin != CallerKind::Client);
        let is_own_set = || {
            variable("TMUX")
                .is_none_or(|tmux| self.daemon.socket_path() == crate::command_line::socket_in(&tmux))
        };
        let serial =
            variable("TMUX_PANE").filter(|_| is_own_set()).and_then(|id| id.strip_prefix('%')?.parse().ok());
        let session = variable("PTERM_SESSION_ID").and_then(|id| id.parse().ok());
        let find = |is_it: &dyn Fn(u32, u64) -> bool| {
            state
                .overview()
                .panes()
                .find(|(_, pane)| is_it(pane.serial, pane.session.0))
                .map(|(_, pane)| pane.id)
        };
        state.pane(find(&|own, _| Some(own) == serial).or_else(|| find(&|_, own| Some(own) == session))?)
    }

    pub async fn find(&mut self, target: Option<&str>, expect: Expect) -> Result<Found> {
        let state = self.daemon.state().await?;
        let resolver = Resolver { state: &state, current: self.default_spot(&state), expect };
        let found = self.daemon.with_facts(&state, || resolver.resolve(target.unwrap_or_default())).await??;
        self.acted_on = Some(found.spot.pane().id);
        Ok(found)
    }

    /// Resolves `-t`.
    pub async fn target(&mut self, args: &Args, expect: Expect) -> Result<Spot> {
        Ok(self.find(args.value('t'), expect).await?.spot)
    }

    /// Resolves `-t` for a command that can do without a pane. A target that is not found is no error.
    pub async fn optional_target(&mut self, args: &Args) -> Result<Option<Spot>> {
        self.daemon.state().await?;
        Ok(self.target(args, Expect::Pane).await.ok())
    }

    /// Resolves `-s`, which defaults to the marked pane.
    pub async fn source(&mut self, args: &Args, expect: Expect) -> Result<Spot> {
        match self.daemon.state().await?.marked().filter(|_| !args.has('s')) {
            Some(marked) => Ok(marked),
            None => Ok(self.find(args.value('s'), expect).await?.spot),
        }
    }

    /// The pane that a request has just made or moved.
    pub async fn locate(&mut self, location: &Location) -> Result<Option<Spot>> {
        self.acted_on = location.pane;
        let state = self.daemon.state().await?;
        Ok(location.pane.and_then(|pane| state.pane(pane)))
    }

    /// The client that asked, else the latest one at `spot`'s window or workspace, else the latest of all.
    pub fn default_client(&self, state: &TmuxState, spot: Option<&Spot>) -> Option<Attached> {
        let rank = |client: &&Attached| {
            let window = spot.is_some_and(|spot| client.window == Some(spot.window().id));
            let workspace = spot.is_some_and(|spot| client.workspace == Some(spot.workspace().id));
            (Some(client.id) == self.daemon.viewer, window, workspace, client.id)
        };
        state.overview().clients.iter().max_by_key(rank).cloned()
    }

    pub async fn client(&mut self, name: Option<&str>) -> Result<Attached> {
        let state = self.daemon.state().await?;
        match name.filter(|name| !name.is_empty()) {
            Some(name) => {
                (state.overview().clients.iter().find(|client| is_client(&client_name(client), name)))
                    .cloned()
                    .ok_or_else(|| error!("can't find client: {name}"))
            }
            None => (self.default_client(&state, self.default_spot(&state).as_ref()))
                .ok_or_else(|| error!("no current client")),
        }
    }

    pub async fn subject(&mut self, spot: Option<&Spot>) -> Result<FormatScope> {
        let state = match spot {
            Some(spot) => spot.state.clone(),
            None => self.daemon.state().await?,
        };
        let mut extra = self.hook.clone();
        extra.push(("socket_path", self.daemon.socket_path().to_string_lossy().into()));
        extra.extend(self.files.last().map(|file| ("current_file", file.clone())));
        Ok(FormatScope { client: self.default_client(&state, spot), spot: spot.cloned(), state, extra })
    }

    pub async fn render(&self, format: &str, subject: &FormatScope, reader: Reader) -> Result<String> {
        self.daemon.with_facts(&subject.state, || format::expand(format, subject, reader)).await
    }

    /// Expands a format whose result is shown, or used as a name or a path.
    pub async fn expand(&mut self, format: &str, spot: Option<&Spot>) -> Result<String> {
        if !format.contains('#') {
            return Ok(format.into());
        }
        let subject = self.subject(spot).await?;
        self.render(format, &subject, Reader::Plain).await
    }

    /// Expands the value of a flag, if it was given.
    pub async fn expand_flag(
        &mut self,
        args: &Args,
        flag: char,
        spot: Option<&Spot>,
    ) -> Result<Option<String>> {
        let Some(format) = args.value(flag) else { return Ok(None) };
        self.expand(format, spot).await.map(Some)
    }

    /// Prints a line for each item that passes `-f`, in the format of `-F`.
    pub async fn print_list(
        &mut self,
        args: &Args,
        default_format: &str,
        items: Vec<FormatScope>,
    ) -> Result<()> {
        let Some(state) = items.first().map(|item| item.state.clone()) else { return Ok(()) };
        let count = items.len();
        let items: Vec<_> = items.into_iter().map(|item| item.with("line", count)).collect();
        let expand = |format: &str, item: &FormatScope| format::expand(format, item, Reader::Plain);
        let lines = || {
            let passed =
                items.iter().filter(|item| args.value('f').is_none_or(|test| is_true(&expand(test, item))));
            passed.map(|item| expand(args.value('F').unwrap_or(default_format), item)).collect::<Vec<_>>()
        };
        self.daemon.with_facts(&state, lines).await?.iter().for_each(|line| self.output.line(line));
        Ok(())
    }

    /// Fails for what would touch files or run programs on the wrong machine.
    pub fn require_local(&self) -> Result<&PathBuf> {
        self.binary
            .as_ref()
            .ok_or_else(|| error!("this needs the daemon's machine: run pterm there, without --host"))
    }
}
