//! How many requests may be under way. Each kind has its own count, so none can crowd out another.

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use pterm_proto::{ErrorCode, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{HttpError, HttpResult};

#[derive(Clone, Copy)]
pub enum Pool {
    /// Where each request begins.
    Requests,
    /// Requests that wait for a program.
    Waits,
    /// WebSockets and event streams.
    Streams,
}

impl Pool {
    pub const ALL: [Self; 3] = [Self::Requests, Self::Waits, Self::Streams];

    pub fn name(self) -> &'static str {
        ["requests", "waits", "streams"][self as usize]
    }

    pub fn size(self) -> usize {
        [128, 128, 200][self as usize]
    }
}

#[derive(Clone)]
pub struct Slots([Arc<Semaphore>; 3]);

/// A request's place in a pool, which is free again when the last clone goes.
#[derive(Clone)]
pub struct PoolSlot {
    slots: Slots,
    held: Arc<Mutex<OwnedSemaphorePermit>>,
}

impl Slots {
    pub fn new() -> Self {
        Self(Pool::ALL.map(|pool| Arc::new(Semaphore::new(pool.size()))))
    }

    pub fn admit(&self) -> Result<PoolSlot> {
        Ok(PoolSlot { slots: self.clone(), held: Arc::new(Mutex::new(self.take(Pool::Requests)?)) })
    }

    fn take(&self, pool: Pool) -> Result<OwnedSemaphorePermit> {
        self.0[pool as usize].clone().try_acquire_owned().map_err(|_| {
            let (size, name) = (pool.size(), pool.name());
            ErrorCode::Limit.because(format!("{size} {name} are under way, which is the limit: try again"))
        })
    }
}

impl PoolSlot {
    pub fn move_to(&self, pool: Pool) -> Result<()> {
        *self.held.lock().unwrap_or_else(PoisonError::into_inner) = self.slots.take(pool)?;
        Ok(())
    }
}

impl<S: Sync> FromRequestParts<S> for PoolSlot {
    type Rejection = HttpError;

    async fn from_request_parts(head: &mut Parts, _: &S) -> HttpResult<Self> {
        head.extensions.remove().ok_or_else(|| ErrorCode::Failed.because("this route has no guard").into())
    }
}
