//! A key's echo as the few bytes that draw it, for a writer that shares the terminal with a painter.

use std::fmt::Write;

use pterm_proto::view::{Row, Style, cells, has_agreed_width};

use crate::color::ColorDepth;
use crate::geometry::{Point, Rect};

/// The bytes that turn `before` into `after` in the top row of `area`, and put the terminal's cursor at
/// `cursor`. They presume only the default pen, which every painter leaves behind. Where the row wraps is
/// for a painter to say afterwards.
///
/// Returns `None` for a glyph of disputed width, which takes a [`Painter`](crate::Painter).
pub fn paint_echo(before: &Row, after: &Row, area: Rect, cursor: Point, depth: ColorDepth) -> Option<String> {
    let (mut old, mut new) = (styled_cells(before).peekable(), styled_cells(after).peekable());
    let mut start = 0;
    while let Some(same) = new.next_if(|cell| old.peek() == Some(cell)) {
        old.next();
        start += same.1;
    }
    let is_agreed = |text: &str| text.chars().count() == 1 && text.chars().all(has_agreed_width);
    let old_end = old.try_fold(start, |end, (text, width, _)| is_agreed(text).then_some(end + width))?;

    let (mut out, mut pen, mut end) = (String::with_capacity(64), Style::default(), start);
    let _ = write!(out, "\x1b[{};{}H", area.y + 1, area.x + start + 1);
    for (text, width, style) in new {
        if !is_agreed(text) || text.contains(char::is_control) {
            return None;
        }
        let style = depth.fit(style);
        style.write_change(&pen, &mut out);
        out.push_str(text);
        (pen, end) = (style, end + width);
    }
    Style::default().write_change(&pen, &mut out);
    out.extend((end..old_end).map(|_| ' '));
    let end = Some(end.max(old_end)).filter(|end| *end <= area.width)?;
    if cursor != (Point { x: area.x + end, y: area.y }) {
        let _ = write!(out, "\x1b[{};{}H", cursor.y + 1, cursor.x + 1);
    }
    Some(out)
}

fn styled_cells(row: &Row) -> impl Iterator<Item = (&str, u16, &Style)> {
    row.0
        .iter()
        .flat_map(|span| cells(&span.text, &span.style).map(|(text, width)| (text, width, &span.style)))
}
