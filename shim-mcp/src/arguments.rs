//! Reads a tool's arguments, and says what is wrong with bad ones.

use std::ffi::OsString;
use std::time::Duration;

use pterm_proto::request::{Start, Until};
use pterm_proto::text::did_you_mean;
use pterm_proto::{Error, ErrorCode, Result, Size};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::jsonrpc::JsonObject;
use crate::schema;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Clients give up on a call after 60 seconds.
const MAX_TIMEOUT: Duration = Duration::from_secs(50);
/// How long a program that was just started or typed to may be silent before the call returns.
pub const SETTLE: Duration = Duration::from_secs(1);
pub const DEFAULT_MAX_TOKENS: u64 = 2000;

/// Arguments that MCP clients add to every tool's own, for their own use.
const ADDED_BY_CLIENTS: [&str; 5] =
    ["wait_for_previous", "toolAction", "toolSummary", "task_progress", "_meta"];
/// The arguments for which 0 is of no use to a model, and so only means that it has filled in every one.
const NEVER_ZERO: [&str; 8] =
    ["head", "tail", "quiet", "kill_after", "cols", "rows", "max_tokens", "command"];

/// `given` without what a model or its client has put there unasked.
pub fn without_padding(mut given: JsonObject) -> JsonObject {
    given.retain(|name, value| {
        let is_filler = NEVER_ZERO.contains(&name.as_str()) && value.as_f64() == Some(0.0);
        !is_filler && !ADDED_BY_CLIENTS.contains(&name.as_str())
    });
    given
}

/// The arguments in `given`, or an error that names the wrong one.
pub fn parse<T: DeserializeOwned + JsonSchema>(mut given: JsonObject) -> Result<T> {
    // Some models fill in every argument, and some clients know only floats.
    given.retain(|name, value| !value.is_null() && (value != "" || name == "text"));
    for value in given.values_mut().filter(|value| value.is_f64()) {
        if let Some(whole) = value.as_f64().filter(|number| *number == (*number as i64) as f64) {
            *value = (whole as i64).into();
        }
    }
    T::deserialize(&given)
        .map_err(|error| invalid(diagnose(&given, &schema::flat::<T>()).unwrap_or_else(|| error.to_string())))
}

/// Finds the argument that is wrong, which serde's own messages do not name.
fn diagnose(given: &JsonObject, schema: &JsonObject) -> Option<String> {
    let known = schema.get("properties")?.as_object()?;
    for (name, value) in given {
        let Some(property) = known.get(name) else {
            let names: Vec<_> = known.keys().map(String::as_str).collect();
            let guess = did_you_mean(name, names.iter().copied());
            return Some(format!("unknown argument {name:.64?}{guess}: use {}", names.join(", ")));
        };
        if let Some(wanted) = unmet(name, property, value) {
            return Some(format!("{name} must be {wanted}, not {:.80}", value.to_string()));
        }
    }
    let mut required = schema.get("required")?.as_array()?.iter().filter_map(Value::as_str);
    required.find(|name| !given.contains_key(*name)).map(|name| format!("{name} is required"))
}

/// What `property` asks for, if `value` is not that.
fn unmet(name: &str, property: &Value, value: &Value) -> Option<String> {
    if let Some(choices) = property["enum"].as_array() {
        let words: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        return (!choices.contains(value)).then(|| format!("one of {}", words.join(", ")));
    }
    let (met, wanted) = match property["type"].as_str()? {
        "string" => (value.is_string(), "a string"),
        "boolean" => (value.is_boolean(), "true or false"),
        "number" => (value.is_number(), "a number of seconds"),
        "integer" if name == "command" => {
            (value.is_i64(), "a number from the session's log, or -1 for the last")
        }
        "integer" => (value.is_u64(), "a whole number, 0 or more"),
        _ => (value.as_array().is_some_and(|items| items.iter().all(Value::is_string)), "a list of strings"),
    };
    (!met).then(|| wanted.into())
}

pub fn invalid(message: impl Into<String>) -> Error {
    ErrorCode::Invalid.because(message)
}

fn seconds(name: &str, value: Option<f64>) -> Result<Option<Duration>> {
    /// Longer than any machine stays up, and short enough to add to a clock.
    const MAX_SECONDS: f64 = u32::MAX as f64;
    let convert = |value: f64| {
        Duration::try_from_secs_f64(value.min(MAX_SECONDS))
            .map_err(|_| invalid(format!("{name} must be 0 or more seconds, not {value}")))
    };
    value.map(convert).transpose()
}

/// A wait, with the defaults and the cap that all tools share.
pub fn until(
    pattern: Option<String>,
    quiet: Option<f64>,
    timeout: Option<f64>,
    max_tokens: Option<u64>,
) -> Result<Until> {
    Ok(Until::default()
        .pattern(pattern)
        .quiet(seconds("quiet", quiet)?)
        .timeout(seconds("timeout", timeout)?.unwrap_or(DEFAULT_TIMEOUT).min(MAX_TIMEOUT))
        .max_tokens(max_tokens.unwrap_or(DEFAULT_MAX_TOKENS)))
}

/// The arguments for a new program that `run` and `open` share.
pub fn start(
    cwd: Option<String>,
    env: &[String],
    description: Option<String>,
    kill_after: Option<f64>,
) -> Result<Start> {
    let variable = |pair: &String| match pair.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err(invalid(format!("each item of env must be NAME=value, not {pair:.80?}"))),
    };
    let kill_after = seconds("kill_after", kill_after)?;
    if kill_after.is_some_and(|limit| limit.is_zero()) {
        return Err(invalid("kill_after=0 would kill the command at once: leave it out for no deadline"));
    }
    Ok(Start::default()
        .cwd(cwd.map(OsString::from))
        .env(env.iter().map(variable).collect::<Result<Vec<_>>>()?)
        .description(description)
        .kill_after(kill_after))
}

/// `base`, with the sides that were given.
pub fn size(cols: Option<u64>, rows: Option<u64>, base: Size) -> Result<Size> {
    format!("{}x{}", cols.unwrap_or(base.cols.into()), rows.unwrap_or(base.rows.into())).parse()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{ManageArgs, RunArgs};

    fn read<T: DeserializeOwned + JsonSchema>(given: Value) -> Result<T> {
        parse(given.as_object().unwrap().clone())
    }

    #[test]
    fn a_bad_argument_is_named_with_what_it_should_be() {
        for (given, message) in [
            (
                json!({"comand": "ls"}),
                r#"unknown argument "comand" (did you mean "command"?): use command, "#,
            ),
            (json!({}), "command is required"),
            (json!({"command": ["ls"]}), r#"command must be a string, not ["ls"]"#),
            (json!({"command": "ls", "timeout": "5s"}), r#"timeout must be a number of seconds, not "5s""#),
            (json!({"command": "ls", "timeout": -1}), "timeout must be 0 or more seconds, not -1"),
            (json!({"command": "ls", "max_tokens": 1.5}), "max_tokens must be a whole number"),
            (json!({"command": "ls", "env": {"A": "1"}}), "env must be a list of strings"),
            (json!({"command": "ls", "env": ["A"]}), "each item of env must be NAME=value"),
            (json!({"command": "ls", "kill_after": 0}), "kill_after=0 would kill"),
        ] {
            let error = read::<RunArgs>(given).and_then(RunArgs::request).unwrap_err();
            assert!(error.message.starts_with(message), "{error}");
        }
        let error = read::<ManageArgs>(json!({"session": "a", "action": "delete"})).unwrap_err();
        assert!(error.message.starts_with("action must be one of resize, restart"), "{error}");
    }

    #[test]
    fn nulls_and_empty_strings_count_as_absent_and_whole_floats_as_integers() {
        let given = json!({"command": "ls", "session": "", "env": null, "max_tokens": 50.0});
        let run = read::<RunArgs>(given).unwrap().request().unwrap();
        assert_eq!((run.session, run.wait.max_tokens), (None, Some(50)));
    }

    #[test]
    fn a_timeout_is_30_seconds_by_default_and_50_at_most() {
        let timeout = |given| until(None, None, given, None).unwrap().timeout.unwrap().as_secs();
        assert_eq!([None, Some(0.0), Some(600.0), Some(1e300)].map(timeout), [30, 0, 50, 50]);
    }
}
