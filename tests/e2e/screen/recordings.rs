//! What real programs wrote (see record.py) must leave the cells and cursor that it leaves in alacritty.

use pterm_proto::Size;

use super::oracle::{Pair, Picture};
use crate::harness::{Pterm, wait_for};

const SIZE: Size = Size { cols: 80, rows: 24 };

/// Each with some text that its last screen has.
const RECORDINGS: [(&str, &[u8], &str); 8] = [
    ("dialog", include_bytes!("recordings/dialog.bin"), "┌─"),
    ("fish", include_bytes!("recordings/fish.bin"), "abc⏎"),
    ("htop", include_bytes!("recordings/htop.bin"), "Tasks"),
    ("less", include_bytes!("recordings/less.bin"), "漢字"),
    ("nano", include_bytes!("recordings/nano.bin"), "GNU nano"),
    ("tmux", include_bytes!("recordings/tmux.bin"), "demo"),
    ("vim", include_bytes!("recordings/vim.bin"), "VISUAL LINE"),
    ("zsh", include_bytes!("recordings/zsh.bin"), "wrap"),
];

#[test]
fn recordings_leave_the_same_screen_all_along() {
    for (name, recording, text) in RECORDINGS {
        let (mut pair, mut fed) = (Pair::new(SIZE), 0);
        for piece in recording.chunks(151) {
            pair.feed(piece);
            fed += piece.len();
            let (mut got, expected) = (Picture::of_screen(&mut pair.screen), pair.expected());
            if fed < recording.len() {
                // In mid-text, the cursor may be on the leftover half of a wide character.
                let (row, col) = expected.cursor;
                got.rows[row][col].1 = expected.rows[row][col].1.clone();
            }
            if let Some(difference) = got.difference(&expected) {
                panic!("{name} after {fed} bytes: {difference}");
            }
        }
        assert!(pair.expected().text().contains(text), "{name}:\n{}", pair.expected().text());
    }
}

#[test]
fn recordings_look_the_same_through_an_attached_client() {
    let pterm = Pterm::new().with_config("status = false\n").with_env("COLORTERM", "truecolor");
    for (name, recording, _) in RECORDINGS {
        let mut pair = Pair::new(SIZE);
        pair.feed(recording);
        pterm.write(name, recording);
        // In pieces, so that the client draws changes and not only one whole frame.
        let script = r#"stty raw -echo; echo ready; head -c1 >/dev/null; printf '\033c'
                        split -b 700 --filter=cat "$0"; exec sleep 600"#;
        pterm.ok(&["new", name, "--size", "80x24", "--", "sh", "-c", script, name]);
        let terminal = pterm.terminal(&["attach", name], SIZE.cols, SIZE.rows);
        terminal.wait_for_text("ready");
        terminal.send("\r");
        wait_for(name, || {
            let shown = terminal.inspect(|term| Picture::of_term(term, 0..SIZE.rows.into()));
            shown.difference(&pair.expected()).map_or(Ok(()), Err)
        });
    }
}
