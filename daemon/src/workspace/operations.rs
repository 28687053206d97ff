//! What each [`Operation`] does.

use pterm_proto::intent::{Edit, Extent, Operation, Place, Target};
use pterm_proto::workspace::PaneId;
use pterm_proto::{ErrorCode, Result, SessionId};

use super::edit::Editor;
use super::layout::Axis;
use super::model::PanePosition;
use super::place::{self, PaneSpec};
use super::window::WindowModel;
use super::{names, numbering};

/// The main pane's part outside tmux's workspaces. tmux's 80 columns leave a laptop's other panes one.
const MAIN_SHARE: Extent = Extent::Percent(60);

/// Applies an edit to its target `session`. Returns the session that it ends up being about.
pub fn apply(editor: &mut Editor, session: SessionId, edit: &Edit) -> Result<SessionId> {
    use Operation::*;
    let is_loose = editor.model.position_of(session).is_none();
    let at = match &edit.operation {
        MovePane(place) => return move_pane(editor, session, place, edit).map(|()| session),
        // A session in no window is as a window of one pane would be.
        SelectPane | SelectToward(_) | SelectPaneBy(_) | SelectWindow | KillPane | KillWindow if is_loose => {
            return Ok(session);
        }
        RenameWindow(_) | MoveWindow(_) => place::adopt(editor, session)?,
        _ => editor.position(session)?,
    };
    let other = |editor: &Editor, target: &Target| editor.position(editor.context.resolve(target)?);
    match &edit.operation {
        SwapPane(target) => {
            let other = other(editor, target)?;
            place::swap_panes(editor, at, other, edit.focus, edit.keep_zoom);
        }
        SwapPaneBy(steps) => {
            let other = editor.model.pane(editor.model.windows[&at.window].pane_after(at.pane, *steps));
            place::swap_panes(editor, at, other.unwrap_or(at), edit.focus, edit.keep_zoom);
        }
        KillPane => editor.close(session),
        SelectWindow => editor.select_window(at.window),
        MoveWindow(slot) => {
            let to = place::workspace_for(editor, &slot.workspace, &editor.context.facts(session))?;
            place::move_window(editor, at.window, to, slot, edit.focus)?;
        }
        SwapWindow(target) => {
            let other = other(editor, target)?;
            numbering::swap_windows(&mut editor.model, at.window, other.window);
            if edit.focus {
                editor.select_window(other.window);
                editor.select_window(at.window);
            }
        }
        ResizeWindow(size) => {
            if let Some(size) = size {
                editor.resize(at.window, size.checked()?);
            }
            editor.model.window_mut(at.window).fixed_size = size.is_some();
        }
        KillWindow => drop(numbering::take_window(&mut editor.model, at.window)),
        RenameWorkspace(_) | Renumber | SetVariable(..) | UnsetVariable(_) | KillWorkspace => {
            apply_to_workspace(editor, at, &edit.operation)?;
        }
        _ => {
            let like_tmux = editor.model.workspaces[&at.workspace].tmux;
            let window = editor.model.window_mut(at.window);
            let was_zoomed = window.zoomed;
            let subject = apply_to_window(window, at.pane, &edit.operation, like_tmux)?;
            if edit.keep_zoom && !matches!(edit.operation, Zoom(_)) {
                window.set_zoom(was_zoomed);
            }
            return Ok(window.pane(subject).map_or(session, |pane| pane.session));
        }
    }
    Ok(session)
}

fn move_pane(editor: &mut Editor, session: SessionId, place: &Place, edit: &Edit) -> Result<()> {
    let facts = editor.context.facts(session);
    let arrival = PaneSpec { session, facts, focus: edit.focus, keep_zoom: edit.keep_zoom, squeeze: true };
    let at = place::place(editor, &arrival, place)?;
    if edit.focus {
        editor.select_window(at.window);
    }
    Ok(())
}

/// The operations that stay within one window. Returns the pane that was selected, else `pane`.
///
/// `like_tmux` keeps the habits of tmux that its scripts may count on, and that would surprise anyone else.
fn apply_to_window(
    window: &mut WindowModel,
    pane: PaneId,
    operation: &Operation,
    like_tmux: bool,
) -> Result<PaneId> {
    use Operation::*;
    let main = Some(MAIN_SHARE).filter(|_| !like_tmux);
    let selected = match operation {
        SelectPane => Some(pane),
        SelectToward(direction) => window.neighbour(pane, *direction),
        SelectPaneBy(steps) => Some(window.pane_after(pane, *steps)),
        SelectLastPane => {
            let only_other = (window.panes.len() == 2).then(|| window.pane_after(window.active(), 1));
            let last = window.recent.previous().or(only_other);
            Some(last.ok_or_else(|| ErrorCode::NotFound.because("no last pane"))?)
        }
        _ => None,
    };
    if let Some(selected) = selected {
        window.select(selected);
        return Ok(selected);
    }
    match operation {
        Preset { preset, main: given } => window.apply_preset(*preset, given.or(main)),
        NextPreset { backward } => window.apply_preset(window.next_preset(*backward), main),
        Zoom(wanted) => {
            let is_zoomed = window.zoomed && (like_tmux || pane == window.active());
            let zoomed = wanted.unwrap_or(!is_zoomed);
            if zoomed {
                window.select(pane);
            }
            window.set_zoom(zoomed);
        }
        ResizeBy(direction, cells) => window.reshape().push_border(pane, *direction, *cells),
        ResizeTo { width, height } => {
            for (axis, length) in [(Axis::Horizontal, width), (Axis::Vertical, height)] {
                let (Some(length), whole) = (length, window.length(None, axis)) else { continue };
                if length.of(whole) > whole && !like_tmux {
                    let cells = length.of(whole);
                    return Err(ErrorCode::Invalid
                        .because(format!("a pane cannot have {cells} cells: its window has {whole}")));
                }
                window.reshape().set_length(pane, axis, *length);
            }
        }
        MoveBorder { below, to } => window.reshape().drag_border(pane, Axis::of_split(*below), *to),
        SetPaneTitle(title) => {
            let title = names::label(title)?;
            window.change_pane(pane, |pane| pane.title.clone_from(&title));
        }
        Spread => window.reshape().spread_around(pane),
        Custom(text) => {
            let panes = window.pane_ids();
            window.reshape().apply_notation(text, &panes)?;
        }
        Rotate { backward } => window.rotate(*backward),
        RenameWindow(name) => window.name = names::label(name)?,
        Synchronize(wanted) => window.synchronized = wanted.unwrap_or(!window.synchronized),
        _ => {}
    }
    Ok(pane)
}

fn apply_to_workspace(editor: &mut Editor, at: PanePosition, operation: &Operation) -> Result<()> {
    let (base, model) = (editor.base_index(at.workspace), &mut editor.model);
    match operation {
        Operation::RenameWorkspace(name) => numbering::rename_workspace(model, at.workspace, name)?,
        Operation::Renumber => numbering::renumber(model, at.workspace, base),
        Operation::SetVariable(name, value) => {
            let env = &mut model.workspace_mut(at.workspace).env;
            env.retain(|(other, _)| other != name);
            env.push((name.clone(), value.clone()));
            names::check_env(env)?;
        }
        Operation::UnsetVariable(name) => {
            model.workspace_mut(at.workspace).env.retain(|(other, _)| other != name)
        }
        Operation::KillWorkspace => model.windows.retain(|_, window| window.workspace != at.workspace),
        _ => {}
    }
    Ok(())
}
