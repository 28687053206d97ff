//! The programs that tests put into sessions.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Pterm, Running};

/// A program that `tests/install` gets from conda-forge, since Debian's is missing or too old.
pub fn tool(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test-tools/bin").join(name);
    assert!(path.exists(), "{} is missing: run tests/install", path.display());
    path
}

/// What `seq` prints.
pub fn seq(numbers: RangeInclusive<u64>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}

/// Shell text that goes on once the file `name` exists, so that a test decides when.
pub fn gate(name: &str) -> String {
    format!("sh -c 'until [ -e \"$HOME/{name}\" ]; do sleep 0.02; done'")
}

/// Shell text that repeats `body` for as long as the tests run, so that an interrupted run ends it too.
pub fn endlessly(body: &str) -> String {
    format!("while kill -0 {}; do {body}; done", std::process::id())
}

impl Pterm {
    /// Starts a session that runs a bash script, and returns its pid, or 0 if it has ended.
    #[track_caller]
    pub fn start(&self, name: &str, script: &str) -> u32 {
        self.ok(&["new", name, "--", "bash", "-c", script]);
        self.session(name)["pid"].as_u64().unwrap_or(0) as u32
    }

    /// Starts a session that prints `modes` and `READY`, and copies its input to a file of its own name.
    #[track_caller]
    pub fn start_recorder(&self, name: &str, modes: &str) {
        self.start(name, &format!("stty raw -echo; printf '{modes}READY'; exec cat >{name}"));
        self.wait_for_screen(name, "READY");
    }

    /// Writes a program under `home`, and returns its path.
    ///
    /// Another process writes it. A fork in this one could hold it open, which makes it "busy" to run.
    #[track_caller]
    pub fn executable(&self, name: &str, text: &str) -> PathBuf {
        let path = self.home.join(name);
        let write = r#"mkdir -p "${0%/*}" && cat >"$0" && chmod 755 "$0""#;
        Running::start(self.program("sh").args(["-c", write]).arg(&path)).finish_with(text).exits(0);
        path
    }
}
