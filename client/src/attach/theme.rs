//! The styles of what pterm itself draws, made of the terminal's colours so that any theme suits them.

use pterm_config::ThemeColors;
use pterm_proto::view::{Color, Palette, Style};

use super::terminal::ColorDepth;

pub struct Theme {
    pub plain: Style,
    pub strong: Style,
    pub muted: Style,
    /// Borders.
    pub line: Style,
    pub accent: Style,
    /// The name of a workspace, or of the active pane.
    pub heading: Style,
    pub success: Style,
    /// What asks something.
    pub warning: Style,
    /// What rang the bell.
    pub attention: Style,
    pub failure: Style,
    /// What is at work.
    pub busy: Style,
    /// A shade off the background, where that is known.
    shade: Option<Color>,
    /// The status line.
    bar: Style,
}

impl Theme {
    pub fn new(palette: &Palette, depth: ColorDepth, colors: &ThemeColors) -> Self {
        let colored = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let flagged = |flags| Style { flags, ..Style::default() };
        let inked = |foreground| Style { foreground, ..Style::default() };
        let hue = |chosen: Option<Color>, index| {
            chosen.or(colored.then_some(Color::Indexed(index))).map_or(Style::default(), inked)
        };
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
            line: colors.border.or(blend(32)).map_or(flagged(Style::DIM), inked),
            accent: hue(colors.accent, 2),
            heading: Style { flags: Style::BOLD, ..hue(colors.accent, 2) },
            success: hue(None, 2),
            warning: hue(colors.warning, 3),
            attention: hue(colors.attention, 5),
            failure: hue(colors.failure, 1),
            busy: hue(None, 6),
            shade: blend(11),
            bar: Style {
                background: colors.status_background.or(blend(11)).unwrap_or_default(),
                ..inked(colors.status_text.unwrap_or_default())
            },
        }
    }

    /// `style` on the status line.
    pub fn on_bar(&self, style: &Style) -> Style {
        let has_own_text = self.bar.foreground != Color::Default;
        match style {
            _ if has_own_text && *style == self.muted => Style { flags: Style::DIM, ..self.bar.clone() },
            Style { foreground: Color::Default, flags, .. } => Style { flags: *flags, ..self.bar.clone() },
            _ => Style { background: self.bar.background, ..style.clone() },
        }
    }

    /// `style` on a chosen row.
    pub fn shaded(&self, style: &Style) -> Style {
        Style { background: self.shade.unwrap_or_default(), ..style.clone() }
    }

    /// A block of the colour of `style`, with text in the colour of the background.
    pub fn badge(&self, style: &Style) -> Style {
        Style { flags: Style::INVERSE | Style::BOLD, ..style.clone() }
    }
}
