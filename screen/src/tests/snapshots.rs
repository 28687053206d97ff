//! Snapshots that are old or damaged.

use pterm_proto::view::Color;

use super::{Bench, Screen, small};

#[test]
fn a_damaged_snapshot_is_refused_or_harmless() {
    let snapshot = small("a\tb\r\n\x1b[31m0123456789ab\rx\x1b[?1049h\x1b[2;3ry\x1b[1").screen.snapshot();
    assert!(Screen::restore(&[]).is_none());
    for at in 0..snapshot.len() {
        assert!(Screen::restore(&snapshot[..at]).is_none());
        let mut damaged = snapshot.clone();
        damaged[at] ^= 0x55;
        if let Some(screen) = Screen::restore(&damaged) {
            let mut bench = Bench { screen, ..small("") };
            bench.feed("mz\r\n\r\n\r\n").resize(7, 3);
            bench.screen.start_over(&mut bench.out);
            assert!(bench.feed("ok").shown().ends_with("ok"), "byte {at}");
        }
    }
}

/// Users have such snapshots on disk, so these files are never made anew.
#[test]
fn a_snapshot_of_the_first_version_still_reads() {
    // 0123456789 five times, a\tb in red, the alternate screen with "vim", and the start of an SGR.
    let mut bench = Bench { screen: Screen::restore(include_bytes!("snapshot-1.bin")).unwrap(), ..small("") };
    assert_eq!((bench.screen.title(), bench.screen.modes().kitty_keys), ("title", 1));
    assert_eq!((bench.feed("2m!").shown(), bench.style(0, 3).foreground), ("vim!".into(), Color::Indexed(2)));
    assert_eq!(bench.feed("\x1b[?1049lc").history(), ["0123456789".repeat(5), "a\tbc".into()]);

    // Two held lines and half a character.
    bench.screen = Screen::restore(include_bytes!("snapshot-1-lazy.bin")).unwrap();
    assert_eq!(bench.feed(b"\xa9").shown(), "a|b|é");
}
