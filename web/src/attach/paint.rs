//! Frames as the escape sequences that draw them.

use pterm_paint::geometry::Point;
use pterm_paint::{Canvas, Painter, TerminalState};
use pterm_proto::view::{Frame, Modes};

/// Draws the frames of one socket, whose terminal starts with the default modes.
#[derive(Default)]
pub struct FramePainter {
    canvas: Canvas,
    painter: Painter,
}

impl FramePainter {
    pub fn paint(&mut self, frame: &Frame) -> String {
        if frame.whole {
            self.canvas = Canvas::new(frame.size);
            self.painter.forget();
        }
        for (index, row) in &frame.rows {
            self.canvas.draw_row(self.canvas.area().row(*index), row, 0);
        }
        self.canvas.clear_wraps();
        for &(index, wrap) in &frame.wraps {
            self.canvas.set_wrap(self.canvas.area().row(index), wrap);
        }
        let modes = if frame.finished { Modes::default().cursor_hidden(true) } else { frame.modes };
        let cursor = Point { x: frame.cursor.col, y: frame.cursor.row };
        self.painter.paint(&mut self.canvas, &TerminalState { cursor, modes, title: String::new() }).into()
    }
}

#[cfg(test)]
mod tests {
    use pterm_proto::Size;
    use pterm_proto::view::{Row, Span, Style};

    use super::*;

    #[test]
    fn text_after_a_character_of_disputed_width_is_placed_by_column() {
        let row = Row(vec![Span { text: "é│❤\u{fe0f}X漢😀Y".into(), style: Style::default() }]);
        let frame = Frame::default().whole(true).size(Size { cols: 20, rows: 4 }).rows(vec![(2, row)]);
        let painted = FramePainter::default().paint(&frame);
        assert!(painted.contains("é│❤\u{fe0f}\x1b[3;4HX漢😀\x1b[3;9HY\x1b[1;1H"), "{painted:?}");
    }

    #[test]
    fn a_finished_program_gives_the_mouse_back() {
        let mut painter = FramePainter::default();
        let frame = Frame::default().modes(Modes::default().mouse(pterm_proto::view::Mouse::Drag));
        assert!(painter.paint(&frame).contains("\x1b[?1002h"));
        assert!(painter.paint(&frame.finished(true)).contains("\x1b[?1002l"));
    }
}
