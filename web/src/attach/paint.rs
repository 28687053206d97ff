//! Frames as the escape sequences that draw them.

use std::fmt::Write;

use pterm_proto::view::{Frame, Modes, Row, Style, char_width, has_agreed_width};

/// Draws the frames of one socket, whose terminal starts with the default modes.
#[derive(Default)]
pub struct Painter {
    modes: Modes,
}

impl Painter {
    pub fn paint(&mut self, frame: &Frame) -> String {
        // Without autowrap, no disagreement over a character's width can scroll the screen.
        let mut out = String::from(if frame.whole { "\x1b[?7l\x1b[0m\x1b[2J" } else { "" });
        for (index, row) in &frame.rows {
            let _ = write!(out, "\x1b[{}H\x1b[2K", u32::from(*index) + 1);
            paint_row(row, &mut out);
        }
        let modes = if frame.finished { Modes::default().cursor_hidden(true) } else { frame.modes };
        modes.write_change(&self.modes, &mut out);
        self.modes = modes;
        let _ = write!(out, "\x1b[{};{}H", u32::from(frame.cursor.row) + 1, u32::from(frame.cursor.col) + 1);
        out
    }
}

fn paint_row(row: &Row, out: &mut String) {
    let plain = Style::default();
    let mut pen = &plain;
    let mut column: u16 = 0;
    // Terminals differ on the width of emoji and new characters, so the cursor is placed anew after them.
    let mut adrift = false;
    for span in &row.0 {
        span.style.write_change(pen, out);
        pen = &span.style;
        for c in span.text.chars() {
            let width = char_width(c);
            if width > 0 && std::mem::take(&mut adrift) {
                let _ = write!(out, "\x1b[{}G", u32::from(column) + 1);
            }
            out.push(c);
            column = column.saturating_add(width);
            adrift |= !has_agreed_width(c);
        }
    }
    plain.write_change(pen, out);
}

#[cfg(test)]
mod tests {
    use pterm_proto::view::Span;

    use super::*;

    #[test]
    fn text_after_a_character_of_disputed_width_is_placed_by_column() {
        let row = Row(vec![Span { text: "é│❤\u{fe0f}X漢😀Y".into(), style: Style::default() }]);
        let painted = Painter::default().paint(&Frame::default().rows(vec![(2, row)]));
        assert_eq!(painted, "\x1b[3H\x1b[2Ké│❤\u{fe0f}\x1b[4GX漢😀\x1b[9GY\x1b[1;1H");
    }

    #[test]
    fn a_finished_program_gives_the_mouse_back() {
        let mut painter = Painter::default();
        let frame = Frame::default().modes(Modes::default().mouse(pterm_proto::view::Mouse::Drag));
        assert!(painter.paint(&frame).contains("\x1b[?1002h"));
        assert!(painter.paint(&frame.finished(true)).contains("\x1b[?1002l"));
    }
}
