//! This tree beside release 0.1.0. `tests/upgrade/run` builds that release and runs these tests.

#[expect(dead_code, unused_imports, reason = "the end-to-end tests use the rest of it")]
#[path = "../e2e/harness/mod.rs"]
mod harness;
mod old_daemon;
mod running;
mod stored;

use std::path::PathBuf;

use harness::{Pterm, install};

const CURRENT: &str = env!("CARGO_BIN_EXE_pterm");

fn released() -> PathBuf {
    std::env::var_os("PTERM_RELEASED").expect("run these tests with tests/upgrade/run").into()
}

/// A pterm with the release installed.
fn with_release() -> Pterm {
    let mut pterm = Pterm::new();
    install(&mut pterm, released());
    pterm
}

/// Whether a process runs a binary that has since been replaced.
fn runs_replaced_binary(pid: u32) -> bool {
    std::fs::read_link(format!("/proc/{pid}/exe")).unwrap().to_string_lossy().ends_with(" (deleted)")
}
