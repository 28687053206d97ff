//! The secret that every client must show.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use pterm_proto::{ErrorCode, Result};
use subtle::ConstantTimeEq;

use crate::error::{HttpError, HttpResult};

const LENGTHS: std::ops::RangeInclusive<usize> = 16..=1024;

/// The token has neither `Debug` nor `Display`, so that it cannot slip into a message.
pub struct AccessToken(String);

/// 192 bits from the kernel, in hexadecimal.
pub fn random_hex() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|_| ErrorCode::Failed.because("the kernel gives no random bytes"))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl AccessToken {
    pub fn random() -> Result<Self> {
        random_hex().map(Self)
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        let name = path.display();
        let failed = |error: io::Error| {
            ErrorCode::Invalid.because(format!("cannot use the token file {name}: {error}"))
        };
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let token = Self::random()?;
                let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
                file.and_then(|mut file| writeln!(file, "{}", token.0)).map_err(failed)?;
                return Ok(token);
            }
            opened => opened.map_err(failed)?,
        };
        let exposed = file.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o044 != 0);
        let text = io::read_to_string(file.take(4096)).map_err(failed)?;
        let token = text.trim_start_matches('\u{feff}').trim();
        // The characters that a bearer token may have, all of which are safe in a URL's fragment.
        let fits = |c: char| c.is_ascii_alphanumeric() || "-._~+/=".contains(c);
        if !LENGTHS.contains(&token.len()) || !token.chars().all(fits) {
            let (least, most) = LENGTHS.into_inner();
            return Err(ErrorCode::Invalid.because(format!(
                "{name} must hold one token of {least} to {most} letters, digits or -._~+/=: \
                 delete it to get a random one"
            )));
        }
        if exposed {
            let _ = writeln!(io::stderr(), "pterm: other users may be able to read {name}: chmod 600 it");
        }
        Ok(Self(token.to_owned()))
    }

    /// Browsers send a URL's fragment to no server, so it reaches no log.
    pub fn fragment(&self) -> String {
        format!("#token={}", self.0)
    }

    pub fn check(&self, headers: &HeaderMap) -> HttpResult<()> {
        let offers = offers(headers);
        if offers.iter().any(|offer| offer.ct_eq(self.0.as_bytes()).into()) {
            return Ok(());
        }
        let message = if offers.is_empty() {
            "send the token that `pterm web` printed, as `Authorization: Bearer TOKEN` or `X-API-Key: TOKEN`"
        } else {
            "wrong token: without --token-file, each start of `pterm web` prints a new one"
        };
        Err(HttpError::new(StatusCode::UNAUTHORIZED, ErrorCode::Denied, message))
    }
}

/// The tokens in a request: at most one from each header, which bounds the guesses per request.
fn offers(headers: &HeaderMap) -> Vec<Vec<u8>> {
    let text = |name: HeaderName| headers.get(name).and_then(|value| value.to_str().ok());
    let bearer = text(header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim().into());
    let key = text(HeaderName::from_static("x-api-key")).map(Vec::from);
    // This is the only header that a page can set on a WebSocket.
    let protocol = text(header::SEC_WEBSOCKET_PROTOCOL)
        .and_then(|list| list.split(',').find_map(|protocol| protocol.trim().strip_prefix("token.")))
        .map(|encoded| URL_SAFE_NO_PAD.decode(encoded).unwrap_or_default());
    [bearer, key, protocol].into_iter().flatten().collect()
}
