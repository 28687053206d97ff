//! Passing the focused program's directory, cursor colour and progress on to the terminal.

use pterm_proto::text::printable;
use pterm_proto::view::{WindowHints, color};

/// The sequences that take a terminal from the hints `from` to `to`.
pub fn change(from: &WindowHints, to: &WindowHints) -> String {
    let mut out = String::new();
    if from.directory != to.directory {
        out += &format!("\x1b]7;{}\x1b\\", printable(to.directory.as_deref().unwrap_or_default()));
    }
    if from.cursor_color != to.cursor_color {
        let set = to.cursor_color.map(|rgb| format!("\x1b]12;{}\x1b\\", color::spell(rgb)));
        out += set.as_deref().unwrap_or("\x1b]112\x1b\\");
    }
    if from.progress != to.progress {
        let (state, percent) = to.progress.unwrap_or_default();
        out += &format!("\x1b]9;4;{state};{percent}\x1b\\");
    }
    out
}
