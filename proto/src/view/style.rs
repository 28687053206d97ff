//! Styled text, and the escape sequences that draw it.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// A screen row or a line of history. Blanks of the default style at a row's end are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row(pub Vec<Span>);

/// Text of one style, with no control characters but history's tabs.
///
/// Each code point is as wide as [`char_width`](super::char_width) says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Style {
    pub foreground: Color,
    pub background: Color,
    /// A set of [`Style::BOLD`] and its like.
    pub flags: u16,
    pub underline: Underline,
    pub underline_color: Color,
    /// An OSC 8 link's address, with no control characters.
    pub link: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Color {
    #[default]
    Default,
    Indexed(u8),
    Rgb(u8, u8, u8),
}

/// In the order of `SGR 4:n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Underline {
    #[default]
    None,
    Single,
    Double,
    Curly,
    Dotted,
    Dashed,
}

impl Style {
    pub const BOLD: u16 = 1;
    pub const DIM: u16 = 1 << 1;
    pub const ITALIC: u16 = 1 << 2;
    pub const BLINK: u16 = 1 << 3;
    pub const INVERSE: u16 = 1 << 4;
    pub const HIDDEN: u16 = 1 << 5;
    pub const STRIKE: u16 = 1 << 6;
    pub const OVERLINE: u16 = 1 << 7;

    /// Each flag with the SGR code that sets it.
    pub const FLAGS: [(u16, u8); 8] = [
        (Self::BOLD, 1),
        (Self::DIM, 2),
        (Self::ITALIC, 3),
        (Self::BLINK, 5),
        (Self::INVERSE, 7),
        (Self::HIDDEN, 8),
        (Self::STRIKE, 9),
        (Self::OVERLINE, 53),
    ];

    /// Appends the sequences that change a terminal's pen from `from` to this style.
    pub fn write_change(&self, from: &Self, out: &mut String) {
        let look = |s: &Self| (s.foreground, s.background, s.flags, s.underline, s.underline_color);
        if look(self) != look(from) {
            self.write_sgr(out);
        }
        if self.link != from.link {
            let _ = write!(out, "\x1b]8;;{}\x1b\\", self.link.as_deref().unwrap_or_default());
        }
    }

    fn write_sgr(&self, out: &mut String) {
        out.push_str("\x1b[0");
        for (_, code) in Self::FLAGS.iter().filter(|(flag, _)| self.flags & flag != 0) {
            let _ = write!(out, ";{code}");
        }
        let _ = match self.underline {
            Underline::None => Ok(()),
            Underline::Single => write!(out, ";4"),
            shape => write!(out, ";4:{}", shape as u8),
        };
        for (color, base) in [(self.foreground, 30), (self.background, 40)] {
            let _ = match color {
                Color::Default => Ok(()),
                Color::Indexed(n @ 0..8) => write!(out, ";{}", base + n),
                Color::Indexed(n @ 8..16) => write!(out, ";{}", base + 52 + n),
                Color::Indexed(n) => write!(out, ";{};5;{n}", base + 8),
                Color::Rgb(r, g, b) => write!(out, ";{};2;{r};{g};{b}", base + 8),
            };
        }
        // With colons, so that a terminal that lacks it skips the whole parameter.
        let _ = match self.underline_color {
            Color::Default => Ok(()),
            Color::Indexed(n) => write!(out, ";58:5:{n}"),
            Color::Rgb(r, g, b) => write!(out, ";58:2::{r}:{g}:{b}"),
        };
        out.push('m');
    }
}

impl Row {
    pub fn text(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    /// Appends the text with its styles, starting from and ending on the default pen.
    pub fn write_styled(&self, out: &mut String) {
        let plain = Style::default();
        let mut pen = &plain;
        for span in &self.0 {
            span.style.write_change(pen, out);
            out.push_str(&span.text);
            pen = &span.style;
        }
        plain.write_change(pen, out);
    }
}
