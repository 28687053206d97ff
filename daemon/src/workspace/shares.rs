//! Release 0.1.0's layouts: taking one from a client of that release, or from what it stored.

use pterm_proto::intent::{NewWorkspace, Slot};
use pterm_proto::layout::{Layout, Node};
use pterm_proto::workspace::WindowId;
use pterm_proto::{ErrorCode, Result, SessionId, Size};

use super::edit::Editor;
use super::place::{self, PaneSpec};
use super::window::PaneModel;
use super::{MAX_PANES, SessionFacts, numbering};

/// The name of the workspace that takes in what release 0.1.0 stored.
const MIGRATED: &str = "main";

/// Makes `layout` one window. Its sessions leave any other, so a layout of one pane breaks that pane out.
pub fn arrange(editor: &mut Editor, layout: &Layout) -> Result<()> {
    let Some(first) = layout.panes().next().filter(|_| layout.is_valid()) else {
        return Err(
            ErrorCode::Limit.because(format!("a layout is one tree of at most {MAX_PANES} panes: close one"))
        );
    };
    let placed = Vec::from_iter(layout.panes().filter_map(|session| editor.model.position_of(session)));
    let holds_no_other = |window| editor.model.panes_of(window).all(|at| layout.contains(at.session));
    let window = match (placed.iter().find(|at| holds_no_other(at.window)), placed.first()) {
        (Some(at), _) => at.window,
        (None, Some(at)) => {
            let arrival = PaneSpec { session: at.session, ..PaneSpec::default() };
            place::put_in_window(editor, &arrival, at.workspace, &Slot::default())?;
            editor.position(at.session)?.window
        }
        (None, None) if layout.panes().count() == 1 => return Ok(()),
        (None, None) => place::adopt(editor, first)?.window,
    };
    fill(editor, window, layout);
    Ok(())
}

/// Makes each layout a window of one new workspace, in order. The window of `current` becomes current.
pub fn migrate(editor: &mut Editor, layouts: &[Layout], current: Option<SessionId>) -> Result<()> {
    let mut workspace = None;
    for layout in layouts.iter().filter(|layout| layout.is_valid()) {
        let Some(session) = layout.panes().next() else { continue };
        let size = natural_size(editor, &mut layout.0.iter()).clamped();
        let facts = SessionFacts { size, ..editor.context.facts(session) };
        let new = NewWorkspace::default().name(MIGRATED.to_owned());
        let id =
            workspace.map_or_else(|| numbering::create_workspace(&mut editor.model, &new, &facts), Ok)?;
        workspace = Some(id);
        editor.model.workspace_mut(id).size = size;
        place::put_in_window(editor, &PaneSpec { session, ..PaneSpec::default() }, id, &Slot::default())?;
        fill(editor, editor.position(session)?.window, layout);
    }
    if let Some(at) = current.and_then(|session| editor.model.position_of(session)) {
        editor.focus(at);
    }
    Ok(())
}

/// Brings all sessions of `layout` into a window that holds some of them and no other.
fn fill(editor: &mut Editor, window: WindowId, layout: &Layout) {
    let mut panes: Vec<PaneModel> = Vec::new();
    for session in layout.panes() {
        let present =
            editor.model.windows[&window].panes.iter().find(|pane| pane.session == session).cloned();
        panes.push(present.unwrap_or_else(|| place::take_pane(editor, session)));
    }
    let pane_of = |session| panes.iter().find(|pane| pane.session == session).map(|pane| pane.id);
    let window = editor.model.window_mut(window);
    window.reshape().apply_shares(layout, |session| pane_of(session).unwrap_or_default());
    window.panes = panes;
}

/// The size of a window in which the sessions of the next subtree have the sizes that they have now.
fn natural_size(editor: &Editor, nodes: &mut std::slice::Iter<Node>) -> Size {
    let below = match nodes.next() {
        Some(Node::Split { below, .. }) => *below,
        Some(Node::Pane(session)) => return editor.context.facts(*session).size,
        None => return Size::default(),
    };
    let (first, second) = (natural_size(editor, nodes), natural_size(editor, nodes));
    match below {
        true => Size { cols: first.cols.max(second.cols), rows: first.rows + 1 + second.rows }.clamped(),
        false => Size { cols: first.cols + 1 + second.cols, rows: first.rows.max(second.rows) }.clamped(),
    }
}
