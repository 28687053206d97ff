//! Switching windows and splitting one, by their keys, with 10 workspaces of 10 windows.

use std::fs;
use std::time::Duration;

use crate::subject::{DONE, Kind, Subject};
use crate::{Sample, quantile, time};

const COUNT: u32 = 10;

/// Each window shows text of its own, and last a glyph, so that no redraw can pass for its arrival.
fn glyph(window: u32) -> char {
    char::from_u32(0x100 + window).expect("a letter")
}

fn fill(subject: &Subject) {
    for (workspace, window) in
        (0..COUNT).flat_map(|workspace| (0..COUNT).map(move |window| (workspace, window)))
    {
        let (name, session) = (format!("w{workspace}"), format!("s{workspace}-{window}"));
        let script = format!("seq -f %079g 30 | tr 0 {window}; echo {}; exec sleep 3600", glyph(window));
        let command: &[&str] = match (subject.kind, window) {
            (Kind::Tmux, 0) => &["new-session", "-d", "-x", "120", "-y", "40", "-s", &name],
            (Kind::Tmux, _) => &["new-window", "-d", "-t", &format!("={name}:")],
            _ => &["new", &session, "--workspace", &name, "--"],
        };
        subject.call(&[command, &["sh", "-c", &script]].concat());
    }
}

pub fn windows(subject: &Subject) -> Sample {
    // A split is over when its shell shows a prompt.
    fs::write(subject.home.path().join(".profile"), format!("PS1={DONE}\n")).expect("a profile");
    fill(subject);
    let mut terminal = match subject.kind {
        Kind::Tmux => subject.on_terminal(&["tmux", "attach", "-t", "=w0:"]),
        _ => subject.on_terminal(&[&subject.pterm, "attach", "--workspace", "w0"]),
    };
    terminal.idle(Duration::from_secs(2));
    let mut press = |keys: &str, glyph: char, then: &str| {
        let wanted = regex::bytes::Regex::new(&glyph.to_string()).expect("a pattern");
        // A person's prefix comes well before the key.
        terminal.press("\x02");
        terminal.idle(Duration::from_millis(30));
        let delay = time(|| {
            terminal.press(keys);
            terminal.until_match(&wanted);
        });
        terminal.press(then);
        terminal.idle(Duration::from_millis(if then.is_empty() { 30 } else { 200 }));
        delay
    };
    let switches = Vec::from_iter((1..=5 * COUNT).map(|turn| press("n", glyph(turn % COUNT), "")));
    let splits = Vec::from_iter((0..20).map(|_| press("%", DONE, "exit\r")));
    let split = |(workspace, window): (u32, u32)| {
        let (target, session) = (format!("=w{workspace}:{window}"), format!("s{workspace}-{window}"));
        let command: &[&str] = match subject.kind {
            Kind::Tmux => &["split-window", "-d", "-h", "-t", &target, "sleep", "3600"],
            _ => &["split", &session, "--", "sleep", "3600"],
        };
        time(|| subject.call(command))
    };
    let commands =
        (1..COUNT).flat_map(|workspace| (0..3).map(move |window| (workspace, window))).map(split).collect();
    vec![
        ("switch, ms", quantile(switches, 0.5)),
        ("split, ms", quantile(splits, 0.5)),
        ("split command, ms", quantile(commands, 0.5)),
    ]
}
