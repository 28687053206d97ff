//! A key's echo after a rest, and over a slow link.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::subject::Subject;
use crate::terminal::Terminal;
use crate::{Sample, quantile, time};

/// The first argument with which the benchmark runs itself in the place of ssh.
pub const SLOW_LINK: &str = "slow-link";
const ONE_WAY: Duration = Duration::from_millis(75);

/// Types `count` new glyphs, each after `pause`, and returns the time until each showed. No redraw can
/// pass for the echo of a glyph that is new.
pub fn type_glyphs(terminal: &mut Terminal, count: usize, pause: Duration) -> Vec<f64> {
    let delays = ('\u{100}'..).take(count).map(|glyph| {
        let wanted = regex::bytes::Regex::new(&glyph.to_string()).expect("a pattern");
        terminal.idle(pause);
        time(|| {
            terminal.press(&glyph.to_string());
            terminal.until_match(&wanted);
        })
    });
    delays.collect()
}

/// Two seconds are enough for a session to give up its files and buffers.
pub fn after_rest(subject: &Subject) -> Sample {
    let mut terminal = subject.attach("stty raw -echo; exec cat");
    vec![("p50, ms", quantile(type_glyphs(&mut terminal, 7, Duration::from_secs(2)), 0.5))]
}

/// At bash's prompt, through `--host` with a round trip of 150 ms.
pub fn over_link(subject: &Subject) -> Sample {
    subject.call(&["new", "main", "--", "bash"]);
    let this = std::env::current_exe().expect("a path");
    let ssh = format!("PTERM_SSH={} {SLOW_LINK} {}", this.display(), subject.pterm);
    let mut terminal = subject.on_terminal(&["env", &ssh, &subject.pterm, "--host", "far", "attach", "main"]);
    terminal.idle(Duration::from_secs(3));
    let delays = type_glyphs(&mut terminal, 40, Duration::from_millis(100));
    vec![("p50, ms", quantile(delays.clone(), 0.5)), ("p99, ms", quantile(delays, 0.99))]
}

/// Stands in for ssh: runs the far end on this machine, and delays what passes each way.
pub fn run_slow_link() {
    let mut command = Command::new(std::env::args().nth(2).expect("the path of pterm"));
    let mut proxy = command.arg("proxy").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("pterm");
    let (input, output) = proxy.stdin.take().zip(proxy.stdout.take()).expect("pipes");
    std::thread::spawn(|| copy_late(std::io::stdin(), input));
    copy_late(output, std::io::stdout());
    let _ = proxy.wait();
}

fn copy_late(mut from: impl Read + Send + 'static, mut to: impl Write) {
    let (sender, in_flight) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && sender.send((Instant::now() + ONE_WAY, buffer[..length].to_vec())).is_ok()
        {}
    });
    for (due, bytes) in in_flight {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        if to.write_all(&bytes).and_then(|()| to.flush()).is_err() {
            return;
        }
    }
}
