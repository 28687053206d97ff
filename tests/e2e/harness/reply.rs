//! Looking into JSON replies.

use serde_json::Value;

/// Asserts that `reply` has these fields, among others.
#[track_caller]
pub fn has(reply: &Value, fields: Value) {
    for (name, value) in fields.as_object().unwrap() {
        assert!(reply[name] == *value, "expected {name} = {value} in {:.3000}", reply.to_string());
    }
}

/// A reply's output.
#[track_caller]
pub fn output(reply: &Value) -> &str {
    reply["output"].as_str().unwrap_or_else(|| panic!("no output in {reply}"))
}
