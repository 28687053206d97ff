//! Composes the screen: panes, dividers, overlays and the bottom line.

use pterm_config::Action;
use pterm_proto::keys::{ALL_KEYS, ALTERNATE_KEYS};
use pterm_proto::text::printable;
use pterm_proto::view::{Modes, Mouse, MouseEncoding, Style};

use super::{Damage, Desk, Overlay};
use crate::attach::field::Field;
use crate::attach::geometry::{Point, Rect};
use crate::attach::overlay::{Hotspots, Status, draw_dividers, draw_help, draw_tag};
use crate::attach::pane::{Life, Pane};
use crate::attach::roster::ending;
use crate::attach::terminal::{Canvas, Trim};

/// What the last whole drawing left to remember.
#[derive(Default)]
pub struct Drawn {
    pub hotspots: Hotspots,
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

impl Desk {
    /// Draws what has changed, if anything has.
    pub fn draw(&mut self, canvas: &mut Canvas) -> Option<Trim> {
        let mut damage = std::mem::replace(&mut self.damage, Damage::None);
        if damage == Damage::None {
            return None;
        }
        for pane in &mut self.panes {
            if self.tiling.rect(pane.session).is_some_and(|rect| pane.follow_cursor(rect)) {
                damage = Damage::All;
            }
        }
        if damage == Damage::All || self.drawn.covers_panes {
            self.draw_all(canvas);
        } else {
            self.visible()
                .filter(|(pane, _)| pane.scroll.is_none())
                .for_each(|(pane, rect)| pane.draw_changes(canvas, rect));
        }
        Some(self.trim())
    }

    fn visible(&self) -> impl Iterator<Item = (&Pane, Rect)> {
        self.panes.iter().filter_map(|pane| Some((pane, self.tiling.rect(pane.session)?)))
    }

    fn draw_all(&mut self, canvas: &mut Canvas) {
        let (area, theme, mut drawn) = (self.area(), &self.theme, Drawn::default());
        for (pane, rect) in self.visible() {
            match &pane.scroll {
                Some(scroll) => {
                    let cursor = scroll.draw(canvas, rect, theme);
                    drawn.cursor = drawn.cursor.or(cursor.filter(|_| pane.session == self.focus()));
                }
                None => pane.draw(canvas, rect, theme),
            }
            if let Some(session) = self.roster.get(pane.session).filter(|session| session.state.is_finished())
                && pane.session != self.focus()
                && pane.scroll.is_none()
            {
                draw_tag(
                    canvas,
                    rect,
                    &ending(session),
                    &theme.badge(if session.failed { &theme.failure } else { &theme.muted }),
                );
            }
        }
        draw_dividers(canvas, &self.tiling, self.tiling.rect(self.focus()).unwrap_or_default(), theme);

        match &mut self.overlay {
            Some(Overlay::Chooser(chooser) | Overlay::Kill(_, Some(chooser))) => {
                drawn.cursor = Some(chooser.draw(canvas, area, &self.roster, theme));
            }
            Some(Overlay::Help(offset)) => {
                *offset =
                    draw_help(canvas, area, self.config.prefix, &self.keyboard.bindings, *offset, theme);
                drawn.cursor = None;
            }
            _ => {}
        }

        let line = canvas.area().row(self.size.rows - 1);
        let has_status = area.height < self.size.rows;
        drawn.covers_panes = self.overlay.is_some();
        if let Some(banner) = self.banner() {
            drawn.cursor = self.draw_banner(canvas, line, banner).or(drawn.cursor);
            drawn.covers_panes |= !has_status;
        } else if has_status {
            drawn.hotspots = self.status().draw(canvas, line);
        }
        self.drawn = drawn;
    }

    pub(super) fn chord(&self, action: Action) -> Option<String> {
        self.keyboard.key_for(action).map(|key| format!("{} {key}", self.config.prefix))
    }

    fn banner(&self) -> Option<Banner<'_>> {
        let (pane, theme) = (self.focused(), &self.theme);
        let name = self.roster.name(pane.session);
        let says = |label, style, text: &str| Some(Banner { label, style, text: text.into(), field: None });
        let asks = |label, field, note: Option<&str>| {
            Some(Banner {
                label,
                style: &theme.warning,
                text: note.unwrap_or_default().into(),
                field: Some(field),
            })
        };
        match (&self.overlay, &self.message, &pane.scroll) {
            (Some(Overlay::Rename(session, field)), ..) => {
                asks(format!("rename {}", self.roster.name(*session)), field, None)
            }
            (Some(Overlay::Kill(session, _)), ..) => {
                let verb = if self.is_live(*session) { "kill" } else { "delete the history of" };
                says(format!("{verb} {}?", self.roster.name(*session)), &theme.failure, "y/n")
            }
            (_, Some((message, _)), _) => says(name, &theme.accent, message),
            _ if !self.online => {
                let way_out = self.chord(Action::Detach).map(|chord| format!("; {chord} detaches"));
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
            _ if pane.life == Life::FoundEnded || (pane.life == Life::Ended && self.panes.len() > 1) => {
                let session = self.roster.get(pane.session).filter(|session| session.state.is_finished())?;
                let question = match self.read_only {
                    true => "q leaves.".into(),
                    false => format!("Run it again? y/n   {}", session.command),
                };
                let style = if session.failed { &theme.failure } else { &theme.warning };
                says(name, style, &format!("{}. {question}", ending(session)))
            }
            _ => None,
        }
    }

    /// Returns where the cursor is, if it has a field.
    fn draw_banner(&self, canvas: &mut Canvas, line: Rect, banner: Banner<'_>) -> Option<Point> {
        let (theme, plain) = (&self.theme, self.theme.shaded(&self.theme.plain));
        canvas.fill(line, &plain);
        let mut pen = canvas.pen(line);
        pen.text(&format!(" {} ", banner.label), &theme.badge(banner.style)).text(" ", &plain);
        let cursor = banner.field.map(|field| Point { x: field.draw(&mut pen, &plain), y: line.y });
        let style = if cursor.is_some() { theme.shaded(&theme.muted) } else { plain };
        let gap = if cursor.is_some() { "   " } else { "" };
        pen.column(&format!("{gap}{}", printable(&banner.text)), u16::MAX, &style);
        cursor
    }

    fn status(&self) -> Status<'_> {
        let (pane, theme) = (self.focused(), &self.theme);
        let is_cropped = self.tiling.rect(pane.session).is_some_and(|rect| rect.size() != pane.size);
        let flags = [
            (!pane.company.is_empty()).then(|| (format!("with {}", company(&pane.company)), &theme.busy)),
            // Its own resizes pass in a moment, and must not flicker here.
            (is_cropped && !pane.rows.is_empty() && (self.read_only || !pane.company.is_empty()))
                .then(|| (pane.size.to_string(), &theme.muted)),
            self.zoomed.then(|| ("zoomed".into(), &theme.accent)),
            self.read_only.then(|| ("read-only".into(), &theme.warning)),
        ];
        let hints = match &pane.scroll {
            _ if self.overlay.is_some() => Vec::new(),
            Some(scroll) => scroll.hints().iter().map(|(keys, does)| (keys.to_string(), *does)).collect(),
            None => self.chord(Action::Help).map(|chord| (chord, "help")).into_iter().collect(),
        };
        Status {
            roster: &self.roster,
            layout: &self.layout,
            focus: pane.session,
            badge: theme.badge(if self.keyboard.is_prefixed() { &theme.busy } else { &theme.accent }),
            flags: flags.into_iter().flatten().collect(),
            hints,
            theme,
        }
    }

    fn trim(&self) -> Trim {
        let pane = self.focused();
        let (cursor, mut modes) = match self.is_typing() {
            true => (pane.cursor_in(self.tiling.rect(pane.session).unwrap_or_default()), pane.modes),
            false => {
                let modes =
                    Modes::default().cursor_hidden(self.drawn.cursor.is_none()).focus(pane.modes.focus);
                (self.drawn.cursor.unwrap_or_default(), modes)
            }
        };
        // These are parsed here, and reach each program in the form that it asked for.
        modes.bracketed_paste = true;
        modes.mouse = match modes.mouse {
            wanted if self.config.mouse => wanted.max(Mouse::Drag),
            _ if self.read_only => Mouse::Off,
            wanted => wanted,
        };
        modes.mouse_encoding =
            if modes.mouse == Mouse::Off { MouseEncoding::Bytes } else { MouseEncoding::Sgr };
        if self.stands_in_for_kitty_keys() {
            modes.modify_other_keys = 2;
        }
        if self.keyboard.is_prefixed() && modes.kitty_keys & ALL_KEYS != 0 {
            // Otherwise `%` would come as Shift and 5, whatever the keyboard's layout.
            modes.kitty_keys |= ALTERNATE_KEYS;
        }
        let title = if pane.title.is_empty() {
            self.roster.name(pane.session)
        } else {
            printable(&pane.title).into()
        };
        Trim { cursor, modes, title }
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
