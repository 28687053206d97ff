//! Frames come out as they went in, however the stream is cut, and no bytes cause a panic.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pterm_proto::frame::{self, Frames, Hello, MAX_FRAME, ToClient, ToDaemon};
use pterm_proto::{ErrorCode, Result};
use tokio::io::{AsyncRead, ReadBuf};

/// Hands out its bytes in pieces of the given sizes, over and over. A size of 0 is a pause.
struct Pieces<'a> {
    bytes: &'a [u8],
    sizes: std::iter::Cycle<std::vec::IntoIter<usize>>,
}

impl AsyncRead for Pieces<'_> {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let Some(size @ 1..) = self.sizes.next() else { return Poll::Pending };
        let size = size.min(self.bytes.len()).min(buffer.remaining());
        buffer.put_slice(self.bytes.split_off(..size).unwrap());
        Poll::Ready(Ok(()))
    }
}

/// Each pause drops the call that it interrupts, as losing a `select!` does.
fn frames(bytes: &[u8], mut sizes: Vec<usize>) -> Result<Vec<Vec<u8>>> {
    sizes.push(4096);
    let mut frames = Frames::new(Pieces { bytes, sizes: sizes.into_iter().cycle() });
    let mut found = Vec::new();
    loop {
        if let Poll::Ready(frame) =
            std::pin::pin!(frames.next()).poll(&mut Context::from_waker(Waker::noop()))
        {
            let Some(frame) = frame? else { return Ok(found) };
            found.push(frame.to_vec());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whole_frames_arrive_however_the_stream_is_cut_paused_or_broken_off(
        lengths in vec(prop_oneof![0..9usize, 8000..20_000usize], 0..6),
        sizes in vec(prop_oneof![0..6usize, 0..30_000usize], 0..12),
        missing in prop_oneof![Just(0), 0..9000usize],
    ) {
        let sent: Vec<String> =
            lengths.iter().zip('a'..).map(|(length, c)| c.to_string().repeat(*length)).collect();
        let encoded: Vec<_> = sent.iter().map(|text| frame::encode(text).unwrap()).collect();
        let stream = encoded.concat();
        let stream = &stream[..stream.len().saturating_sub(missing)];
        let whole = (1..=sent.len()).filter(|count| encoded[..*count].concat().len() <= stream.len()).count();
        let got: Vec<String> =
            frames(stream, sizes)?.iter().map(|body| frame::decode(body).unwrap()).collect();
        prop_assert_eq!(&got, &sent[..whole]);
    }

    #[test]
    fn whatever_decodes_from_garbage_survives_another_trip(
        body in vec(prop_oneof![4 => 0..8u8, 1 => any::<u8>()], 0..24),
    ) {
        prop_assert_eq!(Hello::decode(&body), None);
        if let Some((id, Some(message))) = frame::decode_call::<ToDaemon>(&body) {
            let again = frame::encode(&(id, &message))?;
            prop_assert_eq!(frame::decode_call(&again[4..]), Some((id, Some(message))));
        }
        if let Some(message) = frame::decode::<ToClient>(&body) {
            prop_assert_eq!(frame::decode(&frame::encode(&message)?[4..]), Some(message));
        }
    }
}

#[test]
fn the_longest_frame_passes_and_a_longer_one_is_refused_at_both_ends() {
    // The text's own length takes four bytes.
    let longest = frame::encode(&"x".repeat(MAX_FRAME - 4)).unwrap();
    assert_eq!(frames(&longest, vec![1 << 20]).unwrap()[0].len(), MAX_FRAME);
    assert_eq!(frame::encode(&"x".repeat(MAX_FRAME - 3)).unwrap_err().code, ErrorCode::Limit);
    assert_eq!(frames(&(MAX_FRAME as u32 + 1).to_le_bytes(), vec![]).unwrap_err().code, ErrorCode::Limit);
}
