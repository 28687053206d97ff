//! How long one session's work can keep another waiting, and what waits, crowds and trickles cost.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::subject::{DONE, PARK, Subject, cpu, sum_of};
use crate::{Sample, race, time};

const COSTLY_PATTERN: &str = r"(?s)\w+.{0,1000}\b\d+\b";
/// Every cell of a 1000x500 screen in a colour of its own.
const TRUE_COLOUR: &str =
    r#"awk 'BEGIN { for (i = 0; i < 499000; i++) printf "\033[38;2;%d;%d;9mx", i % 256, i % 251 }'"#;

/// Clients that run until this is dropped.
struct Clients(Vec<Child>);

impl Clients {
    fn start(subject: &Subject, count: usize, args: &[&str]) -> Self {
        let start =
            || subject.program(&subject.pterm).args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        Self((0..count).map(|_| start().expect("a client")).collect())
    }
}

impl Drop for Clients {
    fn drop(&mut self) {
        for client in &mut self.0 {
            let _ = (client.kill(), client.wait());
        }
    }
}

/// The slowest answer that a bystander gets in three seconds, while `script` runs at `size` and `count`
/// clients run `args`. A script that ends with `✓` is awaited first. The bystander has its connection
/// open already, so that the start of a client on a busy machine is not counted.
fn slowest_answer(subject: &Subject, size: &str, script: &str, count: usize, args: &[&str]) -> f64 {
    let subject = subject.another();
    subject.fill("bystander", 1, ":");
    subject.call(&["new", "s", "--size", size, "--", "bash", "-c", script]);
    if script.contains(DONE) {
        subject.await_screen("s", DONE);
    }
    let home = pterm_proto::home::Home::at(subject.home.path());
    let client = pterm_proto::Client::new(
        std::sync::Arc::new(pterm_proto::Local::new(home, None)),
        Default::default(),
    );
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    let look = || runtime.block_on(client.ask(pterm_proto::request::Look::default().session("bystander0")));
    look().expect("an answer");
    let (_clients, began, mut slowest) = (Clients::start(&subject, count, args), Instant::now(), 0.0_f64);
    while began.elapsed() < Duration::from_secs(3) {
        slowest = slowest.max(time(|| look().expect("an answer")));
        std::thread::sleep(Duration::from_millis(2));
    }
    slowest
}

pub fn bystander(subject: &Subject) -> Sample {
    let wait = ["wait", "s", "--since", "1", "--until", "never-printed"];
    let accents = format!("yes 'é à la crème brûlée, señor' | head -c 1500000; {PARK}");
    let open_line = "head -c 1000000 /dev/zero | tr '\\0' x; printf ✓; while sleep 0.05; do printf .; done";
    let coloured = format!("{TRUE_COLOUR}; printf ✓; while sleep 0.5; do printf .; done");
    let pasting = r"stty raw -echo; printf '\033[?2004h✓'; exec cat >/dev/null";
    let markers = format!("a\n{}{}", "\x1b[20".repeat(20_000), "1~".repeat(20_000));
    let costly = ["wait", "s", "--since", "1", "--until", COSTLY_PATTERN];
    vec![
        ("a costly pattern, ms", slowest_answer(subject, "120x40", &accents, 1, &costly)),
        (
            "100 waits on a flood, ms",
            slowest_answer(subject, "120x40", "exec yes 'a line of a flood'", 100, &wait),
        ),
        ("50 waits on an open line, ms", slowest_answer(subject, "120x40", open_line, 50, &wait)),
        ("a wait on 1000x500, ms", slowest_answer(subject, "1000x500", &coloured, 1, &wait)),
        (
            "a resize of 1000x500, ms",
            slowest_answer(subject, "1000x500", &coloured, 1, &["resize", "s", "900x450"]),
        ),
        (
            "erasing 1000x500, ms",
            slowest_answer(subject, "1000x500", r"exec yes $'\e[41m\e[2J\e[42m\e[2J'", 0, &[]),
        ),
        ("nested paste ends, ms", slowest_answer(subject, "120x40", pasting, 1, &["send", "s", &markers])),
    ]
}

/// `run true` among 100 sessions, without clients and with 60 attached.
pub fn crowd(subject: &Subject) -> Sample {
    subject.fill("s", 100, ":");
    let run = || race(40, [&mut || drop(subject.call(&["run", "true"]))])[0];
    let alone = run();
    let attach = |number| subject.on_terminal(&[&subject.pterm, "attach", &format!("s{number}")]);
    let mut terminals: Vec<_> = (0..60).map(attach).collect();
    for _ in 0..3 {
        terminals.iter_mut().for_each(|terminal| terminal.idle(Duration::from_millis(20)));
    }
    let crowded = run();
    vec![("run true alone, ms", alone), ("with 60 clients, ms", crowded), ("ratio", crowded / alone)]
}

pub fn listing(subject: &Subject) -> Sample {
    let measure = |prefix, count| {
        subject.fill(prefix, count, ":");
        std::thread::sleep(Duration::from_secs(1));
        race(21, [&mut || drop(subject.call(&["ls"]))])[0]
    };
    vec![("100 idle sessions, ms", measure("a", 100)), ("500 idle sessions, ms", measure("b", 400))]
}

/// The daemon's share of a core during a wait on a program whose threads keep waking up.
pub fn threads(subject: &Subject) -> Sample {
    let program = "import threading, time\ndef nap():\n    while True: time.sleep(0.5)\n\
                   for _ in range(200): threading.Thread(target=nap).start()\nprint('✓', flush=True)\n\
                   while True: time.sleep(0.1); print('working', flush=True)";
    subject.call(&["new", "s", "--", "python3", "-c", program]);
    subject.await_screen("s", DONE);
    let (pids, _wait) = (subject.pids(), Clients::start(subject, 1, &["wait", "s"]));
    let before = cpu(&pids);
    std::thread::sleep(Duration::from_secs(5));
    vec![("200 threads, % of a core", (cpu(&pids) - before) / 5.0 * 100.0)]
}

pub fn trickle(subject: &Subject) -> Sample {
    subject.start("s", "head -c 900000 /dev/zero | tr '\\0' x; printf ✓; while sleep 1; do printf .; done");
    subject.await_screen("s", DONE);
    let daemon = subject.pids()[0];
    let written = || sum_of(&format!("/proc/{daemon}/io"), "wchar:");
    std::thread::sleep(Duration::from_secs(6));
    let before = written();
    std::thread::sleep(Duration::from_secs(30));
    vec![("a dot a second, GB a day", (written() - before) / 30.0 * 86_400.0 / 1e9)]
}

pub fn disk(subject: &Subject) -> Sample {
    std::fs::write(subject.home.path().join("pterm.toml"), "history_total = '10MB'").expect("a config");
    for _ in 0..100 {
        subject.call(&["run", "seq -f %099g 20000"]);
    }
    std::thread::sleep(Duration::from_secs(2));
    let du = subject.program("du").args(["-s", "--block-size=1", "state/sessions"]).output().expect("du");
    let used: f64 =
        String::from_utf8_lossy(&du.stdout).split('\t').next().unwrap_or_default().parse().expect("a size");
    vec![("used / history_total", used / 10e6)]
}
