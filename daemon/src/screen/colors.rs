//! The palette that programs can ask for and change.

use std::collections::BTreeMap;

use pterm_proto::view::{Color, Palette, Row};
use serde::{Deserialize, Serialize};

pub type Rgb = [u8; 3];

/// xterm's first sixteen colours.
const BASIC: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000,
    0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Colors {
    /// The colours of the last terminal that told them.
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
    pub fn recolor(&self, rows: &mut [Row]) {
        if self.changed.is_empty() {
            return;
        }
        for style in rows.iter_mut().flat_map(|row| &mut row.0).map(|span| &mut span.style) {
            for color in [&mut style.foreground, &mut style.background, &mut style.underline_color] {
                if let Color::Indexed(index) = color
                    && let Some(&[red, green, blue]) = self.changed.get(index)
                {
                    *color = Color::Rgb(red, green, blue);
                }
            }
        }
    }
}

fn standard(index: u8) -> Rgb {
    match index {
        0..16 => {
            let [_, rgb @ ..] = BASIC[usize::from(index)].to_be_bytes();
            rgb
        }
        16..232 => [36, 6, 1]
            .map(|unit| (index - 16) / unit % 6)
            .map(|step| if step == 0 { 0 } else { 55 + 40 * step }),
        232.. => [8 + 10 * (index - 232); 3],
    }
}

/// Reads `rgb:R/G/B`, with one to four hex digits each, or `#RRGGBB`.
pub fn parse(spec: &str) -> Option<Rgb> {
    if let Some(digits) = spec.strip_prefix('#').filter(|digits| digits.len() == 6) {
        let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        return Some(rgb);
    }
    let mut channels = spec.strip_prefix("rgb:")?.split('/').map(|digits| {
        let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4)?;
        Some((value * 255 / ((1 << (4 * digits.len())) - 1)) as u8)
    });
    Some([channels.next()??, channels.next()??, channels.next()??])
}

pub fn spec(rgb: Rgb) -> String {
    let [red, green, blue] = rgb.map(|channel| u16::from(channel) * 0x101);
    format!("rgb:{red:04x}/{green:04x}/{blue:04x}")
}
