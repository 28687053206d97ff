//! The status line: where the person is, who else is here, and which other sessions need them.

use pterm_proto::SessionId;
use pterm_proto::layout::Layout;
use pterm_proto::view::{Style, text_width};

use crate::attach::geometry::Rect;
use crate::attach::roster::{Need, Roster};
use crate::attach::terminal::Canvas;
use crate::attach::theme::Theme;
use crate::display::shorten;

/// The places where a click goes to a session.
pub type Hotspots = Vec<(Rect, SessionId)>;

pub struct Status<'a> {
    pub roster: &'a Roster,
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

struct Piece {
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
    /// The room for the name of each other stop or pane.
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

impl Need {
    pub fn look(self, theme: &Theme) -> (&'static str, &'static str, &Style) {
        match self {
            Self::Attention => ("●", "attention", &theme.attention),
            Self::Waiting => ("◆", "waiting", &theme.warning),
            Self::Failed => ("✗", "failed", &theme.failure),
        }
    }
}

impl Status<'_> {
    pub fn draw(&self, canvas: &mut Canvas, line: Rect) -> Hotspots {
        let width = |pieces: &[Piece]| {
            pieces.iter().fold(0u16, |sum, piece| sum.saturating_add(text_width(&piece.text)))
        };
        let stops = self.roster.stops();
        let sides = |detail| (self.left(&stops, detail), self.right(detail));
        let fitting = DETAILS
            .into_iter()
            .map(sides)
            .find(|(left, right)| width(left).saturating_add(width(right)) < line.width);
        let (left, right) =
            fitting.unwrap_or_else(|| (vec![self.focused()], self.right(DETAILS[DETAILS.len() - 1])));

        canvas.fill(line, &self.theme.shaded(&self.theme.plain));
        let mut hotspots = Vec::new();
        let right_start = line.width.saturating_sub(width(&right)).max(width(&left));
        for (start, pieces) in [(0, left), (right_start, right)] {
            let mut pen = canvas.pen(line.slice(false, start, u16::MAX));
            for Piece { text, style, leads_to } in pieces {
                let x = pen.x();
                let width = pen.text(&text, &style).x() - x;
                hotspots.extend(leads_to.map(|session| (Rect { x, width, ..line }, session)));
            }
        }
        hotspots
    }

    fn piece(&self, text: impl Into<String>, style: &Style, leads_to: Option<SessionId>) -> Piece {
        Piece { text: text.into(), style: self.theme.shaded(style), leads_to }
    }

    fn focused(&self) -> Piece {
        Piece {
            text: format!(" {} ", self.roster.name(self.focus)),
            style: self.badge.clone(),
            leads_to: None,
        }
    }

    fn left(&self, stops: &[Layout], detail: Detail) -> Vec<Piece> {
        let theme = self.theme;
        let name = |id| shorten(&self.roster.name(id), detail.name_width);
        let mut pieces = Vec::new();
        let here = |pieces: &mut Vec<Piece>| {
            for id in self.layout.panes() {
                if id == self.focus {
                    pieces.push(self.focused());
                } else if detail.panes {
                    pieces.push(self.piece(format!(" {} ", name(id)), &theme.accent, Some(id)));
                }
            }
        };
        if !stops.iter().any(|stop| stop.contains(self.focus)) {
            here(&mut pieces);
        }
        for (number, stop) in stops.iter().enumerate() {
            let first = stop.panes().next();
            if !stop.contains(self.focus) {
                pieces.push(self.piece(format!(" {number} "), &theme.muted, first));
                let named = first.filter(|_| detail.name_width > 0);
                pieces.extend(named.map(|id| self.piece(name(id) + " ", &theme.plain, first)));
                continue;
            }
            if stops.len() > 1 {
                let joins_badge = first == Some(self.focus) || !detail.panes;
                let style = if joins_badge { self.badge.clone() } else { theme.shaded(&theme.accent) };
                pieces.push(Piece { text: format!(" {number}"), style, leads_to: first });
            }
            here(&mut pieces);
        }
        pieces
    }

    fn right(&self, detail: Detail) -> Vec<Piece> {
        let theme = self.theme;
        let mut pieces = Vec::new();
        for need in [Need::Attention, Need::Waiting, Need::Failed] {
            // A pane in sight speaks for itself, but for its bell.
            let is_other = |id| id != self.focus && (need == Need::Attention || !self.layout.contains(id));
            let sessions = self.roster.sessions.iter().rev().filter(|session| is_other(session.id));
            let needy: Vec<_> = sessions.filter(|session| self.roster.need(session) == Some(need)).collect();
            let Some(first) = needy.first() else { continue };
            let (sign, word, style) = need.look(theme);
            let label = if detail.needy == 0 {
                format!(" {sign} {} {word}", needy.len())
            } else {
                format!(" {sign} {word}")
            };
            pieces.push(self.piece(label, style, Some(first.id)));
            for session in needy.iter().take(detail.needy) {
                pieces.push(self.piece(
                    format!(" {}", shorten(&session.name, 24)),
                    &theme.strong,
                    Some(session.id),
                ));
            }
            if detail.needy > 0 && needy.len() > detail.needy {
                pieces.push(self.piece(format!(" +{}", needy.len() - detail.needy), &theme.muted, None));
            }
            pieces.push(self.piece(" ", &theme.plain, None));
        }
        pieces.extend(self.flags.iter().map(|(flag, style)| self.piece(format!(" {flag} "), style, None)));
        for (keys, does) in self.hints.iter().filter(|_| detail.hints) {
            pieces.push(self.piece(format!(" {keys} "), &theme.plain, None));
            pieces.push(self.piece(format!("{does} "), &theme.muted, None));
        }
        pieces
    }
}
