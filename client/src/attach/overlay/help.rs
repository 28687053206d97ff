//! The list of keys, made from the bindings in force.

use pterm_daemon::config::{ACTIONS, Action};
use pterm_proto::keys::Key;

use super::borders::draw_box;
use crate::attach::geometry::Rect;
use crate::attach::scroll;
use crate::attach::terminal::{Canvas, text_width};
use crate::attach::theme::Theme;

type Entry = (String, &'static str);

/// Families of actions that take one entry while their keys are these.
const FAMILIES: [(&str, &str, &str); 3] = [
    ("0 1 2 3 4 5 6 7 8 9", "0-9", "go to a session by number"),
    ("Left Right Up Down", "Arrows", "go to another pane"),
    ("C-Left C-Right C-Up C-Down", "C-Arrows", "move the border"),
];

const GAP: u16 = 2;

enum HelpRow<'a> {
    Heading(&'a str),
    /// One entry for each column.
    Entries(Vec<&'a Entry>),
}

/// Draws it from row `offset` on, or from as far down as is of use, and returns that offset.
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
    let all = || sections.iter().flat_map(|(_, entries)| entries);
    let key_width = all().map(|(keys, _)| text_width(keys)).max().unwrap_or(0) + 1;
    let entry_width = key_width + all().map(|(_, help)| text_width(help)).max().unwrap_or(0);
    let columns = if 2 * entry_width + GAP + 4 <= area.width { 2 } else { 1 };

    let mut rows = Vec::new();
    for (heading, entries) in &sections {
        if !rows.is_empty() {
            rows.push(HelpRow::Heading(""));
        }
        rows.push(HelpRow::Heading(heading));
        let depth = entries.len().div_ceil(columns.into());
        rows.extend(
            (0..depth).map(|row| HelpRow::Entries(entries.iter().skip(row).step_by(depth).collect())),
        );
    }

    let (width, height) = (columns * (entry_width + GAP) - GAP + 4, rows.len() as u16 + 2);
    let most = height.saturating_sub(area.height);
    let offset = offset.min(most);
    let hints = &[("↑↓", "more"), ("Esc", "close")][usize::from(most == 0)..];
    let inside = draw_box(canvas, area.centered(width, height), "Keys", hints, theme).inset(1, 0);
    for (y, row) in (0..inside.height).zip(rows.iter().skip(offset.into())) {
        let mut pen = canvas.pen(inside.row(y));
        match row {
            HelpRow::Heading(heading) => drop(pen.text(heading, &theme.strong)),
            HelpRow::Entries(entries) => {
                for (keys, help) in entries {
                    pen.column(keys, key_width, &theme.accent).column(
                        help,
                        entry_width - key_width + GAP,
                        &theme.plain,
                    );
                }
            }
        }
    }
    offset
}

fn entries(prefix: Key, bindings: &[(Key, Action)]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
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
        let is_family = |run: &[Entry]| run.iter().map(|(keys, _)| keys.as_str()).eq(members.split(' '));
        if let Some(at) = entries.windows(size).position(is_family) {
            entries.splice(at..at + size, [(keys.into(), help)]);
        }
    }
    entries.push((prefix.to_string(), "send it to the program"));
    entries
}
