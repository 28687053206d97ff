//! Idempotency keys: a request that is sent again acts once, and gets the first answer.
//!
//! Browsers and proxies repeat a POST whose connection was reset, without telling the sender.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use axum::body::{Bytes, to_bytes};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use pterm_proto::ErrorCode;
use pterm_proto::compact;
use tokio::sync::watch;

use crate::error::{HttpError, HttpResult};

pub const KEY_HEADER: &str = "Idempotency-Key";
const MAX_KEY_LENGTH: usize = 255;
/// The oldest key is forgotten when there are more.
pub const MAX_KEYS: usize = 10_000;
/// The oldest answers are dropped when they take more. Their keys still keep a request from acting again.
const MAX_ANSWER_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct IdempotencyCache {
    hasher: RandomState,
    /// Oldest first.
    entries: Mutex<VecDeque<KeyedRequest>>,
}

struct KeyedRequest {
    key: Vec<u8>,
    /// A hash of the method, the address and the body. The body itself may hold a password.
    fingerprint: u64,
    /// `None` once the answer has been dropped. The channel holds `None` while the request is under way.
    answer: Option<AnswerReceiver>,
}

type AnswerReceiver = watch::Receiver<Option<Response<Bytes>>>;

impl IdempotencyCache {
    /// Answers with what `act` starts, unless a request with the same key has already done so.
    pub async fn once<F>(
        &self,
        head: Parts,
        body: Vec<u8>,
        act: impl FnOnce(Parts, Vec<u8>) -> HttpResult<F>,
    ) -> HttpResult<Response>
    where
        F: Future<Output = Response> + Send + 'static,
    {
        let Some(key) = head.headers.get(KEY_HEADER).filter(|_| head.method != Method::GET) else {
            return Ok(act(head, body)?.await);
        };
        if !(1..=MAX_KEY_LENGTH).contains(&key.len()) {
            return Err(HttpError::invalid(format!("{KEY_HEADER} must have 1 to {MAX_KEY_LENGTH} bytes")));
        }
        let (key, fingerprint) =
            (key.as_bytes().to_vec(), self.hasher.hash_one((&head.method, &head.uri, &body)));
        let mut answer = self.find_or_start(key, fingerprint, || act(head, body))?;
        let first = answer.wait_for(Option::is_some).await.ok().and_then(|first| first.clone());
        let first = first.ok_or_else(|| ErrorCode::Failed.because("the request with this key broke off"))?;
        Ok(first.map(axum::body::Body::from).into_response())
    }

    fn find_or_start<F>(
        &self,
        key: Vec<u8>,
        fingerprint: u64,
        act: impl FnOnce() -> HttpResult<F>,
    ) -> HttpResult<AnswerReceiver>
    where
        F: Future<Output = Response> + Send + 'static,
    {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|entry| entry.key != key || !entry.may_be_retried());
        if let Some(entry) = entries.iter().find(|entry| entry.key == key) {
            return entry.answer_for(fingerprint);
        }
        let (response, (sender, answer)) = (act()?, watch::channel(None));
        // A task of its own goes on when the connection breaks, so that the repeat finds an answer.
        compact::spawn(async move {
            let (head, body) = response.await.into_parts();
            if let Ok(body) = to_bytes(body, usize::MAX).await {
                sender.send_replace(Some(Response::from_parts(head, body)));
            }
        });
        trim(&mut entries);
        entries.push_back(KeyedRequest { key, fingerprint, answer: Some(answer.clone()) });
        Ok(answer)
    }
}

impl KeyedRequest {
    fn answer_for(&self, fingerprint: u64) -> HttpResult<AnswerReceiver> {
        if fingerprint != self.fingerprint {
            let message = format!("this {KEY_HEADER} was used for another request: give each its own");
            return Err(HttpError::new(StatusCode::UNPROCESSABLE_ENTITY, ErrorCode::Invalid, message));
        }
        let dropped = "the request with this key was carried out, and its answer is no longer kept";
        self.answer.clone().ok_or_else(|| ErrorCode::Exists.because(dropped).into())
    }

    fn read<T>(&self, read: impl FnOnce(&Response<Bytes>) -> T) -> Option<T> {
        self.answer.as_ref()?.borrow().as_ref().map(read)
    }

    /// Whether the answer says that nothing was done, and that trying again may work.
    fn may_be_retried(&self) -> bool {
        matches!(
            self.read(Response::status),
            Some(StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE)
        )
    }
}

/// Makes room for one more entry.
fn trim(entries: &mut VecDeque<KeyedRequest>) {
    if entries.len() == MAX_KEYS {
        entries.pop_front();
    }
    let mut bytes = 0;
    for entry in entries.iter_mut().rev() {
        let length = entry.read(|answer| answer.body().len());
        bytes += length.unwrap_or(0);
        if length.is_some() && bytes > MAX_ANSWER_BYTES {
            entry.answer = None;
        }
    }
}
