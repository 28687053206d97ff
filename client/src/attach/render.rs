//! Composes the screen: panes, dividers, overlays and the bottom line.

use pterm_config::{Action, Config};
use pterm_proto::keys::{ALL_KEYS, ALTERNATE_KEYS};
use pterm_proto::text::printable;
use pterm_proto::view::{Modes, Mouse, MouseEncoding, Style};
use pterm_proto::{SessionId, Size};

use super::catalog::ending;
use super::field::Field;
use super::geometry::{Point, Rect};
use super::keyboard::Keyboard;
use super::navigator::Navigator;
use super::overlay::{Hotspots, Overlay, StatusLine, draw_dividers, draw_help, draw_tag};
use super::pane::RunState;
use super::pane_set::Damage;
use super::terminal::{Canvas, ColorDepth, TerminalState};
use super::theme::Theme;

/// The part of a terminal that the status line leaves.
pub fn pane_area(size: Size, config: &Config) -> Rect {
    let status = config.status && size.rows > Size::MIN.rows;
    Rect { x: 0, y: 0, width: size.cols, height: size.rows - u16::from(status) }
}

/// All that decides what the screen shows.
pub struct Scene<'a> {
    pub nav: &'a Navigator,
    pub config: &'a Config,
    pub keyboard: &'a Keyboard,
    pub overlay: Option<&'a Overlay>,
    pub lacks_kitty_keys: bool,
}

pub struct Renderer {
    theme: Theme,
    damage: Damage,
    hotspots: Hotspots,
    /// Where the cursor is while keys do not go to the program, unless it is hidden.
    cursor: Option<Point>,
    /// Whether something lies over a pane, so that its rows cannot be drawn alone.
    covers_panes: bool,
}

/// A line that takes the place of the status line.
struct Banner<'a> {
    label: String,
    style: &'a Style,
    text: String,
    field: Option<&'a Field>,
}

impl Banner<'_> {
    /// Returns where the cursor is, if the banner has a field.
    fn draw(&self, canvas: &mut Canvas, line: Rect, theme: &Theme) -> Option<Point> {
        let plain = theme.shaded(&theme.plain);
        canvas.fill(line, &plain);
        let mut pen = canvas.pen(line);
        pen.text(&format!(" {} ", self.label), &theme.badge(self.style)).text(" ", &plain);
        let cursor = self.field.map(|field| Point { x: field.draw(&mut pen, &plain), y: line.y });
        let style = if cursor.is_some() { theme.shaded(&theme.muted) } else { plain };
        let gap = if cursor.is_some() { "   " } else { "" };
        pen.column(&format!("{gap}{}", printable(&self.text)), u16::MAX, &style);
        cursor
    }
}

impl Renderer {
    pub fn new(depth: ColorDepth) -> Self {
        let theme = Theme::new(&Default::default(), depth);
        Self { theme, damage: Damage::All, hotspots: Vec::new(), cursor: None, covers_panes: false }
    }

    pub fn invalidate(&mut self) {
        self.damage = Damage::All;
    }

    pub fn set_theme(&mut self, theme: Theme) {
        (self.theme, self.damage) = (theme, Damage::All);
    }

    /// The session that a click on the status line leads to.
    pub fn hotspot_at(&self, point: Point) -> Option<SessionId> {
        self.hotspots.iter().find(|(rect, _)| rect.contains(point)).map(|(_, session)| *session)
    }

    /// Draws what has changed, if anything has.
    pub fn draw(&mut self, canvas: &mut Canvas, scene: &Scene<'_>, damage: Damage) -> Option<TerminalState> {
        match std::mem::take(&mut self.damage).max(damage) {
            Damage::None => return None,
            Damage::Rows if !self.covers_panes => {
                scene.nav.panes.visible().for_each(|pane| pane.draw_changes(canvas))
            }
            _ => self.draw_all(canvas, scene),
        }
        Some(scene.terminal_state(self.cursor))
    }

    fn draw_all(&mut self, canvas: &mut Canvas, scene: &Scene<'_>) {
        let (panes, catalog, theme) = (&scene.nav.panes, &scene.nav.catalog, &self.theme);
        for pane in panes.visible() {
            let cursor = pane.draw(canvas, theme);
            if pane.session == panes.focus() {
                self.cursor = cursor;
            } else if let Some(session) =
                catalog.get(pane.session).filter(|it| it.state.is_finished() && pane.scroll().is_none())
            {
                let style = theme.badge(if session.failed { &theme.failure } else { &theme.muted });
                draw_tag(canvas, pane.rect(), &ending(session), &style);
            }
        }
        draw_dividers(canvas, panes.tiling(), panes.focused().rect(), theme);
        if let Some(chooser) = scene.overlay.and_then(Overlay::chooser) {
            self.cursor = Some(chooser.draw(canvas, panes.area(), catalog, theme));
        } else if let Some(Overlay::Help(offset)) = scene.overlay {
            offset.set(draw_help(
                canvas,
                panes.area(),
                scene.config.prefix,
                &scene.config.bindings(),
                offset.get(),
                theme,
            ));
            self.cursor = None;
        }

        let line = canvas.area().row(canvas.size().rows - 1);
        let has_status = panes.area().height < canvas.size().rows;
        (self.covers_panes, self.hotspots) = (scene.overlay.is_some(), Vec::new());
        if let Some(banner) = scene.banner(theme) {
            self.cursor = banner.draw(canvas, line, theme).or(self.cursor);
            self.covers_panes |= !has_status;
        } else if has_status {
            self.hotspots = scene.status(theme).draw(canvas, line);
        }
    }
}

impl Scene<'_> {
    /// Whether keys go to the focused program.
    pub fn is_typing(&self) -> bool {
        let pane = self.nav.panes.focused();
        self.overlay.is_none() && pane.scroll().is_none() && !pane.is_finished()
    }

    /// Whether modifyOtherKeys must tell the keys apart for a program that was promised kitty's protocol.
    pub fn emulates_kitty_keys(&self) -> bool {
        self.lacks_kitty_keys && self.is_typing() && self.nav.panes.focused().screen.modes.kitty_keys != 0
    }

    fn banner<'a>(&'a self, theme: &'a Theme) -> Option<Banner<'a>> {
        let (pane, catalog) = (self.nav.panes.focused(), &self.nav.catalog);
        let name = catalog.name(pane.session);
        let says = |label, style, text: &str| Some(Banner { label, style, text: text.into(), field: None });
        let asks = |label, field, note: Option<&str>| {
            Some(Banner {
                label,
                style: &theme.warning,
                text: note.unwrap_or_default().into(),
                field: Some(field),
            })
        };
        match (self.overlay, self.nav.feedback.message(), pane.scroll()) {
            (Some(Overlay::Rename(session, field)), ..) => {
                asks(format!("rename {}", catalog.name(*session)), field, None)
            }
            (Some(Overlay::Kill(session, _)), ..) => {
                let verb = if catalog.is_live(*session) { "kill" } else { "delete the history of" };
                says(format!("{verb} {}?", catalog.name(*session)), &theme.failure, "y/n")
            }
            (_, Some(message), _) => says(name, &theme.accent, message),
            _ if self.nav.calls().is_none() => {
                let way_out = self.keyboard.chord(Action::Detach).map(|chord| format!("; {chord} detaches"));
                says(
                    "reconnecting".into(),
                    &theme.warning,
                    &format!("the daemon does not answer{}", way_out.unwrap_or_default()),
                )
            }
            (Some(_), ..) => None,
            (.., Some(scroll)) => match scroll.question() {
                Some((question, field)) => asks(question.into(), field, scroll.note()),
                None => says(name, &theme.accent, scroll.note()?),
            },
            // A lone session that has just ended is about to be left.
            _ if pane.run_state() == RunState::FoundEnded
                || (pane.is_finished() && self.nav.panes.is_split()) =>
            {
                let session = catalog.get(pane.session).filter(|session| session.state.is_finished())?;
                let question = match self.nav.panes.is_read_only() {
                    true => "q leaves.".into(),
                    false => format!("Run it again? y/n   {}", session.command),
                };
                let style = if session.failed { &theme.failure } else { &theme.warning };
                says(name, style, &format!("{}. {question}", ending(session)))
            }
            _ => None,
        }
    }

    fn status<'a>(&'a self, theme: &'a Theme) -> StatusLine<'a> {
        let pane = self.nav.panes.focused();
        let is_cropped = pane.rect().size() != pane.screen.size;
        let flags = [
            (!pane.company.is_empty()).then(|| (format!("with {}", company(&pane.company)), &theme.busy)),
            // This client's own resizes pass in a moment, and must not flicker here.
            (is_cropped
                && !pane.screen.rows.is_empty()
                && (self.nav.panes.is_read_only() || !pane.company.is_empty()))
            .then(|| (pane.screen.size.to_string(), &theme.muted)),
            self.nav.panes.is_zoomed().then(|| ("zoomed".into(), &theme.accent)),
            self.nav.panes.is_read_only().then(|| ("read-only".into(), &theme.warning)),
        ];
        let hints = match pane.scroll() {
            _ if self.overlay.is_some() => Vec::new(),
            Some(scroll) => scroll.hints().iter().map(|(keys, does)| (keys.to_string(), *does)).collect(),
            None => self.keyboard.chord(Action::Help).map(|chord| (chord, "help")).into_iter().collect(),
        };
        StatusLine {
            catalog: &self.nav.catalog,
            layout: self.nav.panes.layout(),
            focus: pane.session,
            badge: theme.badge(if self.keyboard.is_prefixed() { &theme.busy } else { &theme.accent }),
            flags: flags.into_iter().flatten().collect(),
            hints,
            theme,
        }
    }

    fn terminal_state(&self, own_cursor: Option<Point>) -> TerminalState {
        let pane = self.nav.panes.focused();
        let (cursor, mut modes) = match self.is_typing() {
            true => (pane.cursor(), pane.screen.modes),
            false => {
                let modes =
                    Modes::default().cursor_hidden(own_cursor.is_none()).focus(pane.screen.modes.focus);
                (own_cursor.unwrap_or_default(), modes)
            }
        };
        // Pastes and mouse reports are parsed here, and reach each program in the form that it asked for.
        modes.bracketed_paste = true;
        modes.mouse = match modes.mouse {
            wanted if self.config.mouse => wanted.max(Mouse::Drag),
            _ if self.nav.panes.is_read_only() => Mouse::Off,
            wanted => wanted,
        };
        modes.mouse_encoding =
            if modes.mouse == Mouse::Off { MouseEncoding::Bytes } else { MouseEncoding::Sgr };
        if self.emulates_kitty_keys() {
            modes.modify_other_keys = 2;
        }
        if self.keyboard.is_prefixed() && modes.kitty_keys & ALL_KEYS != 0 {
            // Otherwise `%` would come as Shift and 5, whatever the keyboard's layout.
            modes.kitty_keys |= ALTERNATE_KEYS;
        }
        let title = if pane.screen.title.is_empty() {
            self.nav.catalog.name(pane.session)
        } else {
            printable(&pane.screen.title).into()
        };
        TerminalState { cursor, modes, title }
    }
}

/// The kinds of client that the daemon lists, as in `2 people, an agent`.
fn company(kinds: &[String]) -> String {
    let describe = |same: &[&str]| match (same[0], same.len()) {
        ("person", 1) => "1 person".into(),
        ("person", count) => format!("{count} people"),
        ("agent", 1) => "an agent".into(),
        ("web", 1) => "a browser".into(),
        ("web", count) => format!("{count} browsers"),
        (kind, 1) => format!("a {kind}"),
        (kind, count) => format!("{count} {kind}s"),
    };
    let mut kinds: Vec<&str> = kinds.iter().map(String::as_str).collect();
    kinds.sort_unstable();
    kinds.chunk_by(|a, b| a == b).map(describe).collect::<Vec<String>>().join(", ")
}
