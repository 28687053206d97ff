//! What the routes share: the ways to the daemon.

use std::sync::Arc;

use pterm_proto::peer::{Identity, Kind};
use pterm_proto::{Client, Dial};

use crate::Options;

pub struct App {
    dialer: Arc<dyn Dial>,
    /// For calls with one answer, which is taken at once and so holds up no other.
    pub client: Client,
    /// Like `client`, but it starts no daemon.
    pub probe: Client,
    pub read_only: bool,
    pub tls: bool,
}

pub type Shared = axum::extract::State<Arc<App>>;

impl App {
    pub fn new(dialer: Arc<dyn Dial>, options: &Options) -> Self {
        let identity = identity(Kind::Web, options.read_only);
        Self {
            client: Client::new(dialer.clone(), identity.clone()),
            probe: Client::onlooker(dialer.clone(), identity),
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
    pub fn onlooker(&self) -> Client {
        Client::onlooker(self.dialer.clone(), identity(Kind::Web, self.read_only))
    }
}

fn identity(kind: Kind, read_only: bool) -> Identity {
    Identity::default().kind(kind).read_only(read_only)
}
