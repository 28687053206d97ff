//! The styles of what pterm itself draws, made of the terminal's colours so that any theme suits them.

use pterm_proto::view::{Color, Palette, Style};

use super::terminal::ColorDepth;

pub struct Theme {
    pub plain: Style,
    pub strong: Style,
    pub muted: Style,
    /// Borders.
    pub line: Style,
    pub accent: Style,
    /// What waits for input.
    pub warning: Style,
    /// What rang the bell.
    pub attention: Style,
    pub failure: Style,
    /// What is at work.
    pub busy: Style,
    /// A shade off the background, where that is known.
    shade: Option<Color>,
}

impl Theme {
    pub fn new(palette: &Palette, depth: ColorDepth) -> Self {
        let colored = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let flagged = |flags| Style { flags, ..Style::default() };
        let inked = |foreground| Style { foreground, ..Style::default() };
        let hue = |index| if colored { inked(Color::Indexed(index)) } else { Style::default() };
        let ends = palette.background.zip(palette.foreground);
        let ends = ends.filter(|_| colored && matches!(depth, ColorDepth::Indexed | ColorDepth::True));
        let blend = |percent: u16| {
            let (from, to) = ends?;
            let level =
                |at: usize| (u16::from(from[at]) * (100 - percent) + u16::from(to[at]) * percent) / 100;
            Some(Color::Rgb(level(0) as u8, level(1) as u8, level(2) as u8))
        };
        Self {
            plain: Style::default(),
            strong: flagged(Style::BOLD),
            muted: blend(66).map_or(flagged(Style::DIM), inked),
            line: blend(32).map_or(flagged(Style::DIM), inked),
            accent: hue(2),
            warning: hue(3),
            attention: hue(5),
            failure: hue(1),
            busy: hue(6),
            shade: blend(11),
        }
    }

    /// `style` on the status line or a chosen row.
    pub fn shaded(&self, style: &Style) -> Style {
        Style { background: self.shade.unwrap_or_default(), ..style.clone() }
    }

    /// A block of the colour of `style`, with text in the colour of the background.
    pub fn badge(&self, style: &Style) -> Style {
        Style { flags: Style::INVERSE | Style::BOLD, ..style.clone() }
    }
}
