//! The Debian package and the tarball.

use crate::harness::{Pterm, Running};

const DEB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/deb");
const TARBALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/tarball");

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
fn the_tarball_unpacks_into_a_prefix() {
    // Compressing a debug binary takes long.
    let mut pterm = Pterm::new().with_env("GZIP", "--fast");
    let tarball = Running::start(pterm.program(TARBALL).arg(&pterm.binary).arg(".")).finish().exits(0);
    pterm.script(&format!("tar -xzf {} --strip-components=1 -C ~/.local", tarball.trim())).exits(0);
    assert!(pterm.home.join(".local/share/man/man1/pterm.1.gz").exists());
    pterm.binary = pterm.home.join(".local/bin/pterm");
    assert_eq!(pterm.ok(&["run", "echo unpacked"]), "unpacked\n");
}

#[test]
fn a_binary_without_xterm_js_is_not_packaged() {
    let pterm = Pterm::new();
    Running::start(pterm.program(DEB).args(["/bin/true", "."])).finish().fails(1, "without xterm.js");
}
