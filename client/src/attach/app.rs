//! The state of an attached client, and where each input from the terminal goes.

use pterm_config::{Action, Config};
use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::{SessionId, Size};
use tokio::time::Instant;

use super::actions;
use super::calls::AppEvent;
use super::field::{Field, cancels};
use super::input::{InputEvent, PASTE_END, PASTE_START};
use super::keyboard::{Keyboard, Routed, pressed};
use super::navigator::Navigator;
use super::overlay::{Choice, Overlay};
use super::pane::Pane;
use super::pointer::{Gesture, Pointer};
use super::render::{Renderer, Scene, pane_area};
use super::terminal::{Canvas, Capabilities, ColorDepth, TerminalState};
use super::theme::Theme;

pub struct App {
    pub nav: Navigator,
    config: Config,
    keyboard: Keyboard,
    pointer: Pointer,
    overlay: Option<Overlay>,
    /// The pane that the present paste goes to, and whether its program wants the brackets.
    pasting: Option<(SessionId, bool)>,
    /// Whether the terminal has said that it does not know the kitty keyboard protocol.
    lacks_kitty_keys: bool,
    renderer: Renderer,
}

impl App {
    pub fn new(nav: Navigator, config: Config, depth: ColorDepth) -> Self {
        let (keyboard, renderer) = (Keyboard::new(&config), Renderer::new(depth));
        let pointer = Pointer::default();
        Self {
            nav,
            config,
            keyboard,
            pointer,
            overlay: None,
            pasting: None,
            lacks_kitty_keys: false,
            renderer,
        }
    }

    pub fn takes_input(&self) -> bool {
        !self.keyboard.is_full()
    }

    pub fn queue(&mut self, input: InputEvent) {
        // Ctrl-c gives up a long search or copy, so it cannot wait in the queue behind one.
        let is_interrupt = pressed(&input) == Some(Key::new(Code::Char('c'), Modifiers::CTRL));
        if is_interrupt && self.nav.panes.focused_mut().cancel_scroll_step() {
            self.renderer.invalidate();
        } else {
            self.keyboard.push(input);
        }
    }

    /// Acts on the input that need wait no longer, and sends off what was typed.
    pub fn settle(&mut self) {
        loop {
            self.nav.settle();
            if let Some(text) = self.nav.take_paste() {
                // Without its escapes, the text cannot end the brackets early.
                let text = text.replace("\r\n", "\r").replace('\n', "\r").replace('\x1b', "");
                [InputEvent::PasteStart, InputEvent::Pasted(text.into()), InputEvent::PasteEnd]
                    .into_iter()
                    .for_each(|input| self.take_other(input));
            }
            if !self.nav.is_ready(self.keyboard.is_prefixed()) {
                break;
            }
            let Some(event) = self.keyboard.next(self.scene().is_typing()) else { break };
            self.take_key_event(event);
        }
        self.nav.panes.iter_mut().for_each(Pane::flush);
        self.overlay.iter_mut().for_each(|overlay| overlay.settle(&self.nav.catalog, self.nav.calls()));
    }

    /// When [`wake`](Self::wake) has something to do. An idle client has no deadline.
    pub fn deadline(&self) -> Option<Instant> {
        [self.nav.feedback.deadline(), self.keyboard.deadline(), self.pointer.deadline()]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn wake(&mut self) {
        let now = Instant::now();
        self.nav.feedback.expire(now);
        self.pointer.autoscroll(now, &mut self.nav.panes);
        if self.keyboard.deadline().is_some_and(|deadline| deadline <= now) {
            self.nav.detach();
        }
    }

    pub fn take_event(&mut self, event: AppEvent) {
        match self.overlay.as_mut().and_then(Overlay::pane_mut) {
            Some(pane) if event.view().is_some_and(|view| pane.has_view(view)) => {
                pane.take_event(event);
                self.renderer.invalidate();
            }
            _ => self.nav.take_event(event),
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.nav.panes.set_area(pane_area(size, &self.config));
    }

    pub fn learn(&mut self, Capabilities { palette, knows_kitty_keys }: Capabilities, depth: ColorDepth) {
        self.lacks_kitty_keys = !knows_kitty_keys;
        self.renderer.set_theme(Theme::new(&palette, depth));
        self.nav.panes.set_palette(palette);
    }

    /// Draws what has changed, if anything has.
    pub fn draw(&mut self, canvas: &mut Canvas) -> Option<TerminalState> {
        let damage = self.nav.take_damage();
        let Self { nav, config, keyboard, overlay, lacks_kitty_keys, .. } = self;
        let scene =
            Scene { nav, config, keyboard, overlay: overlay.as_ref(), lacks_kitty_keys: *lacks_kitty_keys };
        self.renderer.draw(canvas, &scene, damage)
    }

    /// Asks for the next frames, now that the terminal has the last ones.
    pub fn acknowledge(&mut self) {
        self.nav
            .panes
            .iter_mut()
            .chain(self.overlay.as_mut().and_then(Overlay::pane_mut))
            .for_each(Pane::acknowledge);
    }

    /// Returns once the daemon has all that was typed.
    pub async fn close(self) {
        self.nav.close(self.keyboard.typed_lately()).await;
    }

    fn scene(&self) -> Scene<'_> {
        let Self { nav, config, keyboard, overlay, lacks_kitty_keys, .. } = self;
        Scene { nav, config, keyboard, overlay: overlay.as_ref(), lacks_kitty_keys: *lacks_kitty_keys }
    }

    fn take_key_event(&mut self, event: Routed) {
        if self.keyboard.take_changed() {
            self.renderer.invalidate();
        }
        if !matches!(event, Routed::Raw(_) | Routed::Other(_)) {
            self.nav.feedback.clear();
        }
        match event {
            Routed::Text(bytes) | Routed::Raw(bytes) => self.nav.type_in(self.nav.panes.focus(), &bytes),
            Routed::Press(key, bytes) => self.press(key, &bytes),
            Routed::Consumed => {}
            Routed::Action(action) => self.act(action),
            Routed::Unbound => {
                let help = self.keyboard.chord(Action::Help).map(|chord| format!("; {chord} lists the keys"));
                let prefix = self.config.prefix;
                self.nav
                    .feedback
                    .say(format!("that key does nothing after {prefix}{}", help.unwrap_or_default()));
            }
            Routed::Other(input) => self.take_other(input),
        }
    }

    fn take_other(&mut self, input: InputEvent) {
        match (input, self.pasting) {
            (InputEvent::PasteStart, _) => self.start_paste(),
            (InputEvent::Pasted(text), Some((session, _))) => self.nav.type_in(session, &text),
            (InputEvent::Pasted(text), None) => {
                _ = self.edit(|field| field.insert(&String::from_utf8_lossy(&text)))
            }
            (InputEvent::PasteEnd, _) => {
                if let Some((session, true)) = self.pasting.take() {
                    self.nav.type_in(session, PASTE_END);
                }
            }
            (InputEvent::Focus(focused), _) => self.nav.panes.focused_mut().tell_focus(focused),
            (InputEvent::Mouse(report), _) => match self.overlay.take() {
                Some(overlay) => self.follow(overlay.point(report, &self.nav.catalog)),
                None => match self.pointer.take(report, &mut self.nav.panes, self.config.mouse) {
                    Some(Gesture::Click(point)) => {
                        self.renderer.hotspot_at(point).into_iter().for_each(|to| self.nav.go_to(to))
                    }
                    Some(Gesture::Resized) => self.nav.rearrange(self.nav.panes.layout().clone()),
                    None => {}
                },
            },
            _ => {}
        }
    }

    fn act(&mut self, action: Action) {
        self.pointer = Pointer::default();
        let overlay = actions::run(action, &mut self.nav);
        if action != Action::Paste {
            self.overlay = overlay;
        }
    }

    fn press(&mut self, key: Key, bytes: &[u8]) {
        if self.scene().is_typing() {
            let translated = (self.scene().emulates_kitty_keys() && bytes.starts_with(b"\x1b[27;"))
                .then(|| key.encode(&self.nav.panes.focused().screen.modes));
            return self.nav.type_in(self.nav.panes.focus(), translated.as_deref().unwrap_or(bytes));
        }
        if let Some(overlay) = self.overlay.take() {
            return self.follow(overlay.press(key, &self.nav.catalog));
        }
        self.renderer.invalidate();
        match (self.nav.panes.focused_mut().scroll_mut(), key.code) {
            (Some(scroll), _) => scroll.press(key),
            (None, Code::Char('y' | 'Y')) => actions::run_again(&mut self.nav),
            (None, code) if cancels(key) || matches!(code, Code::Char('n' | 'N' | 'q' | 'Q')) => {
                self.nav.close_finished()
            }
            (None, _) => {}
        }
    }

    /// Takes what an overlay made of an input: the overlay that shows next, and what the person chose.
    fn follow(&mut self, (overlay, choice): (Option<Overlay>, Option<Choice>)) {
        self.overlay = overlay;
        self.renderer.invalidate();
        match choice {
            Some(Choice::Open(session)) => self.nav.open(session),
            Some(Choice::AskKill(session)) if self.nav.may_change() => {
                self.overlay = Some(Overlay::Kill(session, self.overlay.take().map(Box::new)))
            }
            Some(Choice::Kill(session)) => actions::kill(&mut self.nav, session),
            Some(Choice::Rename(session, name)) => actions::rename(&mut self.nav, session, name),
            _ => {}
        }
    }

    /// Changes the text that an overlay or scroll mode asks for. Returns false if a paste is for the program.
    fn edit(&mut self, change: impl FnOnce(&mut Field)) -> bool {
        self.renderer.invalidate();
        let Some(overlay) = &mut self.overlay else {
            return self.nav.panes.focused_mut().scroll_mut().is_some_and(|scroll| scroll.edit(change));
        };
        overlay.edit(&self.nav.catalog, change);
        true
    }

    fn start_paste(&mut self) {
        self.pasting = None;
        if !self.edit(|_| {}) && !self.nav.panes.focused().is_finished() {
            let pane = self.nav.panes.focused_mut();
            pane.close_scroll();
            self.pasting = Some((pane.session, pane.screen.modes.bracketed_paste));
            if let Some((session, true)) = self.pasting {
                self.nav.type_in(session, PASTE_START);
            }
        }
    }
}
