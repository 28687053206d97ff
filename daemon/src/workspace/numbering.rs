//! Which window is at which number of which workspace, and which of them is current.

use std::rc::Rc;

use pterm_proto::intent::{Index, NewWorkspace};
use pterm_proto::workspace::{WindowId, WorkspaceId};
use pterm_proto::{ErrorCode, Result, Timestamp};

use super::focus::Recent;
use super::model::{WorkspaceModel, Workspaces};
use super::serial::{Counter, Serial, WorkspaceSet};
use super::window::WindowModel;
use super::{SessionFacts, names};

/// The highest number that can be asked for. It leaves room for those that an insertion moves up.
const MAX_INDEX: u32 = i32::MAX as u32;

/// Makes a workspace with no window. It must get one in the same edit.
pub fn create_workspace(
    model: &mut Workspaces,
    new: &NewWorkspace,
    facts: &SessionFacts,
) -> Result<WorkspaceId> {
    names::check_set(&new.set)?;
    names::check_env(&new.env)?;
    let set = model.sets.iter().position(|set| set.name == new.set).unwrap_or_else(|| {
        let key = model.take_id();
        model.sets.push(WorkspaceSet::default().key(key).name(&new.set));
        model.sets.len() - 1
    });
    let (serial, name) = loop {
        let mut serial = Serial::default();
        model.sets[set].assign(&mut serial, Counter::Workspaces);
        let name = new.name.clone().unwrap_or_else(|| serial.number.to_string());
        if new.name.is_some() || model.named_in(&new.set, &name).is_none() {
            break (serial, name);
        }
    };
    check_free_name(model, &new.set, &name)?;
    let id = WorkspaceId(model.take_id());
    let workspace =
        WorkspaceModel::default().id(id).serial(serial).name(name).env(new.env.clone()).tmux(new.tmux);
    model
        .workspaces
        .insert(id, Rc::new(workspace.cwd(&facts.cwd).size(facts.size).created_at(Timestamp::now())));
    Ok(id)
}

pub fn rename_workspace(model: &mut Workspaces, id: WorkspaceId, name: &str) -> Result<()> {
    if model.workspaces[&id].name != name {
        check_free_name(model, model.set_of(&model.workspaces[&id]), name)?;
        model.workspace_mut(id).name = name.into();
    }
    Ok(())
}

fn check_free_name(model: &Workspaces, set: &str, name: &str) -> Result<()> {
    names::check_workspace_name(name)?;
    match model.named_in(set, name) {
        Some(_) => Err(ErrorCode::Exists.because(format!("workspace {name:?} exists: choose another name"))),
        None => Ok(()),
    }
}

/// The number that `index` stands for. A window has it only where that was asked for with `At`.
pub fn choose_number(model: &mut Workspaces, workspace: WorkspaceId, index: Index, base: u32) -> Result<u32> {
    let first_free = |model: &Workspaces, from: u32| {
        let taken = model.windows_of(workspace).into_iter().map(|id| model.windows[&id].index);
        taken.fold(from, |free, taken| free + u32::from(taken == free))
    };
    match index {
        Index::Free => Ok(first_free(model, base.min(MAX_INDEX))),
        Index::At(number) | Index::Insert(number) if number > MAX_INDEX => Err(ErrorCode::Invalid
            .because(format!("invalid window number {number}: give one from 0 to {MAX_INDEX}"))),
        Index::At(number) => Ok(number),
        Index::Insert(number) => {
            let in_the_way = number..first_free(model, number);
            for id in model.windows_of(workspace) {
                if in_the_way.contains(&model.windows[&id].index) {
                    model.window_mut(id).index += 1;
                }
            }
            Ok(number)
        }
    }
}

/// Puts a window at a number. With `replace`, one that is there goes, and hands over its being current.
pub fn add_window(model: &mut Workspaces, window: WindowModel, replace: bool) -> Result<()> {
    let (id, workspace, index) = (window.id, window.workspace, window.index);
    let (is_first, occupant) = (model.windows_of(workspace).is_empty(), model.window_at(workspace, index));
    if occupant.is_some() && !replace {
        let name = &model.workspaces[&workspace].name;
        return Err(ErrorCode::Exists
            .because(format!("index in use: {index} is a window of {name:?}, so choose another number")));
    }
    model.windows.insert(id, Rc::new(window));
    if is_first {
        model.workspace_mut(workspace).recent = Recent::new(id);
    }
    if let Some(occupant) = occupant {
        if model.workspaces[&workspace].recent.current() == occupant {
            model.workspace_mut(workspace).recent.select(id);
        }
        take_window(model, occupant);
    }
    Ok(())
}

/// Takes a window out. If it was current, the last one takes over, else the one before it in number.
///
/// A workspace that this leaves empty is dropped at the end of the edit.
pub fn take_window(model: &mut Workspaces, id: WindowId) -> WindowModel {
    let window = model.window_mut(id).clone();
    let siblings = model.windows_of(window.workspace);
    let place = siblings.iter().position(|sibling| *sibling == id).unwrap_or(0);
    let previous = siblings[(place + siblings.len() - 1) % siblings.len()];
    model.workspace_mut(window.workspace).recent.remove(id, previous);
    model.windows.remove(&id);
    window
}

/// Each window takes the other's number, and with it its being current.
pub fn swap_windows(model: &mut Workspaces, one: WindowId, other: WindowId) {
    let [here, there] = [one, other].map(|id| (model.windows[&id].workspace, model.windows[&id].index));
    for (id, place) in [(one, there), (other, here)] {
        let window = model.window_mut(id);
        (window.workspace, window.index) = place;
    }
    model.workspace_mut(here.0).recent.replace(one, other);
    if here.0 != there.0 {
        model.workspace_mut(there.0).recent.replace(other, one);
    }
}

pub fn renumber(model: &mut Workspaces, workspace: WorkspaceId, base: u32) {
    for (index, id) in (base.min(MAX_INDEX)..).zip(model.windows_of(workspace)) {
        if model.windows[&id].index != index {
            model.window_mut(id).index = index;
        }
    }
}
