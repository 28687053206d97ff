//! The list of keys, made from the bindings in force.

use pterm_config::{ACTIONS, KeyCommand};
use pterm_proto::keys::Key;
use pterm_proto::overview::Overview;
use pterm_proto::view::{shorten, text_width};

use super::pager::ScrollBox;
use super::{Overlay, Reaction, Surface};
use crate::attach::geometry::Point;
use crate::attach::input::MouseReport;
use crate::attach::scroll;
use crate::attach::settings::Keymap;

/// Some keys, and what they do.
type HelpEntry = (String, String);

/// Families of actions that take one entry while their keys are these.
const FAMILIES: [(&str, &str, &str); 9] = [
    ("n p l", "n p l", "next, previous, last window"),
    ("0 1 2 3 4 5 6 7 8 9", "0-9", "go to a window by number"),
    (", . &", ", . &", "rename, move, kill window"),
    (") ( L", ") ( L", "next, prev, last workspace"),
    ("% \"", "% \"", "split to the right, below"),
    ("Left Right Up Down", "Arrows", "go to another pane"),
    ("o ;", "o ;", "next, last pane"),
    ("C-Left C-Right C-Up C-Down", "C-Arrows", "move the border"),
    ("{ }", "{ }", "swap with previous, next"),
];
/// How much of a bound command line is shown: as much as leaves room for two columns in 80.
const MAX_LINE_WIDTH: u16 = 27;

pub struct Help {
    sections: Vec<(String, Vec<HelpEntry>)>,
    frame: ScrollBox,
}

enum HelpRow<'a> {
    Heading(&'a str),
    /// One entry for each column.
    Entries(Vec<&'a HelpEntry>),
}

impl Help {
    pub fn new(keymap: &Keymap) -> Self {
        let prefixed = keymap.prefixes.first().map(|prefix| {
            let literal = (prefix.to_string(), "send it to the program".into());
            (format!("After {prefix}"), [entries(keymap, false), vec![literal]].concat())
        });
        let root = ("Without the prefix".into(), entries(keymap, true));
        let scroll =
            ("In scroll mode".into(), scroll::help().map(|(keys, help)| (keys, help.into())).collect());
        let sections =
            prefixed.into_iter().chain([root, scroll]).filter(|(_, entries)| !entries.is_empty()).collect();
        Self { sections, frame: ScrollBox::default() }
    }

    /// The rows for `count` columns, the widths of each column's keys and texts, and the least width.
    fn lay_out(&self, count: usize) -> (Vec<HelpRow<'_>>, Vec<(u16, u16)>, u16) {
        let mut rows = Vec::new();
        for (heading, entries) in &self.sections {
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
    }
}

impl Overlay for Help {
    fn press(&mut self, key: Key, _: &Overview) -> Reaction {
        self.frame.press(key)
    }

    fn point(&mut self, report: MouseReport, _: &Overview) -> Reaction {
        self.frame.point(report)
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        let (area, theme) = (surface.area, surface.theme);
        let (rows, columns, tight) = Some(self.lay_out(2))
            .filter(|(.., width)| *width <= area.width)
            .unwrap_or_else(|| self.lay_out(1));
        // Where there is room, the columns stand further apart.
        let gap = if tight + 8 <= area.width { 2 } else { 1 };
        let width = tight + (gap - 1) * (3 * columns.len() as u16 - 2);
        for (place, row) in self.frame.draw(surface, "Keys", width, &rows) {
            let mut writer = surface.canvas.writer(place);
            match row {
                HelpRow::Heading(heading) => drop(writer.text(heading, &theme.strong)),
                HelpRow::Entries(entries) => {
                    for ((keys, help), (keys_width, help_width)) in entries.iter().zip(&columns) {
                        writer.column(keys, keys_width + gap, &theme.accent);
                        writer.column(help, help_width + 2 * gap - 1, &theme.plain);
                    }
                }
            }
        }
        None
    }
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

fn entries(keymap: &Keymap, root: bool) -> Vec<HelpEntry> {
    let bindings = || keymap.bindings.iter().filter(|binding| binding.root == root);
    let mut entries: Vec<HelpEntry> = Vec::new();
    for info in ACTIONS {
        let keys =
            bindings().filter(|it| it.run == KeyCommand::Action(info.action)).map(|it| it.key.to_string());
        entries.extend(keys.reduce(|all, key| all + " " + &key).map(|keys| (keys, info.help.into())));
    }
    for (members, keys, help) in FAMILIES.into_iter().filter(|_| !root) {
        let size = members.split(' ').count();
        let is_family = |run: &[HelpEntry]| run.iter().map(|(keys, _)| keys.as_str()).eq(members.split(' '));
        if let Some(at) = entries.windows(size).position(is_family) {
            entries.splice(at..at + size, [(keys.into(), help.into())]);
        }
    }
    let lines = bindings().filter_map(|binding| match &binding.run {
        KeyCommand::Action(_) => None,
        KeyCommand::Exec(line) | KeyCommand::Command(line) => {
            Some((binding.key.to_string(), shorten(line, MAX_LINE_WIDTH)))
        }
    });
    entries.into_iter().chain(lines).collect()
}
