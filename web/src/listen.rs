//! Binding the listening socket, and accepting its connections.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use pterm_proto::compact;
use pterm_proto::{ErrorCode, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, lookup_host};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::Options;
use crate::tls::Tls;

pub const PORT: u16 = 7681;

/// More connections wait in the backlog. With the WebSockets, this fits the usual limit of 1,024 descriptors.
pub const MAX_CONNECTIONS: usize = 600;

/// How long a connection may take over its handshake or a request's head, idle time included.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD: usize = 64 << 10;

/// `listen` as `HOST:PORT`, where it gave only one of them.
pub fn complete(listen: &str) -> String {
    match listen.trim_start_matches(':').parse::<u16>() {
        Ok(port) if !listen.starts_with("::") => format!("127.0.0.1:{port}"),
        _ if listen.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{listen}]:{PORT}"),
        _ if listen.ends_with(']') || !listen.contains(':') => format!("{listen}:{PORT}"),
        _ => listen.to_owned(),
    }
}

pub async fn bind(options: &Options) -> Result<(TcpListener, SocketAddr)> {
    let listen = &options.listen;
    let address = lookup_host(complete(listen)).await.map(|found| found.min_by_key(SocketAddr::is_ipv6));
    let Ok(Some(address)) = address else {
        return Err(ErrorCode::Invalid
            .because(format!("invalid address {listen:?}: give HOST:PORT, such as 127.0.0.1:{PORT}")));
    };
    if !address.ip().is_loopback() && options.tls.is_none() && !options.behind_proxy {
        return Err(ErrorCode::Denied.because(format!(
            "{address} is open to the network, where the token would travel in the clear: \
             add --tls-cert and --tls-key, or --behind-proxy if a proxy supplies TLS"
        )));
    }
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::AddrInUse => ErrorCode::Busy
            .because(format!("{address} is in use: choose another port with --listen, or 0 for any")),
        _ => ErrorCode::Failed.because(format!("cannot listen on {address}: {error}")),
    };
    let listener = TcpListener::bind(address).await.map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    Ok((listener, address))
}

/// Serves connections without end.
pub async fn accept(listener: TcpListener, tls: Option<Tls>, router: Router) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely, which lasts a while.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        // A key's echo must not wait for more bytes to join it.
        let _ = stream.set_nodelay(true);
        let (acceptor, router) = (tls.as_ref().map(Tls::acceptor), router.clone());
        compact::spawn(async move {
            match acceptor {
                None => serve(stream, router).await,
                Some(acceptor) => {
                    if let Ok(Ok(stream)) = timeout(HEAD_TIMEOUT, acceptor.accept(stream)).await {
                        serve(stream, router).await;
                    }
                }
            }
            drop(place);
        });
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, router: Router) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD);
    let _ =
        http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)).with_upgrades().await;
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_may_leave_out_its_host_or_its_port() {
        for (given, whole) in [
            ("8080", "127.0.0.1:8080"),
            (":0", "127.0.0.1:0"),
            ("localhost", "localhost:7681"),
            ("::1", "[::1]:7681"),
            ("[::1]", "[::1]:7681"),
            ("[::1]:80", "[::1]:80"),
        ] {
            assert_eq!(super::complete(given), whole);
        }
    }
}
