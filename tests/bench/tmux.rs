//! The calls that tools make most, through tmux and through pterm under that name.

use std::process::Stdio;

use crate::subject::{DONE, Kind, PARK, Subject};
use crate::{Sample, race};

pub fn calls(subject: &Subject) -> Sample {
    let link = subject.home.path().join("bin/tmux");
    std::fs::create_dir(subject.home.path().join("bin")).expect("a directory");
    std::os::unix::fs::symlink(&subject.pterm, &link).expect("a link");
    let binary = if subject.kind == Kind::Tmux { "tmux" } else { link.to_str().expect("a path") };
    let call = |args: &[&str]| {
        let output = subject.program(binary).args(args).stdin(Stdio::null()).output().expect("tmux on PATH");
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let script = format!("seq -f %079g 2000; {PARK}");
    call(&["new-session", "-d", "-x", "120", "-y", "40", "-n", "main", "sh", "-c", &script]);
    (1..10).for_each(|_| drop(call(&["new-window", "-d", "cat", "-"])));
    while !String::from_utf8_lossy(&call(&["capture-pane", "-p", "-t", "%0"])).contains(DONE) {}
    let format = "#{pane_id} #{pane_pid} #{pane_current_command} #{pane_current_path}";
    let [send, capture, history, list, details] = race(
        300,
        [
            &mut || drop(call(&["send-keys", "-t", "%1", "hello", "Enter"])),
            &mut || drop(call(&["capture-pane", "-p", "-t", "%0"])),
            &mut || drop(call(&["capture-pane", "-pJ", "-S", "-", "-t", "%0"])),
            &mut || drop(call(&["list-panes", "-t", "%0"])),
            &mut || drop(call(&["list-panes", "-a", "-F", format])),
        ],
    );
    vec![
        ("send-keys, ms", send),
        ("capture-pane, ms", capture),
        ("with 2,000 lines, ms", history),
        ("list-panes, ms", list),
        ("10 with details, ms", details),
    ]
}
