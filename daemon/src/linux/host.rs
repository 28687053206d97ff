//! How this process is confined.

use std::fs;

/// The restrictions on this process that every program inherits from it.
pub fn sandbox() -> Vec<String> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_on = |field| status.lines().filter_map(|line| line.strip_prefix(field)).any(|on| on.trim() != "0");
    [("Seccomp:", "seccomp"), ("NoNewPrivs:", "no_new_privs")]
        .into_iter()
        .filter(|(field, _)| is_on(*field))
        .map(|(_, name)| name.to_owned())
        .collect()
}
