//! What programs report of themselves, and what needs a person.

mod needs;
mod status;

use serde_json::Value;

use crate::harness::Pterm;

/// An agent that works in silence while it waits for keys, as the real ones do. Each line that it reads
/// is a turn, which lasts until the file `go` exists and ends as the line says.
const AGENT: &str = r#"#!/usr/bin/env bash
report() { printf '\e]7501;app=fake:%s\a' "$1"; }
report state=idle
while read -r -p '> ' line; do
    report state=idle
    read -rt 0.3
    report state=working
    until rm ~/go 2>/dev/null; do read -rt 0.05; done
    case $line in
    ask)
        report "state=blocked:kind=permission:msg=$(printf 'Run "rm"?' | base64)"
        read -rn1
        sleep 0.3
        report state=working
        report state=done ;;
    fail) report "state=error:msg=$(printf overloaded | base64)" ;;
    quit) report state=done; exit 7 ;;
    *) report state=done ;;
    esac
done
"#;

/// Starts the agent in a session of this name, and returns once it takes input.
#[track_caller]
fn start_agent(pterm: &Pterm, name: &str) {
    let agent = pterm.executable("agent", AGENT);
    pterm.ok(&["new", name, "--", agent.to_str().unwrap()]);
    pterm.run(&["wait", name]).exits(123);
}

/// The inbox, as `name kind` for each session.
#[track_caller]
fn inbox(pterm: &Pterm) -> Vec<String> {
    let entry = |session: &Value| format!("{} {}", session["name"], session["need"]["kind"]).replace('"', "");
    pterm.json(&["inbox"]).as_array().unwrap().iter().map(entry).collect()
}
