//! The names by which this server may be reached, against DNS rebinding and other sites' pages.

use std::net::{IpAddr, SocketAddr};

use axum::http::{HeaderMap, Uri, header};
use pterm_proto::{ErrorCode, Result};

use crate::tls::Certificate;
use crate::{Options, listen};

pub struct Site {
    own: HttpOrigin,
    /// Whether it listens beyond loopback.
    exposed: bool,
    listed: Vec<HttpOrigin>,
    certificate: Option<Certificate>,
}

#[derive(Clone, PartialEq)]
struct HttpOrigin {
    secure: bool,
    host: String,
    port: u16,
}

impl HttpOrigin {
    fn parse(url: &str) -> Option<Self> {
        let url: Uri = url.parse().ok()?;
        let secure = match url.scheme_str()? {
            "https" => true,
            "http" => false,
            _ => return None,
        };
        let authority = url.authority().filter(|authority| !authority.as_str().contains('@'))?;
        let port = authority.port_u16().unwrap_or(if secure { 443 } else { 80 });
        Some(Self { secure, host: authority.host().to_ascii_lowercase(), port })
    }

    fn at(secure: bool, authority: &str) -> Option<Self> {
        Self::parse(&format!("{}://{authority}", scheme(secure)))
    }
}

fn scheme(secure: bool) -> &'static str {
    if secure { "https" } else { "http" }
}

impl Site {
    pub fn new(options: &Options, address: SocketAddr, certificate: Option<Certificate>) -> Result<Self> {
        let parse = |url: &String| {
            HttpOrigin::parse(url).ok_or_else(|| {
                ErrorCode::Invalid
                    .because(format!("invalid origin {url:?}: give one like https://example.com"))
            })
        };
        let listed = options.origins.iter().map(parse).collect::<Result<_>>()?;
        let secure = certificate.is_some();
        let named = HttpOrigin::at(secure, &listen::complete(&options.listen));
        let host =
            named.filter(|_| !address.ip().is_unspecified()).map_or("localhost".into(), |named| named.host);
        let own = HttpOrigin { secure, host, port: address.port() };
        Ok(Self { own, exposed: !address.ip().is_loopback(), listed, certificate })
    }

    pub fn url(&self) -> String {
        format!("{}://{}:{}", scheme(self.own.secure), self.own.host, self.own.port)
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<()> {
        let text = |value: &header::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let refuse = |what: &str, value: &str| {
            let advice = "if that address is yours, name it with `pterm web --origin URL`";
            ErrorCode::Denied.because(format!("the {what} {value:?} is not this server's: {advice}"))
        };
        let host = headers.get(header::HOST).map(text).unwrap_or_default();
        let Some(reached) =
            HttpOrigin::at(self.own.secure, &host).filter(|reached| self.answers_to(&reached.host))
        else {
            return Err(refuse("host", &host));
        };
        // Another port on the same host is another site.
        let is_ours = |origin: HttpOrigin| origin == reached || self.listed.contains(&origin);
        let mut origins = headers.get_all(header::ORIGIN).iter().map(text);
        match origins.find(|origin| !HttpOrigin::parse(origin).is_some_and(is_ours)) {
            Some(foreign) => Err(refuse("origin", &foreign)),
            None => Ok(()),
        }
    }

    /// The port does not count: a tunnel may change it.
    fn answers_to(&self, host: &str) -> bool {
        let by_number = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host == "localhost"
            || host == self.own.host
            || by_number.is_ok_and(|address| address.is_loopback() || self.exposed)
            || self.listed.iter().any(|origin| origin.host == host)
            || self.certificate.as_ref().is_some_and(|certificate| certificate.covers(host))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(listen: &str, host: &str, origin: Option<&str>) -> bool {
        let origins = vec!["https://Term.example/pterm/".into()];
        let options = Options { listen: listen.into(), origins, ..Options::default() };
        let site = Site::new(&options, listen.parse().unwrap(), None).unwrap();
        let mut headers = HeaderMap::new();
        headers.insert(header::HOST, host.parse().unwrap());
        headers.extend(origin.map(|origin| (header::ORIGIN, origin.parse().unwrap())));
        site.check(&headers).is_ok()
    }

    #[test]
    fn only_the_servers_own_names_are_hosts() {
        for host in ["localhost:7681", "LOCALHOST:9000", "127.0.0.1", "[::1]:7681", "term.example"] {
            assert!(admits("127.0.0.1:7681", host, None), "{host}");
        }
        for host in ["", "other.example", "localhost.other.example", "a@localhost", "192.0.2.1", "0.0.0.0"] {
            assert!(!admits("127.0.0.1:7681", host, None), "{host}");
        }
        assert!(admits("0.0.0.0:7681", "192.0.2.1:7681", None));
        assert!(!admits("0.0.0.0:7681", "other.example:7681", None));
    }

    #[test]
    fn an_origin_must_match_in_scheme_host_and_port() {
        let from = |origin| admits("127.0.0.1:7681", "localhost:7681", Some(origin));
        assert!(from("http://localhost:7681") && from("https://term.example"));
        for origin in ["null", "http://localhost:3000", "https://localhost:7681", "http://term.example"] {
            assert!(!from(origin), "{origin}");
        }
    }
}
