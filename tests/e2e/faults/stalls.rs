//! What one session, client or file system does keeps nobody else waiting.
//!
//! Each test makes some work last for ever, and checks that the rest goes on. tests/bench has the times.

use std::os::unix::fs::MetadataExt;

use super::*;
use crate::harness::{Running, status_field, wait_for_eq};

/// This backtracks in no engine, but is the slowest kind for `regex`: many states, and Unicode word edges.
const COSTLY: &str = r"(?s)\w+.{0,1000}\b\d+\b";

/// A session whose history takes minutes to search for [`COSTLY`].
fn with_accents() -> Pterm {
    let pterm = Pterm::new();
    pterm.start("bystander", "cat");
    pterm.start("accents", "yes $(printf 'crème-brûlée-%.0s' {1..200}) | head -n 10000; echo END; cat");
    pterm.wait_for_screen("accents", "END");
    pterm
}

#[test]
fn a_costly_pattern_keeps_nobody_waiting_and_ends_at_its_timeout() {
    let pterm = with_accents();
    let daemon = pterm.daemon_pid();
    let endless = pterm.spawn(&["wait", "accents", "--since", "1", "--until", COSTLY]);
    wait_until("the search", || status_field(daemon, "Threads") > Some(1));
    answers(&pterm, "bystander", "alive");
    let ran = pterm.json(&[
        "wait",
        "accents",
        "--since",
        "1",
        "--until",
        COSTLY,
        "--timeout",
        "1s",
        "--max-tokens",
        "9",
    ]);
    assert_eq!(ran["reason"], "timeout");
    drop(endless);
    wait_for_eq(|| status_field(daemon, "Threads"), Some(1));
}

#[test]
fn a_search_whose_client_has_died_stops() {
    let pterm = with_accents();
    let daemon = pterm.daemon_pid();
    for args in
        [&["read", "accents", "--grep", COSTLY][..], &["read", "accents", "--grep", COSTLY, "--tail", "1"]]
    {
        let grep = pterm.spawn(args);
        wait_until("the search", || status_field(daemon, "Threads") > Some(1));
        answers(&pterm, "bystander", "alive");
        drop(grep);
        wait_for_eq(|| status_field(daemon, "Threads"), Some(1));
    }
}

#[test]
fn costly_output_is_emulated_in_turns_and_all_of_it_arrives() {
    let pterm = Pterm::new();
    pterm.start("bystander", "cat");
    let erase = r"printf '\e[41m\e[2J\e[42m\e[2J%.0s' {1..60}";
    let script = format!(
        r"printf '\e[?1049h'; {erase}; until [ -e stop ]; do sleep 0.05; done; printf '\e[?1049lEND\n'"
    );
    pterm.ok(&["new", "a", "--size", "1000x500", "--", "bash", "-c", &script]);
    answers(&pterm, "bystander", "alive");
    crash(&pterm);
    pterm.write("stop", "");
    assert_eq!(pterm.ok(&["wait", "a", "--exit", "--since", "1"]), "END\n");
}

#[test]
fn a_screen_with_a_colour_in_each_cell_stays_whole_through_resizes_input_and_a_crash() {
    let pterm = Pterm::new();
    let cell = |n: usize| format!("\x1b[38;2;{};{};0m{}", n % 256, n / 256, n % 10);
    let rows = (0..198).map(|row| (0..299).map(|col| cell(row * 299 + col)).collect::<String>() + "\x1b[m\n");
    pterm.write("cells", rows.collect::<String>());
    pterm.ok(&["new", "a", "--size", "300x200", "--", "sh", "-c", "cat cells; echo END; cat"]);
    pterm.wait_for_screen("a", "END");
    let read = || pterm.ok(&["read", "a", "--color"]);
    let before = read();
    assert_eq!(before.matches(";0m").count(), 198 * 299);

    for (size, word) in [("280x160", "one"), ("310x220", "two"), ("300x200", "three")] {
        let resize = pterm.spawn(&["resize", "a", size]);
        answers(&pterm, "a", word);
        resize.finish().exits(0);
    }
    let after = before + "one\none\ntwo\ntwo\nthree\nthree\n";
    assert!(read() == after);
    crash(&pterm);
    assert!(read() == after);
    assert_eq!(pterm.json(&["screen", "a"])["cols"], 300);

    // Waits on such a screen sleep, and leave the daemon to others.
    let waits = [(); 2].map(|()| pterm.spawn(&["wait", "a", "--since", "1", "--until", "four"]));
    waits.iter().for_each(|wait| drop(wait.wait_for_stdout("three\n")));
    pterm.ok(&["send", "a", "four"]);
    waits.into_iter().for_each(|wait| drop(wait.finish().exits(0)));
}

/// Mounts a FUSE file system that never answers, and prints `mounted`. Its end aborts all requests.
const HUNG_MOUNT: &str = r#"
import ctypes, os, sys
libc, device = ctypes.CDLL(None), os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0".encode()
if libc.mount(b"hung", sys.argv[1].encode(), b"fuse", 0, options): sys.exit(1)
print("mounted", flush=True)
sys.stdin.read()
libc.umount2(sys.argv[1].encode(), 2)
"#;

/// Unmounts when dropped.
struct HungMount(Option<Running>);

impl HungMount {
    /// `None` where this user may not mount.
    fn at(pterm: &Pterm, dir: &Path) -> Option<Self> {
        let mount = Running::start(pterm.program("python3").args(["-c", HUNG_MOUNT]).arg(dir));
        wait_until("the mount or its failure", || {
            mount.stdout().contains("mounted") || !is_alive(mount.pid())
        });
        mount.stdout().contains("mounted").then(|| Self(Some(mount)))
    }
}

impl Drop for HungMount {
    fn drop(&mut self) {
        self.0.take().map(Running::finish);
    }
}

#[test]
fn a_hung_directory_holds_only_the_calls_that_need_it() {
    let pterm = Pterm::new();
    let dir = pterm.write("hung/file", "").parent().unwrap().to_owned();
    let path = dir.to_str().unwrap();
    pterm.start("bystander", "cat");
    pterm.ok(&["new", "inside", "--cwd", path, "--", "cat"]);
    pterm.run(&["new", "over", "--cwd", path, "--exit", "--", "true"]).exits(0);
    pterm.ok(&["run", "-s", "shell", "true"]);
    let Some(_mount) = HungMount::at(&pterm, &dir) else {
        return eprintln!("note: this user cannot mount a FUSE file system");
    };

    let with_path = |args: &[&str]| {
        let mut command = pterm.command(args);
        Running::start(command.env("PATH", format!("{path}:/usr/bin:/bin")))
    };
    let hung = [
        pterm.spawn(&["new", "new", "--cwd", path, "--", "cat"]),
        pterm.spawn(&["split", "inside"]),
        pterm.spawn(&["restart", "over"]),
        with_path(&["new", "searching", "--", "cat"]),
    ];
    for name in ["new", "inside.2", "over", "searching"] {
        wait_until(name, || pterm.ok(&["ls", "-q"]).lines().any(|live| live == name));
    }
    answers(&pterm, "bystander", "alive");
    assert_eq!(pterm.ok(&["run", "echo works"]), "works\n");
    pterm.run(&["run", "-s", "shell", "--cwd", path, "--timeout", "1s", "true"]).fails(125, "did not answer");
    with_path(&["run", "--timeout", "1s", "true"]).finish().fails(125, "did not answer");

    pterm.ok(&["kill", "new"]);
    let [new, ..] = hung;
    new.finish().fails(1, "killed");
    pterm.ok(&["daemon", "stop", "--kill"]);
}

#[test]
fn a_stopped_daemon_or_keeper_is_named_by_status_and_at_a_timeout() {
    let pterm = Pterm::new();
    pterm.start("a", "cat");
    let (daemon, keeper) = (pterm.daemon_pid(), pterm.keeper_pid());
    signal(daemon, Signal::SIGSTOP);
    let advice = format!("kill -CONT {daemon}");
    pterm.run(&["daemon", "status"]).fails(1, &advice);
    pterm.run(&["wait", "a", "--timeout", "1s"]).fails(125, &advice);
    pterm.run(&["run", "--timeout", "1s", "true"]).fails(125, &advice);
    signal(daemon, Signal::SIGCONT);

    signal(keeper, Signal::SIGSTOP);
    let advice = format!("kill -CONT {keeper}");
    pterm.wait_for_output(&["daemon", "status"], &advice);
    pterm.run(&["run", "--timeout", "1s", "touch never"]).fails(125, &advice);
    end(daemon, Signal::SIGKILL);
    pterm.run(&["daemon", "status"]).fails(1, &advice);
    signal(keeper, Signal::SIGCONT);
    answers(&pterm, "a", "alive");
}

#[test]
fn a_jump_of_the_wall_clock_moves_no_deadline() {
    let pterm = Pterm::new();
    let clock = pterm.write("clock", "+0");
    // The daemon reads its offset from the file at each look at the clock.
    let script = "unset FAKETIME; exec pterm daemon start --foreground";
    let mut command = pterm.program("faketime");
    command.args(["-f", "+0", "sh", "-c", script]).env("FAKETIME_TIMESTAMP_FILE", &clock);
    let _service = Running::start(command.envs([("FAKETIME_NO_CACHE", "1"), ("DONT_FAKE_MONOTONIC", "1")]));
    pterm.daemon_pid();
    pterm.ok(&["new", "a", "--kill-after", "30m", "--", "cat"]);
    pterm.run(&["run", "-s", "shell", "--kill-after", "30m", "cat"]).exits(123);
    let created = pterm.session("a")["created_at"].to_string();
    let set_clock = |offset: &str| fs::rename(pterm.write("clock.new", offset), &clock).unwrap();

    set_clock("+1h");
    for name in ["a", "shell"] {
        answers(&pterm, name, "later");
    }
    assert_ne!(pterm.session("a")["last_active_at"].to_string()[..14], created[..14], "the clock did jump");
    pterm.ok(&["daemon", "restart"]);
    answers(&pterm, "a", "still");
    assert!(pterm.json(&["info", "a"])["uptime_ms"].as_u64() < Some(1_800_000));

    let wait = pterm.spawn(&["send", "a", "sent", "--until", "never", "--timeout", "2s"]);
    pterm.wait_for_history("a", "sent");
    set_clock("-1h");
    wait.finish().exits(124);
}

#[test]
fn a_restart_that_a_crash_interrupts_is_finished_by_the_next_daemon() {
    let pterm = Pterm::new();
    pterm.start("a", "trap 'touch hung-up' HUP; echo started $GREETING; while :; do sleep 0.05; done");
    pterm.wait_for_screen("a", "started");
    let daemon = pterm.daemon_pid();
    let _restart = Running::start(pterm.command(&["restart", "a"]).env("GREETING", "again"));
    wait_until("the kill to begin", || pterm.home.join("hung-up").exists());
    end(daemon, Signal::SIGKILL);
    pterm.wait_for_history("a", "started again");
    crash(&pterm);
    assert_eq!(pterm.json(&["info", "a"])["restarts"], 1);
}

#[test]
fn raw_bytes_count_toward_the_total_and_give_way_first() {
    let pterm = Pterm::new().with_config("history_total = '2MB'");
    for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
        pterm.ok(&["new", name, "--exit", "--max-tokens", "9", "--", "seq", "-f", "%099g", "2000"]);
    }
    wait_until("the total to hold", || disk_use(&pterm.dir.join("state/sessions")) <= 2_100_000);
    assert!(
        pterm.ok(&["read", "h"]).lines().count() == 2000
            && pterm.ok(&["read", "h", "--raw"]).len() == 202_000
    );
    crash(&pterm);
    assert_eq!((&*pterm.ok(&["read", "a", "--raw"]), &*notes(&pterm, "a")), ("", "[]"));
}

#[test]
fn a_trickle_after_a_long_open_line_stores_no_further_checkpoint_and_outlasts_a_kill() {
    let pterm = Pterm::new();
    pterm.start(
        "a",
        r"stty -echo; head -c 900000 /dev/zero | tr '\0' x; printf END; while read; do printf .; done",
    );
    let (dir, daemon) = (session_dir(&pterm, "a"), pterm.daemon_pid());
    let checkpoint = || fs::metadata(dir.join("checkpoint")).map(|file| (file.ino(), file.len())).ok();
    // A session closes its journal when it rests, which is when it would take a checkpoint.
    let is_at_rest = || {
        let open = fs::read_dir(format!("/proc/{daemon}/fd")).unwrap().flatten();
        !open.flat_map(|entry| fs::read_link(entry.path())).any(|file| file.starts_with(&dir))
    };
    pterm.wait_for_screen("a", "END");
    wait_until("a rest", is_at_rest);
    let before = checkpoint();
    for dots in ["END.", "END.."] {
        pterm.ok(&["send", "a"]);
        pterm.wait_for_screen("a", dots);
        wait_until("a rest", is_at_rest);
    }
    assert!(before.is_some() && checkpoint() == before);
    crash(&pterm);
    assert!(pterm.ok(&["read", "a"]) == "x".repeat(900_000) + "END..\n");
}

#[test]
fn a_c1_control_in_a_directorys_name_is_escaped_in_json_events_and_hooks() {
    let pterm = Pterm::new().with_config("on_exit = 'cat >~/hook.new && mv ~/hook.new ~/hook'");
    let dir = pterm.write("a\u{9b}31m/file", "").parent().unwrap().to_owned();
    pterm.start("first", "cat");
    let events = pterm.spawn(&["events"]);
    crate::harness::wait_for("an event", || {
        pterm.ok(&["run", "--cwd", dir.to_str().unwrap(), "true"]);
        pterm.ok(&["new", "--cwd", dir.to_str().unwrap(), "--exit", "--", "true"]);
        if events.stdout().contains("31m") && pterm.file("hook").contains("31m") {
            Ok(())
        } else {
            Err("none")
        }
    });
    for json in [pterm.ok(&["ls", "-a", "--json"]), events.stdout(), pterm.file("hook")] {
        assert!(json.contains(r"a\u009b31m") && !json.contains('\u{9b}'), "{json}");
    }
}
