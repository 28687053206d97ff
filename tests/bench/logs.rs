//! Looking back: the command log, and searches of all sessions.

use std::path::PathBuf;

use crate::subject::Subject;
use crate::{Sample, corpus, race};

pub fn log(subject: &Subject) -> Sample {
    for (name, count) in [("few", 100), ("many", 100_000)] {
        subject.call(&["new", name, "--timeout", "60s", "--env", "HISTSIZE=0", "--", "zsh", "-f"]);
        type_commands(subject, name, count / 2, count / 2);
        // The kernel may echo what is typed ahead into a command's output, so the one that is read runs alone.
        subject.call(&["run", "-s", name, "echo hi"]);
        type_commands(subject, name, count / 2 - 1, count);
    }
    let call =
        |args: &'static [&'static str], lines| move || assert_eq!(subject.call(args).lines().count(), lines);
    let [log_few, log_many, read_few, read_many] = race(
        100,
        [
            &mut call(&["log", "few", "--tail", "10"], 10),
            &mut call(&["log", "many", "--tail", "10"], 10),
            &mut call(&["read", "few", "--command", "51"], 1),
            &mut call(&["read", "many", "--command", "50001"], 1),
        ],
    );
    vec![
        ("--tail 10 of 100 commands, ms", log_few),
        ("--tail 10 of 100,000, ms", log_many),
        ("read --command in 100, ms", read_few),
        ("read --command in 100,000, ms", read_many),
    ]
}

/// Typed lines reach the log as the commands of `run` do, and many times faster. `last` numbers the last.
fn type_commands(subject: &Subject, name: &str, count: usize, last: usize) {
    for batch in vec!["echo hi\r"; count].chunks(100) {
        subject.call(&["send", name, "--no-enter", &batch.concat()]);
    }
    while !subject.call(&["log", name, "--tail", "1"]).contains(&format!("  {last}  ")) {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
}

pub fn plain(subject: &Subject) -> Sample {
    grep(subject, corpus::plain())
}

pub fn colour(subject: &Subject) -> Sample {
    grep(subject, corpus::colour())
}

/// Eight sessions have each printed `file`, and ripgrep searches eight copies of it. One file that it read
/// eight times would stay in the processor's cache.
fn grep(subject: &Subject, file: PathBuf) -> Sample {
    subject.fill("s", 8, &format!("cat '{}'", file.display()));
    let copies = Vec::from_iter((0..8).map(|number| subject.home.path().join(format!("copy{number}"))));
    for copy in &copies {
        std::fs::copy(&file, copy).expect("room for a copy");
    }
    let compare = |pattern: &str| {
        let ripgrep =
            || subject.program("rg").args(["-n", pattern]).args(&copies).output().expect("rg on PATH");
        let own = || subject.program(&subject.pterm).args(["grep", pattern]).output().expect("pterm");
        let lines = |output: std::process::Output| output.stdout.split(|byte| *byte == b'\n').count();
        assert_eq!(lines(own()), lines(ripgrep()));
        race(9, [&mut || drop(own()), &mut || drop(ripgrep())])
    };
    let ([word, word_rg], [class, class_rg]) = (compare("fault"), compare("[a-h]{9}"));
    vec![
        ("a word in 8 × 30 MB, ms", word),
        ("ripgrep on that, ms", word_rg),
        ("a class in 8 × 30 MB, ms", class),
        ("ripgrep on this, ms", class_rg),
    ]
}
