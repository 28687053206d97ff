//! `pterm web`.

use std::path::PathBuf;

use pterm_proto::Result;
use pterm_web::Options;

use crate::context::Context;

const EXAMPLES: &str = "\
It prints the page's URL with the token. Whoever has the token has a shell as you.

Examples:
  pterm web
  pterm web --listen 0.0.0.0:7681 --tls-cert cert.pem --tls-key key.pem";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// HOST:PORT, or a port on loopback
    #[arg(long, value_name = "ADDR", default_value_t = Options::default().listen)]
    listen: String,
    /// Keep the token in this file, created if missing [default: a new token at each start]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Serve HTTPS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Let clients only look
    #[arg(long)]
    read_only: bool,
    /// Allow plain HTTP beyond loopback, because a proxy supplies TLS
    #[arg(long)]
    behind_proxy: bool,
    /// A further URL at which browsers reach this server; may be repeated
    #[arg(long = "origin", value_name = "URL")]
    origins: Vec<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.config();
        let Self { listen, token_file, tls_cert, tls_key, read_only, behind_proxy, origins } = self;
        let options =
            Options { listen, token_file, tls: tls_cert.zip(tls_key), read_only, behind_proxy, origins };
        pterm_web::serve(context.dialer()?, options).await.map(|()| 0)
    }
}
