//! Giving a session a pane, and moving panes and windows to another place.

use pterm_proto::intent::{Beside, Index, NewWorkspace, Place, Slot, Target};
use pterm_proto::workspace::{PaneId, WindowId, WorkspaceId};
use pterm_proto::{ErrorCode, Result, SessionId};

use super::edit::Editor;
use super::layout::{Axis, SplitPlan};
use super::model::PanePosition;
use super::window::{PaneModel, WindowModel};
use super::{SessionFacts, names, numbering};

/// A session that is to get a pane, or another one.
#[derive(Clone, Default)]
pub struct PaneSpec {
    pub session: SessionId,
    pub facts: SessionFacts,
    /// Whether its pane becomes active, and a new window for it current.
    pub focus: bool,
    pub keep_zoom: bool,
    /// Whether other panes make room where the one that is split has none. In tmux's workspaces they never do.
    pub squeeze: bool,
}

/// Puts the session's pane at `place`. It keeps the pane that it has, or gets a new one.
pub fn place(editor: &mut Editor, arrival: &PaneSpec, place: &Place) -> Result<PanePosition> {
    match place {
        Place::Beside(beside) => put_beside(editor, arrival, beside)?,
        Place::Window(slot) => {
            let was_loose = editor.model.position_of(arrival.session).is_none();
            let workspace = workspace_for(editor, &slot.workspace, &arrival.facts)?;
            // A session in no window that is its own target has just got the window that it asks for.
            if !was_loose || editor.model.position_of(arrival.session).is_none() {
                put_in_window(editor, arrival, workspace, slot)?;
            }
        }
        Place::Workspace(new) => {
            let workspace = numbering::create_workspace(&mut editor.model, new, &arrival.facts)?;
            put_in_window(editor, arrival, workspace, &Slot::default().name(new.window_name.clone()))?;
        }
    }
    editor.position(arrival.session)
}

/// Where a session is, once it has got a workspace of its own name if it was in no window.
pub fn adopt(editor: &mut Editor, session: SessionId) -> Result<PanePosition> {
    if let Some(position) = editor.model.position_of(session) {
        return Ok(position);
    }
    let facts = editor.context.facts(session);
    let numbered = (2..).map(|number| format!("{}-{number}", facts.name));
    let mut names = std::iter::once(facts.name.clone()).chain(numbered);
    let new = NewWorkspace::default().name(names.find(|name| editor.model.named_in("", name).is_none()));
    place(editor, &PaneSpec { session, facts, ..PaneSpec::default() }, &Place::Workspace(new))
}

/// The workspace that a target stands for. One that is named and missing is made.
pub fn workspace_for(editor: &mut Editor, target: &Target, facts: &SessionFacts) -> Result<WorkspaceId> {
    if let Target::WorkspaceName(name) = target
        && editor.model.named(name).is_err_and(|error| error.code == ErrorCode::NotFound)
    {
        let new = NewWorkspace::default().name(name.clone());
        return numbering::create_workspace(&mut editor.model, &new, facts);
    }
    let session = editor.context.resolve(target)?;
    Ok(adopt(editor, session)?.workspace)
}

fn put_beside(editor: &mut Editor, arrival: &PaneSpec, beside: &Beside) -> Result<()> {
    let neighbour = editor.context.resolve(&beside.pane)?;
    if neighbour == arrival.session {
        let name = &arrival.facts.name;
        return Err(
            ErrorCode::Invalid.because(format!("{name:?} cannot go beside itself: name another pane"))
        );
    }
    let at = adopt(editor, neighbour)?;
    let (window, axis) = (&editor.model.windows[&at.window], Axis::of_split(beside.below));
    let whole = window.length(Some(at.pane).filter(|_| !beside.full), axis);
    let (length, most) = (beside.size.map(|size| size.of(whole)), whole.saturating_sub(2));
    let like_tmux = editor.model.workspaces[&at.workspace].tmux;
    // tmux cuts such a size down in silence, and its scripts count on that.
    if let Some(cells) = length.filter(|cells| *cells > most && !like_tmux) {
        return Err(ErrorCode::Invalid.because(format!(
            "no space for a pane of {cells} cells: at most {most} are there, so ask for less"
        )));
    }
    let split = SplitPlan { axis, before: beside.before, full: beside.full, length };

    // The split comes before the old pane closes, which matters to the sizes where both are in one window.
    let (was_zoomed, from) = (window.zoomed, editor.model.position_of(arrival.session));
    let stand_in = PaneModel::default().id(PaneId(editor.model.take_id()));
    // As in tmux, a pane that moves is numbered next to its neighbour even where it spans the window.
    let numbered_beside = Some(at.pane).filter(|_| from.is_some() || !beside.full);
    let window = editor.model.window_mut(at.window);
    window.insert(stand_in.clone(), numbered_beside, beside.before)?;
    if !window.reshape().split(at.pane, stand_in.id, split, arrival.squeeze && !like_tmux) {
        return Err(ErrorCode::Limit.because("no space for new pane: enlarge the pane, or close another"));
    }
    let pane = take_pane_from(editor, arrival.session, from);
    let window = editor.model.window_mut(at.window);
    window.replace_panes(|old| if old.id == stand_in.id { pane.clone() } else { old.clone() });
    if arrival.focus {
        window.select(pane.id);
    }
    window.set_zoom(was_zoomed && arrival.keep_zoom);
    Ok(())
}

pub fn put_in_window(
    editor: &mut Editor,
    arrival: &PaneSpec,
    workspace: WorkspaceId,
    slot: &Slot,
) -> Result<()> {
    let from = editor.model.position_of(arrival.session).map(|from| &editor.model.windows[&from.window]);
    let size = match from {
        Some(window) if window.panes.len() == 1 => {
            let id = window.id;
            return move_window(editor, id, workspace, slot, arrival.focus);
        }
        Some(window) => window.geometry.room,
        None => editor.model.workspaces[&workspace].size,
    };
    let base = editor.base_index(workspace);
    let index = numbering::choose_number(&mut editor.model, workspace, slot.index, base)?;
    let (pane, id) = (take_pane(editor, arrival.session), WindowId(editor.model.take_id()));
    let window = WindowModel::with_pane(pane, size).id(id).workspace(workspace).index(index);
    numbering::add_window(&mut editor.model, window.name(names::label(&slot.name)?), slot.replace)?;
    if arrival.focus {
        editor.select_window(id);
    }
    Ok(())
}

pub fn move_window(
    editor: &mut Editor,
    id: WindowId,
    to: WorkspaceId,
    slot: &Slot,
    focus: bool,
) -> Result<()> {
    if slot.name.is_some() {
        editor.model.window_mut(id).name = names::label(&slot.name)?;
    }
    let stays = editor.model.windows[&id].workspace == to;
    // tmux takes a window to the next free number even here, where nobody else would expect a move.
    if stays && slot.index == Index::Free && !editor.model.workspaces[&to].tmux {
        return Ok(());
    }
    let base = editor.base_index(to);
    let index = numbering::choose_number(&mut editor.model, to, slot.index, base)?;
    // tmux unlinks the window from its old number, so without the focus it is no longer current.
    let keeps_its_standing = stays && (focus || !editor.model.workspaces[&to].tmux);
    if keeps_its_standing && editor.model.window_at(to, index).is_none_or(|occupant| occupant == id) {
        editor.model.window_mut(id).index = index;
    } else {
        let window = numbering::take_window(&mut editor.model, id).workspace(to).index(index);
        numbering::add_window(&mut editor.model, window, slot.replace)?;
    }
    if focus {
        editor.select_window(id);
    }
    Ok(())
}

/// Takes a session's pane out of its window, which ends if that was its last. Without one it makes one.
pub fn take_pane(editor: &mut Editor, session: SessionId) -> PaneModel {
    take_pane_from(editor, session, editor.model.position_of(session))
}

fn take_pane_from(editor: &mut Editor, session: SessionId, from: Option<PanePosition>) -> PaneModel {
    let Some(from) = from else {
        let pane = PaneModel::default().id(PaneId(editor.model.take_id())).session(session);
        return pane.kept_run(editor.context.facts(session).ended_run);
    };
    let window = editor.model.window_mut(from.window);
    let pane = window.remove(from.pane);
    if window.panes.is_empty() {
        numbering::take_window(&mut editor.model, from.window);
    }
    pane
}

/// Exchanges two panes. With `focus` each becomes active where it arrives, and `target` does so last.
pub fn swap_panes(
    editor: &mut Editor,
    target: PanePosition,
    other: PanePosition,
    focus: bool,
    keep_zoom: bool,
) {
    let pane = |at: PanePosition| editor.model.windows[&at.window].pane(at.pane).cloned().unwrap_or_default();
    let (first, second) = (pane(target), pane(other));
    let like_tmux = editor.model.workspaces[&target.workspace].tmux;
    let mut windows = vec![(other.window, first.id), (target.window, second.id)];
    windows.dedup_by_key(|(window, _)| *window);
    for (id, arriving) in windows {
        let window = editor.model.window_mut(id);
        let (was_zoomed, active) = (window.zoomed, window.active());
        window.replace_panes(|old| match old.id {
            id if id == first.id => second.clone(),
            id if id == second.id => first.clone(),
            _ => old.clone(),
        });
        if focus && target != other {
            window.select(arriving);
        } else if like_tmux && !focus && target.window == other.window && active == first.id {
            // tmux leaves the focus where it was on the screen, though only if the target had it.
            window.select(second.id);
        }
        window.set_zoom(was_zoomed && keep_zoom);
    }
}
