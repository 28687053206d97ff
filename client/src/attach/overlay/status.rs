//! The status line: where the person is, who else is here, and which other sessions need them.

use pterm_proto::SessionId;
use pterm_proto::layout::Layout;
use pterm_proto::view::{Style, text_width};

use crate::attach::catalog::{Alert, Catalog};
use crate::attach::geometry::Rect;
use crate::attach::terminal::Canvas;
use crate::attach::theme::Theme;
use crate::display::shorten;

/// The places where a click goes to a session.
pub type Hotspots = Vec<(Rect, SessionId)>;

pub struct StatusLine<'a> {
    pub catalog: &'a Catalog,
    pub layout: &'a Layout,
    pub focus: SessionId,
    /// The style of the focused session's name.
    pub badge: Style,
    /// Short words on the state of this client.
    pub flags: Vec<(String, &'a Style)>,
    /// Keys with what they do, shown where there is room.
    pub hints: Vec<(String, &'a str)>,
    pub theme: &'a Theme,
}

struct Label {
    text: String,
    style: Style,
    leads_to: Option<SessionId>,
}

/// How much is spelled out.
#[derive(Clone, Copy)]
struct Detail {
    hints: bool,
    /// Whether the other panes on the screen are named.
    panes: bool,
    /// The room for the name of each other window or pane.
    name_width: u16,
    /// How many sessions are named for each need.
    needy: usize,
}

/// What gives way as the line gets full: the hints, then other names, and last those who need the person.
const DETAILS: [Detail; 9] = {
    const fn detail(hints: bool, panes: bool, name_width: u16, needy: usize) -> Detail {
        Detail { hints, panes, name_width, needy }
    }
    [
        detail(true, true, 24, 8),
        detail(false, true, 24, 8),
        detail(false, false, 24, 8),
        detail(false, false, 8, 5),
        detail(false, false, 0, 5),
        detail(false, false, 0, 3),
        detail(false, false, 0, 2),
        detail(false, false, 0, 1),
        detail(false, false, 0, 0),
    ]
};

impl Alert {
    pub fn look(self, theme: &Theme) -> (&'static str, &'static str, &Style) {
        match self {
            Self::Attention => ("●", "attention", &theme.attention),
            Self::Waiting => ("◆", "waiting", &theme.warning),
            Self::Failed => ("✗", "failed", &theme.failure),
        }
    }
}

impl StatusLine<'_> {
    pub fn draw(&self, canvas: &mut Canvas, line: Rect) -> Hotspots {
        let width = |labels: &[Label]| {
            labels.iter().fold(0u16, |sum, label| sum.saturating_add(text_width(&label.text)))
        };
        let windows = self.catalog.windows();
        let sides = |detail| (self.left(&windows, detail), self.right(detail));
        let fitting = DETAILS
            .into_iter()
            .map(sides)
            .find(|(left, right)| width(left).saturating_add(width(right)) < line.width);
        let (left, right) =
            fitting.unwrap_or_else(|| (vec![self.focused()], self.right(DETAILS[DETAILS.len() - 1])));

        canvas.fill(line, &self.theme.shaded(&self.theme.plain));
        let mut hotspots = Vec::new();
        let right_start = line.width.saturating_sub(width(&right)).max(width(&left));
        for (start, labels) in [(0, left), (right_start, right)] {
            let mut pen = canvas.pen(line.slice(false, start, u16::MAX));
            for Label { text, style, leads_to } in labels {
                let x = pen.x();
                let width = pen.text(&text, &style).x() - x;
                hotspots.extend(leads_to.map(|session| (Rect { x, width, ..line }, session)));
            }
        }
        hotspots
    }

    fn label(&self, text: impl Into<String>, style: &Style, leads_to: Option<SessionId>) -> Label {
        Label { text: text.into(), style: self.theme.shaded(style), leads_to }
    }

    fn focused(&self) -> Label {
        Label {
            text: format!(" {} ", self.catalog.name(self.focus)),
            style: self.badge.clone(),
            leads_to: None,
        }
    }

    fn left(&self, windows: &[Layout], detail: Detail) -> Vec<Label> {
        let theme = self.theme;
        let name = |id| shorten(&self.catalog.name(id), detail.name_width);
        let mut labels = Vec::new();
        let here = |labels: &mut Vec<Label>| {
            for id in self.layout.panes() {
                if id == self.focus {
                    labels.push(self.focused());
                } else if detail.panes {
                    labels.push(self.label(format!(" {} ", name(id)), &theme.accent, Some(id)));
                }
            }
        };
        if !windows.iter().any(|window| window.contains(self.focus)) {
            here(&mut labels);
        }
        for (number, window) in windows.iter().enumerate() {
            let first = window.panes().next();
            if !window.contains(self.focus) {
                labels.push(self.label(format!(" {number} "), &theme.muted, first));
                let named = first.filter(|_| detail.name_width > 0);
                labels.extend(named.map(|id| self.label(name(id) + " ", &theme.plain, first)));
                continue;
            }
            if windows.len() > 1 {
                let joins_badge = first == Some(self.focus) || !detail.panes;
                let style = if joins_badge { self.badge.clone() } else { theme.shaded(&theme.accent) };
                labels.push(Label { text: format!(" {number}"), style, leads_to: first });
            }
            here(&mut labels);
        }
        labels
    }

    fn right(&self, detail: Detail) -> Vec<Label> {
        let theme = self.theme;
        let mut labels = Vec::new();
        for need in [Alert::Attention, Alert::Waiting, Alert::Failed] {
            // The person can see what a visible pane needs, but not that it rang the bell.
            let is_other = |id| id != self.focus && (need == Alert::Attention || !self.layout.contains(id));
            let sessions = self.catalog.sessions.iter().rev().filter(|session| is_other(session.id));
            let needy: Vec<_> = sessions.filter(|session| self.catalog.need(session) == Some(need)).collect();
            let Some(first) = needy.first() else { continue };
            let (sign, word, style) = need.look(theme);
            let label = if detail.needy == 0 {
                format!(" {sign} {} {word}", needy.len())
            } else {
                format!(" {sign} {word}")
            };
            labels.push(self.label(label, style, Some(first.id)));
            for session in needy.iter().take(detail.needy) {
                labels.push(self.label(
                    format!(" {}", shorten(&session.name, 24)),
                    &theme.strong,
                    Some(session.id),
                ));
            }
            if detail.needy > 0 && needy.len() > detail.needy {
                labels.push(self.label(format!(" +{}", needy.len() - detail.needy), &theme.muted, None));
            }
            labels.push(self.label(" ", &theme.plain, None));
        }
        labels.extend(self.flags.iter().map(|(flag, style)| self.label(format!(" {flag} "), style, None)));
        for (keys, does) in self.hints.iter().filter(|_| detail.hints) {
            labels.push(self.label(format!(" {keys} "), &theme.plain, None));
            labels.push(self.label(format!("{does} "), &theme.muted, None));
        }
        labels
    }
}
