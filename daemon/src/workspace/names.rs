//! The limits on the names, titles and variables that the model stores.

use pterm_proto::text::printable;
use pterm_proto::{ErrorCode, Result};

const MAX_NAME_BYTES: usize = 256;
/// A set is named by the path of a socket.
const MAX_SET_BYTES: usize = 4096;
/// The most that the variables of one workspace may take together.
const MAX_ENV_BYTES: usize = 128 << 10;

pub fn check_workspace_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(ErrorCode::Invalid.because(format!(
            "invalid workspace name {name:?}: give from 1 to {MAX_NAME_BYTES} bytes, with no control characters"
        )));
    }
    Ok(())
}

pub fn check_set(set: &str) -> Result<()> {
    if set.len() > MAX_SET_BYTES {
        return Err(
            ErrorCode::Limit.because(format!("a set's name may have {MAX_SET_BYTES} bytes: shorten it"))
        );
    }
    Ok(())
}

/// A window's name or a pane's title, in a form that is safe to draw.
pub fn label(text: &Option<String>) -> Result<Option<String>> {
    if text.as_ref().is_some_and(|text| text.len() > MAX_NAME_BYTES) {
        return Err(ErrorCode::Limit
            .because(format!("a name or a title may have {MAX_NAME_BYTES} bytes: shorten it")));
    }
    Ok(text.as_deref().map(|text| printable(text).into()))
}

pub fn check_env(env: &[(String, Option<String>)]) -> Result<()> {
    let mut bytes = 0;
    for (name, value) in env {
        let value = value.as_deref().unwrap_or_default();
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return Err(ErrorCode::Invalid.because(format!("invalid variable {name:?}: give NAME=VALUE")));
        }
        bytes += name.len() + value.len();
    }
    if bytes > MAX_ENV_BYTES {
        let limit = MAX_ENV_BYTES >> 10;
        return Err(
            ErrorCode::Limit.because(format!("a workspace's variables may have {limit} KiB: unset some"))
        );
    }
    Ok(())
}
