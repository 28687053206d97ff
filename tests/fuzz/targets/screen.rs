//! The screen: no output panics it, and cuts, looks and snapshots change nothing.
//!
//! The fuzzer aborts on any panic, also on one that the screen would catch.

#![no_main]

use pterm_proto::view::Row;
use pterm_proto::{Line, Size};
use pterm_screen::{Effects, Screen, parse_line};

/// No UTF-8 has this byte. Here it ends a stretch of output, and the next stretch starts with an order.
const SEPARATOR: u8 = 0xff;

fn size(byte: u8) -> Size {
    Size { cols: 2 + u16::from(byte % 16), rows: 2 + u16::from(byte / 16 % 4) }
}

fn history(screen: &mut Screen, out: &Effects) -> Vec<Row> {
    assert_eq!(screen.committed(), Line(1) + out.lines.iter().filter(|byte| **byte == b'\n').count() as u64);
    let stored = String::from_utf8([&out.lines[..], &screen.open_lines()].concat()).unwrap();
    assert!(!stored.contains(|c: char| c.is_control() && !"\t\n\x1b".contains(c)));
    stored.lines().map(|line| parse_line(line.as_bytes())).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [first, step, bytes @ ..] = bytes else { return };
    let mut both = [(); 2].map(|()| (Screen::new(size(*first), Line(1)), Effects::default()));
    for stretch in bytes.split(|byte| *byte == SEPARATOR) {
        let Some((&order, output)) = stretch.split_first() else { continue };
        for (screen, out) in &mut both {
            match order {
                0 => screen.clear(out),
                1 => screen.start_over(out),
                2..128 => screen.set_mark_key("k"),
                _ => _ = screen.resize(size(order), out),
            }
        }
        let [(calm, calm_out), (busy, busy_out)] = &mut both;
        calm.feed(output, calm_out);
        for (index, piece) in output.chunks(usize::from(step % 32) + 1).enumerate() {
            busy.feed(piece, busy_out);
            match (usize::from(step / 32) + index) % 8 {
                0 => _ = busy.rows(),
                3 => *busy = Screen::restore(&busy.snapshot()).unwrap(),
                _ => {}
            }
        }
    }

    let [(calm, calm_out), (busy, busy_out)] = &mut both;
    assert_eq!(history(calm, calm_out), history(busy, busy_out));
    assert_eq!((calm.position(), &calm_out.replies), (busy.position(), &busy_out.replies));
    assert_eq!((calm.rows(), calm.cursor(), calm.modes()), (busy.rows(), busy.cursor(), busy.modes()));
    assert!(calm.rows().iter().all(|row| !row.text().contains(char::is_control)));
});
