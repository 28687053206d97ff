//! What a request must pass before a route sees it, and the headers on every response.

mod idempotency;
mod site;
mod slots;
mod token;

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use idempotency::IdempotencyCache;
pub use idempotency::{KEY_HEADER, MAX_KEYS};
use pterm_proto::compact;
use pterm_proto::{Error, ErrorCode};
pub use site::Site;
use slots::Slots;
pub use slots::{Pool, PoolSlot};
pub use token::{AccessToken, random_hex};
use tokio::time::timeout;

use crate::clock;
use crate::error::{HttpError, HttpResult};

/// The largest request body, and the largest WebSocket message.
pub const MAX_BODY: usize = 2 << 20;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// Where the page says when a person asked for a change, by the server's [`clock`].
const SENT_AT: &str = "pterm-sent-at";

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub struct Guard {
    site: Site,
    token: AccessToken,
    read_only: bool,
    slots: Slots,
    idempotency: IdempotencyCache,
    started_at: u64,
}

/// Who may use a route.
#[derive(Clone, Copy, PartialEq)]
pub enum RouteAccess {
    Anyone,
    /// The route needs the token.
    Look,
    /// The route needs the token, and a server that is not read-only.
    Change,
}

impl Guard {
    pub fn new(site: Site, token: AccessToken, read_only: bool) -> Self {
        Self {
            site,
            token,
            read_only,
            slots: Slots::new(),
            idempotency: IdempotencyCache::default(),
            started_at: clock::now(),
        }
    }

    /// Refuses a request that was held up on its way, or that was meant for an earlier server: that one
    /// may have carried it out, and its idempotency keys are gone.
    fn check_fresh(&self, headers: &HeaderMap) -> HttpResult<()> {
        let sent_at = headers.get(SENT_AT).and_then(|time| time.to_str().ok()?.parse::<u64>().ok());
        let (status, code, message) = match sent_at {
            Some(time) if time < self.started_at => (
                StatusCode::BAD_GATEWAY,
                ErrorCode::Interrupted,
                "pterm web restarted in mid-request: check whether it took effect before you repeat it",
            ),
            // Browsers repeat a request that gets 408 by themselves.
            Some(time) if clock::is_stale(time) => (
                StatusCode::GONE,
                ErrorCode::Limit,
                "the request was held up on its way, so nothing was done",
            ),
            _ => return Ok(()),
        };
        Err(HttpError::new(status, code, message))
    }
}

pub fn read_only() -> Error {
    ErrorCode::Denied.because("this server was started with --read-only")
}

/// Middleware for the whole server: it checks the host and origin, and adds the security headers.
pub async fn check_site(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.site.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(error) => HttpError::from(error).into_response(),
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(HeaderName::from_static(name))
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Middleware for one route: it checks the token, then hands on the whole body and a [`PoolSlot`].
pub async fn authorize(
    State((guard, access)): State<(Arc<Guard>, RouteAccess)>,
    request: Request,
    next: Next,
) -> HttpResult<Response> {
    if access == RouteAccess::Anyone {
        return Ok(next.run(request).await);
    }
    guard.token.check(request.headers())?;
    if access == RouteAccess::Change && guard.read_only {
        return Err(read_only().into());
    }
    let slot = guard.slots.admit()?;
    let (mut head, body) = request.into_parts();
    let body = timeout(BODY_TIMEOUT, collect(body, head.headers.contains_key(header::EXPECT))).await;
    let late =
        |_| HttpError::new(StatusCode::REQUEST_TIMEOUT, ErrorCode::Limit, "the body took over 30 seconds");
    let body = body.map_err(late)??;
    head.extensions.insert(slot.clone());
    let act = |head: Parts, body: Vec<u8>| {
        guard.check_fresh(&head.headers)?;
        let request = Request::from_parts(head, body.into());
        Ok(async move {
            let _held = slot;
            next.run(request).await
        })
    };
    guard.idempotency.once(head, body, act).await
}

async fn collect(body: Body, sender_asks_first: bool) -> HttpResult<Vec<u8>> {
    let announced_too_long = body.size_hint().lower() > MAX_BODY as u64;
    let mut chunks = body.into_data_stream();
    let mut whole = Vec::new();
    while !announced_too_long && whole.len() <= MAX_BODY {
        let Some(chunk) = chunks.next().await else { return Ok(whole) };
        whole.extend(chunk.map_err(|error| HttpError::invalid(format!("the body broke off: {error}")))?);
    }
    if !(announced_too_long && sender_asks_first) {
        // Closing on unread bytes resets the connection, and the sender would never see the refusal.
        let drain = async move { while let Some(Ok(_)) = chunks.next().await {} };
        compact::spawn(async { drop(timeout(BODY_TIMEOUT, drain).await) });
    }
    let message = format!("the body is over the limit of {} MiB: send less at once", MAX_BODY >> 20);
    Err(HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, ErrorCode::Limit, message))
}
