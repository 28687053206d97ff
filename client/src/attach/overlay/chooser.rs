//! The chooser: the tree of workspaces, windows and sessions, with a fuzzy filter and a live preview.

use nucleo_matcher::Matcher;
use pterm_proto::SessionId;
use pterm_proto::intent::Target;
use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::overview::Overview;
use pterm_proto::view::{Style, View, text_width};

use super::picker::{Picker, PickerInput, PickerLabels};
use super::tree::{TreeRow, matching, tree};
use super::{Confirm, Overlay, Reaction, Surface};
use crate::attach::borders::{draw_box, draw_tag};
use crate::attach::calls::{AppEvent, Backend, Intent};
use crate::attach::describe::{name_of, sign};
use crate::attach::geometry::{Point, Rect};
use crate::attach::input::MouseReport;
use crate::attach::pane::PaneView;

pub struct Chooser {
    picker: Picker,
    matcher: Matcher,
    read_only: bool,
    /// The chosen row is kept by what it stands for, so that it stays there while others come and go.
    chosen: Target,
    rows: Vec<TreeRow>,
    /// How many rows the whole tree has.
    total: usize,
    /// The version of the overview that `rows` were made from.
    version: Option<u64>,
    preview: Option<PaneView>,
}

impl Chooser {
    pub fn new(chosen: SessionId, read_only: bool) -> Self {
        let (picker, matcher, rows, total, version, preview) = Default::default();
        Self { picker, matcher, read_only, chosen: chosen.into(), rows, total, version, preview }
    }

    fn index(&self) -> usize {
        self.rows.iter().position(|row| row.target == self.chosen).unwrap_or(0)
    }

    fn choose(&mut self, index: usize) {
        if let Some(row) = self.rows.get(index).or(self.rows.last()) {
            self.chosen = row.target.clone();
        }
    }

    fn refresh(&mut self, overview: &Overview) {
        let (rows, query, index) = (tree(overview), self.picker.query().trim(), self.index());
        (self.total, self.version) = (rows.len(), Some(overview.version));
        self.rows = if query.is_empty() { rows } else { matching(rows, query, &mut self.matcher) };
        if !self.rows.iter().any(|row| row.target == self.chosen) {
            self.choose(index);
        }
    }

    fn take(&mut self, input: PickerInput, overview: &Overview) -> Reaction {
        match input {
            PickerInput::Cancel => return Reaction::Close,
            PickerInput::Accept if !self.rows.is_empty() => {
                let intent = Intent::go_to(self.chosen.clone());
                return Reaction::done(|nav| nav.intend(intent));
            }
            // A click chooses a row, and a second one opens it.
            PickerInput::Click(index) if index == self.index() => {
                return self.take(PickerInput::Accept, overview);
            }
            PickerInput::Click(index) if index < self.rows.len() => self.choose(index),
            PickerInput::Step(rows) => self.choose(self.index().saturating_add_signed(rows)),
            PickerInput::QueryChanged => {
                self.refresh(overview);
                self.choose(0);
            }
            _ => {}
        }
        Reaction::Stay
    }

    fn draw_row(&self, surface: &mut Surface<'_>, place: Rect, row: &TreeRow, widths: (u16, u16)) {
        let (theme, is_chosen) = (surface.theme, row.target == self.chosen);
        let on_row = |style: &Style| if is_chosen { theme.shaded(style) } else { style.clone() };
        let session = surface.overview.session(row.session).filter(|_| row.is_session());
        let (sign, style) = session.map_or((" ", &theme.muted), |session| sign(session, theme));
        let name_style = match (&row.target, session) {
            (Target::Workspace(_), _) => &theme.heading,
            _ if is_chosen => &theme.strong,
            (_, Some(session)) if session.state.is_finished() => &theme.muted,
            _ => &theme.plain,
        };
        let mut writer = surface.canvas.writer(place);
        writer.text(if is_chosen { "▌" } else { " " }, &on_row(&theme.accent));
        writer.text(&format!("{sign} "), &on_row(style)).text(&row.branch, &on_row(&theme.muted));
        writer.column(&row.name, widths.0.saturating_sub(text_width(&row.branch)), &on_row(name_style));
        writer.text("  ", &on_row(&theme.plain)).column(&row.state, widths.1 + 2, &on_row(style));
        let width = writer.room().saturating_sub(1);
        writer.column(&row.about, width, &on_row(&theme.muted)).text(" ", &on_row(&theme.plain));
    }

    fn draw_preview(&self, surface: &mut Surface<'_>, frame: Rect) {
        let title =
            self.preview.as_ref().map_or("No match".into(), |pane| name_of(surface.overview, pane.session));
        let inside = draw_box(surface.canvas, frame, &title, &[], surface.theme).inset(1, 0);
        let Some(PaneView { session, screen, .. }) = &self.preview else { return };
        if let Some(session) = surface.overview.session(*session).filter(|session| session.attached > 0) {
            draw_tag(
                surface.canvas,
                frame.inset(2, 0),
                &format!("{} attached", session.attached),
                &surface.theme.muted,
            );
        }
        // A full-screen program is known by its top, and anything else by its latest lines.
        let foot = if screen.modes.alternate { 0 } else { screen.cursor.y + 1 };
        screen.draw(surface.canvas, inside, Point { x: 0, y: foot.saturating_sub(inside.height) });
    }
}

impl Overlay for Chooser {
    fn press(&mut self, key: Key, overview: &Overview) -> Reaction {
        match (key.modifiers, key.code) {
            (Modifiers::CTRL, Code::Char('x')) => {
                let confirm = Confirm::kill(overview, self.chosen.clone())
                    .filter(|_| !self.read_only && !self.rows.is_empty());
                confirm.map_or(Reaction::Stay, |confirm| Reaction::Open(Box::new(confirm)))
            }
            // People start a filter with a slash out of habit, and no name holds one.
            (Modifiers::NONE, Code::Char('/')) if self.picker.query().is_empty() => Reaction::Stay,
            _ => {
                let input = self.picker.press(key);
                self.take(input, overview)
            }
        }
    }

    fn point(&mut self, report: MouseReport, overview: &Overview) -> Reaction {
        self.take(self.picker.point(report), overview)
    }

    fn paste(&mut self, text: &str, overview: &Overview) {
        self.picker.paste(text);
        self.take(PickerInput::QueryChanged, overview);
    }

    fn hides_panes(&self) -> bool {
        true
    }

    fn settle(&mut self, overview: &Overview, calls: Option<&Backend>) {
        if self.version != Some(overview.version) {
            self.refresh(overview);
        }
        let chosen = self.rows.get(self.index()).map(|row| row.session).filter(|_| calls.is_some());
        if chosen != self.preview.as_ref().map(|preview| preview.session) {
            self.preview = chosen.map(|session| PaneView::new(session, View::default().preview(true)));
        }
        if let Some((preview, calls)) = self.preview.as_mut().zip(calls) {
            preview.connect(calls, &Default::default());
        }
    }

    fn take_event(&mut self, event: AppEvent) -> Option<AppEvent> {
        let Some(preview) =
            self.preview.as_mut().filter(|pane| event.view().is_some_and(|view| pane.has_view(view)))
        else {
            return Some(event);
        };
        if let AppEvent::Frame(_, frame) = event {
            preview.take_frame(*frame);
        }
        None
    }

    fn acknowledge(&mut self) {
        self.preview.iter_mut().for_each(PaneView::acknowledge);
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        // The height does not follow the filter, so that nothing jumps while one types.
        let (list, preview) = Picker::boxes(surface.area, self.total);
        let hints = [("↑↓", "choose"), ("Enter", "open"), ("C-x", "kill"), ("Esc", "close")];
        let count = format!(
            "{}/{}",
            self.rows.iter().filter(|row| row.is_session()).count(),
            surface.overview.sessions.len()
        );
        let labels = PickerLabels { title: "Sessions", hints: &hints, placeholder: "type to filter", count };
        let (cursor, visible) = self.picker.draw(surface, list, labels, self.rows.len(), self.index());
        let widest = |width: fn(&TreeRow) -> u16| self.rows.iter().map(width).max().unwrap_or(0);
        let names = widest(|row| text_width(&row.branch) + text_width(&row.name)).min(list.width * 2 / 5);
        let widths = (names, widest(|row| text_width(&row.state)));
        visible
            .into_iter()
            .for_each(|(place, index)| self.draw_row(surface, place, &self.rows[index], widths));
        self.draw_preview(surface, preview);
        Some(cursor)
    }
}
