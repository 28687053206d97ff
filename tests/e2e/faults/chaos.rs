//! Sessions print numbered lines while the daemon is restarted and killed at random moments.
//!
//! `PTERM_TEST_SEED` picks other moments.

use std::thread::sleep;
use std::time::Duration;

use super::*;
use crate::harness::{pids, status_field, wait_for};

/// How a session is started, how it prints a number, and how many it prints between pauses.
const KINDS: [(&str, &str, usize); 5] = [
    ("--size=120x40", "%.0f", 4000),
    ("--size=120x40", "%.0f", 3),
    ("--size=80x24", r"\e[1;32m%.0f\e[m", 300),
    ("--size=4x3", r"...\r\e[K%.0f", 40),
    ("--pipe", "%.0f", 500),
];

/// The daemon of the moment, even one that is still recovering and answers nobody.
fn daemon(keeper: u32) -> u32 {
    wait_for("a daemon", || {
        let is_daemon = |pid: &u32| {
            fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.ends_with(b"__daemon\0"))
        };
        let is_ours = |pid: &u32| status_field(*pid, "PPid") == Some(keeper.into());
        pids().filter(is_daemon).find(is_ours).ok_or("none")
    })
}

#[track_caller]
fn assert_counts(what: &str, text: &str, last: usize) {
    let mut lines = text.lines();
    for number in 1..=last {
        assert_eq!(lines.next(), Some(&*number.to_string()), "{what}, of {last}");
    }
    assert_eq!(lines.next(), None, "{what}");
}

#[test]
fn no_line_is_lost_or_doubled_however_often_the_daemon_goes() {
    let seed = std::env::var("PTERM_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let pterm = Pterm::new();
    let names: Vec<_> = (0..sized(5, 20)).map(|index| format!("s{index}")).collect();
    for (name, (flag, format, burst)) in names.iter().zip(KINDS.iter().cycle()) {
        let print = format!("seq -f $'{format}' $((n + 1)) $((n += {burst}))");
        let script = format!("n=0; until [ -e stop ]; do {print}; sleep 0.05; done; echo $n >{name}");
        pterm.ok(&["new", name, flag, "--", "bash", "-c", &script]);
    }
    let followers: Vec<_> =
        names[..KINDS.len()].iter().map(|name| pterm.spawn(&["read", name, "--follow"])).collect();
    followers.iter().for_each(|follower| drop(follower.wait_for_stdout("1\n")));

    let keeper = pterm.keeper_pid();
    let mut kills = [true, false].repeat(sized(6, 50));
    random.shuffle(&mut kills);
    for kill in kills {
        let longest = [5, 50, 250][random.usize(..3)];
        sleep(Duration::from_micros(random.u64(..longest * 1000)));
        if kill {
            end(daemon(keeper), Signal::SIGKILL);
        } else {
            pterm.ok(&["daemon", "restart"]);
        }
    }
    pterm.write("stop", "");

    let mut followers = followers.into_iter();
    for name in &names {
        assert_eq!(pterm.wait_for_state(name, "exited")["exit_code"], 0);
        let last = pterm.file(name).trim().parse().unwrap();
        assert_counts(name, &pterm.ok(&["read", name]), last);
        assert_eq!(notes(&pterm, name), "[]", "{name}");
        if let Some(follower) = followers.next() {
            assert_counts(&format!("the follower of {name}"), &follower.finish().exits(0), last);
        }
        eprintln!("{name}: {last} lines");
    }
}
