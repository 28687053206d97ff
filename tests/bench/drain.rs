//! How long a program takes to get a file onto the screen.

use std::path::Path;

use rustix::fs::Mode;

use crate::subject::{DONE, Kind, Subject, cpu};
use crate::{Sample, time};

pub fn drain(subject: &Subject, file: &Path, attached: bool) -> Sample {
    let [go, gone] = ["go", "gone"].map(|name| subject.home.path().join(name));
    for fifo in [&go, &gone] {
        rustix::fs::mkfifoat(rustix::fs::CWD, fifo, Mode::RWXU).expect("a pipe");
    }
    let script =
        format!("stty -echo; : <go; cat '{}'; echo {DONE}; : >gone; exec sleep 3600", file.display());
    let mut terminal = (attached || subject.kind == Kind::Bare).then(|| subject.attach(&script));
    let mut pids = Vec::new();
    match &terminal {
        Some(terminal) => pids.extend((subject.kind != Kind::Bare).then(|| terminal.child.id())),
        None => subject.start("main", &script),
    }
    pids.extend(subject.pids());
    let before = cpu(&pids);
    let wall = time(|| {
        std::fs::write(go, "").expect("a reader");
        terminal.iter_mut().for_each(|terminal| terminal.until(DONE));
        std::fs::read(gone).expect("a writer");
        // Looking any sooner would slow the drain.
        if terminal.is_none() {
            subject.await_screen("main", DONE);
        }
    });
    let own = (!pids.is_empty()).then(|| ("own CPU, s", cpu(&pids) - before));
    [("wall, s", wall / 1000.0)].into_iter().chain(own).collect()
}
