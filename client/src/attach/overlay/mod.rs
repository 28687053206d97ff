//! What pterm draws around and over the panes.

mod borders;
mod chooser;
mod help;
mod status;

use std::cell::Cell;

pub use borders::{draw_dividers, draw_tag};
pub use chooser::Chooser;
pub use help::draw_help;
use pterm_proto::SessionId;
use pterm_proto::keys::{Code, Key};
pub use status::{Hotspots, StatusLine};

use super::calls::Backend;
use super::catalog::Catalog;
use super::field::{Field, cancels};
use super::input::{MouseAction, MouseReport};
use super::pane::Pane;

/// How far PageUp and PageDown move the list of keys.
const HELP_PAGE: i16 = 12;

/// What takes the keys in place of the focused pane.
pub enum Overlay {
    Chooser(Box<Chooser>),
    /// The list of keys, scrolled by this many rows. Drawing keeps the number in range.
    Help(Cell<u16>),
    Rename(SessionId, Field),
    /// Asks before a kill, and then goes back to the overlay that it came from.
    Kill(SessionId, Option<Box<Overlay>>),
}

/// What the person asked for in an overlay.
pub enum Choice {
    Open(SessionId),
    AskKill(SessionId),
    Kill(SessionId),
    Rename(SessionId, String),
}

impl Overlay {
    pub fn chooser(&self) -> Option<&Chooser> {
        match self {
            Self::Chooser(chooser) => Some(chooser),
            Self::Kill(_, behind) => behind.as_ref()?.chooser(),
            _ => None,
        }
    }

    /// The session that the overlay shows live.
    pub fn pane_mut(&mut self) -> Option<&mut Pane> {
        match self {
            Self::Chooser(chooser) => chooser.preview_mut(),
            Self::Kill(_, behind) => behind.as_mut()?.pane_mut(),
            _ => None,
        }
    }

    pub fn settle(&mut self, catalog: &Catalog, calls: Option<&Backend>) {
        if let Self::Chooser(chooser) = self {
            chooser.update_preview(catalog, calls);
        }
    }

    pub fn edit(&mut self, catalog: &Catalog, change: impl FnOnce(&mut Field)) {
        match self {
            Self::Chooser(chooser) => chooser.edit(catalog, change),
            Self::Rename(_, name) => change(name),
            _ => {}
        }
    }

    /// Returns the overlay that shows next, and what the person chose.
    pub fn press(mut self, key: Key, catalog: &Catalog) -> (Option<Self>, Option<Choice>) {
        let choice = match (&mut self, key.code) {
            (Self::Kill(session, behind), code) => {
                let choice = matches!(code, Code::Char('y' | 'Y')).then_some(Choice::Kill(*session));
                return (behind.take().map(|behind| *behind), choice);
            }
            _ if cancels(key) => return (None, None),
            (Self::Chooser(chooser), _) => chooser.press(key, catalog),
            (Self::Help(offset), Code::Down | Code::Char('j')) => scroll(offset, 1),
            (Self::Help(offset), Code::Up | Code::Char('k')) => scroll(offset, -1),
            (Self::Help(offset), Code::PageDown) => scroll(offset, HELP_PAGE),
            (Self::Help(offset), Code::PageUp) => scroll(offset, -HELP_PAGE),
            (Self::Help(_), _) => return (None, None),
            (Self::Rename(session, name), Code::Enter) => {
                Some(Choice::Rename(*session, name.text().trim().into()))
            }
            (Self::Rename(_, name), _) => {
                name.press(key);
                None
            }
        };
        (matches!(choice, None | Some(Choice::AskKill(_))).then_some(self), choice)
    }

    pub fn point(mut self, report: MouseReport, catalog: &Catalog) -> (Option<Self>, Option<Choice>) {
        let choice = match (&mut self, report.action()) {
            (Self::Chooser(chooser), MouseAction::Wheel { up }) => {
                chooser.press(if up { Code::Up } else { Code::Down }.into(), catalog)
            }
            (Self::Chooser(chooser), MouseAction::Press) => chooser.click(report.point(), catalog),
            (Self::Help(offset), MouseAction::Wheel { up }) => scroll(offset, if up { -1 } else { 1 }),
            (Self::Help(_), MouseAction::Press) => return (None, None),
            _ => None,
        };
        (choice.is_none().then_some(self), choice)
    }
}

fn scroll(offset: &Cell<u16>, rows: i16) -> Option<Choice> {
    offset.set(offset.get().saturating_add_signed(rows));
    None
}
