//! Workspaces, windows and panes: from the command line, on the wire, and through failures.

mod commands;
mod lasting;
mod subscribers;

use serde_json::Value;

use crate::harness::Pterm;

/// Every window as `workspace:number`, with each pane as `session=COLSxROWS+LEFT+TOP`.
///
/// A star marks the current window of a workspace, and the active pane of a split window.
#[track_caller]
pub fn outline(pterm: &Pterm) -> Vec<String> {
    let items = |value: &Value| value.as_array().unwrap_or_else(|| panic!("{value}")).clone();
    let star = |is_marked: bool| if is_marked { "*" } else { "" };
    let mut lines = Vec::new();
    for workspace in items(&pterm.json(&["workspace", "ls"])) {
        for window in items(&workspace["windows"]) {
            let (index, panes) = (&window["index"], items(&window["panes"]));
            let mut line = format!("{}:{index}{}", workspace["name"], star(workspace["current"] == *index));
            for pane in &panes {
                let [session, cols, rows, left, top] =
                    ["session", "cols", "rows", "left", "top"].map(|key| &pane[key]);
                let active = star(panes.len() > 1 && pane["active"] == true);
                line += &format!(" {session}={cols}x{rows}+{left}+{top}{active}");
            }
            lines.push(line.replace('"', ""));
        }
    }
    lines
}

/// Runs each line as the arguments of one command, which must succeed.
#[track_caller]
fn run(pterm: &Pterm, lines: &[&str]) {
    for line in lines {
        let words = shlex::split(line).unwrap();
        pterm.ok(&Vec::from_iter(words.iter().map(String::as_str)));
    }
}

/// A session's size as `COLSxROWS`.
fn size(pterm: &Pterm, name: &str) -> String {
    let session = pterm.session(name);
    format!("{}x{}", session["cols"], session["rows"])
}
