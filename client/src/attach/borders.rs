//! The lines between panes, with the panes' titles, and boxes and tags.

use pterm_proto::overview::Overview;
use pterm_proto::view::{Style, shorten, text_width};
use pterm_proto::workspace::{self, TitleSide, Window};

use super::describe::{ending, sign, state};
use super::geometry::{Point, Rect};
use super::pane::PaneView;
use super::terminal::Canvas;
use super::theme::Theme;
use super::viewport::Viewport;

/// The glyph for each set of neighbours that are border too: up is 1, down 2, left 4 and right 8.
const JOINTS: [&str; 16] = ["│", "│", "│", "│", "─", "┘", "┐", "┤", "─", "└", "┌", "├", "─", "┴", "┬", "┼"];

/// Draws all of the area that no pane covers: borders inside the window, and dots outside it.
pub fn draw_borders(canvas: &mut Canvas, viewport: &Viewport, overview: &Overview, theme: &Theme) {
    let Some(window) = viewport.window() else { return };
    let (area, whole) = (
        viewport.area(),
        workspace::Area { left: 0, top: 0, cols: window.size.cols, rows: window.size.rows },
    );
    draw_dots(canvas, area, viewport.clip(whole), theme);

    let is_border =
        |x: u16, y: u16| whole.contains(x, y) && !window.visible_panes().any(|pane| pane.rect.contains(x, y));
    let active = window.active_pane().map(|pane| pane.rect).unwrap_or_default();
    for rect in window.visible_panes().map(|pane| pane.rect) {
        // Counting wraps at the left and top edges, to cells that lie outside the window.
        let (left, top) = (rect.left.wrapping_sub(1), rect.top.wrapping_sub(1));
        let sides = (rect.top..rect.bottom()).flat_map(|y| [(left, y), (rect.right(), y)]);
        let ends = (rect.left..=rect.right()).chain([left]).flat_map(|x| [(x, top), (x, rect.bottom())]);
        for (x, y) in sides.chain(ends).filter(|&(x, y)| is_border(x, y)) {
            let neighbours = [(x, y.wrapping_sub(1)), (x, y + 1), (x.wrapping_sub(1), y), (x + 1, y)];
            let joint: usize =
                (0..).zip(neighbours).map(|(bit, (x, y))| usize::from(is_border(x, y)) << bit).sum();
            let style = if is_lit(window, active, Point { x, y }) { &theme.accent } else { &theme.line };
            canvas
                .writer(viewport.clip(workspace::Area { left: x, top: y, cols: 1, rows: 1 }))
                .text(JOINTS[joint], style);
        }
    }
    for pane in window.visible_panes() {
        let top = match window.titles {
            Some(TitleSide::Top) => pane.rect.top.wrapping_sub(1),
            Some(TitleSide::Bottom) => pane.rect.bottom(),
            None => continue,
        };
        if let Some(session) = overview.session(pane.session).filter(|_| is_border(pane.rect.left, top)) {
            let (sign, style) = sign(session, theme);
            let name_style = if pane.id == window.active { &theme.heading } else { &theme.plain };
            let place = viewport.clip(workspace::Area { top, rows: 1, ..pane.rect }).inset(1, 0);
            let name = shorten(pane.title.as_ref().unwrap_or(&session.name), place.width.saturating_sub(2));
            let (mut writer, state) = (canvas.writer(place), format!("{sign} {} ", state(session)));
            if writer.text(&format!(" {name} "), name_style).room() >= text_width(&state) {
                writer.text(&state, style);
            }
        }
    }
}

/// Whether a border cell marks the active pane.
fn is_lit(window: &Window, active: workspace::Area, Point { x, y }: Point) -> bool {
    match &window.panes[..] {
        // The one line touches both panes, so each lights its own half, as in tmux.
        [first, second] if window.titles.is_none() => {
            let in_first_half = if first.rect.top == second.rect.top {
                y < window.size.rows / 2
            } else {
                x < window.size.cols / 2
            };
            in_first_half == (first.id == window.active)
        }
        _ => {
            (active.left..active.right() + 2).contains(&(x + 1))
                && (active.top..active.bottom() + 2).contains(&(y + 1))
        }
    }
}

/// Fills `area` with dots, but for `used` at its top left.
pub fn draw_dots(canvas: &mut Canvas, area: Rect, used: Rect, theme: &Theme) {
    for y in 0..area.height {
        let outside = area.row(y).slice(false, if y < used.height { used.width } else { 0 }, u16::MAX);
        canvas.writer(outside).text(&"·".repeat(outside.width.into()), &theme.line);
    }
}

/// Says how a pane's program ended, where that hides no text: below its output, else in a border.
pub fn draw_ending(
    canvas: &mut Canvas,
    pane: &PaneView,
    viewport: &Viewport,
    overview: &Overview,
    theme: &Theme,
) -> Option<()> {
    let session =
        overview.session(pane.session).filter(|it| it.state.is_finished() && pane.scroll().is_none())?;
    let (rect, area) = (pane.rect(), viewport.area());
    let is_untitled = viewport.window().is_some_and(|window| window.titles.is_none());
    let y = match pane.used_rows() {
        used if used < rect.height => rect.y + used,
        _ if is_untitled && rect.bottom() < area.bottom() => rect.bottom(),
        _ if is_untitled && rect.y > area.y => rect.y - 1,
        _ => return None,
    };
    let style = theme.badge(if session.failed { &theme.failure } else { &theme.muted });
    canvas.writer(Rect { y, ..rect }).text(&format!(" {} ", ending(session)), &style);
    Some(())
}

/// Writes `text` into the top right corner of `rect`.
pub fn draw_tag(canvas: &mut Canvas, rect: Rect, text: &str, style: &Style) {
    let corner = rect.slice(false, rect.width.saturating_sub(text_width(text) + 2), u16::MAX);
    canvas.writer(corner).text(&format!(" {text} "), style);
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
            .writer(rect.row(y))
            .text(left, &theme.line)
            .text(&between.repeat(inner), between_style)
            .text(right, &theme.line);
    }
    if !title.is_empty() {
        canvas.writer(rect.row(0).inset(2, 0)).text(&format!(" {title} "), &theme.strong);
    }
    let mut writer = canvas.writer(rect.row(last).inset(2, 0));
    for (keys, does) in hints {
        writer.text(&format!(" {keys} "), &theme.strong).text(&format!("{does} "), &theme.muted);
    }
    rect.inset(1, 1)
}
