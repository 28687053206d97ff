//! What SGR and OSC 8 do to a pen.

use pterm_proto::view::{Color, Style, Underline};

use super::parser::number;

/// The longest address of a link, as in other terminals. A longer one leaves its text plain.
const MAX_LINK: usize = 2083;

const UNDERLINES: [Underline; 6] = {
    use Underline::*;
    [None, Single, Double, Curly, Dotted, Dashed]
};

/// Applies the parameters of `ESC [ … m`.
pub fn apply(params: &[u8], pen: &mut Style) {
    let mut params = params.split(|byte| *byte == b';');
    while let Some(param) = params.next() {
        let details = || param.iter().position(|byte| *byte == b':').map(|colon| &param[colon + 1..]);
        match number(param) {
            0 => *pen = Style { link: pen.link.take(), ..Style::default() },
            4 => {
                pen.underline =
                    *UNDERLINES.get(details().map_or(1, number) as usize).unwrap_or(&UNDERLINES[1])
            }
            6 => pen.flags |= Style::BLINK,
            21 => pen.underline = Underline::Double,
            22 => pen.flags &= !(Style::BOLD | Style::DIM),
            23 => pen.flags &= !Style::ITALIC,
            24 => pen.underline = Underline::None,
            25 => pen.flags &= !Style::BLINK,
            27 => pen.flags &= !Style::INVERSE,
            28 => pen.flags &= !Style::HIDDEN,
            29 => pen.flags &= !Style::STRIKE,
            55 => pen.flags &= !Style::OVERLINE,
            code @ 30..=37 => pen.foreground = Color::Indexed(code as u8 - 30),
            code @ 40..=47 => pen.background = Color::Indexed(code as u8 - 40),
            code @ 90..=97 => pen.foreground = Color::Indexed(code as u8 - 82),
            code @ 100..=107 => pen.background = Color::Indexed(code as u8 - 92),
            39 => pen.foreground = Color::Default,
            49 => pen.background = Color::Default,
            59 => pen.underline_color = Color::Default,
            code @ (38 | 48 | 58) => {
                let target = match code {
                    38 => &mut pen.foreground,
                    48 => &mut pen.background,
                    _ => &mut pen.underline_color,
                };
                *target = details().map_or_else(|| color(&mut params), color_with_colons).unwrap_or(*target);
            }
            code => {
                let flag = Style::FLAGS.iter().find(|(_, sets)| u16::from(*sets) == code);
                pen.flags |= flag.map_or(0, |(flag, _)| *flag);
            }
        }
    }
}

/// `5;INDEX` or `2;R;G;B`.
fn color<'a>(params: impl Iterator<Item = &'a [u8]>) -> Option<Color> {
    let mut values = params.map(|param| u8::try_from(number(param)).ok());
    match values.next()?? {
        5 => Some(Color::Indexed(values.next()??)),
        2 => {
            // All three are taken even after a bad one, or the rest would be read as attributes.
            let [red, green, blue] = [(); 3].map(|()| values.next().flatten());
            Some(Color::Rgb(red?, green?, blue?))
        }
        _ => None,
    }
}

/// This form may name a colour space before red, green and blue.
fn color_with_colons(details: &[u8]) -> Option<Color> {
    let parts = || details.split(|byte| *byte == b':');
    let has_space = parts().count() > 4;
    color(parts().enumerate().filter(|(index, _)| !(has_space && *index == 1)).map(|(_, part)| part))
}

/// Applies what follows `OSC 8 ;`, which is `PARAMETERS ; ADDRESS`.
pub fn apply_link(body: &str, pen: &mut Style) {
    let address = body.split_once(';').map_or("", |(_, address)| address);
    let is_sound = (1..=MAX_LINK).contains(&address.len()) && !address.contains(char::is_control);
    pen.link = is_sound.then(|| address.into());
}
