//! What the routes share: connections to the daemon, and how the server was started.

use std::sync::Arc;

use pterm_proto::peer::{Identity, Kind};
use pterm_proto::{Client, Dial};

use crate::Options;

pub struct WebApp {
    dialer: Arc<dyn Dial>,
    /// The shared connection, for calls with one answer. A stream that nobody reads would block it.
    pub client: Client,
    /// A shared connection that never starts a daemon.
    pub passive: Client,
    pub read_only: bool,
    pub tls: bool,
}

pub type AppState = axum::extract::State<Arc<WebApp>>;

impl WebApp {
    pub fn new(dialer: Arc<dyn Dial>, options: &Options) -> Self {
        let identity = identity(Kind::Web, options.read_only);
        Self {
            client: Client::new(dialer.clone(), identity.clone()),
            passive: Client::without_autostart(dialer.clone(), identity),
            dialer,
            read_only: options.read_only,
            tls: options.tls.is_some(),
        }
    }

    /// A connection of its own, for a call that may stall.
    pub fn own_client(&self, kind: Kind) -> Client {
        Client::new(self.dialer.clone(), identity(kind, self.read_only))
    }

    /// A connection of its own that starts no daemon: a page left open must not undo `daemon stop`.
    pub fn passive_client(&self) -> Client {
        Client::without_autostart(self.dialer.clone(), identity(Kind::Web, self.read_only))
    }
}

fn identity(kind: Kind, read_only: bool) -> Identity {
    Identity::default().kind(kind).read_only(read_only)
}
