//! No single failure ends a session or loses its history.
//!
//! With `PTERM_TEST_FULL=1` the chaos and scale tests run at full size, which takes minutes.

mod chaos;
mod crash;
mod disk;
mod frames;
mod inheritance;
mod isolation;
mod limits;
mod nobody;
mod reboot;
mod reconnect;
mod restore;
mod scale;
mod service;
mod shortage;
mod shutdown;
mod stalls;
mod stored;
mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pterm_proto::home::Home;
use pterm_proto::peer::Identity;
use pterm_proto::{Client, Local};

use crate::harness::{
    Pterm, Signal, crash, end_together, files, gate, install, is_alive, power_cut, seq, signal, wait_until,
};

/// Picks a test's size.
fn sized(short: usize, full: usize) -> usize {
    if std::env::var_os("PTERM_TEST_FULL").is_some() { full } else { short }
}

/// A client of the library, which starts no daemon.
fn client(pterm: &Pterm) -> Client {
    Client::new(Arc::new(Local::new(Home::at(&pterm.dir), None)), Identity::default())
}

/// Checks that a session which runs `cat` still takes input and shows output.
#[track_caller]
fn answers(pterm: &Pterm, name: &str, word: &str) {
    pterm.ok(&["send", name, word]);
    pterm.wait_for_history(name, &format!("{word}\n{word}\n"));
}

#[track_caller]
fn end(pid: u32, how: Signal) {
    signal(pid, how);
    wait_until("the process to end", || !is_alive(pid));
}

/// What `info` says was lost.
#[track_caller]
fn notes(pterm: &Pterm, name: &str) -> String {
    pterm.json(&["info", name])["notes"].to_string()
}

#[track_caller]
fn session_dir(pterm: &Pterm, name: &str) -> PathBuf {
    pterm.dir.join(format!("state/sessions/{}", pterm.session(name)["id"]))
}

fn disk_use(dir: &Path) -> u64 {
    files(dir).iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

/// Checks that `text` holds the numbers up to `last`, each in its place or named as omitted.
/// Returns how many are there.
#[track_caller]
fn account(text: &str, last: usize) -> usize {
    let (mut next, mut shown) = (1, 0);
    for row in text.lines() {
        let range = row.strip_prefix("… line").and_then(|note| note.split(' ').nth(1));
        let range = range.unwrap_or(row);
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        assert_eq!(from, next.to_string(), "{row}");
        next = to.parse::<usize>().unwrap() + 1;
        shown += usize::from(range == row);
    }
    assert_eq!(next, last + 1);
    shown
}
