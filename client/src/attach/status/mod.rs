//! The status line: on the left where the person is, and on the right who else is here and what needs them.
//!
//! The left side is laid out first and alone, so that no alert can move or shrink a tab.

mod banner;
mod format;
mod tabs;

pub use banner::Banner;
pub use format::RightText;
use pterm_proto::SessionId;
use pterm_proto::intent::Target;
use pterm_proto::overview::Overview;
use pterm_proto::view::{Style, shorten, text_width};
use pterm_proto::workspace::Window;

use super::describe::{need_sign, needs};
use super::geometry::Rect;
use super::terminal::Canvas;
use super::theme::Theme;

/// The places where a click leads somewhere.
pub type Hotspots = Vec<(Rect, Target)>;

/// The width that the tabs leave for the right side, or on a narrow terminal a quarter of it.
const RIGHT_RESERVE: u16 = 32;

pub struct StatusLine<'a> {
    pub overview: &'a Overview,
    pub window: Option<&'a Window>,
    pub focus: SessionId,
    pub popup: Option<SessionId>,
    /// The machine that `--host` names.
    pub host: Option<&'a str>,
    /// The style of the current tab.
    pub badge: Style,
    /// Short words on the state of this client. On a full line the first ones give way.
    pub flags: Vec<(String, &'a Style)>,
    /// Keys with what they do, shown where there is room.
    pub hints: Vec<(String, &'a str)>,
    /// What `status_right` comes to.
    pub text: &'a str,
    pub theme: &'a Theme,
}

#[derive(Clone)]
struct Label {
    text: String,
    style: Style,
    leads_to: Option<Target>,
}

/// How much the right side spells out. As the line fills up, the last of these gives way first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    /// A sign and a number for each kind of need.
    Counts,
    Kinds,
    Text,
    FirstNames,
    AllNames,
    Hints,
    /// What the most urgent session asks.
    Message,
    /// Long names, without being cut.
    WholeNames,
}

fn width(labels: &[Label]) -> u16 {
    labels.iter().fold(0, |sum, label| sum.saturating_add(text_width(&label.text)))
}

impl StatusLine<'_> {
    pub fn draw(&self, canvas: &mut Canvas, line: Rect) -> Hotspots {
        use Detail::*;
        let left = tabs::labels(self, line.width - RIGHT_RESERVE.min(line.width / 4));
        let free = line.width.saturating_sub(width(&left));
        let details =
            [WholeNames, Message, Hints, AllNames, FirstNames, Text, Kinds].map(|detail| (detail, 0));
        let choices = details.into_iter().chain((0..self.flags.len()).map(|dropped| (Counts, dropped)));
        let fitting =
            choices.map(|(detail, dropped)| self.right(detail, dropped)).find(|right| width(right) <= free);
        let right = fitting.unwrap_or_else(|| self.right(Counts, self.flags.len()));

        canvas.fill(line, &self.theme.on_bar(&self.theme.plain));
        let mut hotspots = Vec::new();
        let right_start = line.width.saturating_sub(width(&right)).max(width(&left));
        for (start, labels) in [(0, left), (right_start, right)] {
            let mut writer = canvas.writer(line.slice(false, start, u16::MAX));
            for Label { text, style, leads_to } in labels {
                let x = writer.x();
                let width = writer.text(&text, &style).x() - x;
                hotspots.extend(leads_to.map(|target| (Rect { x, width, ..line }, target)));
            }
        }
        hotspots
    }

    fn label(&self, text: impl Into<String>, style: &Style, leads_to: Option<Target>) -> Label {
        Label { text: text.into(), style: self.theme.on_bar(style), leads_to }
    }

    fn right(&self, detail: Detail, dropped_flags: usize) -> Vec<Label> {
        let (theme, mut labels, mut needs) = (self.theme, Vec::new(), needs(self.overview));
        needs.retain(|(session, _)| session.id != self.focus && Some(session.id) != self.popup);
        let name_width = if detail == Detail::WholeNames { u16::MAX } else { 20 };
        for group in needs.chunk_by(|(_, a), (_, b)| a.kind == b.kind) {
            let ((first, need), is_most_urgent) = (group[0], labels.is_empty());
            let (sign, style) = need_sign(need.kind, theme);
            let (text, named) = match detail {
                Detail::Counts => (format!(" {sign} {}", group.len()), 0),
                Detail::Kinds | Detail::Text => (format!(" {sign} {} {}", group.len(), need.kind), 0),
                _ => (format!(" {sign} {}", need.kind), if detail == Detail::FirstNames { 1 } else { 4 }),
            };
            labels.push(self.label(text, style, Some(first.id.into())));
            for (session, _) in group.iter().take(named) {
                labels.push(self.label(
                    format!(" {}", shorten(&session.name, name_width)),
                    &theme.strong,
                    Some(session.id.into()),
                ));
            }
            if named > 0 && group.len() > named {
                labels.push(self.label(format!(" +{}", group.len() - named), &theme.muted, None));
            }
            if detail >= Detail::Message && is_most_urgent && group.len() == 1 && need.kind.is_prompt() {
                labels.push(self.label(
                    format!(" {}", shorten(&need.message, 48)),
                    &theme.muted,
                    Some(first.id.into()),
                ));
            }
            labels.push(self.label(if detail > Detail::Counts { " " } else { "" }, &theme.plain, None));
        }
        let flags = self.flags.iter().skip(dropped_flags);
        labels.extend(flags.map(|(flag, style)| self.label(format!(" {flag} "), style, None)));
        for (keys, does) in self.hints.iter().filter(|_| detail >= Detail::Hints) {
            labels.push(self.label(format!(" {keys} "), &theme.plain, None));
            labels.push(self.label(format!("{does} "), &theme.muted, None));
        }
        if detail >= Detail::Text && !self.text.is_empty() {
            labels.push(self.label(format!(" {} ", self.text), &theme.plain, None));
        }
        if labels.last().is_some_and(|last| !last.text.ends_with(' ')) && detail == Detail::Counts {
            labels.push(self.label(" ", &theme.plain, None));
        }
        labels
    }
}
