//! Replies and events.

use pterm_proto::view::Palette;

use super::{Event, small};

#[test]
fn each_query_gets_one_reply_in_order() {
    let version = format!("\x1bP>|pterm({})\x1b\\", env!("CARGO_PKG_VERSION"));
    let exchanges = [
        ("\x1b[c", "\x1b[?62;22;52c"),
        ("\x1b[>c", "\x1b[>1;277;0c"),
        ("\x1b[5n", "\x1b[0n"),
        ("a\r\nbc\x1b[6n", "\x1b[2;3R"),
        ("\x1b[?2026$p\x1b[?7$p\x1b[?77$p\x1b[4$p", "\x1b[?2026;2$y\x1b[?7;1$y\x1b[?77;0$y\x1b[4;2$y"),
        ("\x1b[>q", &version),
        ("\x1bP+q436f;7878\x1b\\", "\x1bP1+r436f=323536\x1b\\\x1bP0+r7878\x1b\\"),
        ("\x1b[>1u\x1b[?u", "\x1b[?1u"),
        ("\x1b[>4;2m\x1b[?4m", "\x1b[>4;2m"),
        ("\x1b[18t", "\x1b[8;4;10t"),
        ("\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"),
        ("\x1b]4;196;?\x1b\\", "\x1b]4;196;rgb:ffff/0000/0000\x1b\\"),
        ("\x1b[4:3m\x1bP$qm\x1b\\", "\x1bP1$r0;4:3m\x1b\\"),
        ("\x1b[2;3r\x1b[?6h\x1b[6n", "\x1b[1;1R"),
    ];
    let (queries, replies): (String, String) = exchanges.into_iter().unzip();
    assert_eq!(small(&queries).replies(), replies);
}

#[test]
fn colour_queries_get_the_viewers_colours_even_after_a_reset() {
    let mut bench = small("");
    let palette = Palette::default().foreground([1, 2, 3]).background([0xfd, 0xf6, 0xe3]);
    bench.screen.set_palette(palette.indexed(vec![(1, [9, 9, 9])]));
    assert_eq!(
        bench.feed("\x1bc\x1b]10;?;?\x07\x1b]4;1;?\x07\x1b[?996n").replies(),
        "\x1b]10;rgb:0101/0202/0303\x07\x1b]11;rgb:fdfd/f6f6/e3e3\x07\x1b]4;1;rgb:0909/0909/0909\x07\x1b[?997;2n"
    );
}

#[test]
fn a_program_can_copy_but_not_read_the_clipboard() {
    let mut bench = small("\x1b]52;c;aGk=\x07\x1b]52;c;?\x07\x1b]52;;!\x07\x1b]52;p;aG8=\x07");
    assert_eq!(bench.events(), [Event::Copy("hi".into()), Event::Primary("ho".into())]);
    assert_eq!(bench.replies(), "\x1b]52;c;\x07");
}

#[test]
fn no_reply_repeats_what_was_printed() {
    let output = "\x1b]2;rm\x07\x1b[21t\x1bP+qrm\x1b\\\x1bP$qrm\x1b\\";
    assert_eq!(small(output).replies(), "\x1bP0+r\x1b\\\x1bP0$r\x1b\\");
}

#[test]
fn bells_and_notifications_become_events() {
    let note = |title: &str, body: &str| Event::Notification { title: title.into(), body: body.into() };
    let output = "\x07\x1b]9;done; really\x07\x1b]9;4;1;50\x07\x1b]777;notify;make;ok\x07\
                  \x1b]99;i=1:d=0;Hi\x1b\\\x1b]99;i=1:p=body:e=1;dGhlcmU=\x1b\\";
    let expected = [Event::Bell, note("", "done; really"), note("make", "ok"), note("Hi", "there")];
    assert_eq!(small(output).events(), expected);
}
