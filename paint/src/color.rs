//! How many colours a terminal has, and the nearest of them to any other.

use pterm_proto::view::color::{CUBE, standard};
use pterm_proto::view::{Color, Style, Underline};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorDepth {
    Mono,
    Eight,
    Sixteen,
    Indexed,
    #[default]
    True,
}

impl ColorDepth {
    /// Judges by the values of `TERM` and `COLORTERM`.
    pub fn of(term: &str, colorterm: &str) -> Self {
        const TRUE: [&str; 9] =
            ["direct", "truecolor", "kitty", "alacritty", "foot", "wezterm", "ghostty", "contour", "iterm"];
        if matches!(colorterm, "truecolor" | "24bit") || TRUE.iter().any(|name| term.contains(name)) {
            Self::True
        } else if term.contains("256") {
            Self::Indexed
        } else if term.starts_with("vt") && !term.starts_with("vte") || term.ends_with("-mono") {
            Self::Mono
        } else if term == "ansi" || term.ends_with("-8color") {
            Self::Eight
        } else {
            Self::Sixteen
        }
    }

    /// The style nearest to `style` that such a terminal can show.
    pub fn fit(self, style: &Style) -> Style {
        let mut fitted = Style {
            foreground: self.nearest(style.foreground),
            background: self.nearest(style.background),
            underline_color: self.nearest(style.underline_color),
            ..style.clone()
        };
        // Such terminals are older than parameters with colons, and would print them.
        if !matches!(self, Self::Indexed | Self::True) {
            fitted.underline_color = Color::Default;
            if fitted.underline != Underline::None {
                fitted.underline = Underline::Single;
            }
        }
        fitted
    }

    fn nearest(self, color: Color) -> Color {
        match (self, color) {
            (Self::Mono, _) | (_, Color::Default) => Color::Default,
            (Self::True, _) | (Self::Indexed, Color::Indexed(_)) => color,
            (Self::Indexed, Color::Rgb(r, g, b)) => Color::Indexed(nearest_indexed([r, g, b])),
            (Self::Sixteen, Color::Indexed(0..16)) => color,
            (Self::Eight, Color::Indexed(index @ 0..16)) => Color::Indexed(index % 8),
            (_, Color::Indexed(index)) => self.nearest(Color::Indexed(closest(standard(index), 0..16))),
            (_, Color::Rgb(r, g, b)) => self.nearest(Color::Indexed(closest([r, g, b], 0..16))),
        }
    }
}

/// The first sixteen are left out, since themes change them.
fn nearest_indexed(rgb: [u8; 3]) -> u8 {
    let [r, g, b] = rgb.map(|level| (0..6).min_by_key(|&step| CUBE[step].abs_diff(level)).unwrap_or(0) as u8);
    let mean = rgb.iter().map(|&level| u16::from(level)).sum::<u16>() / 3;
    let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
    closest(rgb, [16 + 36 * r + 6 * g + b, 232 + grey])
}

fn closest(rgb: [u8; 3], among: impl IntoIterator<Item = u8>) -> u8 {
    let distance = |&index: &u8| -> u32 {
        standard(index).iter().zip(rgb).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    among.into_iter().min_by_key(distance).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fixed_colour_of_the_palette_is_nearest_to_itself() {
        for index in 16..=255 {
            assert_eq!(nearest_indexed(standard(index)), index);
        }
    }

    #[test]
    fn a_colour_degrades_with_the_terminal() {
        let fitted = |term, colorterm| ColorDepth::of(term, colorterm).nearest(Color::Rgb(250, 10, 10));
        assert_eq!(fitted("xterm-256color", "truecolor"), Color::Rgb(250, 10, 10));
        assert_eq!(fitted("xterm-kitty", ""), Color::Rgb(250, 10, 10));
        assert_eq!(fitted("xterm-256color", ""), Color::Indexed(196));
        assert_eq!(fitted("linux", ""), Color::Indexed(9));
        assert_eq!(fitted("ansi", ""), Color::Indexed(1));
        assert_eq!(fitted("vt100", ""), Color::Default);
    }
}
