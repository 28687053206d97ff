//! The list of keys, made from the bindings in force.

use pterm_config::{ACTIONS, Action};
use pterm_proto::keys::Key;
use pterm_proto::view::text_width;

use super::borders::draw_box;
use crate::attach::geometry::Rect;
use crate::attach::scroll;
use crate::attach::terminal::Canvas;
use crate::attach::theme::Theme;

type HelpEntry = (String, &'static str);

/// Families of actions that take one entry while their keys are these.
const FAMILIES: [(&str, &str, &str); 3] = [
    ("0 1 2 3 4 5 6 7 8 9", "0-9", "go to a session by number"),
    ("Left Right Up Down", "Arrows", "go to another pane"),
    ("C-Left C-Right C-Up C-Down", "C-Arrows", "move the border"),
];

enum HelpRow<'a> {
    Heading(&'a str),
    /// One entry for each column.
    Entries(Vec<&'a HelpEntry>),
}

/// Draws the list from row `offset` on, or from as far down as is of use, and returns that offset.
pub fn draw_help(
    canvas: &mut Canvas,
    area: Rect,
    prefix: Key,
    bindings: &[(Key, Action)],
    offset: u16,
    theme: &Theme,
) -> u16 {
    let sections = [
        (format!("After {prefix}"), entries(prefix, bindings)),
        ("In scroll mode".into(), scroll::help().collect()),
    ];
    let lay_out = |count: usize| {
        let mut rows = Vec::new();
        for (heading, entries) in &sections {
            if !rows.is_empty() {
                rows.push(HelpRow::Heading(""));
            }
            rows.push(HelpRow::Heading(heading));
            let depth = entries.len().div_ceil(count);
            rows.extend(
                (0..depth).map(|row| HelpRow::Entries(entries.iter().skip(row).step_by(depth).collect())),
            );
        }
        let columns: Vec<(u16, u16)> = (0..count).map(|column| widths(&rows, column)).collect();
        let width = columns.iter().map(|(keys, help)| keys + 1 + help + 1).sum::<u16>() + 3;
        (rows, columns, width)
    };
    let (rows, columns, tight) =
        Some(lay_out(2)).filter(|(.., width)| *width <= area.width).unwrap_or_else(|| lay_out(1));
    // Where there is room, the columns stand further apart.
    let gap = if tight + 8 <= area.width { 2 } else { 1 };
    let width = tight + (gap - 1) * (3 * columns.len() as u16 - 2);
    let height = rows.len() as u16 + 2;
    let most = height.saturating_sub(area.height);
    let offset = offset.min(most);
    let hints = &[("↑↓", "more"), ("Esc", "close")][usize::from(most == 0)..];
    canvas.fade(area, &theme.line);
    let inside = draw_box(canvas, area.centered(width, height), "Keys", hints, theme).inset(1, 0);
    for (y, row) in (0..inside.height).zip(rows.iter().skip(offset.into())) {
        let mut pen = canvas.pen(inside.row(y));
        match row {
            HelpRow::Heading(heading) => drop(pen.text(heading, &theme.strong)),
            HelpRow::Entries(entries) => {
                for ((keys, help), (keys_width, help_width)) in entries.iter().zip(&columns) {
                    pen.column(keys, keys_width + gap, &theme.accent).column(
                        help,
                        help_width + 2 * gap - 1,
                        &theme.plain,
                    );
                }
            }
        }
    }
    offset
}

/// The width of a column's keys, and of its texts.
fn widths(rows: &[HelpRow<'_>], column: usize) -> (u16, u16) {
    let entries = rows.iter().filter_map(|row| match row {
        HelpRow::Entries(entries) => entries.get(column),
        HelpRow::Heading(_) => None,
    });
    entries
        .fold((0, 0), |widths, (keys, help)| (text_width(keys).max(widths.0), text_width(help).max(widths.1)))
}

fn entries(prefix: Key, bindings: &[(Key, Action)]) -> Vec<HelpEntry> {
    let mut entries: Vec<HelpEntry> = Vec::new();
    for info in ACTIONS {
        let keys =
            bindings.iter().filter(|(_, action)| *action == info.action).map(|(key, _)| key.to_string());
        let keys = keys.collect::<Vec<_>>().join(" ");
        if !keys.is_empty() {
            entries.push((keys, info.help));
        }
    }
    for (members, keys, help) in FAMILIES {
        let size = members.split(' ').count();
        let is_family = |run: &[HelpEntry]| run.iter().map(|(keys, _)| keys.as_str()).eq(members.split(' '));
        if let Some(at) = entries.windows(size).position(is_family) {
            entries.splice(at..at + size, [(keys.into(), help)]);
        }
    }
    entries.push((prefix.to_string(), "send it to the program"));
    entries
}
