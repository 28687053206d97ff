//! Frames: a little-endian `u32` length, then that many bytes of postcard.
//!
//! Each side first sends a [`Hello`]. After that a frame is a call's id and a [`ToDaemon`] or a
//! [`ToClient`], so that many calls share a connection.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::peer::{Caller, Identity};
use crate::reply::Reply;
use crate::request::Request;
use crate::revision::Revised;
use crate::view::Feed;
use crate::{Error, ErrorCode, Result, revision};

/// The longest frame, not counting its length.
pub const MAX_FRAME: usize = 16 << 20;

const MAGIC: [u8; 5] = *b"pterm";

/// The first frame each way. Its shape never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    magic: [u8; 5],
    pub revision: u32,
    pub version: String,
}

impl Hello {
    pub fn current() -> Self {
        Self { magic: MAGIC, revision: revision::CURRENT, version: env!("CARGO_PKG_VERSION").into() }
    }

    pub fn decode(frame: &[u8]) -> Option<Self> {
        decode::<Self>(frame).filter(|hello| hello.magic == MAGIC)
    }
}

/// The client's number for a call. 0 stands for the connection itself.
pub type CallId = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToDaemon {
    /// Counts once, before the first request.
    Identity(Identity),
    Caller(Caller),
    Request(Box<Request>),
    Feed(Feed),
    /// The call's answer reached the caller, so the read mark may move.
    Delivered,
    /// Nobody waits for the call any more. What it started goes on.
    Cancel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    /// More will follow. `resume` takes the call up from just after this frame, should the connection break.
    Part {
        reply: Option<Reply>,
        resume: Option<Vec<u8>>,
    },
    /// The call's last frame. With `confirm`, the daemon wants [`ToDaemon::Delivered`].
    Answer {
        reply: Reply,
        confirm: bool,
    },
    Failure(Error),
}

impl ToClient {
    /// This frame as a client of `revision` can take it. A newer reply in mid-call is left out, and a
    /// newer answer becomes an error.
    pub fn for_revision(self, revision: u32) -> Option<Self> {
        match self {
            Self::Part { reply: Some(reply), resume } if reply.revision() > revision => {
                resume.is_some().then_some(Self::Part { reply: None, resume })
            }
            Self::Answer { reply, .. } if reply.revision() > revision => Some(Self::Failure(
                ErrorCode::Unsupported.because("the answer is newer than this client: upgrade the client"),
            )),
            known => Some(known),
        }
    }
}

/// A whole frame, length included.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    let mut frame = postcard::to_extend(message, vec![0; 4])
        .map_err(|error| ErrorCode::Failed.because(format!("cannot encode a message: {error}")))?;
    let length = frame.len() - 4;
    if length > MAX_FRAME {
        return Err(too_long(length));
    }
    frame[..4].copy_from_slice(&(length as u32).to_le_bytes());
    Ok(frame)
}

/// The message that fills `body` exactly.
pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    postcard::take_from_bytes(body).ok().filter(|(_, rest)| rest.is_empty()).map(|(message, _)| message)
}

/// A frame's call, which is readable even where its message is too new to be.
pub fn decode_call<T: DeserializeOwned>(body: &[u8]) -> Option<(CallId, Option<T>)> {
    let (id, rest) = postcard::take_from_bytes(body).ok()?;
    Some((id, decode(rest)))
}

fn too_long(length: usize) -> Error {
    let limit = MAX_FRAME >> 20;
    ErrorCode::Limit
        .because(format!("a message of {length} bytes is over the limit of {limit} MiB: send less at once"))
}

/// Cuts a byte stream into frames.
pub struct Frames<R> {
    source: R,
    buffer: Vec<u8>,
    /// How much of the buffer is handed out already.
    taken: usize,
}

impl<R: AsyncRead + Unpin> Frames<R> {
    const READ_SIZE: usize = 8 << 10;

    pub fn new(source: R) -> Self {
        Self { source, buffer: Vec::new(), taken: 0 }
    }

    /// The next frame's body, or nothing once the stream has ended or broken. Cancel-safe.
    pub async fn next(&mut self) -> Result<Option<&[u8]>> {
        loop {
            if let Some((length, rest)) = self.buffer[self.taken..].split_first_chunk() {
                let length = u32::from_le_bytes(*length) as usize;
                if length > MAX_FRAME {
                    return Err(too_long(length));
                }
                if rest.len() >= length {
                    self.taken += 4 + length;
                    return Ok(Some(&self.buffer[self.taken - length..self.taken]));
                }
            }
            if !matches!(self.fill().await, Ok(1..)) {
                return Ok(None);
            }
        }
    }

    /// The buffer grows with the bytes that really come, never with a length that is only claimed.
    async fn fill(&mut self) -> io::Result<usize> {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        if self.buffer.is_empty() {
            self.buffer.shrink_to(16 * Self::READ_SIZE);
        }
        self.buffer.reserve(Self::READ_SIZE);
        self.source.read_buf(&mut self.buffer).await
    }
}
