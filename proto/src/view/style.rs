//! Styled text, and the escape sequences that draw it.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// A screen row or a line of history. Blanks of the default style at a row's end are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row(pub Vec<Span>);

/// Text of one style, with no control characters but history's tabs.
///
/// Each code point is as wide as [`char_width`](super::char_width) says, unless the style marks the
/// span as one [cluster](Style::cluster_width).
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
    /// These two are no attributes: they mark a span that is one grapheme cluster, and give its width.
    const NARROW_CLUSTER: u16 = 1 << 8;
    const WIDE_CLUSTER: u16 = 1 << 9;
    const CLUSTER: u16 = Self::NARROW_CLUSTER | Self::WIDE_CLUSTER;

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

    /// The columns that the whole span takes, if it is one grapheme cluster (mode 2027) whose width
    /// is not the sum of its code points'. Such a span is never joined to its neighbours.
    pub fn cluster_width(&self) -> Option<u16> {
        Some((self.flags & Self::CLUSTER) / Self::NARROW_CLUSTER).filter(|width| matches!(width, 1 | 2))
    }

    /// This style for a span that is one cluster of 1 or 2 columns.
    pub fn for_cluster(&self, width: u16) -> Self {
        Self { flags: self.flags & !Self::CLUSTER | (width * Self::NARROW_CLUSTER), ..self.clone() }
    }

    /// This style for ordinary text.
    pub fn for_text(&self) -> Self {
        self.for_cluster(0)
    }

    /// Appends the sequences that change a terminal's pen from `from` to this style.
    pub fn write_change(&self, from: &Self, out: &mut String) {
        let look =
            |s: &Self| (s.foreground, s.background, s.flags & !Self::CLUSTER, s.underline, s.underline_color);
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
            match color {
                Color::Default => {}
                Color::Indexed(n @ 0..8) => push_parameters(&[base + n], out),
                Color::Indexed(n @ 8..16) => push_parameters(&[base + 52 + n], out),
                Color::Indexed(n) => push_parameters(&[base + 8, 5, n], out),
                Color::Rgb(r, g, b) => push_parameters(&[base + 8, 2, r, g, b], out),
            }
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

/// Spells the digits itself: `write!` is most of the cost of a screen in true colour.
fn push_parameters(parameters: &[u8], out: &mut String) {
    for &number in parameters {
        out.push(';');
        let units = [100, 10, 1].into_iter().filter(|unit| number >= *unit || *unit == 1);
        out.extend(units.map(|unit| char::from(b'0' + number / unit % 10)));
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
