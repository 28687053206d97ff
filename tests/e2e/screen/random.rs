//! Seeded random sequences and resizes, against alacritty.
//!
//! Steps on which the two differ on purpose (see docs/terminal.md) are left out where they would.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::TermMode;
use fastrand::Rng;
use pterm_proto::Size;

use super::oracle::{Pair, Picture};

/// `^` stands for `ESC [`, and `#` for a small number.
#[rustfmt::skip]
const STEPS: &[&str] = &[
    "a", "word ", "0123456789", "lqk", "é", "e\u{301}", "x^#b", "\r", "\n", "\r\n", "\r\n", "\x08", "\t",
    "\x0e", "\x0f", "^#;#H", "^#;#f", "^#A", "^#B", "^#C", "^#D", "^#E", "^#F", "^#G", "^#d", "^#I", "^#Z",
    "^#@", "^#P", "^#X", "^#L", "^#M", "^#S", "^#T", "^J", "^1J", "^2J", "^K", "^1K", "^2K", "^2;#r",
    "^1;3r", "^r", "^?6h", "^?6l^H", "^?7l", "^?7h", "^4h", "^4l", "^?1049h", "^?1049l", "^g", "\x1bH",
    "\x1b7", "\x1b8", "^s", "^u", "\x1bD", "\x1bE", "\x1bM", "\x1bc", "\x1b(0", "\x1b(B", "^m", "^m",
    "^1;3m", "^2;9m", "^7;8m", "^22;27m", "^4m", "^4:3m", "^24m", "^31m", "^104m", "^38;5;#m",
    "^48;2;#;#;#m", "^38:2::#:#:#m", "^58;5;#m", "^39;49;59m", "\x1b]8;;http://a/#\x1b\\", "\x1b]8;;\x07",
];

fn size(rng: &mut Rng) -> Size {
    Size { cols: rng.u16(8..30), rows: rng.u16(4..10) }
}

fn spell(step: &str, rng: &mut Rng) -> String {
    let spell = |c| match c {
        '^' => "\x1b[".into(),
        '#' => rng.u8(..8).to_string(),
        _ => String::from(c),
    };
    step.chars().map(spell).collect()
}

/// Whether alacritty departs from xterm on this step, as things stand.
fn differs(step: &str, pair: &Pair, has_region: bool, has_own_stops: bool) -> bool {
    let (cursor, origin) = (&pair.term.grid().cursor, pair.term.mode().contains(TermMode::ORIGIN));
    match step {
        "^#A" | "^#B" | "^#E" | "^#F" => has_region,
        "^#G" | "\x1b7" | "^s" | "\x1b8" | "^u" | "^?1049h" | "^?1049l" | "\x0e" if origin => true,
        "^?6h" => pair.term.mode().contains(TermMode::ALT_SCREEN),
        "\t" | "^#I" | "^#Z" | "^J" if cursor.input_needs_wrap => true,
        "^#Z" => has_own_stops,
        "^#P" => cursor.point.column + 8 >= pair.term.columns(),
        "^1J" => cursor.point.line == 1,
        _ => false,
    }
}

#[test]
fn random_sequences_leave_the_same_cells_and_cursor() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let (mut pair, mut sent, mut has_region) = (Pair::new(size(rng)), String::new(), false);
        for _ in 0..150 {
            let step = STEPS[rng.usize(..STEPS.len())];
            if differs(step, &pair, has_region, sent.contains("\x1b[g")) {
                continue;
            }
            has_region = matches!(step, "^2;#r" | "^1;3r") || has_region && !matches!(step, "^r" | "\x1bc");
            // alacritty does not save the shift with the cursor.
            let step = spell(step, rng).replace('\x0e', "\x1b)0\x0eq\x0f");
            pair.feed(step.as_bytes());
            sent += &step;
            // The two keep different rows of a full main screen in view, so it is cleared first.
            if rng.u8(..40) == 0 {
                pair.feed(b"\x1b[?6l\x1b[m\x1b[?1049l\x1b[?6l\x1b[m\x1b[r\x1b[H\x1b[2J\x1b[3J\x1b[?1049h");
                pair.feed(b"\x1b7cropped at the side\r\n\x1b[3Band the top\r");
                pair.resize(size(rng));
                has_region = false;
                sent += &format!("(resized to {})", pair.screen.size());
            }
            if let Some(difference) = pair.difference() {
                panic!("seed {seed}: {sent:?}\n{difference}");
            }
        }
    }
}

#[test]
fn wrapped_text_shows_the_same_through_random_resizes() {
    // No wide characters: alacritty's reflow loses some.
    let steps = ["a", "word", "0123456789", "é", "^31m", "^4:3m", "^m", "\r\n"];
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        // Tall enough that no row needs to leave. alacritty scrolls some away all the same.
        let size = |rng: &mut Rng| Size { cols: rng.u16(8..30), rows: rng.u16(40..50) };
        let mut pair = Pair::new(size(rng));
        for _ in 0..30 {
            pair.feed(spell(steps[rng.usize(..steps.len())], rng).as_bytes());
            if rng.u8(..5) == 0 {
                pair.feed(b".\r\n$");
                pair.resize(size(rng));
            }
        }
        let top = pair.term.topmost_line().0;
        let expected = Picture::of_term(&pair.term, top..top + pair.term.screen_lines() as i32);
        if let Some(difference) = Picture::of_screen(&mut pair.screen).difference(&expected) {
            panic!("seed {seed}: {difference}");
        }
    }
}

#[test]
fn wide_characters_wrap_and_are_overwritten_alike() {
    let steps = ["漢", "字😀", "a", "word", "e\u{301}", "\r\n", "^#;#H", "^#C", "^#D", "^#L", "^#M", "^2K"];
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let mut pair = Pair::new(size(rng));
        for _ in 0..100 {
            pair.feed(spell(steps[rng.usize(..steps.len())], rng).as_bytes());
        }
        if let Some(difference) = pair.difference() {
            panic!("seed {seed}: {difference}");
        }
    }
}
