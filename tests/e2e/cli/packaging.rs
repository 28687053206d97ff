//! The manual pages and the Debian package.

use crate::harness::{Pterm, Running};

const DEB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/deb");

#[test]
fn the_binary_installs_four_pages_that_pass_lint() {
    let pterm = Pterm::new();
    assert_eq!(pterm.ok(&["man", "--install"]).lines().count(), 4);
    assert_eq!(pterm.file(".local/share/man/man5/pterm.toml.5"), pterm.ok(&["man", "pterm.toml"]));
    // mandoc looks for the pages that they refer to in the current directory.
    let lint = pterm.script("cp .local/share/man/*/* . && mandoc -Tlint *.[157]");
    assert_eq!(lint.exits(0), "");
}

#[test]
fn a_terminal_gets_the_page_formatted() {
    let pterm = Pterm::new().with_env("PAGER", "cat");
    let mut terminal = pterm.terminal(&["man", "pterm.toml"], 80, 300);
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(terminal.lines().contains(&"SETTINGS".to_owned()), "{}", terminal.text());
}

#[test]
fn the_package_holds_a_working_pterm_with_its_manual_completions_and_unit() {
    // Compressing a debug binary takes long.
    let mut pterm = Pterm::new().with_env("DPKG_DEB_COMPRESSOR_TYPE", "none");
    let deb = Running::start(pterm.program(DEB).arg(&pterm.binary).arg(".")).finish().exits(0);
    let listing = pterm.script(&format!("dpkg-deb -X {} root", deb.trim())).exits(0);
    for path in [
        "man/man1/pterm.1.gz",
        "man/man7/pterm-protocol.7.gz",
        "bash-completion/completions/pterm",
        "zsh/vendor-completions/_pterm",
        "fish/vendor_completions.d/pterm.fish",
        "lib/systemd/user/pterm.service",
    ] {
        assert!(listing.contains(path), "{path} in {listing}");
    }
    pterm.binary = pterm.home.join("root/usr/bin/pterm");
    assert_eq!(pterm.ok(&["run", "echo packaged"]), "packaged\n");
}

#[test]
fn a_binary_without_xterm_js_is_not_packaged() {
    let pterm = Pterm::new();
    Running::start(pterm.program(DEB).args(["/bin/true", "."])).finish().fails(1, "without xterm.js");
}
