//! Garbage, oversized and unknown frames get one clear error, and disturb no session.

use pterm_proto::ErrorCode;
use pterm_proto::frame::{self, CallId, Hello, MAX_FRAME, ToClient};
use pterm_proto::reply::Reply;
use pterm_proto::request;

use super::*;
use crate::harness::{Wire, request_body};

/// Runs `abuse`, and checks that the same daemon and its session are none the worse.
fn undisturbed(abuse: impl FnOnce(&Pterm)) {
    let pterm = Pterm::new();
    pterm.start("bystander", "cat");
    let daemon = pterm.daemon_pid();
    abuse(&pterm);
    answers(&pterm, "bystander", "alive");
    assert_eq!(pterm.daemon_pid(), daemon);
    assert!(!pterm.log().contains("panicked"));
}

#[test]
fn what_does_not_begin_with_a_hello_is_turned_away() {
    undisturbed(|pterm| {
        for opening in [&b"GET / HTTP/1.1\r\n\r\n"[..], b"\x03\0\0\0abc", b"\0\0\0\0"] {
            let mut wire = Wire::connect(pterm);
            wire.write(opening);
            let replies: Vec<_> = std::iter::from_fn(|| wire.frame()).collect();
            let last = replies.last().and_then(|last| frame::decode::<(CallId, ToClient)>(last));
            assert!(matches!(last, Some((0, ToClient::Failure(_)))), "{replies:?}");
        }
    });
}

#[test]
fn an_oversized_frame_is_refused_before_it_is_sent() {
    undisturbed(|pterm| {
        let mut wire = Wire::greeted(pterm, &Hello::current());
        wire.write(&(MAX_FRAME as u32 + 1).to_le_bytes());
        let error = wire.failure(0);
        assert!(error.code == ErrorCode::Limit && error.message.contains("16 MiB"), "{error}");
        assert_eq!(wire.frame(), None);
    });
}

#[test]
fn a_later_client_gets_an_error_for_what_is_new_and_keeps_its_connection() {
    undisturbed(|pterm| {
        let mut hello = Hello::current();
        hello.revision += 100;
        let mut wire = Wire::greeted(pterm, &hello);
        let (new_message, new_request, new_option) =
            (&[1, 99][..], &[2, 2, 99, 0][..], &[3, 2, 0, 9, 1, 1, 1, 1, 1, 1, 1, 1, 1][..]);
        for message in [new_message, new_request, new_option] {
            wire.send(message);
            assert_eq!(wire.failure(message[0].into()).code, ErrorCode::Unsupported);
        }
        wire.send(&request_body(4, request::List::default()));
        assert!(matches!(wire.reply(), (4, ToClient::Answer { reply: Reply::Sessions(_), .. })));
    });
}

#[test]
fn clients_that_stall_in_mid_frame_or_never_read_hold_up_nobody() {
    undisturbed(|pterm| {
        let mut stalled = Wire::greeted(pterm, &Hello::current());
        stalled.write(&(MAX_FRAME as u32).to_le_bytes());
        pterm.ok(&["new", "long", "--exit", "--", "seq", "100000"]);
        let mut deaf = Wire::greeted(pterm, &Hello::current());
        (1..20).for_each(|call| {
            deaf.send(&request_body(call, request::Read::default().session("long").stream(true)))
        });
        let _silent = Wire::connect(pterm);
        answers(pterm, "bystander", "meanwhile");
    });
}

#[test]
fn mangled_requests_and_resume_tokens_crash_nothing() {
    undisturbed(|pterm| {
        pterm.ok(&["new", "target", "--exit", "--", "seq", "300"]);
        let read =
            request::Read::default().session("target").since(5).head(9).tail(9).context(2u32).stream(true);
        let mut wire = Wire::greeted(pterm, &Hello::current());
        wire.send(&request_body(1, read.clone()));
        let (_, ToClient::Part { resume: Some(token), .. }) = wire.reply() else { panic!("no token") };
        let wait = request::Wait::default().session("target").wait(request::Until::default().max_tokens(9));
        let resume = request::Resume::default().token(token);
        let sound =
            [request_body(1, read.grep("1".to_owned())), request_body(1, wait), request_body(1, resume)];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut mangled = sound[random.usize(..sound.len())].clone();
            // The call and the kind of request stay, or one would sooner or later be a proper `stop`.
            for _ in 0..random.usize(1..4) {
                let at = random.usize(3..mangled.len());
                mangled[at] = [0, 1, 0x7f, 0xff, random.u8(..)][random.usize(..5)];
            }
            let mut wire = Wire::greeted(pterm, &Hello::current());
            wire.send(&mangled);
            wire.send(&request_body(2, request::Status::default()));
            while wire.reply().0 != 2 {}
        }
    });
}
