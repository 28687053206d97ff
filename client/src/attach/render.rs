//! Composes the screen: panes, borders, the popup, overlays and the status line.

use std::time::Duration;

use pterm_config::Action;
use pterm_proto::compact::Sort;
use pterm_proto::intent::Target;
use pterm_proto::keys::{ALL_KEYS, ALTERNATE_KEYS};
use pterm_proto::text::printable;
use pterm_proto::view::{Modes, Mouse, MouseEncoding};
use tokio::time::Instant;

use super::borders::{draw_borders, draw_box, draw_ending};
use super::describe::{ending, name_of};
use super::geometry::Point;
use super::keyboard::Keyboard;
use super::navigator::Navigator;
use super::overlay::{Overlay, Surface};
use super::pane::PaneView;
use super::pane_set::Damage;
use super::settings::AttachSettings;
use super::status::{Banner, Hotspots, StatusLine};
use super::terminal::{Canvas, TerminalState};
use super::theme::Theme;
use super::viewport::popup_frame;

/// How long the last picture stays while a request or a new pane's first frame is on its way. So no pane
/// shows blank, and no drawing delays the request.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_millis(150);
/// Kitty's flags to tell all keys apart, and to report the text that each types.
const DISAMBIGUATE_WITH_TEXT: u8 = 1 | 16;

/// All that decides what the screen shows.
pub struct Scene<'a> {
    pub nav: &'a Navigator,
    pub settings: &'a AttachSettings,
    pub keyboard: &'a Keyboard,
    pub overlays: &'a [Box<dyn Overlay>],
    pub host: Option<&'a str>,
    pub right_text: &'a str,
    /// Whether the terminal knows the kitty keyboard protocol, once it has said.
    pub knows_kitty_keys: Option<bool>,
}

/// Whether drawing waits for new panes.
enum FirstFrames {
    Here,
    AwaitedUntil(Instant),
    Overdue,
}

pub struct Renderer {
    theme: Theme,
    damage: Damage,
    first_frames: FirstFrames,
    hotspots: Hotspots,
    /// Where the cursor is while keys do not go to the program, unless it is hidden.
    cursor: Option<Point>,
    /// Whether something lies over a pane, so that its rows cannot be drawn alone.
    covers_panes: bool,
}

impl Renderer {
    pub fn new(theme: Theme) -> Self {
        Self {
            theme,
            damage: Damage::All,
            first_frames: FirstFrames::Here,
            hotspots: Vec::new(),
            cursor: None,
            covers_panes: false,
        }
    }

    pub fn invalidate(&mut self) {
        self.damage = Damage::All;
    }

    /// Whether the next drawing, with this damage too, is of the whole screen.
    pub fn needs_all(&self, damage: Damage) -> bool {
        self.damage.max(damage) == Damage::All
    }

    pub fn set_theme(&mut self, theme: Theme) {
        (self.theme, self.damage) = (theme, Damage::All);
    }

    /// When drawing stops waiting for first frames.
    pub fn deadline(&self) -> Option<Instant> {
        if let FirstFrames::AwaitedUntil(moment) = self.first_frames { Some(moment) } else { None }
    }

    pub fn wake(&mut self, now: Instant) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.first_frames = FirstFrames::Overdue;
        }
        self.invalidate();
    }

    /// Where a click on the status line leads.
    pub fn hotspot_at(&self, point: Point) -> Option<Target> {
        self.hotspots.iter().find(|(rect, _)| rect.contains(point)).map(|(_, target)| target.clone())
    }

    /// Draws what has changed, if anything has.
    pub fn draw(&mut self, canvas: &mut Canvas, scene: &Scene<'_>, damage: Damage) -> Option<TerminalState> {
        self.damage = self.damage.max(damage);
        match self.first_frames {
            _ if scene.nav.panes.iter().all(PaneView::has_picture) && !scene.nav.awaits_answer() => {
                self.first_frames = FirstFrames::Here
            }
            FirstFrames::Here => {
                self.first_frames = FirstFrames::AwaitedUntil(Instant::now() + FIRST_FRAME_TIMEOUT)
            }
            _ => {}
        }
        if self.deadline().is_some() {
            self.invalidate();
            return None;
        }
        match std::mem::take(&mut self.damage) {
            Damage::None => return None,
            Damage::Rows if !self.covers_panes => {
                scene.nav.panes.iter().for_each(|pane| pane.draw_changes(canvas))
            }
            _ => self.draw_all(canvas, scene),
        }
        Some(scene.terminal_state(self.cursor))
    }

    fn draw_all(&mut self, canvas: &mut Canvas, scene: &Scene<'_>) {
        let (panes, overview, theme) = (&scene.nav.panes, scene.nav.overview(), &self.theme);
        let (viewport, area) = (panes.viewport(), panes.viewport().area());
        draw_borders(canvas, viewport, overview, theme);
        self.cursor = panes.active().draw(canvas, theme);
        for pane in &panes.tiled()[1..] {
            pane.draw(canvas, theme);
            draw_ending(canvas, pane, viewport, overview, theme);
        }
        if let Some((pane, popup)) = panes.popup() {
            canvas.fade(area, &theme.line);
            if !popup.borderless {
                let hints = &[("any key", "closes")][usize::from(!pane.is_finished())..];
                draw_box(
                    canvas,
                    popup_frame(popup, area),
                    popup.title.as_deref().unwrap_or_default(),
                    hints,
                    theme,
                );
            }
            self.cursor = pane.draw(canvas, theme);
        }

        let (line, has_status) = (scene.settings.status_row(canvas.size()), area.height < canvas.size().rows);
        (self.covers_panes, self.hotspots) =
            (!scene.overlays.is_empty() || panes.popup().is_some(), Vec::new());
        if let Some(banner) = scene.banner(theme) {
            self.cursor = banner.draw(canvas, line, theme).or(self.cursor);
            self.covers_panes |= !has_status;
        } else if has_status {
            self.hotspots = scene.status(theme).draw(canvas, line);
        }
        let mut surface = Surface { canvas, area, line, theme, overview };
        scene.overlays.iter().for_each(|overlay| self.cursor = overlay.draw(&mut surface));
    }
}

impl Scene<'_> {
    /// Whether keys go to the focused program.
    pub fn is_typing(&self) -> bool {
        let pane = self.nav.panes.focused();
        self.overlays.is_empty() && pane.scroll().is_none() && !pane.is_finished()
    }

    /// Whether modifyOtherKeys must tell the keys apart for a program that was promised kitty's protocol.
    pub fn emulates_kitty_keys(&self) -> bool {
        self.knows_kitty_keys == Some(false)
            && self.is_typing()
            && self.nav.panes.focused().screen.modes.kitty_keys != 0
    }

    fn banner<'a>(&'a self, theme: &'a Theme) -> Option<Banner<'a>> {
        let (panes, pane) = (&self.nav.panes, self.nav.panes.focused());
        let name = name_of(self.nav.overview(), panes.active().session);
        Some(match (self.nav.feedback.message(), pane.scroll()) {
            (Some(message), _) => Banner::new(name, &theme.accent, message),
            _ if self.nav.calls().is_none() => {
                let way_out =
                    self.keyboard.keymap().chord(Action::Detach).map(|chord| format!("; {chord} detaches"));
                Banner::new(
                    "reconnecting",
                    &theme.warning,
                    format!("the daemon does not answer{}", way_out.unwrap_or_default()),
                )
            }
            _ if !self.overlays.is_empty() => return None,
            (_, Some(scroll)) => match scroll.question() {
                Some((question, field)) => {
                    Banner::new(question, &theme.warning, scroll.note().unwrap_or_default()).with_field(field)
                }
                None => Banner::new(name, &theme.accent, scroll.note()?),
            },
            // With the prefix down, the tabs show where one can go from a dead pane.
            _ if !self.nav.asks_to_run_again() || self.keyboard.is_prefixed() => return None,
            _ => {
                let session = self.nav.session()?;
                let question = match (panes.is_read_only(), panes.viewport().window()) {
                    (true, None) => "q leaves.".into(),
                    (true, Some(_)) => String::new(),
                    (false, None) => format!("Run it again? y/n   {}", session.command),
                    (false, Some(_)) => format!("Run it again? y/n (n closes it)   {}", session.command),
                };
                let style = if session.failed { &theme.failure } else { &theme.warning };
                Banner::new(name, style, format!("{}. {question}", ending(session)))
            }
        })
    }

    fn status<'a>(&'a self, theme: &'a Theme) -> StatusLine<'a> {
        let (panes, overview) = (&self.nav.panes, self.nav.overview());
        let (pane, window) = (panes.active(), panes.viewport().window());
        let size = window.filter(|_| !self.nav.is_legacy()).map_or(pane.screen.size, |window| window.size);
        let own_size = if self.nav.is_legacy() { pane.rect() } else { panes.viewport().area() }.size();
        // This client's own resizes pass in a moment, and must not flicker here.
        let is_shared = panes.is_read_only() || !pane.company.is_empty();
        let name = name_of(overview, pane.session);
        let flags = [
            window
                .filter(|it| {
                    it.titles.is_none() && pane.scroll().is_none() && overview.window_name(it) != name
                })
                .map(|_| (name, &theme.muted)),
            (!pane.company.is_empty()).then(|| (format!("with {}", company(&pane.company)), &theme.busy)),
            (size != own_size && is_shared && pane.has_frame()).then(|| (size.to_string(), &theme.muted)),
            window.filter(|window| window.zoomed).map(|_| ("zoomed".into(), &theme.accent)),
            window.filter(|window| window.synchronized).map(|_| ("synchronized".into(), &theme.warning)),
            panes.is_read_only().then(|| ("read-only".into(), &theme.warning)),
        ];
        let hints = match panes.focused().scroll() {
            _ if !self.overlays.is_empty() => Vec::new(),
            Some(scroll) => scroll.hints().iter().map(|(keys, does)| (keys.to_string(), *does)).collect(),
            None if !self.settings.config().status_right.is_empty() => Vec::new(),
            None => Vec::from_iter(self.keyboard.keymap().chord(Action::Help).map(|chord| (chord, "help"))),
        };
        StatusLine {
            overview,
            window,
            focus: pane.session,
            popup: panes.popup().map(|(pane, _)| pane.session),
            host: self.host,
            badge: theme.badge(if self.keyboard.is_prefixed() { &theme.busy } else { &theme.accent }),
            flags: flags.into_iter().flatten().collect(),
            hints,
            text: self.right_text,
            theme,
        }
    }

    fn terminal_state(&self, own_cursor: Option<Point>) -> TerminalState {
        let pane = self.nav.panes.focused();
        let (cursor, mut modes) = match self.is_typing() {
            true => (pane.cursor(), pane.screen.modes),
            false => (own_cursor.unwrap_or_default(), Modes::default().cursor_hidden(own_cursor.is_none())),
        };
        // Pastes, focus and mouse reports are parsed here, and reach each program in the form that it asked for.
        (modes.bracketed_paste, modes.focus) = (true, !self.nav.is_legacy() || pane.screen.modes.focus);
        modes.mouse = match modes.mouse {
            wanted if self.settings.mouse() => wanted.max(Mouse::Drag),
            _ if self.nav.panes.is_read_only() => Mouse::Off,
            wanted => wanted,
        };
        modes.mouse_encoding =
            if modes.mouse == Mouse::Off { MouseEncoding::Bytes } else { MouseEncoding::Sgr };
        if self.emulates_kitty_keys() {
            modes.modify_other_keys = 2;
        }
        if self.keyboard.is_prefixed() && self.knows_kitty_keys == Some(true) {
            // The terminal then names the Latin key in the place of a Cyrillic one, and `%` for Shift and 5.
            modes.kitty_keys |= DISAMBIGUATE_WITH_TEXT | ALTERNATE_KEYS | ALL_KEYS;
        }
        let title = match pane.screen.title.as_str() {
            "" => name_of(self.nav.overview(), self.nav.panes.active().session),
            title => printable(title).into(),
        };
        TerminalState { cursor, modes, title }
    }
}

/// The kinds of client that the daemon lists, as in `2 other terminals, an agent`.
///
/// A daemon serves one user, so another attached client is as a rule the same person.
fn company(kinds: &[String]) -> String {
    let describe = |same: &[&str]| match (same[0], same.len()) {
        ("person", 1) => "another terminal".into(),
        ("person", count) => format!("{count} other terminals"),
        ("agent", 1) => "an agent".into(),
        ("web", 1) => "a browser".into(),
        ("web", count) => format!("{count} browsers"),
        (kind, 1) => format!("a {kind}"),
        (kind, count) => format!("{count} {kind}s"),
    };
    let mut kinds: Vec<&str> = kinds.iter().map(String::as_str).collect();
    kinds.order();
    kinds.chunk_by(|a, b| a == b).map(describe).collect::<Vec<String>>().join(", ")
}
