//! Reaches the daemon for an attached client, which starts one only when it first connects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pterm_proto::{Dial, Dialing};

/// A client that comes back after a broken connection must not bring back a daemon that was stopped.
pub struct StartsOnce {
    dialer: Arc<dyn Dial>,
    has_connected: AtomicBool,
}

impl StartsOnce {
    pub fn new(dialer: Arc<dyn Dial>) -> Self {
        Self { dialer, has_connected: AtomicBool::new(false) }
    }
}

impl Dial for StartsOnce {
    fn dial(&self, may_start: bool) -> Dialing<'_> {
        Box::pin(async move {
            let transport =
                self.dialer.dial(may_start && !self.has_connected.load(Ordering::Relaxed)).await?;
            self.has_connected.store(true, Ordering::Relaxed);
            Ok(transport)
        })
    }
}
