//! How long a person or a script waits for something small.

use std::time::Duration;

use crate::subject::{DONE, PARK, Subject};
use crate::typing::type_glyphs;
use crate::{Sample, quantile, race, time};

pub fn echo(subject: &Subject, beside_flood: bool) -> Sample {
    if beside_flood {
        subject.start("flood", "exec yes");
    }
    let mut terminal = subject.attach("stty raw -echo; exec cat");
    let delays = type_glyphs(&mut terminal, 300, Duration::from_millis(10));
    vec![("p50, ms", quantile(delays.clone(), 0.5)), ("p99, ms", quantile(delays, 0.99))]
}

pub fn interrupt(subject: &Subject) -> Sample {
    let mut terminal = subject.attach(&format!("trap '{PARK}' INT; read _; yes"));
    let done = regex::bytes::Regex::new(&DONE.to_string()).expect("a pattern");
    terminal.press("\r");
    terminal.idle(Duration::from_secs(1));
    let delay = time(|| {
        terminal.press("\x03");
        terminal.until_match(&done);
    });
    vec![("ms", delay)]
}

pub fn commands(subject: &Subject) -> Sample {
    subject.fill("full", 1, "seq -f %079g 40");
    let [ls, screen] = race(50, [&mut || drop(subject.call(&["ls"])), &mut || drop(subject.screen("full0"))]);
    let mut names = (0..).map(|number| format!("s{number}"));
    let [new] = race(20, [&mut || subject.start(&names.next().unwrap_or_default(), PARK)]);
    vec![("ls, ms", ls), ("new, ms", new), ("screen, ms", screen)]
}
