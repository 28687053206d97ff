//! The build script on a machine where npm is missing or fails.

use std::process::Command;

use crate::harness::{Pterm, Running};

#[test]
fn without_npm_the_build_warns_unless_the_terminal_is_required() {
    let pterm = Pterm::new();
    let (source, script) = (concat!(env!("CARGO_MANIFEST_DIR"), "/web"), pterm.home.join("build"));
    let mut rustc = Command::new("rustc");
    Running::start(rustc.args(["--edition=2024", "build.rs", "-o"]).arg(&script).current_dir(source))
        .finish()
        .exits(0);
    let build = |required: &str| {
        let mut command = pterm.program(&script);
        command.current_dir(source).env("OUT_DIR", &pterm.home).env("PATH", &pterm.home);
        Running::start(command.env("PTERM_REQUIRE_XTERM", required)).finish()
    };
    let warning = build("").exits(0);
    assert!(warning.contains("cargo::warning=") && warning.contains("cannot run npm"), "{warning}");
    assert_eq!(pterm.file("vendor.rs"), "&[]");
    build("1").fails(1, "cannot run npm");

    pterm.executable("npm", "#!/bin/sh\necho 'no network' >&2; exit 1");
    assert!(build("0").exits(0).contains("no network"));
    build("1").fails(1, "no network");
}
