//! Grapheme clusters, and widths with and without mode 2027.

use super::{Bench, small};

const ON: &str = "\x1b[?2027h";
const FAMILY: &str = "👨‍👩‍👧‍👦";
const SCOTLAND: &str = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";

#[test]
fn without_the_mode_widths_are_glibcs_and_nothing_vanishes() {
    let texts =
        [("கா", 2), ("কা", 2), ("कि", 2), ("a\u{ad}b", 3), ("⚠️", 1), ("👍🏽", 4), (FAMILY, 8), (SCOTLAND, 2)];
    for (text, width) in texts {
        for before in ["", "xxxxxxxxxx\r\x1b[9X"] {
            let mut bench = small(&format!("{before}{text}"));
            assert_eq!(bench.cursor(), (0, width), "{text}");
            assert!(bench.restore().shown().starts_with(text), "{text}");
        }
    }
}

#[test]
fn with_the_mode_a_cluster_is_one_cell_however_it_is_cut() {
    let texts =
        [("👍🏽", 2), (FAMILY, 2), (SCOTLAND, 2), ("⚠️", 2), ("🇫🇷", 2), ("1️⃣", 2), ("कि", 1), ("e\u{301}", 1)];
    for (text, width) in texts {
        let (mut bench, line) = (small(ON), format!("a{text}{text}b"));
        line.bytes().for_each(|byte| _ = bench.feed([byte]).restore());
        assert_eq!((bench.shown(), bench.cursor()), (line.clone(), (0, 2 + 2 * width)));
        // Neovim addresses the cell after a cluster, and must not hit a part of it.
        assert_eq!(bench.feed(format!("\x1b[{}Gc", 2 + 2 * width)).shown(), line.replace('b', "c"));
        assert_eq!(bench.feed("\r\n\n\n\n\n").history()[0], line.replace('b', "c"));
    }
}

#[test]
fn a_cluster_is_overwritten_and_wrapped_as_a_whole() {
    assert_eq!(small(&format!("{ON}a{FAMILY}b\x1b[3Gx")).shown(), "a xb");
    let mut bench = small(&format!("{ON}012345678⚠️z"));
    assert_eq!((bench.shown(), bench.history()), ("012345678|⚠️z".into(), vec!["012345678⚠️z".into()]));
    let mut bench = Bench::new(20, 4);
    bench.feed(format!("{ON}abcd{FAMILY}e\x1b[?2027l"));
    assert_eq!((bench.resize(5, 4).shown(), bench.cursor()), (format!("abcd|{FAMILY}e"), (1, 3)));
}

#[test]
fn the_mode_is_off_at_first_and_can_be_asked_for() {
    assert_eq!(small(&format!("\x1b[?2027$p{ON}\x1b[?2027$p")).replies(), "\x1b[?2027;2$y\x1b[?2027;1$y");
}
