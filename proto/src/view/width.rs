//! How many columns text takes. The daemon and every viewer must count alike.

use unicode_width::UnicodeWidthChar;

use super::Style;

/// The columns that `c` takes, whatever stands beside it. Controls take none.
///
/// Shells and most programs place their cursor by glibc's `wcwidth`, so that counts wherever it and
/// `unicode-width` differ by design.
#[inline]
pub fn char_width(c: char) -> u16 {
    if matches!(c, ' '..='~') { 1 } else { width_from_tables(c) }
}

#[rustfmt::skip]
fn width_from_tables(c: char) -> u16 {
    match (c.width(), u32::from(c)) {
        // The soft hyphen, prefixed signs, and the spacing vowel signs of Indic scripts.
        (Some(0), 0xad | 0x605 | 0x70f | 0x890 | 0x891 | 0x8e2 | 0x9be | 0x9d7 | 0xb3e | 0xb57 | 0xbbe | 0xbd7
            | 0xcc0 | 0xcc2 | 0xcc7 | 0xcc8 | 0xcca | 0xccb | 0xcd5 | 0xcd6 | 0xd3e | 0xd4e | 0xd57 | 0xdcf
            | 0xddf | 0x1715 | 0x1734 | 0x1b35 | 0x1b3b | 0x1b3d | 0x1b43 | 0x1b44 | 0x1baa | 0x1bf2 | 0x1bf3
            | 0xa8fa | 0xa953 | 0xa9c0 | 0xffa0 | 0x111c0 | 0x111c2 | 0x111c3 | 0x11235 | 0x1133e | 0x1134d
            | 0x11357 | 0x114b0 | 0x114bd | 0x115af | 0x116b6 | 0x11930 | 0x1193d | 0x1193f | 0x11941
            | 0x11a84..=0x11a89 | 0x11d46 | 0x1d165 | 0x1d166 | 0x1d16d..=0x1d172) => 1,
        (Some(0), 0x302e | 0x302f | 0x3164 | 0x16ff0 | 0x16ff1) | (Some(1), 0x3248..=0x324f) => 2,
        (None, _) | (Some(1), 0x2d7f | 0xfff9..=0xfffb | 0x13430..=0x13438) => 0,
        (Some(3..), _) | (Some(2), 0x17a4) => 1,
        (Some(width), _) => width as u16,
    }
}

/// Cuts a span's text into what each cell holds, with the cell's width: a whole cluster, or a
/// character and the marks after it. A tab, and marks with no character before them, have width 0.
pub fn cells<'a>(mut text: &'a str, style: &Style) -> impl Iterator<Item = (&'a str, u16)> + use<'a> {
    let cluster_width = style.cluster_width();
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let starts_cell = |&(_, c): &(usize, char)| first == '\t' || c == '\t' || char_width(c) > 0;
        let next = text.char_indices().skip(1).find(starts_cell).filter(|_| cluster_width.is_none());
        let (cell, rest) = text.split_at(next.map_or(text.len(), |(at, _)| at));
        text = rest;
        Some((cell, cluster_width.unwrap_or_else(|| char_width(first))))
    })
}

/// Whether each byte of `text` is one cell.
#[inline]
pub fn is_plain_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

pub fn text_width(text: &str) -> u16 {
    text.chars().fold(0, |width, c| width.saturating_add(char_width(c)))
}

/// Whether terminals agree on how wide `c` is, as they do on alphabets, lines and blocks, and CJK.
///
/// After any other character a viewer places the cursor anew.
pub fn has_agreed_width(c: char) -> bool {
    matches!(c, '\0'..='\u{ac}' | '\u{ae}'..='\u{2ff}' | '\u{370}'..='\u{482}' | '\u{48a}'..='\u{52f}')
        || matches!(c, '\u{2010}'..='\u{2027}' | '\u{2500}'..='\u{259f}')
        || matches!(c, '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
        || matches!(c, '\u{ac00}'..='\u{d7a3}')
}

/// `text`, cut short with an ellipsis where it is wider than `width`.
pub fn shorten(text: &str, width: u16) -> String {
    if text_width(text) <= width {
        return text.into();
    }
    let mut used = 0;
    let kept = text.chars().take_while(|&c| {
        used += char_width(c);
        used < width
    });
    kept.chain((width > 0).then_some('…')).collect()
}
