//! What many sessions and long histories cost.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::subject::{Kind, Subject, of_threads, sum_of};
use crate::{Sample, corpus, quantile, race, time};

pub fn history_memory(subject: &Subject) -> Sample {
    let file = corpus::history();
    subject.fill("s", 20, &format!("cat '{}'", file.display()));
    let memory = subject.memory();
    if subject.kind == Kind::Pterm {
        let text = std::fs::read_to_string(file).expect("the corpus");
        assert!((0..20).all(|number| subject.call(&["read", &format!("s{number}")]).starts_with(&text)));
    }
    vec![("20 × 100,000 lines, MB", memory)]
}

pub fn idle(subject: &Subject) -> Sample {
    subject.fill("s", 100, ":");
    let (pids, memory) = (subject.pids(), subject.memory());
    let switches =
        || of_threads(&pids, "status").iter().map(|path| sum_of(path, "ctxt_switches:")).sum::<f64>();
    let before = switches();
    std::thread::sleep(Duration::from_secs(3));
    vec![("100 sessions, MB", memory), ("wake-ups in 3 s", switches() - before)]
}

/// From `kill -9` to the next daemon's first answer.
pub fn recovery(subject: &Subject) -> Sample {
    let recover = |subject: &Subject, script: &str| {
        subject.fill("s", 100, script);
        let times = (0..5).map(|_| {
            // Crashes in quick succession would measure the back-off.
            std::thread::sleep(Duration::from_secs(6));
            let daemon = Pid::from_raw(subject.pids()[0] as i32);
            time(|| (kill(daemon, Signal::SIGKILL), subject.screen("s99")))
        });
        quantile(times.collect(), 0.5)
    };
    let short = recover(subject, "seq 100");
    let long = recover(&subject.another(), &format!("cat '{}'", corpus::history().display()));
    vec![("100 sessions of 100 lines, ms", short), ("100 of 100,000 lines, ms", long)]
}

pub fn sessions(subject: &Subject) -> Sample {
    let measure = |subject: &Subject, count: usize| {
        let start = time(|| subject.fill("s", count, ":")) / 1000.0;
        let memory = subject.memory();
        let [ls] = race(9, [&mut || assert_eq!(subject.call(&["ls", "-q"]).lines().count(), count)]);
        [start, ls, memory]
    };
    let few = measure(&subject.another(), 100);
    let many = measure(subject, 1000);
    let labels = [
        ["starting 100, s", "starting 1,000, s"],
        ["ls of 100, ms", "ls of 1,000, ms"],
        ["100, MB", "1,000, MB"],
    ];
    (0..3).flat_map(|index| [(labels[index][0], few[index]), (labels[index][1], many[index])]).collect()
}
