//! Replies and events.

use pterm_proto::view::Palette;

use super::{ScreenEvent, small};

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
fn a_program_reads_back_only_its_sessions_last_copy() {
    let ask = "\x1b]52;c;?\x07\x1b]52;p;?\x07";
    let mut bench = small(ask);
    assert_eq!(bench.replies(), "\x1b]52;c;\x07\x1b]52;p;\x07");
    bench.feed("\x1b]52;c;aGk=\x07\x1b]52;p;aG8=\x07").screen.sleep();
    assert_eq!(bench.events(), [ScreenEvent::Copy("hi".into()), ScreenEvent::Primary("ho".into())]);
    assert_eq!(bench.feed(ask).replies(), "\x1b]52;c;aGk=\x07\x1b]52;p;aG8=\x07");
    assert_eq!(bench.feed("\x1b]52;;!\x07\x1b]52;c;?\x07").replies(), "\x1b]52;c;\x07");
    assert_eq!(bench.events(), []);
}

#[test]
fn many_queries_for_a_long_copy_make_few_replies() {
    let mut bench = small(&format!("\x1b]52;c;{}\x07", "QUFB".repeat(100_000)));
    assert!(bench.feed("\x1b]52;c;?\x07".repeat(800)).replies().len() < 500_000);
}

#[test]
fn a_program_that_asked_hears_of_a_new_theme_once() {
    let (light, dark) = (Palette::default().background([255; 3]), Palette::default().background([9; 3]));
    let mut bench = small("");
    assert_eq!(bench.screen.set_palette(dark.clone()), b"");
    assert_eq!(bench.feed("\x1b[?2031h").screen.set_palette(light.clone()), b"\x1b[?997;2n");
    assert_eq!(bench.screen.set_palette(light), b"");
    assert_eq!(bench.screen.set_palette(dark), b"\x1b[?997;1n");
}

#[test]
fn sizes_in_pixels_follow_the_viewers_cells() {
    let mut bench = small("\x1b[16t");
    bench.screen.set_palette(Palette::default().cell_pixels((9, 20)));
    assert_eq!(bench.out.replies, b"\x1b[6;16;8t");
    bench.replies();
    assert_eq!(bench.feed("\x1b[16t\x1b[14t").replies(), "\x1b[6;20;9t\x1b[4;80;90t");
}

#[test]
fn the_directory_the_cursors_colour_and_progress_are_kept_for_viewers() {
    let mut bench = small("\x1b]7;file://h/tmp\x07\x1b]12;#ff8800\x07\x1b]9;4;1;250\x07\x1b]12;?\x07");
    let hints = bench.restore().screen.hints();
    assert_eq!(hints.directory.as_deref(), Some("file://h/tmp"));
    assert_eq!((hints.cursor_color, hints.progress), (Some([255, 136, 0]), Some((1, 100))));
    assert_eq!(bench.replies(), "\x1b]12;rgb:ffff/8888/0000\x07");
    assert_eq!(bench.feed("\x1b]7;\x07\x1b]112\x07\x1b]9;4;0\x07").screen.hints(), Default::default());
}

#[test]
fn every_probe_for_images_gets_a_no() {
    let probes = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b[?1;1;0S\x1b[?2;1;0S\x1b[?80$p\x1b[c";
    let mut bench = small(probes);
    assert_eq!(bench.replies(), "\x1b[?1;3;0S\x1b[?2;3;0S\x1b[?80;0$y\x1b[?62;22;52c");
    assert_eq!(bench.shown(), "");
}

#[test]
fn what_is_wrapped_for_tmux_counts_as_output() {
    let mut bench = small("");
    let wrapped = "\x1bPtmux;\x1b\x1b]52;c;aGk=\x1b\x1b\\\x1b\\a\x1bPtmux;\x07\x1b\\\x1bPtmuy;\x07\x1b\\b";
    wrapped.bytes().for_each(|byte| _ = bench.feed([byte]));
    assert_eq!(
        (bench.events(), bench.shown()),
        (vec![ScreenEvent::Copy("hi".into()), ScreenEvent::Bell], "ab".into())
    );
}

#[test]
fn no_reply_repeats_what_was_printed() {
    let output = "\x1b]2;rm\x07\x1b[21t\x1bP+qrm\x1b\\\x1bP$qrm\x1b\\";
    assert_eq!(small(output).replies(), "\x1bP0+r\x1b\\\x1bP0$r\x1b\\");
}

#[test]
fn bells_and_notifications_become_events() {
    let note = |title: &str, body: &str| ScreenEvent::Notification { title: title.into(), body: body.into() };
    let output = "\x07\x1b]9;done; really\x07\x1b]9;4;1;50\x07\x1b]777;notify;make;ok\x07\
                  \x1b]99;i=1:d=0;Hi\x1b\\\x1b]99;i=1:p=body:e=1;dGhlcmU=\x1b\\";
    let expected = [ScreenEvent::Bell, note("", "done; really"), note("make", "ok"), note("Hi", "there")];
    assert_eq!(small(output).events(), expected);
}

#[test]
fn progress_and_a_reset_are_signals_of_status() {
    use crate::StatusSignal::{Progress, Reset};
    let events = small("\x1b]9;4;1;50\x07\x1bc").out.events;
    assert_eq!(events, [Progress(Some((1, 50))), Reset].map(ScreenEvent::Status));
}
