//! The state of an attached client, and where each input from the terminal goes.

use pterm_config::{Action, KeyBinding, KeyCommand};
use pterm_proto::Size;
use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::overview::Order;
use pterm_proto::view::Palette;
use tokio::time::Instant;

use super::actions;
use super::calls::{AppEvent, Backend, Intent};
use super::copier::Copier;
use super::field::cancels;
use super::input::{InputEvent, MouseReport};
use super::keyboard::{KeyFocus, Keyboard, Routed, pressed};
use super::loan::LoanTerms;
use super::lone_key::LoneKey;
use super::navigator::{FollowUp, Navigator};
use super::overlay::{CommandPrompt, Help, Overlay, Pager, PromptHistory, Reaction, TextPrompt};
use super::pane::PaneView;
use super::pane_set::Damage;
use super::paste::PasteRouter;
use super::pointer::Pointer;
use super::render::{Renderer, Scene};
use super::runner::{Runner, run_unless};
use super::settings::AttachSettings;
use super::status::RightText;
use super::terminal::{Canvas, ColorDepth, TerminalFeatures, TerminalState};
use super::theme::Theme;

/// How many boxes of output may pile up.
const MAX_OVERLAYS: usize = 8;

pub struct App {
    pub nav: Navigator,
    settings: AttachSettings,
    keyboard: Keyboard,
    pointer: Pointer,
    /// The last one gets the keys.
    overlays: Vec<Box<dyn Overlay>>,
    pasting: PasteRouter,
    lone_key: LoneKey,
    runner: Runner,
    history: PromptHistory,
    copier: Copier,
    right_text: RightText,
    renderer: Renderer,
    size: Size,
    colors: (Palette, ColorDepth),
    knows_kitty_keys: Option<bool>,
}

/// Borrows all but the renderer, which draws the scene.
macro_rules! scene {
    ($app:ident) => {
        Scene {
            nav: &$app.nav,
            settings: &$app.settings,
            keyboard: &$app.keyboard,
            overlays: &$app.overlays,
            host: $app.runner.host.as_deref(),
            right_text: $app.right_text.text(),
            knows_kitty_keys: $app.knows_kitty_keys,
        }
    };
}

impl App {
    pub fn new(
        mut nav: Navigator,
        calls: Backend,
        settings: AttachSettings,
        runner: Runner,
        depth: ColorDepth,
    ) -> Self {
        let (pointer, pasting, lone_key, history, right_text, size, knows_kitty_keys) = Default::default();
        let (keyboard, overlays) =
            (Keyboard::new(settings.keymap()), Vec::from_iter(actions::offer_restore(&mut nav)));
        let colors = (Palette::default(), depth);
        let (copier, renderer) =
            (Copier::new(calls), Renderer::new(Theme::new(&colors.0, depth, &settings.config().colors)));
        Self {
            nav,
            settings,
            keyboard,
            pointer,
            overlays,
            pasting,
            lone_key,
            runner,
            history,
            copier,
            right_text,
            renderer,
            size,
            colors,
            knows_kitty_keys,
        }
    }

    pub fn takes_input(&self) -> bool {
        !self.keyboard.is_full()
    }

    /// The terms for lending the terminal, while a plain key would do nothing but go to the focused program.
    pub fn loan_terms(&self) -> Option<LoanTerms> {
        let (nav, pane) = (&self.nav, self.nav.panes.focused());
        let is_local = self.runner.host.is_none() && !nav.panes.is_read_only();
        let is_at_rest =
            self.keyboard.is_at_rest() && self.pasting.is_idle() && nav.feedback.message().is_none();
        let view = pane
            .lendable_view()
            .filter(|_| is_local && is_at_rest && nav.is_ready() && scene!(self).is_typing())?;
        Some(LoanTerms { view, rect: pane.rect(), own_keys: self.keyboard.own_keys().copied().collect() })
    }

    pub fn queue(&mut self, input: InputEvent) {
        // Ctrl-c gives up a long search or copy, so it cannot wait in the queue behind one.
        let is_interrupt = pressed(&input) == Some(Key::new(Code::Char('c'), Modifiers::CTRL));
        if is_interrupt
            && (self.overlays.pop_if(|it| it.is_busy()).is_some()
                || self.nav.panes.focused_mut().cancel_scroll_step())
        {
            self.renderer.invalidate();
        } else {
            self.keyboard.push(input);
        }
    }

    /// Acts on the input that need wait no longer, and sends off what was typed.
    pub fn settle(&mut self) {
        loop {
            while let Some(work) = self.nav.next_follow_up() {
                self.follow_up(work);
            }
            self.nav.panes.set_covered(self.overlays.iter().any(|overlay| overlay.hides_panes()));
            for text in self.nav.settle() {
                self.copier.copy_selection(&mut self.nav, &self.settings.config().copy_command, text);
            }
            self.overlays
                .iter_mut()
                .for_each(|overlay| overlay.settle(self.nav.overview(), self.nav.calls()));
            if !self.nav.is_ready() || self.overlays.last().is_some_and(|overlay| overlay.is_busy()) {
                break;
            }
            let Some(routed) = self.keyboard.next(self.key_focus()) else { break };
            self.take_routed(routed);
        }
        self.nav.panes.iter_mut().for_each(PaneView::flush);
        self.nav.panes.show_predictions(self.runner.host.is_some() && self.settings.config().predict_echo);
    }

    /// When [`wake`](Self::wake) has something to do. An idle client has no deadline, unless it shows a clock.
    pub fn deadline(&self) -> Option<Instant> {
        let input = [self.keyboard.deadline(), self.pointer.deadline(), self.lone_key.deadline()];
        let output = [self.nav.feedback.deadline(), self.renderer.deadline(), self.right_text.deadline()];
        input
            .into_iter()
            .chain(output)
            .chain(self.nav.panes.iter().map(|pane| pane.screen.deadline()))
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
        if let Some(again) = self.lone_key.expire(now) {
            actions::answer_finished(&mut self.nav, again);
        }
        self.right_text.expire(now);
        self.renderer.wake(now);
    }

    pub fn take_event(&mut self, event: AppEvent) {
        match self.overlays.iter_mut().try_fold(event, |event, overlay| overlay.take_event(event)) {
            Some(AppEvent::Branch(directory, branch)) => self.right_text.set_branch(directory, branch),
            Some(event) => return self.nav.take_event(event),
            None => {}
        }
        self.renderer.invalidate();
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
        self.nav.resize(self.settings.pane_area(size), self.settings.config().pane_titles);
    }

    pub fn learn(&mut self, capabilities: TerminalFeatures, depth: ColorDepth) {
        (self.knows_kitty_keys, self.colors) =
            (Some(capabilities.knows_kitty_keys), (capabilities.palette, depth));
        self.nav.panes.set_palette(self.colors.0.clone());
        self.apply_settings();
    }

    /// Draws what has changed, if anything has.
    pub fn draw(&mut self, canvas: &mut Canvas) -> Option<TerminalState> {
        let damage = self.nav.panes.take_damage();
        let damage = if self.nav.feedback.take_changed() { Damage::All } else { damage };
        let (format, host) = (&self.settings.config().status_right, self.runner.host.as_deref());
        if self.renderer.needs_all(damage) {
            self.right_text.update(format, &self.nav, host);
        }
        self.renderer.draw(canvas, &scene!(self), damage)
    }

    /// Asks for the next frames, now that the terminal has the last ones.
    pub fn acknowledge(&mut self) {
        self.nav.panes.iter_mut().for_each(PaneView::acknowledge);
        self.overlays.iter_mut().for_each(|overlay| overlay.acknowledge());
    }

    /// Returns once the daemon has all that was typed, and the clipboard the last copy.
    pub async fn close(self) {
        tokio::join!(self.nav.close(self.keyboard.typed_lately()), self.copier.close());
    }

    fn key_focus(&self) -> KeyFocus {
        let pane = self.nav.panes.focused();
        let is_editing =
            !self.overlays.is_empty() || pane.scroll().is_some_and(|scroll| scroll.question().is_some());
        let program = scene!(self).is_typing().then_some(pane.screen.modes);
        KeyFocus { program, takes_root_keys: is_editing || self.nav.panes.popup().is_some() }
    }

    fn take_routed(&mut self, routed: Routed) {
        if self.keyboard.take_changed() {
            self.lone_key = LoneKey::Idle;
            self.renderer.invalidate();
        }
        if !matches!(routed, Routed::Raw(_) | Routed::Other(_)) {
            self.nav.feedback.clear();
        }
        match routed {
            Routed::Text(bytes) | Routed::Raw(bytes) => {
                self.nav.type_in(self.nav.panes.focused().session, &bytes)
            }
            Routed::Press(key, bytes) => self.press(key, bytes),
            Routed::Consumed => {}
            Routed::Bound(KeyBinding { run, unless, .. }, _)
                if unless.is_empty() || !scene!(self).is_typing() =>
            {
                self.run(run)
            }
            Routed::Bound(binding, bytes) => {
                let bytes = self.for_program(binding.key, bytes);
                run_unless(&mut self.nav, binding, bytes);
            }
            Routed::Unbound(prefix) => {
                let help = self
                    .keyboard
                    .keymap()
                    .chord(Action::Help)
                    .map(|chord| format!("; {chord} lists the keys"));
                self.nav
                    .feedback
                    .say(format!("that key does nothing after {prefix}{}", help.unwrap_or_default()));
            }
            Routed::Other(InputEvent::Focus(focused)) => self.nav.panes.set_terminal_focus(focused),
            Routed::Other(InputEvent::Mouse(report)) => self.point(report),
            Routed::Other(input) => self.pasting.take(input, &mut self.nav, &mut self.overlays),
        }
    }

    fn for_program(&self, key: Key, bytes: Vec<u8>) -> Vec<u8> {
        let is_emulated = scene!(self).emulates_kitty_keys() && bytes.starts_with(b"\x1b[27;");
        if is_emulated { key.encode(&self.nav.panes.focused().screen.modes) } else { bytes }
    }

    fn press(&mut self, key: Key, bytes: Vec<u8>) {
        if scene!(self).is_typing() {
            let bytes = self.for_program(key, bytes);
            return self.nav.type_in(self.nav.panes.focused().session, &bytes);
        }
        self.renderer.invalidate();
        if let Some(overlay) = self.overlays.last_mut() {
            return match overlay.press(key, self.nav.overview()) {
                reaction @ (Reaction::Again | Reaction::Pass) => {
                    self.keyboard.put_back(InputEvent::Key(bytes));
                    self.react(reaction)
                }
                reaction => self.react(reaction),
            };
        }
        let panes = &mut self.nav.panes;
        if let Some(scroll) = panes.focused_mut().scroll_mut() {
            scroll.press(key);
        } else if panes.popup().is_some() {
            self.nav.set_popup(None);
        } else if panes.viewport().window().is_none()
            && (cancels(key) || matches!(key.code, Code::Char('n' | 'N' | 'q' | 'Q')))
        {
            // Leaving a session that has no pane loses nothing, so it needs no care.
            actions::answer_finished(&mut self.nav, false);
        } else if let Some(again) = self.lone_key.press(key) {
            actions::answer_finished(&mut self.nav, again);
        }
    }

    fn point(&mut self, report: MouseReport) {
        if let Some(overlay) = self.overlays.last_mut() {
            let reaction = overlay.point(report, self.nav.overview());
            self.react(reaction);
        } else if let Some(point) = self.pointer.take(report, &mut self.nav, self.settings.mouse()) {
            self.renderer
                .hotspot_at(point)
                .into_iter()
                .for_each(|target| self.nav.intend(Intent::go_to(target)));
        }
    }

    fn react(&mut self, reaction: Reaction) {
        self.renderer.invalidate();
        match reaction {
            Reaction::Stay | Reaction::Again => {}
            Reaction::Close | Reaction::Pass => drop(self.overlays.pop()),
            Reaction::Done(then) => {
                self.overlays.pop();
                then(&mut self.nav);
            }
            Reaction::Open(overlay) => self.overlays.push(overlay),
        }
    }

    fn run(&mut self, command: KeyCommand) {
        if command != KeyCommand::Action(Action::Paste) {
            self.overlays.clear();
        }
        self.pointer = Pointer::default();
        // What was typed before goes out first.
        self.nav.panes.iter_mut().for_each(PaneView::flush);
        match command {
            KeyCommand::Action(Action::Help) => {
                self.overlays.push(Box::new(Help::new(self.keyboard.keymap())))
            }
            KeyCommand::Action(Action::Prompt) => self
                .overlays
                .push(Box::new(CommandPrompt::new((self.runner.table.commands)(), self.history.clone()))),
            KeyCommand::Action(Action::Reload) => {
                let (config, problems) = (self.runner.table.load_config)();
                self.settings.set_config(config);
                self.apply_settings();
                let text = if problems.is_empty() {
                    "the config was read again".into()
                } else {
                    problems.join("\n")
                };
                self.show_output("reload".into(), &text);
            }
            KeyCommand::Action(action) => self.overlays.extend(actions::run(action, &mut self.nav)),
            KeyCommand::Command(line) => {
                match KeyCommand::Command(line.clone()).check(Some(self.runner.table.check)) {
                    Ok(()) => self.runner.run_command(&mut self.nav, line),
                    Err(problem) => self.nav.feedback.say(problem),
                }
            }
            KeyCommand::Exec(script) if self.nav.may_change() => {
                self.runner.run_script(&mut self.nav, script)
            }
            KeyCommand::Exec(_) => {}
        }
    }

    fn follow_up(&mut self, work: FollowUp) {
        self.renderer.invalidate();
        match work {
            FollowUp::Paste(text) => self.pasting.paste(&text, &mut self.nav, &mut self.overlays),
            FollowUp::Run(command) => self.run(command),
            FollowUp::Output { line, text } => self.show_output(line, &text),
            FollowUp::Order(Order::Command(line)) => self.run(KeyCommand::parse(&line)),
            FollowUp::Order(Order::Message(text)) => self.nav.feedback.say(text),
            FollowUp::Order(Order::Copy(text)) => {
                self.copier.copy(&mut self.nav, &self.settings.config().copy_command, text)
            }
            FollowUp::Order(Order::Settings(overrides)) => {
                self.settings.set_overrides(overrides);
                self.apply_settings();
            }
            FollowUp::Order(Order::Popup(popup)) => {
                self.runner.release_input();
                self.overlays.clear();
                self.nav.set_popup(Some(popup));
            }
            FollowUp::Order(Order::Prompt(prompt)) => {
                self.runner.release_input();
                let submit = move |nav: &mut Navigator, answer: &str| {
                    let line = format!("{} {}", prompt.command, shlex::try_quote(answer).unwrap_or_default());
                    nav.follow_up(FollowUp::Run(KeyCommand::Command(line)));
                };
                self.overlays = vec![Box::new(
                    TextPrompt::new(prompt.label, prompt.initial, submit).with_single_key(prompt.single_key),
                )];
            }
            FollowUp::Order(_) => self.nav.feedback.ask_for_repaint(),
        }
    }

    /// A line that fits goes in the status line, and anything longer in a box.
    fn show_output(&mut self, title: String, text: &str) {
        match text.trim_end() {
            "" => {}
            line if !line.contains('\n') && line.len() + 16 < usize::from(self.size.cols) => {
                self.nav.feedback.say(line)
            }
            text => {
                self.overlays.drain(..self.overlays.len().saturating_sub(MAX_OVERLAYS));
                self.overlays.push(Box::new(Pager::new(title, text)));
            }
        }
    }

    fn apply_settings(&mut self) {
        self.keyboard.set_keymap(self.settings.keymap());
        self.renderer.set_theme(Theme::new(&self.colors.0, self.colors.1, &self.settings.config().colors));
        self.resize(self.size);
    }
}
