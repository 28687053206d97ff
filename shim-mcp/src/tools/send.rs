//! The `send` tool.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pterm_proto::Result;
use pterm_proto::request::Write;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::arguments::{SETTLE, invalid, until};
use crate::{McpServer, status};

/// Type into a session's program: text, then keys, then Enter. Returns the new output, or the screen of a
/// full-screen program, when it asks for input again, ends or is quiet for a second. For shell commands
/// use run.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendArgs {
    pub session: String,
    /// Typed as it is. Several lines go as one paste, so send editor and debugger commands one per call
    pub text: Option<String>,
    /// Key names, such as Enter, Esc, Tab, Up, PageDown, F5, C-c, M-x, or single characters
    #[serde(default)]
    pub keys: Vec<String>,
    /// Press Enter last. Default: true for text without keys
    pub enter: Option<bool>,
    /// Raw bytes to send
    pub base64: Option<String>,
    /// End the input
    #[serde(default)]
    pub eof: bool,
    /// Return once this regex matches output after this input
    pub until: Option<String>,
    /// Return after this many seconds with no output
    pub quiet: Option<f64>,
    /// Seconds, as in run
    pub timeout: Option<f64>,
    pub max_tokens: Option<u64>,
}

impl SendArgs {
    pub fn request(self) -> Result<Write> {
        let bytes = BASE64_STANDARD
            .decode(self.base64.unwrap_or_default().split_ascii_whitespace().collect::<String>())
            .map_err(|error| invalid(format!("base64 must be standard base64 with padding: {error}")))?;
        let enter = self.enter.unwrap_or(self.text.is_some() && self.keys.is_empty());
        let text = self.text.filter(|text| !text.is_empty());
        if text.is_none() && bytes.is_empty() && self.keys.is_empty() && !enter && !self.eof {
            return Err(invalid(
                "nothing to send: give text, keys, enter, base64 or eof, or use read to wait",
            ));
        }
        Ok(Write::default()
            .session(self.session)
            .text(text)
            .bytes(bytes)
            .keys(self.keys)
            .enter(enter)
            .eof(self.eof)
            .wait(until(self.until, self.quiet, self.timeout, self.max_tokens)?.settle(SETTLE)))
    }
}

impl Tool for SendArgs {
    const NAME: &str = "send";

    async fn call(self, server: &McpServer) -> Result<String> {
        let max_tokens = self.max_tokens;
        let output = server.client.ask(self.request()?).await?;
        Ok(status::of_output(&output, "", max_tokens))
    }
}
