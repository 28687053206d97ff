//! Finding or making what a client is to show, and getting its programs ready for a person.

use pterm_proto::compact::Sort;
use pterm_proto::intent::{NewWorkspace, Place, Spawn, Target};
use pterm_proto::overview::Destination;
use pterm_proto::reply::State;
use pterm_proto::request::Start;
use pterm_proto::workspace::{WindowId, WorkspaceId};
use pterm_proto::{Error, ErrorCode, Result, SessionId, Size};

use super::panes;
use crate::server::workspaces::{self, targets};
use crate::server::{self, AttachedClient, ServerCall, Shown, allow};
use crate::session::{Handle, name, refresh_agent};
use crate::workspace;

/// The name of the session and the workspace that a person gets who has none.
pub const FIRST_NAME: &str = "main";

pub struct Arrived {
    /// The session to focus.
    pub handle: Handle,
    /// Whether it was asked for by name, so that it starts again if it is a shell that has exited.
    is_named: bool,
}

impl Arrived {
    pub fn named(handle: Handle) -> Self {
        Self { handle, is_named: true }
    }
}

/// `client` is the one that relative destinations count from, and `size` that of a new workspace.
pub async fn find(
    call: &ServerCall,
    client: Option<&AttachedClient>,
    to: &Destination,
    size: Size,
) -> Result<Arrived> {
    let handle = match to {
        Destination::LastUsed => match last_used(call) {
            Some(session) => {
                let at = call.server.workspaces.get().position_of(session);
                targets::resolve(call, &at.map_or(session.into(), |at| Target::Workspace(at.workspace)))?
            }
            None => return by_name(call, FIRST_NAME, true, size).await,
        },
        Destination::Name { name, create } => return by_name(call, name, *create, size).await,
        Destination::Workspace { name, create } => match workspace_named(call, name) {
            Err(error) if error.code == ErrorCode::NotFound && *create && !call.peer.identity.read_only => {
                create_workspace(call, name, size).await?
            }
            found => found?,
        },
        Destination::Target(target) => targets::resolve(call, target)?,
        relative => {
            let client =
                client.ok_or_else(|| ErrorCode::Invalid.because("only an attached client can go there"))?;
            targets::resolve(call, &from_client(call, client, relative)?)?
        }
    };
    Ok(Arrived { handle, is_named: false })
}

async fn by_name(call: &ServerCall, name: &str, create: bool, size: Size) -> Result<Arrived> {
    let create = create && !call.peer.identity.read_only;
    let session = call.session_if_any(name).await;
    // A workspace outlives the session that it was named for, which then no longer stands for it.
    let is_gone = |handle: &Handle| {
        handle.get().is_over() && call.server.workspaces.get().position_of(handle.id).is_none()
    };
    let handle = match (session, workspace_named(call, name)) {
        (Some(handle), Ok(active)) if is_gone(&handle) => {
            return Ok(Arrived { handle: active, is_named: false });
        }
        (Some(handle), _) => {
            if create && is_gone(&handle) && starts_unasked(&handle) {
                workspaces::edit(call, |editor| workspace::adopt(editor, handle.id))?;
            }
            return Ok(Arrived::named(handle));
        }
        (None, Err(error)) if error.code == ErrorCode::NotFound => match create && !name.starts_with('@') {
            true => create_workspace(call, name::check(name).map(|()| name)?, size).await?,
            false => call.lookup(name)?,
        },
        (None, active) => active?,
    };
    Ok(Arrived { handle, is_named: false })
}

fn workspace_named(call: &ServerCall, name: &str) -> Result<Handle> {
    targets::resolve(call, &Target::WorkspaceName(name.into()))
}

async fn create_workspace(call: &ServerCall, name: &str, size: Size) -> Result<Handle> {
    let place = Place::Workspace(NewWorkspace::default().name(name.to_owned()));
    panes::start_in_pane(call, Spawn::default().place(place).start(Start::default().size(size.clamped())))
        .await
}

/// The session that a person last used, among those that nobody has closed.
pub fn last_used(call: &ServerCall) -> Option<SessionId> {
    let last = call.server.session_index.borrow().last_used();
    let rank = |handle: &Handle| {
        let session = handle.get();
        let is_open = session.record().personal && (session.is_live() || session.state() == State::Lost);
        is_open.then(|| (Some(handle.id) == last, session.record().last_active_at, handle.id))
    };
    call.sessions().iter().filter_map(rank).max().map(|(.., id)| id)
}

/// What a destination means for a client that is where `client` is.
fn from_client(call: &ServerCall, client: &AttachedClient, to: &Destination) -> Result<Target> {
    let (model, workspace) = (call.server.workspaces.get(), client.workspace());
    let missing = |what: String| -> Error { ErrorCode::NotFound.because(what) };
    let window =
        |found: Option<WindowId>, what: &str| found.map(Target::Window).ok_or_else(|| missing(what.into()));
    let earlier = || {
        let is_open = |shown: &Shown| {
            call.by_id(shown.session())
                .is_ok_and(|handle| shown.position().is_some() || handle.get().is_live())
        };
        let found = client.history(&model).into_iter().find(is_open);
        found.map(|shown| Target::from(shown.session())).ok_or_else(|| missing("no last window".into()))
    };
    match (to, workspace) {
        (Destination::WindowIndex(index), _) => {
            window(workspace.and_then(|id| model.window_at(id, *index)), &format!("no window {index}"))
        }
        (Destination::WindowBy(steps), _) => {
            let windows = workspace.map(|id| model.windows_of(id)).unwrap_or_default();
            window(step(&windows, client.window(), *steps), "no other window")
        }
        (Destination::LastWindow, Some(workspace)) => {
            client.last_window(&model, workspace).map_or_else(earlier, |last| Ok(Target::Window(last)))
        }
        (Destination::WorkspaceBy(steps), _) => {
            let mut all = call.server.publisher.overview().workspaces.clone();
            all.order_by(|one, other| (&one.set, &one.name).cmp(&(&other.set, &other.name)));
            let ids: Vec<WorkspaceId> = all.iter().map(|item| item.id).collect();
            step(&ids, workspace, *steps)
                .map(Target::Workspace)
                .ok_or_else(|| missing("no other workspace".into()))
        }
        (Destination::LastWorkspace, _) => client
            .last_workspace(&model)
            .map(Target::Workspace)
            .ok_or_else(|| missing("no last workspace".into())),
        _ => earlier(),
    }
}

/// The item `steps` places on from `from`, wrapping around, unless that is `from` itself.
fn step<T: Copy + PartialEq>(items: &[T], from: Option<T>, steps: i32) -> Option<T> {
    let outside = if steps > 0 { -1 } else { 0 };
    let place = items.iter().position(|item| Some(*item) == from).map_or(outside, |place| place as i64);
    let next = (place + i64::from(steps)).checked_rem_euclid(items.len() as i64)?;
    Some(items[next as usize]).filter(|item| Some(*item) != from)
}

/// Makes the workspace's sessions a person's, and starts those shells in view again that should be live.
pub async fn prepare(call: &ServerCall, arrived: &Arrived) -> Result<()> {
    if call.peer.identity.read_only {
        return Ok(());
    }
    let (members, layout) = {
        let model = call.server.workspaces.get();
        let workspace = model.position_of(arrived.handle.id).map(|at| at.workspace);
        let members = model.positions().filter(|at| Some(at.workspace) == workspace).map(|at| at.session);
        (Vec::from_iter(members.chain([arrived.handle.id])), model.shares_of(arrived.handle.id))
    };
    for member in members.into_iter().filter_map(|id| call.by_id(id).ok()) {
        if !member.get().record().personal {
            member.get().update(|record| record.personal = true);
        }
    }
    for pane in layout.panes().filter_map(|id| call.by_id(id).ok()) {
        refresh_agent(&call.server.shared, pane.id, &call.peer.caller);
        let is_wanted =
            pane.get().state() == State::Lost || (arrived.is_named && pane.id == arrived.handle.id);
        if is_wanted && starts_unasked(&pane) && allow::check_writable(call, pane.get().record()).is_ok() {
            server::revive(call, &pane).await?;
        }
    }
    Ok(())
}

/// A command runs again only when asked, and a `resume` command is one.
pub fn starts_unasked(handle: &Handle) -> bool {
    let session = handle.get();
    session.record().is_shell() && session.record().resume.is_none()
}
