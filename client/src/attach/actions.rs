//! What the keys after the prefix do.

use pterm_config::Action;
use pterm_proto::SessionId;
use pterm_proto::layout::Layout;
use pterm_proto::request::{Kill, Remove, Rename, Restart, Split};

use super::field::Field;
use super::navigator::Navigator;
use super::overlay::{Chooser, Overlay};
use super::pane::Pane;
use super::tiling::Direction;

/// Returns the overlay that the action opens.
pub fn run(action: Action, nav: &mut Navigator) -> Option<Overlay> {
    let focus = nav.panes.focus();
    match action {
        Action::Detach => nav.detach(),
        Action::Scroll => nav.panes.focused_mut().open_scroll(false, Vec::new()),
        Action::Choose => return Some(Overlay::Chooser(Box::new(Chooser::new(focus)))),
        Action::Help => return Some(Overlay::Help(Default::default())),
        Action::Next => cycle(nav, true),
        Action::Previous => cycle(nav, false),
        Action::Select(number) => match nav.catalog.windows().get(usize::from(number)) {
            Some(window) => select(nav, window),
            None => nav.feedback.say(format!("there is no session {number}")),
        },
        Action::Last => match nav.last_session() {
            Some(last) => nav.open(last),
            None => nav.feedback.say("there is no session to go back to"),
        },
        Action::FocusLeft => nav.panes.focus_towards(Direction::Left),
        Action::FocusRight => nav.panes.focus_towards(Direction::Right),
        Action::FocusUp => nav.panes.focus_towards(Direction::Up),
        Action::FocusDown => nav.panes.focus_towards(Direction::Down),
        Action::NextPane => nav.panes.focus_next(),
        Action::Zoom => nav.panes.toggle_zoom(),
        _ if !nav.may_change() => {}
        Action::Paste => nav.paste(),
        Action::New => nav.open_sibling(),
        Action::Rename => return Some(Overlay::Rename(focus, Field::new(nav.catalog.name(focus)))),
        Action::Kill => return Some(Overlay::Kill(focus, None)),
        Action::SplitRight => split(nav, false),
        Action::SplitBelow => split(nav, true),
        Action::ResizeLeft => resize(nav, Direction::Left),
        Action::ResizeRight => resize(nav, Direction::Right),
        Action::ResizeUp => resize(nav, Direction::Up),
        Action::ResizeDown => resize(nav, Direction::Down),
        Action::BreakPane if !nav.panes.is_split() => nav.feedback.say("this pane is in no split"),
        Action::BreakPane => nav.rearrange(Layout::single(focus)),
    }
    None
}

/// Goes to the pane of `window` that the person last had.
fn select(nav: &mut Navigator, window: &Layout) {
    let last_used = nav.panes.visited().find(|id| window.contains(*id));
    if let Some(session) = last_used.or(window.panes().next()).filter(|_| !window.contains(nav.panes.focus()))
    {
        nav.open(session);
    }
}

fn cycle(nav: &mut Navigator, forward: bool) {
    let (mut windows, focus) = (nav.catalog.windows(), nav.panes.focus());
    if !forward {
        windows.reverse();
    }
    let next = windows.iter().position(|window| window.contains(focus)).map_or(0, |here| here + 1);
    match windows.get(next).or(windows.first()).filter(|window| !window.contains(focus)) {
        Some(window) => select(nav, window),
        None => nav.feedback.say("you have no other session"),
    }
}

fn split(nav: &mut Navigator, below: bool) {
    let focus = nav.panes.focus();
    if !nav.panes.unzoomed().can_halve(focus, below) {
        return nav.feedback.say("there is no room for another pane");
    }
    nav.ask(Split::default().session(focus).below(below), move |nav, session| {
        let (new, mut layout) = (session.id, nav.panes.layout().clone());
        nav.catalog.update(session);
        // The notice of the new layout may come before this answer or after it.
        if !layout.contains(new) {
            layout.split(focus, new, below);
        }
        nav.show(layout, new);
    });
}

fn resize(nav: &mut Navigator, direction: Direction) {
    nav.panes.move_border(direction);
    nav.rearrange(nav.panes.layout().clone());
}

pub fn rename(nav: &mut Navigator, session: SessionId, name: String) {
    if name != nav.catalog.name(session) {
        nav.ask(Rename::default().session(session).name(&name), move |nav, ()| {
            if let Some(renamed) = nav.catalog.get(session).cloned() {
                nav.catalog.update(renamed.name(name));
            }
        });
    }
}

/// Input does not wait for a kill, which takes long where a program ignores the hang-up.
pub fn kill(nav: &mut Navigator, session: SessionId) {
    if nav.catalog.is_live(session) {
        nav.send(Kill::default().session(session), false, |_, _| {});
    } else {
        nav.ask(Remove::default().session(session), |_, ()| {});
    }
}

pub fn run_again(nav: &mut Navigator) {
    if nav.may_change() {
        nav.ask(Restart::default().session(nav.panes.focus()), |nav, session| {
            nav.panes.get_mut(session.id).into_iter().for_each(Pane::note_started);
            nav.catalog.update(session);
        });
    }
}
