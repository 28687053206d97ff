//! The frame decoder: any bytes are refused, or are a message that survives a round trip.

#![no_main]

use std::fmt::Debug;

use pterm_proto::frame::{Frames, Hello, ToClient, ToDaemon, decode_call, encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncReadExt;

fn check<T: Serialize + DeserializeOwned + Debug>(body: &[u8]) {
    if let Some((id, Some(message))) = decode_call::<T>(body) {
        let frame = encode(&(id, &message)).unwrap();
        let (same_id, same) = decode_call::<T>(&frame[4..]).unwrap();
        assert_eq!(encode(&(same_id, same.unwrap())).unwrap(), frame, "{message:?}");
    }
}

async fn bodies(first: &[u8], second: &[u8]) -> Vec<Vec<u8>> {
    let (mut frames, mut bodies) = (Frames::new(first.chain(second)), Vec::new());
    while let Ok(Some(body)) = frames.next().await {
        bodies.push(body.to_vec());
    }
    bodies
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Hello::decode(bytes);
    check::<ToDaemon>(bytes);
    check::<ToClient>(bytes);

    let (first, second) = bytes.split_at(bytes.len() / 2);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { assert_eq!(bodies(first, second).await, bodies(bytes, &[]).await) });
});
