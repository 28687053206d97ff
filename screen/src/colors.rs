//! The palette that programs can ask for and change.

use std::borrow::Cow;
use std::collections::BTreeMap;

use pterm_proto::view::color::{Rgb, standard};
use pterm_proto::view::{Color, Palette, Row};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Colors {
    /// The colours that a viewer's terminal reported last.
    pub viewer: Palette,
    /// The entries that the program changed.
    pub changed: BTreeMap<u8, Rgb>,
}

impl Colors {
    pub fn foreground(&self) -> Rgb {
        self.viewer.foreground.unwrap_or(standard(7))
    }

    pub fn background(&self) -> Rgb {
        self.viewer.background.unwrap_or(standard(0))
    }

    pub fn indexed(&self, index: u8) -> Rgb {
        let viewers = || self.viewer.indexed.iter().find(|entry| entry.0 == index).map(|entry| entry.1);
        self.changed.get(&index).copied().or_else(viewers).unwrap_or(standard(index))
    }

    pub fn is_light(&self) -> bool {
        let [red, green, blue] = self.background().map(u32::from);
        299 * red + 587 * green + 114 * blue > 128_000
    }

    /// Shows changed entries as true colour, which leaves the viewer's own palette alone.
    pub fn recolor<'a>(&self, row: &'a Row) -> Cow<'a, Row> {
        if self.changed.is_empty() {
            return Cow::Borrowed(row);
        }
        let mut row = row.clone();
        for style in row.0.iter_mut().map(|span| &mut span.style) {
            for color in [&mut style.foreground, &mut style.background, &mut style.underline_color] {
                if let Color::Indexed(index) = color
                    && let Some(&[red, green, blue]) = self.changed.get(index)
                {
                    *color = Color::Rgb(red, green, blue);
                }
            }
        }
        Cow::Owned(row)
    }
}
