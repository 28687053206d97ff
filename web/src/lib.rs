//! The HTTP server and the page inside the pterm binary. Nothing here is a public interface.
//!
//! A request passes the `guard`, then one of the `routes` turns it into a request to the daemon.

#![doc(hidden)]

mod app;
mod attach;
mod clock;
mod error;
mod extract;
mod guard;
mod listen;
mod page;
mod routes;
mod socket;
mod tls;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use pterm_proto::request::Status;
use pterm_proto::{Dial, ErrorCode, Result};
use tokio::signal::unix::{SignalKind, signal};

use crate::app::WebApp;
use crate::guard::{AccessToken, Guard, Site};
use crate::tls::Tls;

/// The flags of `pterm web`.
#[derive(Clone, Debug)]
pub struct Options {
    /// `HOST:PORT`, or a port on loopback. Port 0 takes a free one.
    pub listen: String,
    /// Holds the token, and is created if missing. Without it each start makes a new token.
    pub token_file: Option<PathBuf>,
    /// The certificate chain and its private key, as PEM files.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// Whether clients may only look.
    pub read_only: bool,
    /// Whether a proxy supplies TLS, so that plain HTTP may listen beyond loopback.
    pub behind_proxy: bool,
    /// Further URLs at which browsers reach this server.
    pub origins: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            listen: format!("127.0.0.1:{}", listen::PORT),
            token_file: None,
            tls: None,
            read_only: false,
            behind_proxy: false,
            origins: Vec::new(),
        }
    }
}

/// Prints the page's URL, then serves until SIGINT or SIGTERM.
pub async fn serve(dialer: Arc<dyn Dial>, options: Options) -> Result<()> {
    let tls = options.tls.as_ref().map(|(chain, key)| Tls::load(chain, key)).transpose()?;
    let (listener, address) = listen::bind(&options).await?;
    let site = Site::new(&options, address, tls.as_ref().map(Tls::certificate))?;
    let token = options.token_file.as_deref().map_or_else(AccessToken::random, AccessToken::from_file)?;

    let app = Arc::new(WebApp::new(dialer, &options));
    // A daemon or a host that cannot be reached is better reported here than on every request.
    app.client.ask(Status::default()).await?;

    let listen_for = |kind| {
        signal(kind).map_err(|error| ErrorCode::Failed.because(format!("cannot handle signals: {error}")))
    };
    let (mut interrupt, mut terminate) =
        (listen_for(SignalKind::interrupt())?, listen_for(SignalKind::terminate())?);

    // Output that is no terminal may be a log, and whoever named a token file can read the token there.
    let mut stdout = std::io::stdout();
    let secret = (options.token_file.is_none() || stdout.is_terminal()).then(|| token.fragment());
    let _ = writeln!(stdout, "{}/{}", site.url(), secret.unwrap_or_default());

    let router = routes::router(app, Arc::new(Guard::new(site, token, options.read_only)));
    tokio::select! {
        () = listen::accept(listener, tls, router) => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}
