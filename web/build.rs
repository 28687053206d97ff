//! Fetches the pinned xterm.js with npm, and lists its files for the binary to embed.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

/// Release packages set this, so that they never ship without the full terminal.
const REQUIRE: &str = "PTERM_REQUIRE_XTERM";

const PINS: [&str; 2] = ["package.json", "package-lock.json"];

/// Each file's name under `vendor/`, and its place under `node_modules/@xterm/`.
const FILES: [(&str, &str); 7] = [
    ("xterm.js", "xterm/lib/xterm.mjs"),
    ("xterm.css", "xterm/css/xterm.css"),
    ("xterm.txt", "xterm/LICENSE"),
    ("graphemes.js", "addon-unicode-graphemes/lib/addon-unicode-graphemes.mjs"),
    ("graphemes.txt", "addon-unicode-graphemes/LICENSE"),
    ("web-links.js", "addon-web-links/lib/addon-web-links.mjs"),
    ("web-links.txt", "addon-web-links/LICENSE"),
];

fn main() -> ExitCode {
    for pin in PINS {
        println!("cargo::rerun-if-changed={pin}");
    }
    println!("cargo::rerun-if-env-changed={REQUIRE}");

    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let out = Path::new(&out);
    let required = env::var_os(REQUIRE).is_some_and(|value| !value.is_empty() && value != "0");
    let entries = match fetch(out) {
        Ok(entries) => entries,
        Err(cause) if required => {
            eprintln!("{REQUIRE} is set, and xterm.js cannot be fetched: {cause}");
            return ExitCode::FAILURE;
        }
        Err(cause) => {
            println!(
                "cargo::warning=`pterm web` gets a plain screen in place of the full terminal: {cause}. \
                 With a working npm, build again with {REQUIRE}=1."
            );
            String::new()
        }
    };
    fs::write(out.join("vendor.rs"), format!("&[{entries}]")).expect("OUT_DIR is writable");
    ExitCode::SUCCESS
}

/// Installs in `out`, since a build may not write among its sources, and returns the list's entries.
fn fetch(out: &Path) -> Result<String, String> {
    for pin in PINS {
        let text = fs::read(pin).map_err(|error| format!("cannot read {pin}: {error}"))?;
        fs::write(out.join(pin), text).map_err(|error| format!("cannot copy {pin}: {error}"))?;
    }
    let npm = Command::new("npm")
        .args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"])
        // By default npm tries for minutes on a machine with no network.
        .args(["--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--fetch-timeout=60000"])
        .current_dir(out)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run npm: {error}"))?;
    if !npm.status.success() {
        let complaint = String::from_utf8_lossy(&npm.stderr);
        let gist: Vec<&str> = complaint.lines().filter(|line| !line.contains("warn")).take(3).collect();
        return Err(format!("`npm ci` failed ({})", gist.join("; ")));
    }
    let entry = |(name, source): &(&str, &str)| {
        let path = out.join("node_modules/@xterm").join(source);
        if !path.is_file() {
            return Err(format!("npm did not install @xterm/{source}"));
        }
        Ok(format!("(\"vendor/{name}\", include_bytes!({path:?})),\n"))
    };
    FILES.iter().map(entry).collect()
}
