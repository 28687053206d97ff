//! What a change may require of its session, so that it is refused if it was chosen for another moment.

use pterm_proto::{ErrorCode, Result, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct RunQuery {
    /// Act only if this is still the session's `run`, which a restart raises.
    pub run: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct WriteQuery {
    /// Act only if this is still the session's `run`, which a restart raises.
    pub run: Option<u64>,
    /// Act only if the session still has the need with this `since`.
    need: Option<String>,
}

impl WriteQuery {
    pub fn need(&self) -> Result<Option<Timestamp>> {
        let parse = |text: &String| {
            let since_1970 = humantime::parse_rfc3339(text)
                .ok()
                .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
            let invalid =
                || ErrorCode::Invalid.because(format!("need must be a need's `since`, not {text:?}"));
            since_1970.map(|elapsed| Timestamp::default() + elapsed).ok_or_else(invalid)
        };
        self.need.as_ref().map(parse).transpose()
    }
}
