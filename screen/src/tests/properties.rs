//! What holds for any output, tried on seeded random output.

use fastrand::Rng;
use pterm_proto::view::Row;

use super::{Bench, ScreenEvent};

#[rustfmt::skip]
const TEXT: &[&str] = &[
    "a", "word", " ", "  ", "\t", "0123456789", "漢", "字😀", "é", "\u{a0}°", "\u{301}", "❤\u{fe0f}",
    "\u{200d}", "\u{fffd}", "\u{e01ef}", "\u{17d8}", "👍🏽", "🇫", "கா", "\u{fe0f}",
];
#[rustfmt::skip]
const PENS: &[&str] = &[
    "\x1b[m", "\x1b[0m", "\x1b[0m", "\x1b[1;31m", "\x1b[44m", "\x1b[49m", "\x1b[38;2;1;2;3m", "\x1b[4:3m",
    "\x1b[K",
];
/// `#` stands for a small number, `^` for `ESC [`.
#[rustfmt::skip]
const SEQUENCES: &[&str] = &[
    "\r", "\n", "\x08", "\x07", "\x0e", "\x0f", "\x18", "\u{85}", "\x7f", "\r\r\n", "\x1b", "^", "^#;#H",
    "^H", "^#A", "^#B", "^#C", "^#D", "^#G", "^#@", "^#P", "^#X", "^#L", "^#M", "^#S", "^#T", "^#b", "^#Z",
    "^J", "^1J", "^2J", "^1K", "^2K", "^#;#r", "^r", "^r", "^?69h^#;#s", "^?69l", "^?6h", "^?6l", "^?7l",
    "^?7h", "^4h", "^4l", "^20h", "^?1049h", "^?1049l", "^?1049l", "^?47h", "^?47l", "^6n", "^>#u", "^<u",
    "^?2027h", "^?2027h", "^?2027l", "^1#@", "^1#P", "\x1bPtmux;", "\x1b]133;A;0;#;pterm=key\x07",
    "^3g", "^!p", "\x1b7", "\x1b8", "\x1bM", "\x1bH", "\x1bc", "\x1b#8", "\x1b(0", "\x1b(B", "\x1b)0",
    "\x1b]2;é#\x07", "\x1b]8;;a#\x1b\\", "\x1b]8;;\x07", "\x1b]133;A;pterm=key\x07",
    "\x1b]133;D;nl;pterm=key\x1b\\", "\x1bP$qm\x1b\\",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn text(rng: &mut Rng) -> String {
    let most = if rng.u8(..20) == 0 { 80 } else { 8 };
    (0..rng.usize(..most)).map(|_| pick(rng, TEXT)).collect()
}

/// Lines of styled text, with anything else between them as often as the seed has it.
fn output(rng: &mut Rng) -> Vec<u8> {
    let (mut bytes, disorder) = (Vec::new(), [0, 1, 5, 50][rng.usize(..4)]);
    for _ in 0..rng.usize(..400) {
        let piece = match rng.u8(..10) {
            _ if rng.u8(..100) < disorder => pick(rng, SEQUENCES),
            0..3 => "\r\n",
            3..5 => pick(rng, PENS),
            _ => pick(rng, TEXT),
        };
        for (at, byte) in piece.bytes().enumerate() {
            match byte {
                b'^' => bytes.extend(b"\x1b["),
                b'#' if !piece[..at].ends_with('\x1b') => bytes.extend(rng.u8(..12).to_string().bytes()),
                _ if u16::from(disorder) > rng.u16(..5000) => bytes.push(rng.u8(..)),
                _ => bytes.push(byte),
            }
        }
    }
    bytes
}

fn assert_same(tried: &mut Bench, reference: &mut Bench, seed: u64) {
    let same = |got: Vec<Row>, expected: Vec<Row>| {
        for index in 0..got.len().max(expected.len()) {
            assert_eq!(got.get(index), expected.get(index), "seed {seed}, at {index}");
        }
    };
    // These two come first, while lines may still be held.
    same(tried.lines(), reference.lines());
    assert_eq!(tried.screen.position(), reference.screen.position(), "seed {seed}");
    same(tried.screen.rows(), reference.screen.rows());
    let rest = |bench: &mut Bench| {
        let mut events = std::mem::take(&mut bench.out.events);
        events.dedup_by(|a, b| (&*a, &*b) == (&ScreenEvent::Bell, &ScreenEvent::Bell));
        let title = bench.screen.title().to_owned();
        (bench.cursor(), bench.screen.modes(), title, bench.replies(), events)
    };
    assert_eq!(rest(tried), rest(reference), "seed {seed}");
}

/// Checks that `feed` does to a screen what the full path alone does, given each half whole.
fn agrees_with_the_full_path(seeds: u64, feed: impl Fn(&mut Bench, &[u8], &mut Rng)) {
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let (cols, rows) = (rng.u16(2..24), rng.u16(2..7));
        let (mut tried, mut reference) = (Bench::new(cols, rows), Bench::new(cols, rows));
        for _ in 0..2 {
            let bytes = output(rng);
            feed(&mut tried, &bytes, rng);
            let finished = reference.screen.with(|emulator| {
                emulator.parser.advance(&bytes, &mut emulator.terminal);
                emulator.terminal.drain_into(&mut reference.out);
                true
            });
            assert!(finished, "seed {seed}");
            assert_same(&mut tried, &mut reference, seed);
            let (cols, rows) = (rng.u16(2..24), rng.u16(2..7));
            tried.resize(cols, rows);
            reference.resize(cols, rows);
        }
    }
}

fn in_pieces(bench: &mut Bench, mut bytes: &[u8], rng: &mut Rng, between: impl Fn(&mut Bench, &mut Rng)) {
    let most = [2, 20, 300][rng.usize(..3)];
    while let Some(piece) = bytes.split_off(..rng.usize(1..most).min(bytes.len())).filter(|p| !p.is_empty()) {
        between(bench.feed(piece), rng);
    }
}

#[test]
fn the_lazy_path_equals_the_full_one() {
    agrees_with_the_full_path(300, |bench, bytes, _| _ = bench.feed(bytes));
}

#[test]
fn lines_too_long_to_hold_many_of_end_the_same() {
    let lines = [("x", 3000, 60), ("é\x1b[1m", 3000, 25), ("y", 40_000, 2), ("z\t", 600, 3)];
    let output = lines.map(|(text, len, count)| format!("{}\r\n", text.repeat(len)).repeat(count)).concat();
    let (mut tried, mut reference) = (Bench::new(100, 50), Bench::new(100, 50));
    reference.screen.with(|emulator| emulator.parser.advance(output.as_bytes(), &mut emulator.terminal));
    assert_same(tried.feed(output), &mut reference, 0);
}

#[test]
fn cuts_do_not_matter() {
    agrees_with_the_full_path(200, |bench, bytes, rng| in_pieces(bench, bytes, rng, |_, _| {}));
}

#[test]
fn looks_do_not_matter() {
    agrees_with_the_full_path(150, |bench, bytes, rng| {
        in_pieces(bench, bytes, rng, |bench, rng| match rng.u8(..12) {
            0 => _ = bench.screen.rows(),
            1 => _ = bench.screen.open_lines(),
            2 => _ = bench.screen.position(),
            3 => _ = bench.screen.char_before_cursor(),
            _ => {}
        });
    });
}

#[test]
fn a_snapshot_at_any_cut_goes_on_as_the_screen_would() {
    agrees_with_the_full_path(100, |bench, bytes, rng| {
        in_pieces(bench, bytes, rng, |bench, rng| match rng.u8(..8) {
            0 => _ = bench.restore(),
            1 => bench.screen.sleep(),
            _ => {}
        });
    });
}

#[test]
fn straight_text_comes_back_byte_for_byte_through_any_resizes() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let lines: Vec<String> = (0..rng.usize(..40)).map(|_| text(rng)).collect();
        let printed: String = lines.iter().map(|line| format!("{line}\r\n")).collect();
        let mut bench = Bench::new(rng.u16(2..30), rng.u16(2..8));
        in_pieces(&mut bench, printed.as_bytes(), rng, |bench, rng| match rng.u8(..12) {
            0 => _ = bench.screen.rows(),
            1 => _ = bench.resize(rng.u16(2..30), rng.u16(2..8)),
            2 => _ = bench.resize_and_recall(rng.u16(2..30), rng.u16(2..8)),
            _ => {}
        });
        assert_eq!(bench.history(), lines, "seed {seed}");
    }
}

#[test]
fn a_resize_changes_no_line_of_history() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut bench = Bench::new(rng.u16(2..24), rng.u16(2..7));
        let trimmed = |bench: &mut Bench| {
            let lines: Vec<_> = bench.history().iter().map(|line| line.trim_end().to_owned()).collect();
            lines.join("\n").trim_end().to_owned()
        };
        let before = trimmed(bench.feed(output(rng)));
        assert_eq!(trimmed(bench.resize(rng.u16(2..24), rng.u16(2..7))), before, "seed {seed}");
        assert_eq!(trimmed(bench.resize_and_recall(rng.u16(2..24), rng.u16(2..20))), before, "seed {seed}");
    }
}
