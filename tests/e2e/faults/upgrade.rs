//! The installed binary is replaced by one that cannot run.

use super::*;

const BINARY: &str = env!("CARGO_BIN_EXE_pterm");
const NEEDS_NEWER_LIBC: &str = "#!/bin/sh\necho \"$0: version \\`GLIBC_2.99' not found\" >&2\nexit 1\n";

/// Runs the daemon from a copy, replaces that copy with `content`, and goes on with a sound client.
fn with_broken_install(content: &[u8]) -> (Pterm, u32) {
    let mut pterm = Pterm::new();
    install(&mut pterm, BINARY);
    let pid = pterm.start("a", "cat");
    let broken = pterm.write("broken", content);
    install(&mut pterm, broken);
    pterm.binary = BINARY.into();
    (pterm, pid)
}

#[test]
fn a_restart_onto_a_binary_that_cannot_run_is_refused_and_a_crash_goes_back_to_the_one_that_ran() {
    let truncated = &fs::read(BINARY).unwrap()[..1 << 20];
    for (content, cause) in
        [(truncated, "cannot run"), (b"", "cannot run"), (NEEDS_NEWER_LIBC.as_bytes(), "GLIBC")]
    {
        let (pterm, pid) = with_broken_install(content);
        let daemon = pterm.daemon_pid();
        pterm.run(&["daemon", "restart"]).fails(1, cause);
        signal(daemon, Signal::SIGHUP);
        wait_until("the reload to be refused", || pterm.log().contains(cause));
        assert_eq!(pterm.daemon_pid(), daemon);

        for word in ["one", "two"] {
            crash(&pterm);
            answers(&pterm, "a", word);
        }
        assert!(pterm.json(&["daemon", "status"])["notes"].to_string().contains(cause));
        assert_eq!(pterm.session("a")["pid"], pid);
    }
}

#[test]
fn a_keeper_that_dies_beside_a_broken_install_is_replaced_and_a_mended_install_is_loaded() {
    let (mut pterm, pid) = with_broken_install(b"");
    let keeper = pterm.keeper_pid();
    end(keeper, Signal::SIGKILL);
    wait_until("another keeper", || pterm.keeper_pid() != keeper);
    assert_eq!(pterm.run(&["run", "exit 3"]).code, 3);
    crash(&pterm);
    answers(&pterm, "a", "alive");

    install(&mut pterm, BINARY);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(fs::read_link(format!("/proc/{}/exe", pterm.daemon_pid())).unwrap(), pterm.binary);
    assert_eq!(pterm.session("a")["pid"], pid);
}
