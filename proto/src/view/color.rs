//! xterm's palette, and the way that terminals spell a colour.

pub type Rgb = [u8; 3];

/// The levels of each channel in the colour cube.
pub const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

const BASIC: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000,
    0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

/// An indexed colour as xterm has it by default.
pub fn standard(index: u8) -> Rgb {
    match index {
        0..16 => unpack(BASIC[usize::from(index)]),
        16..232 => [36, 6, 1].map(|step| CUBE[usize::from((index - 16) / step % 6)]),
        232.. => [8 + 10 * (index - 232); 3],
    }
}

/// Reads `rgb:R/G/B`, with one to four hex digits each, or `#RRGGBB`. Some terminals answer with `rgba:`.
pub fn parse(spec: &str) -> Option<Rgb> {
    if let Some(digits) = spec.strip_prefix('#').filter(|digits| digits.len() == 6) {
        return u32::from_str_radix(digits, 16).ok().map(unpack);
    }
    let mut levels = spec.strip_prefix("rgb:").or(spec.strip_prefix("rgba:"))?.split('/').map(|digits| {
        let most = *[0xf, 0xff, 0xfff, 0xffff].get(digits.len().checked_sub(1)?)?;
        Some(((u32::from_str_radix(digits, 16).ok()? * 255 + most / 2) / most) as u8)
    });
    Some([levels.next()??, levels.next()??, levels.next()??])
}

pub fn spell(rgb: Rgb) -> String {
    let [red, green, blue] = rgb.map(|level| u16::from(level) * 0x101);
    format!("rgb:{red:04x}/{green:04x}/{blue:04x}")
}

fn unpack(packed: u32) -> Rgb {
    let [_, rgb @ ..] = packed.to_be_bytes();
    rgb
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_colour_reads_as_that_colour() {
        for spec in
            ["#ff8800", "rgb:f/8/0", "rgb:ff/88/00", "rgba:ffff/8888/0000/ffff", &spell([255, 136, 0])]
        {
            assert_eq!(parse(spec), Some([255, 136, 0]), "{spec}");
        }
        for spec in ["red", "#ff88", "rgb:f/8", "rgb://", "rgb:fffff/0/0"] {
            assert_eq!(parse(spec), None, "{spec}");
        }
    }
}
