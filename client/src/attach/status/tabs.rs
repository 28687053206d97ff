//! The left side of the status line: the host, the workspace, and a tab for each of its windows.

use pterm_proto::intent::Target;
use pterm_proto::view::{Style, shorten};
use pterm_proto::workspace::Window;

use super::{Label, StatusLine, width};
use crate::attach::describe::{name_of, need_sign};

const MAX_NAME_WIDTH: u16 = 32;
/// The widths that names are cut to, one after another, until the tabs fit.
const NAME_WIDTHS: [u16; 4] = [MAX_NAME_WIDTH, 16, 11, 8];
/// The width of the two marks for tabs that do not fit, such as ` ‹3` and `12› `.
const OVERFLOW_WIDTH: u16 = 8;

pub fn labels(status: &StatusLine<'_>, available: u16) -> Vec<Label> {
    let (overview, theme) = (status.overview, status.theme);
    let mut labels = Vec::from_iter(
        status.host.map(|host| status.label(format!(" {}:", shorten(host, 16)), &theme.busy, None)),
    );
    let Some(shown) = status.window else {
        labels.push(Label {
            text: format!(" {} ", name_of(overview, status.focus)),
            style: status.badge.clone(),
            leads_to: None,
        });
        return labels;
    };
    let workspace = overview.workspace(shown.workspace).map_or("", |workspace| &workspace.name);
    if !workspace.is_empty() {
        let gap = if labels.is_empty() { " " } else { "" };
        labels.push(status.label(
            format!("{gap}{} ", shorten(workspace, (available / 4).max(8))),
            &theme.heading,
            None,
        ));
    }
    let (windows, available) =
        (overview.windows_of(shown.workspace), available.saturating_sub(width(&labels)));
    let mut tabs: Vec<Vec<Label>> = Vec::new();
    // Names such as `shop-edit` and `shop-tests` differ only at their end, so the workspace's part goes first.
    let shorter = NAME_WIDTHS.map(|name_width| (workspace, name_width));
    for (prefix, name_width) in [("", MAX_NAME_WIDTH)].into_iter().chain(shorter) {
        let name = |window| shorten(without_prefix(overview.window_name(window), prefix), name_width);
        tabs =
            windows.iter().map(|window| tab(status, window, name(window), window.id == shown.id)).collect();
        if width(&tabs.concat()) <= available {
            return [labels, tabs.concat()].concat();
        }
    }

    // The tabs are cut into fixed pages, so that they stay in place while the person moves within one.
    let current = windows.iter().position(|window| window.id == shown.id).unwrap_or(0);
    let (mut start, mut end, mut used) = (0, 0, 0);
    for (index, tab) in tabs.iter().enumerate() {
        if index > start && used + width(tab) + OVERFLOW_WIDTH > available {
            if index > current {
                break;
            }
            (start, used) = (index, 0);
        }
        (end, used) = (index + 1, used + width(tab));
    }
    let mark = |text, window: &Window| status.label(text, &theme.muted, Some(Target::Window(window.id)));
    labels.extend(windows[..start].last().map(|before| mark(format!("‹{start} "), before)));
    labels.extend(tabs[start..end].concat());
    labels.extend(windows.get(end).map(|after| mark(format!(" {}› ", windows.len() - end), after)));
    labels
}

/// The rest of a name after `prefix` and a separator, if that begins with a letter. A number alone would
/// read as the window's.
fn without_prefix<'a>(name: &'a str, prefix: &str) -> &'a str {
    let rest = name.strip_prefix(prefix).filter(|_| !prefix.is_empty());
    let rest = rest.and_then(|rest| rest.strip_prefix(['-', '_', '.', ' ']));
    rest.filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(name)
}

/// A tab ends with a blank cell, which takes the sign of a need in its window.
fn tab(status: &StatusLine<'_>, window: &Window, name: String, is_current: bool) -> Vec<Label> {
    let (overview, theme) = (status.overview, status.theme);
    if is_current {
        return vec![Label {
            text: format!(" {} {name} ", window.index),
            style: status.badge.clone(),
            leads_to: None,
        }];
    }
    let needs =
        window.panes.iter().filter_map(|pane| Some(overview.session(pane.session)?.need.as_ref()?.kind));
    let (sign, style) = needs.min().map_or((" ", &theme.plain), |kind| need_sign(kind, theme));
    let label = |text: String, style: &Style| status.label(text, style, Some(Target::Window(window.id)));
    vec![label(format!(" {} ", window.index), &theme.muted), label(name + sign, style)]
}
