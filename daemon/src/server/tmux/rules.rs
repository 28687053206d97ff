//! What tmux's options mean for panes and attached clients, and how a program finds itself in tmux.
//!
//! tmux's global options and its bindings hold in the workspaces that were made for tmux, and with
//! `tmux = true` in all. So a script that calls `tmux` never changes the keys in a person's other work.

use std::ffi::{OsStr, OsString};

use pterm_proto::intent::{NewWorkspace, Place};
use pterm_proto::overview::{ClientBinding, ClientSettings};
use pterm_proto::request::{Program, Start};
use pterm_proto::tmux::{self, BIN_VARIABLE, Owner, Table, Value};
use pterm_proto::workspace::Workspace;
use tokio::sync::watch;

use crate::server::workspaces::Placement;
use crate::server::{AttachedClient, Server};
use crate::session::{Handle, Record};
use crate::store::private;
use crate::workspace::PanePosition;

fn follows_tmux(server: &Server, workspace: &Workspace) -> bool {
    workspace.tmux || server.shared.config.tmux
}

/// An option's value at the first of `owners` that has one, else the global one.
pub fn option(server: &Server, workspace: &Workspace, owners: &[Owner], name: &str) -> Option<String> {
    let set = server.tmux.get(&workspace.set)?;
    let global = || {
        set.option(&[Owner::AllWorkspaces, Owner::AllWindows], name)
            .filter(|_| follows_tmux(server, workspace))
    };
    set.option(owners, name).or_else(global).map(Into::into)
}

pub fn workspace_option(server: &Server, workspace: &Workspace, name: &str) -> Option<String> {
    option(server, workspace, &[Owner::Workspace(workspace.id)], name)
}

/// Whether `remain-on-exit` keeps the pane of a program that has ended. `None` where it has no say.
pub fn remains(server: &Server, at: PanePosition, record: &Record) -> Option<bool> {
    let workspace = server.workspaces.get().workspace(at.workspace)?;
    match option(server, &workspace, &[Owner::Pane(at.pane), Owner::Window(at.window)], "remain-on-exit")
        .as_deref()
    {
        Some("failed") => Some(record.run.end.as_ref()?.exit_code != Some(0)),
        Some(value) => Some(value == "on"),
        None => (workspace.tmux || was_started_for_tmux(record)).then_some(false),
    }
}

fn was_started_for_tmux(record: &Record) -> bool {
    record.env.iter().any(|(name, _)| name == BIN_VARIABLE)
}

/// Carries out [`Start::tmux`]. A session that has no place gets a workspace of its own name.
pub fn place(
    server: &Server,
    start: &mut Start,
    name: &str,
    placement: Option<Placement>,
) -> Option<Placement> {
    if !start.tmux {
        return placement;
    }
    start.env.push((BIN_VARIABLE.into(), tmux::bin_dir(&server.shared.home).into()));
    let overview = server.publisher.overview();
    let is_free =
        |name: &String| !overview.workspaces.iter().any(|other| other.set.is_empty() && other.name == *name);
    // A dot would split a target.
    let stem = name.replace('.', "_");
    let free =
        std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}"))).find(is_free);
    placement.or(Some(Placement::at(Place::Workspace(NewWorkspace::default().name(free).tmux(true)))))
}

/// Gives a new session that has its pane the program that `default-command` and `default-shell` ask for.
pub fn apply_defaults(server: &Server, handle: &Handle) {
    let model = server.workspaces.get();
    let Some(workspace) = model.position_of(handle.id).and_then(|at| model.workspace(at.workspace)) else {
        return;
    };
    let given = |name| {
        workspace_option(server, &workspace, name).filter(|value| !value.is_empty()).map(OsString::from)
    };
    let mut session = handle.get();
    let script = match &session.record().program {
        Program::Shell => given("default-command"),
        Program::Script(script) => Some(script.clone()),
        _ => return,
    };
    let program = match (given("default-shell"), script) {
        (Some(shell), Some(script)) => Program::Argv(vec![shell, "-c".into(), script]),
        (Some(shell), None) => Program::Argv(vec![shell, "-l".into()]),
        (None, script) => script.map_or(Program::Shell, Program::Script),
    };
    if program != session.record().program {
        session.update(|record| record.program = program);
    }
}

/// The set's variables for a program in `workspace`. `None` takes one away.
pub fn variables(server: &Server, workspace: &Workspace) -> Vec<(String, Option<String>)> {
    let Some(set) = server.tmux.get(&workspace.set).filter(|_| follows_tmux(server, workspace)) else {
        return Vec::new();
    };
    let stored = set.entries().filter(|(key, _)| key.table == Table::Variables);
    let shell =
        workspace_option(server, workspace, "default-shell").map(|shell| ("SHELL".into(), Some(shell)));
    stored.map(|(key, value)| (key.name.clone(), value.text().map(Into::into))).chain(shell).collect()
}

/// Makes `env` say that the program is in tmux if it is meant to be, and else that it is not.
pub fn set_membership(server: &Server, at: Option<PanePosition>, env: &mut Vec<(OsString, OsString)>) {
    let (home, model) = (&server.shared.home, server.workspaces.get());
    let bin = tmux::bin_dir(home);
    let describe = |at: PanePosition| {
        let (workspace, handle) = (model.workspace(at.workspace)?, server.sessions.get(at.session)?);
        let session = handle.get();
        let is_asked = was_started_for_tmux(session.record())
            || (server.shared.config.tmux && session.record().personal);
        let socket = tmux::socket_path(home, &workspace.set);
        (workspace.tmux || is_asked).then_some([
            ("TMUX", format!("{},{},{}", socket.display(), std::process::id(), workspace.serial).into()),
            ("TMUX_PANE", format!("%{}", model.window(at.window)?.pane(at.pane)?.serial).into()),
            (BIN_VARIABLE, bin.clone().into_os_string()),
        ])
    };
    let own = at.and_then(describe);
    let inherited = env.iter().find(|(name, _)| name == "PATH").map(|(_, path)| path.clone());
    let path = inherited.or(own.is_some().then(|| "/usr/local/bin:/usr/bin:/bin".into())).and_then(|path| {
        let others = std::env::split_paths(&path).filter(|dir| *dir != bin);
        std::env::join_paths(own.iter().map(|_| bin.clone()).chain(others)).ok()
    });
    env.retain(|(name, _)| !["TMUX", "TMUX_PANE", BIN_VARIABLE].map(OsStr::new).contains(&&**name));
    env.retain(|(name, _)| name != "PATH" || path.is_none());
    own.iter().for_each(|_| link_binary(server));
    env.extend(
        own.into_iter()
            .flatten()
            .chain(path.map(|path| ("PATH", path)))
            .map(|(name, value)| (name.into(), value)),
    );
}

/// Makes the `tmux` that is pterm, unless it is there.
pub fn link_binary(server: &Server) {
    let dir = tmux::bin_dir(&server.shared.home);
    let (link, fresh) = (dir.join("tmux"), dir.join("tmux.new"));
    let linked = crate::installed_binary().and_then(|binary| {
        if std::fs::read_link(&link).is_ok_and(|target| target == binary) {
            return Ok(());
        }
        let _ = std::fs::remove_file(&fresh);
        private::make_dir(&dir)?;
        std::os::unix::fs::symlink(binary, &fresh).and_then(|()| std::fs::rename(&fresh, &link))
    });
    linked.unwrap_or_else(|error| tracing::warn!("cannot make {}: {error}", link.display()));
}

/// Stops the sets that have lost their last workspace. It follows each change to the workspaces.
pub fn stop_ended_sets(server: &Server) {
    server.tmux.stop_if(|set| set.has_ended(has_workspaces(server, set.name())));
}

pub fn has_workspaces(server: &Server, set: &str) -> bool {
    server.publisher.overview().workspaces.iter().any(|workspace| workspace.set == set)
}

/// The settings for an attached client, each time that they differ from those that it has.
pub struct SettingsWatch<'a> {
    server: &'a Server,
    client: &'a AttachedClient,
    changes: watch::Receiver<()>,
    sent: ClientSettings,
}

impl<'a> SettingsWatch<'a> {
    pub fn new(server: &'a Server, client: &'a AttachedClient) -> Self {
        let mut changes = server.tmux.watch();
        changes.mark_changed();
        Self { server, client, changes, sent: ClientSettings::default() }
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> ClientSettings {
        loop {
            let _ = self.changes.changed().await;
            let workspace = self.client.workspace().and_then(|id| self.server.workspaces.get().workspace(id));
            // A client whose workspace has just ended, or that looks at a loose session, keeps its keys.
            if let Some(settings) =
                workspace.map(|own| settings(self.server, &own)).filter(|now| *now != self.sent)
            {
                self.sent = settings.clone();
                return settings;
            }
        }
    }
}

fn settings(server: &Server, workspace: &Workspace) -> ClientSettings {
    let Some(set) = server.tmux.get(&workspace.set) else { return ClientSettings::default() };
    let option = |name| workspace_option(server, workspace, name);
    let bindings = set.entries().filter(|_| follows_tmux(server, workspace)).filter_map(|(key, value)| {
        let Table::Keys(table) = &key.table else { return None };
        let binding = ClientBinding::default().root(table == "root").key(&key.name);
        let is_usable =
            (binding.root || table == "prefix") && key.name.parse::<pterm_proto::keys::Key>().is_ok();
        is_usable.then(|| match value {
            Value::Binding(bound) => binding.command(bound.line.clone()).repeat(bound.repeat),
            _ => binding,
        })
    });
    ClientSettings::default()
        .prefix(option("prefix"))
        .prefix2(option("prefix2"))
        .mouse(option("mouse").map(|value| value == "on"))
        .status(option("status").map(|value| value != "off"))
        .status_top(option("status-position").map(|value| value == "top"))
        .bindings(bindings.collect::<Vec<_>>())
}
