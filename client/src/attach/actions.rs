//! What each of the attached client's own actions does.

use pterm_config::Action;
use pterm_proto::SessionId;
use pterm_proto::compact::Sort;
use pterm_proto::intent::{Beside, Direction, Index, Operation, Place, Slot, Target};
use pterm_proto::overview::Destination;
use pterm_proto::request::{Rename, Restart, Restore, Set};
use pterm_proto::view::Clipboard;

use super::calls::Intent;
use super::describe::{count, name_of, needs};
use super::navigator::{FollowUp, Navigator};
use super::overlay::{Chooser, Confirm, Finder, Overlay, PaneNumbers, TextPrompt};

/// Returns the overlay that the action opens. The app itself runs those that concern its settings.
pub fn run(action: Action, nav: &mut Navigator) -> Option<Box<dyn Overlay>> {
    let active = nav.panes.active().session;
    let switch = |nav: &mut Navigator, to| nav.intend(Intent::Switch(to));
    let edit = |nav: &mut Navigator, operation| nav.intend(Intent::Edit(Target::Here, operation));
    match action {
        Action::Help | Action::Prompt | Action::Reload => {}
        Action::Detach => nav.detach(),
        Action::Scroll => nav.panes.focused_mut().open_scroll(false, Vec::new()),
        Action::Choose => return Some(Box::new(Chooser::new(active, nav.panes.is_read_only()))),
        Action::Find => return Some(Box::new(Finder::default())),
        Action::PaneNumbers => return Some(Box::new(PaneNumbers::new(nav.panes.viewport(), active))),
        Action::NextNeed => go_to_need(nav),
        Action::Next => switch(nav, Destination::WindowBy(1)),
        Action::Previous => switch(nav, Destination::WindowBy(-1)),
        Action::Select(number) => switch(nav, Destination::WindowIndex(number.into())),
        Action::Last if nav.panes.viewport().window().is_none() => switch(nav, Destination::Back),
        Action::Last => switch(nav, Destination::LastWindow),
        Action::NextWorkspace => switch(nav, Destination::WorkspaceBy(1)),
        Action::PreviousWorkspace => switch(nav, Destination::WorkspaceBy(-1)),
        Action::LastWorkspace => switch(nav, Destination::LastWorkspace),
        Action::FocusLeft => select(nav, Operation::SelectToward(Direction::Left)),
        Action::FocusRight => select(nav, Operation::SelectToward(Direction::Right)),
        Action::FocusUp => select(nav, Operation::SelectToward(Direction::Up)),
        Action::FocusDown => select(nav, Operation::SelectToward(Direction::Down)),
        Action::NextPane => select(nav, Operation::SelectPaneBy(1)),
        Action::LastPane => select(nav, Operation::SelectLastPane),
        Action::Zoom if nav.is_legacy() => edit(nav, Operation::Zoom(None)),
        _ if !nav.may_change() => {}
        Action::Paste => nav.ask(Clipboard::default(), true, |nav, text| match text.is_empty() {
            true => nav.feedback.say("nothing has been copied yet"),
            false => nav.follow_up(FollowUp::Paste(text)),
        }),
        Action::New => new_window(nav),
        Action::Rename => return Some(rename_session(nav, active)),
        Action::Kill if nav.panes.popup().is_some() => nav.set_popup(None),
        Action::Kill => return Some(Box::new(Confirm::kill(nav.overview(), Target::from(active))?)),
        Action::SplitRight => split(nav, false),
        Action::SplitBelow => split(nav, true),
        _ if nav.panes.viewport().window().is_none() => nav.feedback.say("this session is in no window"),
        Action::Zoom => edit(nav, Operation::Zoom(None)),
        Action::ResizeLeft => edit(nav, Operation::ResizeBy(Direction::Left, 1)),
        Action::ResizeRight => edit(nav, Operation::ResizeBy(Direction::Right, 1)),
        Action::ResizeUp => edit(nav, Operation::ResizeBy(Direction::Up, 1)),
        Action::ResizeDown => edit(nav, Operation::ResizeBy(Direction::Down, 1)),
        Action::SwapPrevious => edit(nav, Operation::SwapPaneBy(-1)),
        Action::SwapNext => edit(nav, Operation::SwapPaneBy(1)),
        Action::NextLayout => edit(nav, Operation::NextPreset { backward: false }),
        Action::BreakPane if nav.panes.viewport().window()?.panes.len() == 1 => {
            nav.feedback.say("this pane is in no split")
        }
        Action::BreakPane => edit(nav, Operation::MovePane(Place::Window(Slot::default()))),
        // With a 0.1.0 daemon, a window has no name but that of its session.
        Action::RenameWindow if nav.is_legacy() => return Some(rename_session(nav, active)),
        Action::RenameWindow => return rename_window(nav),
        Action::MoveWindow => return move_window(nav),
        Action::KillWindow => {
            return Some(Box::new(Confirm::kill(
                nav.overview(),
                Target::Window(nav.panes.viewport().window()?.id),
            )?));
        }
    }
    None
}

fn split(nav: &mut Navigator, below: bool) {
    nav.intend(Intent::Spawn(Place::Beside(Beside::default().below(below))));
}

fn new_window(nav: &mut Navigator) {
    let was_loose = nav.panes.viewport().window().is_none() && !nav.is_legacy();
    nav.intend_then(Intent::Spawn(Place::Window(Slot::default())), move |nav, outcome| {
        match (outcome, nav.panes.viewport().window().map(|window| window.workspace)) {
            (Err(error), _) => nav.feedback.say(error.message),
            // The daemon takes along only a client that was in the workspace, and this one is new.
            (Ok(()), Some(workspace)) if was_loose => nav.intend(Intent::go_to(Target::Workspace(workspace))),
            (Ok(()), _) => {}
        }
    });
}

/// A read-only client cannot change the window's active pane, so it only goes on to look at the next one.
fn select(nav: &mut Navigator, operation: Operation) {
    let Some(window) = nav.panes.viewport().window() else { return };
    if !nav.panes.is_read_only() || nav.is_legacy() {
        return nav.intend(Intent::Edit(Target::Here, operation));
    }
    let mut sessions: Vec<_> = window.panes.iter().map(|pane| pane.session).collect();
    if matches!(operation, Operation::SelectToward(Direction::Left | Direction::Up)) {
        sessions.reverse();
    }
    let next =
        sessions.iter().skip_while(|id| **id != nav.panes.active().session).nth(1).or(sessions.first());
    next.into_iter().for_each(|session| nav.intend(Intent::go_to(*session)));
}

/// Goes to the oldest need. From a session that still has one it goes to the next, so that all are reached.
fn go_to_need(nav: &mut Navigator) {
    let mut needs = needs(nav.overview());
    needs.order_by_key(|(_, need)| need.since);
    let here = needs.iter().position(|(session, _)| session.id == nav.panes.active().session);
    match here.and_then(|here| needs.get(here + 1)).or(needs.first()).map(|(session, _)| session.id) {
        None => nav.feedback.say("nothing needs you"),
        Some(_) if here.is_some() && needs.len() == 1 => nav.feedback.say("nothing else needs you"),
        Some(session) => nav.intend(Intent::go_to(session)),
    }
}

fn rename_session(nav: &Navigator, session: SessionId) -> Box<dyn Overlay> {
    let old = name_of(nav.overview(), session);
    Box::new(TextPrompt::new(format!("rename {old}"), old.clone(), move |nav, name| {
        if name.trim() != old {
            nav.ask(Rename::default().session(session).name(name.trim()), true, |_, ()| {});
        }
    }))
}

fn rename_window(nav: &Navigator) -> Option<Box<dyn Overlay>> {
    let window = nav.panes.viewport().window()?;
    let (id, old) = (window.id, nav.overview().window_name(window).to_owned());
    Some(Box::new(TextPrompt::new("rename window".into(), old, move |nav, name| {
        let name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
        nav.intend(Intent::Edit(Target::Window(id), Operation::RenameWindow(name)));
    })))
}

fn move_window(nav: &Navigator) -> Option<Box<dyn Overlay>> {
    let window = Target::Window(nav.panes.viewport().window()?.id);
    let prompt = TextPrompt::new("move window to".into(), String::new(), move |nav, answer| {
        let (workspace, number) = match answer.trim().rsplit_once(':') {
            Some(parts) => parts,
            None if answer.trim().parse::<u32>().is_ok() => ("", answer.trim()),
            None => (answer.trim(), ""),
        };
        let index = match number.parse() {
            Ok(number) => Index::At(number),
            Err(_) if !number.is_empty() => {
                return nav.feedback.say(format!("{number:?} is no window number"));
            }
            Err(_) if workspace.is_empty() => return,
            Err(_) => Index::Free,
        };
        let workspace =
            if workspace.is_empty() { window.clone() } else { Target::WorkspaceName(workspace.into()) };
        nav.intend(Intent::Edit(
            window,
            Operation::MoveWindow(Slot::default().workspace(workspace).index(index)),
        ));
    });
    Some(Box::new(prompt.with_hint("a number, a workspace, or workspace:number")))
}

/// Takes the answer to "Run it again?" at the active pane, whose program has ended.
pub fn answer_finished(nav: &mut Navigator, again: bool) {
    let session = nav.panes.active().session;
    match again {
        _ if !nav.panes.active().is_finished() => {}
        false if nav.panes.viewport().window().is_none() => nav.leave_session(),
        _ if !nav.may_change() => {}
        false => nav.intend(Intent::Edit(session.into(), Operation::KillPane)),
        true => nav.ask(Restart::default().session(session), true, |nav, _| nav.expect_end()),
    }
}

/// The offer to bring back the sessions that a reboot took, if there are any.
pub fn offer_restore(nav: &mut Navigator) -> Option<Box<dyn Overlay>> {
    let lost: Vec<_> = nav.overview().sessions.iter().filter(|it| it.restorable).map(|it| it.id).collect();
    if lost.is_empty() || nav.panes.is_read_only() {
        return None;
    }
    // The person has been told now, so the next attach makes no offer.
    lost.iter().for_each(|id| nav.ask(Set::default().session(*id).seen(true), false, |_, _| {}));
    let question = format!("restore {} lost when the machine went down?", count(lost.len(), "session"));
    Some(Box::new(Confirm::offer(question, |nav| {
        nav.ask(Restore::default(), true, |nav, restored| {
            let notes = restored
                .iter()
                .flat_map(|it| it.notes.iter().map(move |note| format!("{}: {note}\n", it.session)));
            let text = format!("restored {}\n{}", count(restored.len(), "session"), String::from_iter(notes));
            nav.follow_up(FollowUp::Output { line: "restore".into(), text });
        })
    })))
}
