//! Many sessions, one after another and all at once.

use std::thread;

use pterm_proto::request::{Program, Run, Start};

use super::*;
use crate::harness::{pids, status_field, wait_for};

/// What the daemon and the keeper hold between them.
#[derive(Debug)]
struct Holdings {
    descriptors: usize,
    /// Zombies included.
    children: usize,
    memory_kb: u64,
    /// The logs have bounds of their own.
    files: usize,
    disk: u64,
}

fn holdings(pterm: &Pterm) -> Holdings {
    let ours = [pterm.daemon_pid(), pterm.keeper_pid()];
    let parents = pids().filter_map(|pid| status_field(pid, "PPid"));
    Holdings {
        descriptors: ours.iter().map(|pid| fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count()).sum(),
        children: parents.filter(|parent| ours.contains(&(*parent as u32))).count(),
        memory_kb: ours.iter().map(|pid| status_field(*pid, "RssAnon").unwrap()).sum(),
        files: files(&pterm.dir).iter().filter(|file| !file.to_string_lossy().contains(".log")).count(),
        disk: disk_use(&pterm.dir.join("state/sessions")),
    }
}

/// Lets `count` sessions of every kind come and go.
fn churn(pterm: &Pterm, count: usize) {
    for _ in 0..count / 5 {
        pterm.ok(&["run", "seq 100"]);
        pterm.run(&["run", "--pipe", "--stdin", "cat; exit 3"]).exits(3);
        pterm.ok(&["run", "sleep 600 &"]);
        pterm.ok(&["run", "-s", "shell", "seq 100"]);
        pterm.ok(&["split", "shell", "--", "cat"]);
        pterm.ok(&["rm", "--force", "shell", "shell.2"]);
    }
}

#[test]
fn nothing_stays_behind_when_sessions_have_come_and_gone() {
    let pterm = Pterm::new();
    let settle = |count, descriptors: usize, memory_kb: u64| {
        churn(&pterm, count);
        pterm.ok(&["rm", "--finished"]);
        wait_for("the daemon to let go", || {
            let now = holdings(&pterm);
            if (now.children, now.disk) == (1, 0)
                && now.descriptors <= descriptors
                && now.memory_kb <= memory_kb
            {
                Ok(now)
            } else {
                Err(format!("{now:?}"))
            }
        })
    };
    let before = settle(sized(15, 2000), usize::MAX, u64::MAX);
    let after = settle(sized(50, 5000), before.descriptors, before.memory_kb + 2048);
    eprintln!("{before:?}\n{after:?}");
    assert_eq!(after.files, before.files);
}

#[tokio::test]
async fn old_one_shot_runs_go_first_at_the_limit_of_finished_sessions() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "named", "--exit", "--", "true"]);
    let limit = pterm.json(&["daemon", "status"])["limits"]["finished_sessions"].as_u64().unwrap() as usize;
    let first = pterm.json(&["run", "true"])["session"].as_str().unwrap().to_owned();
    let client = client(&pterm);
    let start = Start::default().program(Program::Argv(vec!["true".into()]));
    let run = Run::default().start(start.pipe(true));
    for _ in 0..limit {
        client.ask(run.clone()).await.unwrap();
    }
    wait_until("the oldest runs to go", || pterm.ok(&["ls", "-a", "-q"]).lines().count() <= limit);
    assert!(pterm.session(&first).is_null() && pterm.session("named")["state"] == "exited");
}

#[test]
fn many_sessions_and_clients_work_under_a_low_limit_that_programs_still_get() {
    let (sessions, clients) = (sized(140, 1000), sized(10, 100));
    let pterm = Pterm::new();
    let limited = |script: &str| pterm.script(&format!("ulimit -Sn 256; {script}")).exits(0);
    for first in (0..sessions).step_by(20) {
        limited(&format!("for i in $(seq {first} {}); do pterm new s$i -- cat || exit; done", first + 19));
    }
    assert_eq!(limited("pterm run 'ulimit -Sn'"), "256\n");
    eprintln!("{:?}", holdings(&pterm));

    let names: Vec<_> = (0..clients).map(|client| format!("s{}", client * sessions / clients)).collect();
    let waits: Vec<_> = names
        .iter()
        .map(|name| pterm.spawn(&["wait", name, "--until", &format!("^to-{name}$"), "--since", "1"]))
        .collect();
    crash(&pterm);
    assert_eq!(pterm.ok(&["ls", "-q"]).lines().count(), sessions);
    let shared = &pterm;
    thread::scope(|scope| {
        for name in &names {
            scope.spawn(move || answers(shared, name, &format!("to-{name}")));
        }
    });
    for (name, wait) in names.iter().zip(waits) {
        assert_eq!(wait.finish().exits(0).lines().next(), Some(&*format!("to-{name}")));
    }
    pterm.ok(&["kill", "--all"]);
    wait_until("only the daemon and its keeper", || pterm.processes().len() == 2);
}
