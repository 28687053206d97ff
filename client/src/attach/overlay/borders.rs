//! The lines between panes, boxes and tags.

use pterm_proto::view::{Style, text_width};

use crate::attach::geometry::{Point, Rect};
use crate::attach::terminal::Canvas;
use crate::attach::theme::Theme;
use crate::attach::tiling::Tiling;

/// Draws the dividers, in the accent colour around `focus`.
pub fn draw_dividers(canvas: &mut Canvas, tiling: &Tiling, focus: Rect, theme: &Theme) {
    let is_line = |x: Option<u16>, y: Option<u16>| {
        x.zip(y).is_some_and(|(x, y)| tiling.divider_at(Point { x, y }).is_some())
    };
    for divider in &tiling.dividers {
        let line = divider.line;
        for (x, y) in (line.y..line.bottom()).flat_map(|y| (line.x..line.right()).map(move |x| (x, y))) {
            let (glyphs, before, after) = match divider.below {
                true => {
                    (["─", "┬", "┴", "┼"], is_line(Some(x), y.checked_sub(1)), is_line(Some(x), Some(y + 1)))
                }
                false => {
                    (["│", "├", "┤", "┼"], is_line(x.checked_sub(1), Some(y)), is_line(Some(x + 1), Some(y)))
                }
            };
            let mut is_lit = (focus.x..focus.right() + 2).contains(&(x + 1))
                && (focus.y..focus.bottom() + 2).contains(&(y + 1));
            if tiling.panes.len() == 2 {
                // The one line touches both panes, so each lights its own half, as in tmux.
                let in_first_half =
                    if divider.below { x < line.x + line.width / 2 } else { y < line.y + line.height / 2 };
                is_lit = in_first_half == (tiling.panes[0].1 == focus);
            }
            let glyph = glyphs[2 * usize::from(before) + usize::from(after)];
            canvas
                .pen(Rect { x, y, width: 1, height: 1 })
                .text(glyph, if is_lit { &theme.accent } else { &theme.line });
        }
    }
}

/// Writes `text` into the top right corner of `rect`.
pub fn draw_tag(canvas: &mut Canvas, rect: Rect, text: &str, style: &Style) {
    let corner = rect.slice(false, rect.width.saturating_sub(text_width(text) + 2), u16::MAX);
    canvas.pen(corner).text(&format!(" {text} "), style);
}

/// Clears `rect` and draws a box on its edge, with hints in the bottom line. Returns the inside.
pub fn draw_box(canvas: &mut Canvas, rect: Rect, title: &str, hints: &[(&str, &str)], theme: &Theme) -> Rect {
    canvas.fill(rect, &theme.plain);
    let inner = usize::from(rect.width.saturating_sub(2));
    let last = rect.height.saturating_sub(1);
    for y in 0..rect.height {
        let (left, between, right) = match y {
            0 => ("╭", "─", "╮"),
            _ if y == last => ("╰", "─", "╯"),
            _ => ("│", " ", "│"),
        };
        let between_style = if between == " " { &theme.plain } else { &theme.line };
        canvas
            .pen(rect.row(y))
            .text(left, &theme.line)
            .text(&between.repeat(inner), between_style)
            .text(right, &theme.line);
    }
    canvas.pen(rect.row(0).inset(2, 0)).text(&format!(" {title} "), &theme.strong);
    let mut pen = canvas.pen(rect.row(last).inset(2, 0));
    for (keys, does) in hints {
        pen.text(&format!(" {keys} "), &theme.strong).text(&format!("{does} "), &theme.muted);
    }
    rect.inset(1, 1)
}
