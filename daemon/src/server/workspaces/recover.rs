//! Loading the workspaces at a daemon's start, or making them from what release 0.1.0 stored.

use pterm_proto::compact::Sort;
use pterm_proto::layout::Layout;
use pterm_proto::reply::State;

use super::{sessions, update};
use crate::server::{Server, publisher};
use crate::session::Handle;
use crate::store::state_file::LoadError;
use crate::workspace::{self, Editor, Workspaces};

/// The sessions must be back already. Returns what was wrong with the stored workspaces, if anything.
pub fn recover(server: &Server) -> Option<&'static str> {
    let model = match server.workspaces.load() {
        Ok(model) => model.unwrap_or_else(|| migrate(server)),
        Err(LoadError::Damaged) => {
            return Some("the stored workspaces were damaged: the sessions are all there, but in no window");
        }
        Err(LoadError::Newer) => {
            return Some(
                "the stored workspaces are from a newer pterm and are left alone: upgrade to use them",
            );
        }
    };
    // No session is resized: each has the size that it had, whoever gave it that.
    let changes = model.changes_since(&Workspaces::default());
    let orphans = Vec::from_iter(model.positions().filter(|at| server.sessions.get(at.session).is_none()));
    server.workspaces.replace(model);
    sessions::label(server, &changes);
    publisher::publish(server, changes);
    update(server, None, |editor| {
        orphans.iter().for_each(|at| editor.close(at.session));
        editor.review_all();
    });
    None
}

/// Release 0.1.0 numbered a person's live sessions, a split counting once. They keep that order, and
/// after them come a person's lost sessions and the other splits.
fn migrate(server: &Server) -> Workspaces {
    let (mut splits, last_used) =
        (server.session_index.borrow().old_layouts(), server.session_index.borrow().last_used());
    for layout in &mut splits {
        let missing = Vec::from_iter(layout.panes().filter(|id| server.sessions.get(*id).is_none()));
        missing.into_iter().for_each(|id| layout.remove(id));
    }
    let mut sessions = server.sessions.all();
    let is_open = |handle: &Handle| handle.get().is_live() || handle.get().state() == State::Lost;
    sessions.retain(|handle| is_open(handle) && handle.get().record().personal);
    sessions.order_by_key(|handle| !handle.get().is_live());
    let layout_of = |handle: &Handle| {
        splits.iter().find(|layout| layout.contains(handle.id)).cloned().unwrap_or(Layout::single(handle.id))
    };
    let mut layouts = Vec::new();
    for layout in sessions.iter().map(layout_of).chain(splits.iter().cloned()) {
        if !layouts.contains(&layout) {
            layouts.push(layout);
        }
    }
    let (empty, context) = (Workspaces::default(), super::DaemonContext::of_server(server));
    let mut editor = Editor::new(&empty, &context);
    let model =
        workspace::migrate(&mut editor, &layouts, last_used).map(|()| editor.finish()).unwrap_or_default();
    // The file also says that the migration is over, so it is written even if it holds nothing.
    server.workspaces.replace(model.clone());
    server.workspaces.store();
    model
}
