//! Where a paste goes: into the text that is being asked for, else to the focused program.

use pterm_proto::SessionId;

use super::input::{InputEvent, PASTE_END, PASTE_START};
use super::navigator::Navigator;
use super::overlay::Overlay;

#[derive(Default)]
pub struct PasteRouter {
    /// The pane that the present paste goes to, and whether its program wants the brackets.
    target: Option<(SessionId, bool)>,
}

impl PasteRouter {
    pub fn is_idle(&self) -> bool {
        self.target.is_none()
    }

    /// Takes the start of a paste, a piece of its text, or its end.
    pub fn take(&mut self, input: InputEvent, nav: &mut Navigator, overlays: &mut [Box<dyn Overlay>]) {
        let pane = nav.panes.focused_mut();
        let is_asking = !overlays.is_empty() || pane.scroll().is_some_and(|it| it.question().is_some());
        match (input, self.target) {
            (InputEvent::PasteStart, _) if !is_asking && !pane.is_finished() => {
                let (session, bracketed) =
                    *self.target.insert((pane.session, pane.screen.modes.bracketed_paste));
                pane.close_scroll();
                nav.type_in(session, if bracketed { PASTE_START } else { b"" });
            }
            (InputEvent::Pasted(text), Some((session, _))) => return nav.type_in(session, &text),
            (InputEvent::Pasted(text), None) => {
                let text = String::from_utf8_lossy(&text);
                if let Some(overlay) = overlays.last_mut() {
                    overlay.paste(&text, nav.overview());
                } else if let Some(scroll) = pane.scroll_mut() {
                    scroll.edit(|field| field.insert(&text));
                }
            }
            (InputEvent::PasteEnd, Some((session, true))) => {
                self.target = None;
                nav.type_in(session, PASTE_END);
            }
            _ => self.target = None,
        }
        nav.panes.invalidate();
    }

    /// Pastes `text` as a terminal would. Without its escapes, the text cannot end the brackets early.
    pub fn paste(&mut self, text: &str, nav: &mut Navigator, overlays: &mut [Box<dyn Overlay>]) {
        let text = text.replace("\r\n", "\r").replace('\n', "\r").replace('\x1b', "");
        for input in [InputEvent::PasteStart, InputEvent::Pasted(text.into()), InputEvent::PasteEnd] {
            self.take(input, nav, overlays);
        }
    }
}
