//! Bytes against what they mean, however they are cut into reads.

use pterm_proto::keys::Key;
use pterm_proto::view::{Modes, Mouse, MouseEncoding};

use super::*;
use pterm_paint::geometry::Point;

fn parse(bytes: &str) -> Vec<InputEvent> {
    InputParser::default().feed(bytes.as_bytes())
}

fn key(name: &str) -> Key {
    name.parse().unwrap()
}

#[test]
fn an_escape_is_a_key_once_nothing_follows_it_for_a_moment() {
    let mut parser = InputParser::default();
    assert_eq!(parser.feed(b"a\x1b"), [InputEvent::Text(b"a".into())]);
    assert!((25..50).contains(&parser.timeout().unwrap().as_millis()));
    assert_eq!(parser.flush(), [InputEvent::Key(vec![0x1b])]);
    assert_eq!(parser.timeout(), None);
    assert_eq!(parser.feed(b"\x1b"), []);
    assert_eq!(parser.feed(b"[I"), [InputEvent::Focus(true)]);
}

/// What a terminal may send for pterm, whole or broken off.
fn reports() -> Vec<Vec<u8>> {
    #[rustfmt::skip]
    let short: [&[u8]; 19] = [
        b"\x1b[<35;10;5M", b"\x1b[<0;1;1m", b"\x1b[M !!", b"\x1b[I", b"\x1b[O", b"\x1b[?62;22c", b"\x1b[>1;2;0c",
        b"\x1b[?997;1n", b"\x1b[?2027;2$y", b"\x1b[4;2$y", b"\x1b[6;20;9t", b"\x1b[?0u", b"\x1b]11;rgb:1/2/3\x07",
        b"\x1b]4;1;rgb:1/2/3\x1b\\", b"\x1b]10;rgb:1/2/3\x9c", b"\x1bP>|xterm(390)\x1b\\", b"\x1b_Gi=1;OK\x1b\\",
        b"\x1b]11;rgb:1\x1b[?1c", b"\x1b[<35;1\x1b[<35;2;2M",
    ];
    let long = [format!("\x1b]52;c;{}\x1b\\", "A".repeat(900)), format!("\x1b[?{}c", "1;".repeat(400))];
    short.map(Vec::from).into_iter().chain(long.map(String::into_bytes)).collect()
}

fn typed(inputs: Vec<InputEvent>) -> Vec<u8> {
    let bytes =
        |input| if let InputEvent::Text(bytes) | InputEvent::Key(bytes) = input { bytes } else { vec![] };
    inputs.into_iter().flat_map(bytes).collect()
}

#[test]
fn no_report_becomes_a_key_wherever_it_is_cut() {
    for report in reports() {
        let stream = [b"a\x1b", &report[..], "\x1b[Aé".as_bytes()].concat();
        let whole = joined([&stream[..]].into_iter());
        assert_eq!(typed(whole.clone()), "a\x1b\x1b[Aé".as_bytes(), "{report:?}");
        assert_eq!(joined(stream.chunks(1)), whole, "{report:?}");
        for cut in 1..stream.len() {
            assert_eq!(joined([&stream[..cut], &stream[cut..]].into_iter()), whole, "{report:?} at {cut}");
        }
    }
}

#[test]
fn a_report_whose_end_never_comes_is_dropped() {
    for start in
        ["\x1b[<35;10", "\x1b[M ", "\x1b[?62;", "\x1b]11;rgb:ff", "\x1b]11;rgb:1/2/3\x1b", "\x1bP1$r0"]
    {
        assert_eq!(typed(joined([start.as_bytes()].into_iter())), b"", "{start:?}");
    }
    assert_eq!(typed(parse("\x1b]11;rgb:ff\x02d")), b"\x02d");
}

#[test]
fn a_key_is_the_ascii_text_that_it_types() {
    assert_eq!(KeyEvent::of(b"\x1b[56;1;91u"), KeyEvent::Press(key("[")));
    assert_eq!(KeyEvent::of(b"\x1b[1074::100;1;1074u"), KeyEvent::Press(key("d")));
    assert_eq!(KeyEvent::text(b"\x1b[1074::100;;1074u").as_deref(), Some("в"));
    assert_eq!(KeyEvent::text(b"\x1b[98;5u"), None);
}

#[test]
fn a_key_on_a_cyrillic_layout_is_the_latin_one_in_its_place() {
    for (bytes, name) in
        [("\x1b[1074::100u", "d"), ("\x1b[1076:1044:108;2u", "L"), ("\x1b[1101:1069:39;2u", "\"")]
    {
        assert_eq!(KeyEvent::of(bytes.as_bytes()), KeyEvent::Press(key(name)), "{bytes:?}");
    }
}

#[test]
fn alt_with_a_bracket_is_a_key_once_nothing_follows() {
    let mut parser = InputParser::default();
    assert_eq!(parser.feed(b"\x1b]"), []);
    assert_eq!(parser.flush(), [InputEvent::Key(b"\x1b]".into())]);
    assert_eq!(parse("\x1b]x"), [InputEvent::Key(b"\x1b]".into()), InputEvent::Text(b"x".into())]);
}

#[test]
fn nothing_in_a_paste_is_a_key() {
    let pasted = InputEvent::Pasted(b"\x02d\x1b[<0;1;1M".into());
    assert_eq!(
        parse("\x1b[200~\x02d\x1b[<0;1;1M\x1b[201~"),
        [InputEvent::PasteStart, pasted, InputEvent::PasteEnd]
    );
}

#[test]
fn a_paste_that_lost_its_end_does_not_hold_the_keyboard() {
    let mut parser = InputParser::default();
    parser.feed(b"\x1b[200~text");
    assert!(parser.timeout().is_some());
    assert_eq!(parser.flush().last(), Some(&InputEvent::PasteEnd));
    assert_eq!(parser.feed(b"\x02"), [InputEvent::Key(vec![2])]);
}

#[test]
fn replies_are_told_from_keys() {
    let replies = [
        ("\x1b]11;rgb:ffff/8080/0000\x07", TerminalReply::Background([255, 128, 0])),
        ("\x1b]10;rgba:f/8/0/f\x1b\\", TerminalReply::Foreground([255, 136, 0])),
        ("\x1b]4;12;rgb:01/02/03\x1b\\", TerminalReply::Indexed(12, [1, 2, 3])),
        ("\x1bP1$r0;48:2::1:2:3m\x1b\\", TerminalReply::TrueColor),
        ("\x1bP0$r\x1b\\", TerminalReply::Other),
        ("\x1b[?62;22c", TerminalReply::Attributes),
        ("\x1b]12;#010203\x07", TerminalReply::Cursor([1, 2, 3])),
        ("\x1b[6;20;9t", TerminalReply::CellPixels(9, 20)),
        ("\x1b[?2027;2$y", TerminalReply::GraphemesOff),
        ("\x1b]7501;?:states=idle\x1b\\", TerminalReply::ProgramStatus),
        ("\x1b[?0u", TerminalReply::KittyKeys),
        ("\x1b[?997;2n", TerminalReply::ThemeChanged),
    ];
    for (bytes, reply) in replies {
        assert_eq!(parse(bytes), [InputEvent::Reply(reply)], "{bytes:?}");
    }
}

#[test]
fn the_prefix_is_known_in_every_encoding() {
    for bytes in ["\x02", "\x1b[98;5u", "\x1b[27;5;98~", "\x1b[98;133:1u", "\x1b[1080::98;5u"] {
        assert_eq!(KeyEvent::of(bytes.as_bytes()), KeyEvent::Press(key("C-b")), "{bytes:?}");
    }
    assert_eq!(KeyEvent::of(b"\x1b[98;5:3u"), KeyEvent::Release(key("C-b")));
    assert_eq!(KeyEvent::of(b"\x1b[57441;2u"), KeyEvent::Modifier);
    assert_eq!(KeyEvent::of(b"\x1b[50:34;2u"), KeyEvent::Press(key("\"")));
}

#[test]
fn a_key_reads_back_from_what_a_terminal_sends_for_it() {
    let plain = Modes::default();
    let names = ["d", "%", "é", "C-a", "M-x", "Enter", "Esc", "S-Tab", "Up", "C-Left", "PageUp", "F3", "F11"];
    for modes in [
        plain,
        plain.cursor_keys(true),
        plain.modify_other_keys(2),
        plain.kitty_keys(9),
        plain.kitty_keys(31),
    ] {
        for name in names {
            assert_eq!(
                KeyEvent::of(&key(name).encode(&modes)),
                KeyEvent::Press(key(name)),
                "{name} {modes:?}"
            );
        }
    }
}

#[test]
fn a_program_hears_of_the_mouse_only_as_it_asked() {
    let hears = |report: &str, mouse, encoding| {
        let [InputEvent::Mouse(report)] = parse(report)[..] else { panic!("{report:?} is no mouse report") };
        let modes = Modes::default().mouse(mouse).mouse_encoding(encoding);
        report
            .encode(Point { x: report.x - 1, y: report.y }, &modes)
            .map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(hears("\x1b[<0;5;3m", Mouse::Click, MouseEncoding::Sgr).unwrap(), "\x1b[<0;4;3m");
    assert_eq!(hears("\x1b[<0;5;3m", Mouse::Click, MouseEncoding::Bytes).unwrap(), "\x1b[M#$#");
    assert_eq!(hears("\x1b[M %#", Mouse::Press, MouseEncoding::Sgr).unwrap(), "\x1b[<0;4;3M");
    assert_eq!(hears("\x1b[<0;202;3M", Mouse::Click, MouseEncoding::Utf8).unwrap(), "\x1b[M é#");
    assert_eq!(hears("\x1b[<0;300;3M", Mouse::Click, MouseEncoding::Bytes), None);
    assert_eq!(hears("\x1b[<32;5;3M", Mouse::Click, MouseEncoding::Sgr), None);
    assert_eq!(hears("\x1b[<35;5;3M", Mouse::Drag, MouseEncoding::Sgr), None);
}

/// The inputs of `reads`, with runs of text joined.
fn joined<'a>(reads: impl Iterator<Item = &'a [u8]>) -> Vec<InputEvent> {
    let (mut parser, mut all) = (InputParser::default(), Vec::new());
    let mut inputs: Vec<InputEvent> = reads.flat_map(|read| parser.feed(read)).collect();
    inputs.extend(parser.flush());
    for input in inputs {
        match (all.last_mut(), input) {
            (Some(InputEvent::Text(run)), InputEvent::Text(more))
            | (Some(InputEvent::Pasted(run)), InputEvent::Pasted(more)) => run.extend(more),
            (_, input) => all.push(input),
        }
    }
    all
}

#[test]
fn how_input_is_cut_into_reads_changes_nothing() {
    const PIECES: [&str; 14] = [
        "a",
        "漢",
        "\x02",
        "\x1b",
        "[",
        "\x1b[A",
        "\x1b[200~",
        "\x1b[201~",
        "\x1b[<0;10;5M",
        "\x1b]11;rgb:1/2/3",
        "\x1b\\",
        "\x1bP1$r",
        "\x1b[M",
        "1;",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let bytes: String = (0..random.usize(..12)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let mut reads = Vec::new();
        let mut rest = bytes.as_bytes();
        while !rest.is_empty() {
            let (read, after) = rest.split_at(random.usize(1..6).min(rest.len()));
            reads.push(read);
            rest = after;
        }
        assert_eq!(joined(reads.into_iter()), joined([bytes.as_bytes()].into_iter()), "{bytes:?}");
    }
}

#[test]
fn bytes_that_report_nothing_pass_unchanged() {
    const BYTES: &[u8] = b"\x1b\x1b\x1b[[]P;15~uA \x02\x7f\xc3\xa9\xe6\xff";
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let bytes: Vec<u8> = (0..random.usize(..30)).map(|_| BYTES[random.usize(..BYTES.len())]).collect();
        if bytes.windows(5).any(|start| start == b"\x1b]11;") {
            continue;
        }
        let passed = joined(bytes.chunks(random.usize(1..9))).into_iter().flat_map(|input| match input {
            InputEvent::Text(bytes) | InputEvent::Key(bytes) => {
                KeyEvent::of(&bytes);
                bytes
            }
            other => panic!("{bytes:?} gave {other:?}"),
        });
        assert_eq!(passed.collect::<Vec<u8>>(), bytes);
    }
}
