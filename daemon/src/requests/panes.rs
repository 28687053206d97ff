//! Starting programs in panes, and changing panes, windows and workspaces.

use pterm_proto::intent::{Edit, Operation, Place, Respawn, Spawn, Target};
use pterm_proto::peer::Kind;
use pterm_proto::reply::Reply;
use pterm_proto::request::Program;
use pterm_proto::{ErrorCode, Result};

use super::manage;
use crate::server::workspaces::{self, Placement, targets};
use crate::server::{self, ServerCall, SessionPlan, allow};
use crate::session::{Handle, Record, StartOptions, describe, name};
use crate::workspace;

pub async fn spawn(call: &ServerCall, request: Spawn) -> Result<Reply> {
    let handle = start_in_pane(call, request).await?;
    Ok(Reply::Location(targets::locate(&call.server, &handle, None)))
}

pub async fn start_in_pane(call: &ServerCall, request: Spawn) -> Result<Handle> {
    let Spawn { place, name, mut start, resume, if_missing, focus, keep_zoom, .. } = request;
    allow::check_start(call, &mut start)?;
    check_place(call, &place)?;
    if resume.is_some() {
        allow::check_unlimited(call, "a resume command cannot be set")?;
    }
    let namesake = match name.as_ref().filter(|_| if_missing) {
        Some(name) => call.session_if_any(name).await,
        None => None,
    };
    if let Some(live) = namesake.clone().filter(|handle| handle.get().is_live()) {
        return Ok(live);
    }
    let neighbour = match &place {
        Place::Beside(beside) => Some(targets::resolve(call, &beside.pane)?),
        Place::Window(slot) if !matches!(slot.workspace, Target::WorkspaceName(_)) => {
            Some(targets::resolve(call, &slot.workspace)?)
        }
        Place::Window(_) | Place::Workspace(_) => None,
    };
    let name = name.or_else(|| make_up_name(call, &place, neighbour.as_ref()));
    let options =
        StartOptions { inherits_cwd: neighbour.is_some() && start.cwd.is_none(), ..Default::default() };
    if let Some(neighbour) = neighbour.as_ref().filter(|_| options.inherits_cwd) {
        start.cwd = Some(describe::directory_for_sibling(&neighbour.get()));
    }
    let is_beside_person = neighbour.as_ref().is_some_and(|handle| handle.get().record().personal);
    let record = Record::default()
        .resume(resume)
        .personal(is_beside_person || call.peer.identity.kind == Kind::Person);

    // A script cannot see that a pane is full, and its split never failed for that in release 0.1.0.
    let workspace = neighbour.and_then(|handle| {
        let model = call.server.workspaces.get();
        model.workspace(model.position_of(handle.id)?.workspace)
    });
    let squeeze = call.server.clients.on_connection(call.peer.connection).is_none()
        && workspace.is_none_or(|workspace| !workspace.tmux);
    let placement =
        Some(Placement { place, focus, keep_zoom, squeeze, inherits: namesake.map(|handle| handle.id) });
    server::create_in(call, SessionPlan { name, start, options, record }, placement).await
}

/// `work.2` beside `work`, and a new workspace's own name. Otherwise the program gives the name.
fn make_up_name(call: &ServerCall, place: &Place, neighbour: Option<&Handle>) -> Option<String> {
    let model = call.server.workspaces.get();
    let is_free = |name: &String| {
        let is_gone = |other: Handle| !other.get().is_live() && model.position_of(other.id).is_none();
        call.server.sessions.named(name).is_none_or(is_gone)
    };
    match (place, neighbour) {
        (Place::Beside(_), Some(neighbour)) => {
            let is_split =
                model.position_of(neighbour.id).is_some_and(|at| model.panes_of(at.window).count() > 1);
            let own = neighbour.get().name().to_owned();
            let numbered =
                own.rsplit_once('.').filter(|(_, number)| is_split && number.parse::<u32>().is_ok());
            let stem = numbered.map_or(&*own, |(stem, _)| stem);
            (2..).map(|number| name::with_suffix(stem, &format!(".{number}"))).find(is_free)
        }
        (Place::Workspace(new), _) => {
            new.name.clone().filter(|name| call.peer.check_new_name(name).is_ok() && is_free(name))
        }
        _ => None,
    }
}

pub async fn respawn(call: &ServerCall, mut request: Respawn) -> Result<Reply> {
    let handle = call.session(&targets::resolve(call, &request.pane)?.id.to_string()).await?;
    allow::check_writable(call, handle.get().record())?;
    if request.start != Default::default() {
        allow::check_start(call, &mut request.start)?;
    }
    let start = request.start;
    server::validate(&start)?;
    if handle.get().is_live() && !request.kill {
        let name = handle.get().name().to_owned();
        return Err(ErrorCode::Busy.because(format!("the pane of {name:?} is still active: kill it first")));
    }
    let cwd = call.directory(start.cwd.as_ref()).await?;
    let change = |record: &mut Record| {
        if start.program != Program::Shell {
            (record.program, record.resume) = (start.program, None);
        }
        if let Some(cwd) = cwd {
            (record.cwd, record.first_cwd) = (cwd.clone().into(), cwd.into());
        }
        record.env.retain(|(name, _)| start.env.iter().all(|(new, _)| new != name));
        record.env.extend(start.env);
    };
    manage::start_again(call, &handle, change).await?;
    Ok(Reply::Location(targets::locate(&call.server, &handle, None)))
}

pub async fn edit(call: &ServerCall, request: Edit) -> Result<Reply> {
    let server = &call.server;
    check_operation(call, &request.operation)?;
    let target = targets::resolve(call, &request.target)?;
    let before = server.workspaces.get().position_of(target.id);
    if let (Operation::RenameWorkspace(_), Some(at)) = (&request.operation, before) {
        let model = server.workspaces.get();
        let mut others = model.positions().filter(|other| other.workspace == at.workspace);
        if others.any(|other| call.by_id(other.session).is_err()) {
            return Err(ErrorCode::Denied.because("that workspace has sessions outside this client's scope"));
        }
    }
    let (subject, mut doomed) =
        workspaces::edit(call, |editor| workspace::apply(editor, target.id, &request))?;
    if before.is_none() && matches!(request.operation, Operation::KillPane | Operation::KillWindow) {
        doomed.push(target.id);
    }
    let follows = request.operation == Operation::SelectWindow
        || (request.focus && matches!(request.operation, Operation::MovePane(_) | Operation::MoveWindow(_)));
    if let Some(client) = server.clients.on_connection(call.peer.connection).filter(|_| follows) {
        super::attach::show(server, &client, subject);
    }
    let location = targets::locate(server, &call.by_id(subject)?, before);
    let kills = doomed.into_iter().filter_map(|id| server.sessions.get(id));
    let kills = Vec::from_iter(kills.map(|handle| crate::task::spawn(manage::end(call, &handle, false))));
    for kill in kills.into_iter().filter(|_| request.wait) {
        kill.await.unwrap_or(Ok(()))?;
    }
    Ok(Reply::Location(location))
}

/// Variables and synchronized input reach programs that a limited client may not control.
fn check_operation(call: &ServerCall, operation: &Operation) -> Result<()> {
    match operation {
        Operation::SetVariable(..) | Operation::UnsetVariable(_) => {
            allow::check_unlimited(call, "a workspace's variables cannot be changed")
        }
        Operation::Synchronize(_) => allow::check_unlimited(call, "input cannot be synchronized"),
        Operation::MovePane(place) => check_place(call, place),
        _ => Ok(()),
    }
}

fn check_place(call: &ServerCall, place: &Place) -> Result<()> {
    match place {
        Place::Workspace(new) if !new.env.is_empty() => {
            allow::check_unlimited(call, "a workspace's variables cannot be set")
        }
        _ => Ok(()),
    }
}
