//! The tmux front end's questions about a set, and its changes to what the set keeps.

use pterm_proto::overview::Survey;
use pterm_proto::peer::Kind;
use pterm_proto::reply::Reply;
use pterm_proto::tmux::{
    CapturedScreen, Change, EntryKey, Owner, PaneFacts, Question, SetState, Table, TmuxAnswer, TmuxChange,
    TmuxQuery, Value,
};
use pterm_proto::{ErrorCode, Result, Timestamp};

use super::overview;
use crate::server::tmux::stopped;
use crate::server::{Server, ServerCall, allow, tmux, workspaces};
use crate::session::{Session, describe};

/// How many automatic buffers a set keeps, unless `buffer-limit` says otherwise.
const BUFFER_LIMIT: usize = 50;

pub async fn query(call: &ServerCall, TmuxQuery { set, question, .. }: TmuxQuery) -> Result<Reply> {
    allow::check_unlimited(call, "tmux commands are refused")?;
    let is_harmless =
        matches!(question, Question::State | Question::Bindings | Question::Facts(_) | Question::Screen(_));
    if call.peer.identity.read_only && !is_harmless {
        return Err(ErrorCode::Denied.because("this client is read-only: it has no buffers and no channels"));
    }
    let (server, sets) = (&call.server, &call.server.tmux);
    let answer = match question {
        Question::State => state(call, &set),
        Question::Bindings => TmuxAnswer::Bindings(entries(server, &set, true)),
        Question::Facts(ids) => TmuxAnswer::Facts(
            ids.into_iter().filter_map(|id| Some(facts(&mut call.by_id(id).ok()?.get()))).collect(),
        ),
        Question::Screen(id) => TmuxAnswer::Screen(screen(&mut call.by_id(id)?.get())),
        Question::Buffers => {
            TmuxAnswer::Buffers(sets.get(&set).ok_or_else(stopped)?.buffers.list(&copy(server, &set)))
        }
        Question::Buffer(name) => {
            let found = sets.get(&set).ok_or_else(stopped)?.buffers.get(name.as_deref(), &copy(server, &set));
            TmuxAnswer::Buffers(found.into_iter().collect())
        }
        Question::Wait(channel) => {
            if let Some(mut signal) = sets.change(&set, |set| set.channels.wait(&channel))? {
                let _ = signal.changed().await;
            }
            TmuxAnswer::Done
        }
        Question::Lock(channel) => {
            let mut changes = sets.watch();
            while sets.get(&set).is_some_and(|set| set.channels.is_locked(&channel)) {
                let _ = changes.changed().await;
            }
            sets.change(&set, |set| set.channels.lock(&channel)).map(|()| TmuxAnswer::Done)?
        }
        Question::Serve(role) => serve(call, &set, &role).await?,
    };
    Ok(Reply::Tmux(Box::new(answer)))
}

async fn serve(call: &ServerCall, name: &str, role: &str) -> Result<TmuxAnswer> {
    let sets = &call.server.tmux;
    let (role, mut changes, mut sent) = (sets.change(name, |set| set.take_role(role))?, sets.watch(), None);
    // A set that has stopped and started again meanwhile does not have this role.
    let version = || {
        sets.get(name)
            .filter(|set| set.roles().any(|own| std::rc::Rc::ptr_eq(&own, &role)))
            .map(|set| set.version())
    };
    while let Some(version) = version() {
        if sent.replace(version) != Some(version) {
            call.send(Reply::Tmux(Box::new(state(call, name)))).await?;
        }
        let _ = changes.changed().await;
    }
    Ok(TmuxAnswer::Done)
}

fn state(call: &ServerCall, name: &str) -> TmuxAnswer {
    let server = &call.server;
    let overview = overview::look(call, Survey::default().set(name.to_owned()));
    let last_active = |id| {
        let sessions = overview.panes().filter(|(window, _)| window.workspace == id);
        let times = sessions
            .filter_map(|(_, pane)| Some(server.sessions.get(pane.session)?.get().record().last_active_at));
        (id, times.max().unwrap_or(Timestamp(0)))
    };
    let activity = Vec::from_iter(overview.workspaces.iter().map(|workspace| last_active(workspace.id)));
    let mut state = SetState::default().pid(std::process::id()).overview(overview).activity(activity);
    if let Some(set) = server.tmux.get(name) {
        state = state
            .started_at(set.started_at())
            .roles(Vec::from_iter(set.roles().map(|role| role.to_string())));
    }
    TmuxAnswer::State(Box::new(state.entries(entries(server, name, false))))
}

/// A set's bindings, or all its other entries.
fn entries(server: &Server, name: &str, bindings: bool) -> Vec<(EntryKey, Value)> {
    let Some(set) = server.tmux.get(name) else { return Vec::new() };
    let chosen = set.entries().filter(|(key, _)| matches!(key.table, Table::Keys(_)) == bindings);
    chosen.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn facts(session: &mut Session) -> PaneFacts {
    session.catch_up();
    let master = session.running().and_then(|program| program.io().master());
    let tty = master.and_then(|master| rustix::pty::ptsname(master, Vec::new()).ok()).unwrap_or_default();
    let (history, bytes_out) = (session.transcript().history(), session.transcript().bytes_out());
    let facts = PaneFacts::default()
        .session(describe::summary(session))
        .tty(tty.to_string_lossy())
        .bytes_out(bytes_out);
    let facts = facts.first(history.first()).history_bytes(history.bytes());
    let facts = facts.ended_at(session.record().run.end.as_ref().map(|end| end.at));
    let screen = session.screen_mut();
    let writing = screen.writing_modes();
    let facts = facts
        .cursor(screen.cursor())
        .modes(screen.modes())
        .top(screen.top())
        .scroll_region(writing.scroll_region);
    facts.insert_mode(writing.insert).origin_mode(writing.origin).autowrap(writing.autowrap)
}

fn screen(session: &mut Session) -> CapturedScreen {
    session.catch_up();
    let first = session.transcript().history().first();
    let screen = session.screen_mut();
    let wrapped = Vec::from_iter(screen.wraps().into_iter().map(|(row, _)| row));
    let shown =
        CapturedScreen::default().rows(screen.rows_with_tabs()).wrapped(wrapped).cols(screen.size().cols);
    shown.alternate(screen.modes().alternate).first(first).top(screen.top())
}

/// Whether a set shares pterm's own paste buffer: the default set does, and one that a person is in.
fn shares_copy(server: &Server, set: &str) -> bool {
    let overview = server.publisher.overview();
    let mut people = overview.clients.iter().filter(|client| client.kind != Kind::Script);
    set.is_empty()
        || people.any(|client| {
            client.workspace.and_then(|id| overview.workspace(id)).is_some_and(|own| own.set == set)
        })
}

/// What a person copied last, if this set may see that.
fn copy(server: &Server, set: &str) -> String {
    if shares_copy(server, set) { server.clipboard.borrow().clone() } else { String::new() }
}

pub fn change(call: &ServerCall, TmuxChange { set: name, change, .. }: TmuxChange) -> Result<Reply> {
    allow::check_unlimited(call, "tmux commands are refused")?;
    let (server, sets) = (&call.server, &call.server.tmux);
    match change {
        Change::Start => {
            sets.start(&name)?;
            tmux::link_binary(server);
            tmux::stop_ended_sets(server);
        }
        Change::StopIfEmpty => sets.stop_if(|set| set.name() == name && !tmux::has_workspaces(server, &name)),
        Change::Put(changes) => {
            let moves_borders = changes.iter().any(|(key, _)| key.name == "pane-border-status");
            sets.change(&name, |set| set.put(changes, |owner| exists(server, owner)))?;
            if moves_borders {
                workspaces::update(server, None, |editor| editor.review_all());
            }
        }
        Change::SetBuffer { name: buffer, data } => sets.change(&name, |set| {
            let limit = set.option(&[Owner::Set], "buffer-limit").and_then(|limit| limit.parse().ok());
            let is_newest_copy = buffer.is_none();
            set.buffers.set(buffer, &data, limit.unwrap_or(BUFFER_LIMIT))?;
            if is_newest_copy && shares_copy(server, &name) {
                server.clipboard.replace(String::from_utf8(data).unwrap_or_default());
                set.buffers.note_copy(&server.clipboard.borrow());
            }
            Ok(())
        })?,
        Change::DeleteBuffer(buffer) => sets.change(&name, |set| {
            set.buffers.delete(&buffer, &copy(server, &name));
            Ok(())
        })?,
        Change::Signal(channel) => sets.change(&name, |set| set.channels.signal(&channel))?,
        Change::Unlock(channel) => sets.change(&name, |set| set.channels.unlock(&channel))?,
        Change::ResetScreen(id) => {
            let handle = call.by_id(id)?;
            let mut session = handle.get();
            session.catch_up();
            session.transcript_mut().reset_screen();
            session.update(|_| ());
        }
    }
    Ok(Reply::Done)
}

fn exists(server: &Server, owner: Owner) -> bool {
    let overview = server.publisher.overview();
    match owner {
        Owner::Workspace(id) => overview.workspace(id).is_some(),
        Owner::Window(id) => overview.window(id).is_some(),
        Owner::Pane(id) => overview.pane(id).is_some(),
        Owner::Set | Owner::AllWorkspaces | Owner::AllWindows => true,
    }
}
