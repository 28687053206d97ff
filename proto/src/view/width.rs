//! How many columns text takes. The daemon and every viewer must count alike.

use unicode_width::UnicodeWidthChar;

/// The columns that `c` takes, whatever stands beside it. Controls take none.
#[inline]
pub fn char_width(c: char) -> u16 {
    match c.width() {
        Some(width @ 0..=2) => width as u16,
        // No cell holds three columns, so the one character that wide shows as a stand-in.
        Some(_) => 1,
        None => 0,
    }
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
