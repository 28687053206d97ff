//! The server's certificate.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use pterm_proto::{Error, ErrorCode, Result};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::client::verify_server_name;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::server::ParsedCertificate;

pub struct Tls {
    config: Arc<ServerConfig>,
    certificate: Certificate,
}

#[derive(Clone)]
pub struct Certificate(CertificateDer<'static>);

impl Tls {
    pub fn load(chain_file: &Path, key_file: &Path) -> Result<Self> {
        let chain: Vec<_> = CertificateDer::pem_file_iter(chain_file)
            .and_then(Iterator::collect)
            .map_err(|error| unreadable("certificate", chain_file, error))?;
        let first =
            chain.first().cloned().ok_or_else(|| unreadable("certificate", chain_file, "none found"))?;
        let key = PrivateKeyDer::from_pem_file(key_file)
            .map_err(|error| unreadable("private key", key_file, error))?;
        // rustls deprecates ring for its lack of a post-quantum key exchange. aws-lc has one, but takes
        // minutes to compile, which every installation would pay.
        #[allow(deprecated)]
        let provider = ring::default_provider();
        let config = ServerConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
        let config = config.map_err(|error| {
            let (chain, key) = (chain_file.display(), key_file.display());
            ErrorCode::Invalid
                .because(format!("{chain} and {key} are not a certificate and its key: {error}"))
        })?;
        Ok(Self { config: Arc::new(config), certificate: Certificate(first) })
    }

    pub fn acceptor(&self) -> TlsAcceptor {
        self.config.clone().into()
    }

    pub fn certificate(&self) -> Certificate {
        self.certificate.clone()
    }
}

impl Certificate {
    pub fn covers(&self, host: &str) -> bool {
        match (ParsedCertificate::try_from(&self.0), ServerName::try_from(host)) {
            (Ok(certificate), Ok(name)) => verify_server_name(&certificate, &name).is_ok(),
            _ => false,
        }
    }
}

fn unreadable(what: &str, file: &Path, cause: impl Display) -> Error {
    ErrorCode::Invalid.because(format!("cannot read a PEM {what} from {}: {cause}", file.display()))
}
