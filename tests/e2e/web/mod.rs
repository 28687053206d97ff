//! `pterm web`: its guards, routes and sockets, MCP over HTTP, and the page in a real browser.

mod build;
mod guards;
mod like_cli;
mod load;
mod once;
mod routes;
mod server;
mod sockets;
mod start;

use crate::harness::Pterm;

/// Runs a file of `node:test` tests from this folder. They find their pterm on `PATH`.
#[track_caller]
fn node_tests(file: &str) {
    let pterm = Pterm::new();
    let mut node = pterm.program("node");
    node.arg("--experimental-websocket").arg(format!("{}/tests/e2e/web/{file}", env!("CARGO_MANIFEST_DIR")));
    // Each of those tests has its own deadline.
    let ran = node.output().expect("these tests need node");
    let report = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && report.contains("skipped 0"), "{report}");
}

#[test]
fn the_page_works_in_chromium() {
    node_tests("page.test.js");
}

#[test]
fn input_goes_to_the_session_that_is_seen() {
    node_tests("input.test.js");
}

#[test]
fn a_broken_link_shows_and_heals() {
    node_tests("link.test.js");
}

#[test]
fn the_screen_and_its_copies_are_exact() {
    node_tests("screen.test.js");
}

#[test]
fn the_board_shows_needs_windows_and_matches() {
    node_tests("board.test.js");
}

#[test]
fn the_page_works_on_a_phone() {
    node_tests("phone.test.js");
}

#[test]
fn the_main_flows_work_in_firefox() {
    node_tests("firefox.test.js");
}

#[test]
fn the_official_mcp_client_works_over_http() {
    node_tests("mcp.test.js");
}
