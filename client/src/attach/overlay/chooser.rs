//! The chooser: every session with its state, a filter, and a live preview.

use std::cell::Cell;
use std::cmp::Reverse;

use pterm_proto::SessionId;
use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::reply::{Session, State};
use pterm_proto::text::printable;
use pterm_proto::view::{Style, View, text_width};

use super::Choice;
use super::borders::{draw_box, draw_tag};
use crate::attach::calls::Backend;
use crate::attach::catalog::{Alert, Catalog};
use crate::attach::field::Field;
use crate::attach::geometry::{Point, Rect};
use crate::attach::pane::Pane;
use crate::attach::terminal::{Canvas, Pen};
use crate::attach::theme::Theme;
use crate::display::from_home;

/// From this width on, the preview stands beside the list.
const WIDE: u16 = 140;

pub struct Chooser {
    /// The chosen row is kept by id, so that it stays on its session while others come and go.
    chosen: SessionId,
    filter: Field,
    preview: Option<Pane>,
    /// Where the list was last drawn, and the index of its first row.
    list: Cell<(Rect, usize)>,
}

impl Chooser {
    pub fn new(chosen: SessionId) -> Self {
        Self { chosen, filter: Field::default(), preview: None, list: Default::default() }
    }

    /// The sessions that pass the filter: the best names first, and live ones before the latest finished.
    fn rows<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Session> {
        let filter = self.filter.text().trim().to_lowercase();
        let passes = |session: &&Session| {
            let text = [&session.name, &state_of(session), &about(session)].map(|text| text.to_lowercase());
            filter.split_whitespace().all(|word| text.iter().any(|text| text.contains(word)))
        };
        let mut rows: Vec<_> = catalog.sessions.iter().filter(passes).collect();
        rows.sort_by_cached_key(|session| {
            let name = session.name.to_lowercase();
            let finished = session.state.is_finished().then_some(Reverse(session.last_active_at));
            (name != filter, !name.contains(&filter), finished)
        });
        rows
    }

    pub fn preview_mut(&mut self) -> Option<&mut Pane> {
        self.preview.as_mut()
    }

    /// Keeps the preview on the chosen session.
    pub fn update_preview(&mut self, catalog: &Catalog, calls: Option<&Backend>) {
        let chosen = self.chosen(catalog);
        if chosen != self.preview.as_ref().map(|preview| preview.session) {
            self.preview = chosen.map(|session| Pane::new(session, View::default().preview(true)));
        }
        if let Some((preview, calls)) = self.preview.as_mut().zip(calls) {
            preview.connect(calls, &Default::default());
        }
    }

    fn chosen(&self, catalog: &Catalog) -> Option<SessionId> {
        let rows = self.rows(catalog);
        rows.get(self.index(&rows)).map(|session| session.id)
    }

    fn index(&self, rows: &[&Session]) -> usize {
        rows.iter().position(|session| session.id == self.chosen).unwrap_or(0)
    }

    pub fn step(&mut self, catalog: &Catalog, by: isize) {
        let rows = self.rows(catalog);
        let index = self.index(&rows).saturating_add_signed(by).min(rows.len().saturating_sub(1));
        self.chosen = rows.get(index).map_or(self.chosen, |session| session.id);
    }

    pub fn edit(&mut self, catalog: &Catalog, change: impl FnOnce(&mut Field)) {
        let before = self.filter.text().to_owned();
        change(&mut self.filter);
        if self.filter.text() != before {
            self.step(catalog, isize::MIN);
        }
    }

    pub fn press(&mut self, key: Key, catalog: &Catalog) -> Option<Choice> {
        let page = self.list.get().0.height.max(1) as isize;
        match (key.modifiers, key.code) {
            (_, Code::Enter) => return self.chosen(catalog).map(Choice::Open),
            (Modifiers::CTRL, Code::Char('x')) => return self.chosen(catalog).map(Choice::AskKill),
            (_, Code::Up) | (Modifiers::SHIFT, Code::Tab) | (Modifiers::CTRL, Code::Char('p' | 'k')) => {
                self.step(catalog, -1)
            }
            (_, Code::Down | Code::Tab) | (Modifiers::CTRL, Code::Char('n' | 'j')) => self.step(catalog, 1),
            (_, Code::PageUp) => self.step(catalog, -page),
            (_, Code::PageDown) => self.step(catalog, page),
            // People start a filter with a slash out of habit, and no name holds one.
            (Modifiers::NONE, Code::Char('/')) if self.filter.text().is_empty() => {}
            _ => self.edit(catalog, |filter| filter.press(key)),
        }
        None
    }

    /// A click chooses a row, and a second one opens it.
    pub fn click(&mut self, point: Point, catalog: &Catalog) -> Option<Choice> {
        let (list, first) = self.list.get();
        let clicked = self
            .rows(catalog)
            .get(first + usize::from(list.within(point).y))
            .filter(|_| list.contains(point))?
            .id;
        (std::mem::replace(&mut self.chosen, clicked) == clicked).then_some(Choice::Open(clicked))
    }

    /// Returns where the cursor is.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, catalog: &Catalog, theme: &Theme) -> Point {
        let rows = self.rows(catalog);
        let (list_box, preview_box) = if area.width >= WIDE {
            let width = (area.width * 2 / 5).min(90);
            (area.slice(false, 0, width), area.slice(false, width, u16::MAX))
        } else {
            // The height does not follow the filter, so that nothing jumps while one types.
            let wanted = catalog.sessions.len().min(99) as u16 + 3;
            let height = if area.height < 14 { area.height } else { wanted.min(area.height * 3 / 5) };
            (area.slice(true, 0, height), area.slice(true, height, u16::MAX))
        };

        let hints = [("↑↓", "choose"), ("Enter", "open"), ("C-x", "kill"), ("Esc", "close")];
        let inside = draw_box(canvas, list_box, "Sessions", &hints, theme);
        let count = format!("{}/{} ", rows.len(), catalog.sessions.len());
        let room = inside.width.saturating_sub(text_width(&count));
        canvas.pen(inside.slice(false, room, u16::MAX)).text(&count, &theme.muted);
        let mut pen = canvas.pen(inside.slice(false, 0, room));
        let x = self.filter.draw(pen.text(" > ", &theme.accent), &theme.plain);
        if self.filter.text().is_empty() {
            pen.text("type to filter", &theme.muted);
        }

        let (list, index) = (inside.slice(true, 1, u16::MAX), self.index(&rows));
        let height = usize::from(list.height);
        let first = self
            .list
            .get()
            .1
            .max((index + 1).saturating_sub(height))
            .min(index)
            .min(rows.len().saturating_sub(height));
        self.list.set((list, first));
        let widest = |text: fn(&Session) -> String| {
            catalog.sessions.iter().map(|row| text_width(&text(row))).max().unwrap_or(0)
        };
        let widths = (widest(|session| session.name.clone()).min(list.width / 3), widest(state_of));
        for (y, session) in (0..list.height).zip(&rows[first..]) {
            let is_chosen = first + usize::from(y) == index;
            draw_row(&mut canvas.pen(list.row(y)), session, catalog.need(session), is_chosen, widths, theme);
        }

        let title = rows.get(index).map_or("No match".into(), |session| session.name.clone());
        let screen = draw_box(canvas, preview_box, &title, &[], theme).inset(1, 0);
        if let Some(session) = rows.get(index).filter(|session| session.attached > 0) {
            draw_tag(
                canvas,
                preview_box.inset(2, 0),
                &format!("{} attached", session.attached),
                &theme.muted,
            );
        }
        if let Some(preview) = self.preview.as_ref().map(|pane| &pane.screen) {
            // Each line's start says more than the cursor's column, and a full screen's top more than its foot.
            let foot = if preview.modes.alternate { 0 } else { preview.cursor.y + 1 };
            preview.draw(canvas, screen, Point { x: 0, y: foot.saturating_sub(screen.height) });
        }
        Point { x, y: inside.y }
    }
}

fn draw_row(
    pen: &mut Pen<'_>,
    session: &Session,
    need: Option<Alert>,
    is_chosen: bool,
    widths: (u16, u16),
    theme: &Theme,
) {
    let on_row = |style: &Style| if is_chosen { theme.shaded(style) } else { style.clone() };
    let (sign, _, style) = match (need.or(session.failed.then_some(Alert::Failed)), session.state) {
        (None | Some(Alert::Failed), State::Running | State::Starting) => ("▸", "", &theme.busy),
        (Some(need), _) => need.look(theme),
        (None, State::Idle) => ("○", "", &theme.muted),
        (None, _) => ("·", "", &theme.muted),
    };
    let name_style = match is_chosen {
        true => &theme.strong,
        false if session.state.is_finished() => &theme.muted,
        false => &theme.plain,
    };
    pen.text(if is_chosen { "▌" } else { " " }, &on_row(&theme.accent));
    pen.text(&format!("{sign} "), &on_row(style));
    pen.column(&session.name, widths.0, &on_row(name_style)).text("  ", &on_row(&theme.plain));
    pen.column(&state_of(session), widths.1 + 2, &on_row(style));
    let room = pen.room().saturating_sub(1);
    pen.column(&about(session), room, &on_row(&theme.muted)).text(" ", &on_row(&theme.plain));
}

fn state_of(session: &Session) -> String {
    match (session.state, session.exit_code) {
        (State::Exited, Some(status @ 1..)) => format!("exited {status}"),
        (state, _) if state.is_finished() => state.to_string(),
        _ if session.attention => "attention".into(),
        (State::Waiting, _) if session.password => "password".into(),
        (State::Idle, _) if session.failed => "failed".into(),
        (state, _) => state.to_string(),
    }
}

/// What a session is for, or else what it runs.
fn about(session: &Session) -> String {
    let text = match (&session.description, &session.program) {
        (Some(description), _) => description,
        (None, Some(program)) if session.shell && session.state != State::Idle => program,
        _ if session.shell => &from_home(&session.cwd),
        _ => &session.command,
    };
    printable(text).into()
}
