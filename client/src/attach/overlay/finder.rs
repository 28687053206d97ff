//! A search through the history of all sessions, which opens scroll mode on the chosen line.

use std::cmp::Reverse;
use std::time::Duration;

use pterm_proto::compact::Sort;
use pterm_proto::keys::Key;
use pterm_proto::log::{Grep, MatchedLine};
use pterm_proto::overview::Overview;
use pterm_proto::view::{Lines, Page, Style, text_width};
use pterm_proto::{Line, SessionId};

use super::picker::{Picker, PickerInput, PickerLabels};
use super::{Overlay, Reaction, Surface};
use crate::attach::borders::draw_box;
use crate::attach::calls::{AppEvent, Backend, Intent, Task};
use crate::attach::describe::count;
use crate::attach::geometry::{Point, Rect};
use crate::attach::input::MouseReport;
use crate::attach::scroll::{ScrollStep, SearchTerm};
use crate::attach::terminal::RowWriter;
use crate::attach::theme::Theme;

/// The pause in typing after which the search starts.
const DEBOUNCE: Duration = Duration::from_millis(80);
/// How many of each session's latest matches are listed.
const MATCHES_PER_SESSION: u64 = 100;
/// How many lines the preview fetches on each side of the match.
const CONTEXT: u32 = 40;

#[derive(Default)]
pub struct Finder {
    picker: Picker,
    /// The text that `matches` are for, or are being sought for.
    term: Option<SearchTerm>,
    search: Option<Task>,
    matches: Vec<MatchedLine>,
    /// Whether `matches` have come since they were last put in order.
    unsorted: bool,
    /// Why there are no matches, or why some are missing.
    note: String,
    chosen: usize,
    /// Whether Enter came before the matches did, and waits for them.
    accepting: bool,
    /// The match whose surroundings were last asked for.
    excerpt_of: Option<((SessionId, Line), Task)>,
    excerpt: Option<(SessionId, Page)>,
}

impl Finder {
    fn take(&mut self, input: PickerInput) -> Reaction {
        let last = self.matches.len().saturating_sub(1);
        match input {
            PickerInput::Cancel => return Reaction::Close,
            PickerInput::Accept if self.search.is_some() => {
                self.accepting = true;
                return Reaction::Again;
            }
            PickerInput::Accept => return self.land().unwrap_or(Reaction::Stay),
            PickerInput::Click(index) if index == self.chosen => {
                return self.land().unwrap_or(Reaction::Stay);
            }
            PickerInput::Click(index) => self.chosen = index.min(last),
            PickerInput::Step(rows) => self.chosen = self.chosen.saturating_add_signed(rows).min(last),
            PickerInput::QueryChanged | PickerInput::None => {}
        }
        Reaction::Stay
    }

    fn land(&self) -> Option<Reaction> {
        let (&MatchedLine { id, line, .. }, term) = (self.matches.get(self.chosen)?, self.term.clone()?);
        Some(Reaction::done(move |nav| {
            nav.intend_then(Intent::go_to(id), move |nav, outcome| match (outcome, nav.panes.get_mut(id)) {
                (Err(error), _) => nav.feedback.say(error.message),
                (Ok(()), Some(pane)) => {
                    // The pane's earlier scroll mode may end before the line.
                    pane.close_scroll();
                    line.into_iter()
                        .for_each(|line| pane.open_scroll(false, vec![ScrollStep::Land(line, term.clone())]));
                }
                (Ok(()), None) => {}
            })
        }))
    }

    /// Writes `text` with its matches marked, leaving out as much of its start as keeps the first in sight.
    fn draw_text(&self, writer: &mut RowWriter<'_>, text: &str, style: &Style, theme: &Theme) {
        let text = text.replace('\t', " ");
        let found: Vec<_> = self.term.iter().flat_map(|term| term.regex.find_iter(&text)).take(100).collect();
        let first = found.first().filter(|first| text_width(&text[..first.end()]) > writer.room());
        let mut at = first.map_or(0, |first| {
            text.floor_char_boundary(first.start().saturating_sub(usize::from(writer.room() / 3)))
        });
        writer.text(if at > 0 { "…" } else { "" }, style);
        for found in found {
            writer.text(&text[at..found.start()], style).text(found.as_str(), &theme.badge(&theme.busy));
            at = found.end();
        }
        writer.column(&text[at..], u16::MAX, style);
    }

    fn draw_excerpt(&self, surface: &mut Surface<'_>, frame: Rect) -> Option<()> {
        let (chosen, theme) = (self.matches.get(self.chosen), surface.theme);
        let title = chosen.map_or("", |chosen| &chosen.session);
        let inside = draw_box(surface.canvas, frame, title, &[], theme).inset(1, 0);
        let (line, (_, page)) =
            (chosen?.line?, self.excerpt.as_ref().filter(|(id, _)| Some(*id) == chosen.map(|it| it.id))?);
        let top = (line - u64::from(inside.height / 2)).max(page.from);
        for (y, row) in (0..inside.height).zip(page.lines.get((top - page.from) as usize..)?) {
            match top + u64::from(y) == line {
                true => self.draw_text(
                    &mut surface.canvas.writer(inside.row(y)),
                    &row.text(),
                    &theme.shaded(&theme.strong),
                    theme,
                ),
                false => surface.canvas.draw_row(inside.row(y), row, 0),
            }
        }
        Some(())
    }
}

impl Overlay for Finder {
    fn press(&mut self, key: Key, _: &Overview) -> Reaction {
        let input = self.picker.press(key);
        self.take(input)
    }

    fn point(&mut self, report: MouseReport, _: &Overview) -> Reaction {
        self.take(self.picker.point(report))
    }

    fn paste(&mut self, text: &str, _: &Overview) {
        self.picker.paste(text);
    }

    fn hides_panes(&self) -> bool {
        true
    }

    fn is_busy(&self) -> bool {
        self.accepting
    }

    fn settle(&mut self, overview: &Overview, calls: Option<&Backend>) {
        let Some(calls) = calls else { return };
        if self.picker.query() != self.term.as_ref().map_or("", |term| &term.typed) {
            self.term = SearchTerm::new(self.picker.query(), true);
            self.search = self.term.as_ref().map(|term| {
                let (client, grep) = (
                    calls.client.clone(),
                    Grep::default().pattern(term.regex.as_str()).tail(MATCHES_PER_SESSION),
                );
                calls.spawn(async move {
                    tokio::time::sleep(DEBOUNCE).await;
                    AppEvent::Matches(client.ask(grep).await)
                })
            });
            self.matches.retain(|_| self.term.is_some());
            self.note.clear();
        }
        if std::mem::take(&mut self.unsorted) {
            // What was printed last is most likely what is sought.
            let activity = |id| overview.session(id).map(|session| session.last_active_at);
            self.matches.order_by_key(|it| Reverse((activity(it.id), it.id, it.line.is_none(), it.line)));
        }
        let chosen = self.matches.get(self.chosen).and_then(|it| Some((it.id, it.line?)));
        if chosen != self.excerpt_of.as_ref().map(|(of, _)| *of) {
            self.excerpt_of = chosen.map(|(id, line)| {
                let from = (line - u64::from(CONTEXT)).max(Line(1));
                let (client, lines) =
                    (calls.client.clone(), Lines::default().session(id).from(from).count(2 * CONTEXT));
                ((id, line), calls.spawn(async move { AppEvent::Excerpt(id, client.ask(lines).await) }))
            });
        }
    }

    fn take_event(&mut self, event: AppEvent) -> Option<AppEvent> {
        match event {
            AppEvent::Matches(answer) => {
                (self.matches, self.note) = match answer {
                    Ok(found) if found.lines.is_empty() => (found.lines, "no match".into()),
                    Ok(found) => {
                        (found.lines, if found.truncated { "and more".into() } else { String::new() })
                    }
                    Err(error) => (Vec::new(), error.message),
                };
                (self.search, self.accepting, self.unsorted, self.chosen) = (None, false, true, 0);
            }
            AppEvent::Excerpt(session, page) => self.excerpt = page.ok().map(|page| (session, page)),
            event => return Some(event),
        }
        None
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        let ((list, preview), theme) = (Picker::boxes(surface.area, usize::MAX), surface.theme);
        let hints = [("↑↓", "choose"), ("Enter", "go to the line"), ("Esc", "close")];
        let count = match self.matches.len() {
            _ if self.search.is_some() => "searching".into(),
            0 => self.note.clone(),
            lines => format!("{} {}", count(lines, "line"), self.note).trim_end().into(),
        };
        let labels = PickerLabels {
            title: "Find in all sessions",
            hints: &hints,
            placeholder: "text, or a regular expression",
            count,
        };
        let (cursor, visible) = self.picker.draw(surface, list, labels, self.matches.len(), self.chosen);
        let place_of =
            |it: &MatchedLine| it.line.map_or(it.session.clone(), |line| format!("{}:{line}", it.session));
        let width =
            visible.iter().map(|(_, index)| text_width(&place_of(&self.matches[*index]))).max().unwrap_or(0);
        for (place, index) in visible {
            let on_row =
                |style: &Style| if index == self.chosen { theme.shaded(style) } else { style.clone() };
            let mut writer = surface.canvas.writer(place);
            writer.text(if index == self.chosen { "▌" } else { " " }, &on_row(&theme.accent));
            writer
                .column(&place_of(&self.matches[index]), width.min(list.width / 3), &on_row(&theme.muted))
                .text("  ", &on_row(&theme.plain));
            self.draw_text(&mut writer, self.matches[index].text.trim(), &on_row(&theme.plain), theme);
        }
        self.draw_excerpt(surface, preview);
        Some(cursor)
    }
}
