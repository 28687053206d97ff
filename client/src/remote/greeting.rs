//! The proxy's first line, which sets the stream apart from whatever rc files printed before it.

use pterm_proto::text::printable;
use pterm_proto::{ErrorCode, Result};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// The start of the greeting. It never changes, since the two ends may run different releases.
const MARKER: &str = "pterm-proxy-greeting ";
const MAX_BANNER_BYTES: u64 = 1 << 20;

/// Says that the daemon is reached, or why it is not.
pub fn encode(outcome: Result<()>) -> String {
    let problem = outcome.err().map(|error| (error.code, error.message));
    format!("\n{MARKER}{}\n", serde_json::json!(problem))
}

/// Reads up to the end of the greeting. `None` means that the stream ended first.
pub async fn receive(stream: impl AsyncBufRead + Unpin) -> Option<Result<()>> {
    let mut stream = stream.take(MAX_BANNER_BYTES);
    let mut line = Vec::new();
    while let Ok(1..) = stream.read_until(b'\n', &mut line).await {
        if let Some(problem) = line.strip_prefix(MARKER.as_bytes()) {
            return Some(match serde_json::from_slice::<Option<(ErrorCode, String)>>(problem) {
                Ok(None) => Ok(()),
                Ok(Some((code, message))) => Err(code.because(printable(&message))),
                Err(_) => Err(ErrorCode::Unsupported.because("its pterm is too new: upgrade this one")),
            });
        }
        line.clear();
    }
    let flood = "its rc files print over 1 MiB: keep them quiet in shells that are not interactive";
    (stream.limit() == 0).then(|| Err(ErrorCode::Limit.because(flood)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_banner_is_skipped_and_nothing_after_the_greeting_is_taken() {
        let bytes = [b"Welcome\n\xff\0no newline", encode(Ok(())).as_bytes(), b"frames"].concat();
        let mut stream = &bytes[..];
        assert_eq!(receive(&mut stream).await, Some(Ok(())));
        assert_eq!(stream, b"frames");
    }

    #[tokio::test]
    async fn an_error_keeps_its_code() {
        let error = ErrorCode::Unavailable.because("no daemon is running");
        assert_eq!(receive(encode(Err(error.clone())).as_bytes()).await, Some(Err(error)));
    }

    #[tokio::test]
    async fn an_endless_banner_is_an_error() {
        let endless = tokio::io::BufReader::new(tokio::io::repeat(b'x'));
        assert_eq!(receive(endless).await.unwrap().unwrap_err().code, ErrorCode::Limit);
    }
}
