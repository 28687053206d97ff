//! The disk is full, or what is on it is damaged, deleted or from a later release.

use super::*;

/// Makes every write of the daemon to a file fail, or succeed again.
/// Unlike a small file system, this takes no privilege.
fn set_full(pterm: &Pterm, full: bool) {
    let limit = if full { "0" } else { "unlimited" };
    pterm.script(&format!("prlimit --pid {} --fsize={limit}:", pterm.daemon_pid())).exits(0);
}

/// A finished session `a` that printed `seq LAST`, with no daemon left. Returns its directory.
fn stored(pterm: &Pterm, last: usize) -> PathBuf {
    pterm.ok(&["new", "a", "--exit", "--", "seq", &last.to_string()]);
    let dir = session_dir(pterm, "a");
    pterm.ok(&["daemon", "stop"]);
    wait_until("the daemon to stop", || pterm.processes().is_empty());
    dir
}

fn file_of(dir: &Path, kind: &str) -> PathBuf {
    let is_wanted = |file: &PathBuf| file.file_name().unwrap().to_string_lossy().starts_with(kind);
    files(dir).into_iter().find(is_wanted).unwrap_or_else(|| panic!("no {kind} in {:?}", files(dir)))
}

#[test]
fn on_a_full_disk_programs_go_on_and_the_loss_is_named() {
    let pterm = Pterm::new();
    let script =
        format!("seq 20000; {}; seq 20001 150000; {}; seq 150001 170000", gate("full"), gate("free"));
    pterm.start("a", &script);
    pterm.wait_for_screen("a", "20000");
    let daemon = pterm.daemon_pid();
    set_full(&pterm, true);
    pterm.write("full", "");
    pterm.wait_for_screen("a", "150000");
    assert_eq!(pterm.ok(&["read", "a", "--tail", "1000"]), seq(149_001..=150_000));
    assert!(notes(&pterm, "a").contains("lost lines"));
    assert_eq!(pterm.run(&["run", "seq 500; exit 3"]).exits(3), seq(1..=500));

    set_full(&pterm, false);
    pterm.write("free", "");
    pterm.wait_for_state("a", "exited");
    assert_eq!(pterm.daemon_pid(), daemon);
    crash(&pterm);
    let history = pterm.ok(&["read", "a"]);
    assert!((50_000..170_000).contains(&account(&history, 170_000)));
    assert!(history.starts_with(&seq(1..=10_000)) && history.ends_with(&seq(149_001..=170_000)));
}

#[test]
fn a_session_that_began_on_a_full_disk_outlasts_a_kill() {
    let pterm = Pterm::new();
    pterm.ok(&["daemon", "start"]);
    set_full(&pterm, true);
    let pid = pterm.start("a", "cat");
    answers(&pterm, "a", "one");
    crash(&pterm);
    assert_eq!(pterm.session("a")["pid"], pid);
    answers(&pterm, "a", "two");
}

#[test]
fn a_deleted_state_directory_ends_nothing_and_is_made_again() {
    let pterm = Pterm::new();
    let pid = pterm.start("a", &format!("seq 30000; {}; seq 30001 60000; cat", gate("go")));
    pterm.ok(&["run", "-s", "shell", "x=kept"]);
    pterm.wait_for_screen("a", "30000");
    let daemon = pterm.daemon_pid();
    fs::rename(pterm.dir.join("state"), pterm.dir.join("gone")).unwrap();
    fs::remove_dir_all(pterm.dir.join("gone")).unwrap();

    pterm.write("go", "");
    pterm.wait_for_screen("a", "60000");
    assert!(account(&pterm.ok(&["read", "a"]), 60_000) >= 30_000);
    assert!(notes(&pterm, "a").contains("lost"));
    assert_eq!(pterm.ok(&["run", "-s", "shell", "echo $x"]), "kept\n");
    assert_eq!(pterm.daemon_pid(), daemon);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(pterm.session("a")["pid"], pid);
    assert!(account(&pterm.ok(&["read", "a"]), 60_000) >= 30_000);
    assert_eq!(pterm.ok(&["run", "-s", "shell", "echo $x"]), "kept\n");
}

#[test]
fn damaged_history_reads_around_the_damage_and_sends_the_terminal_none_of_it() {
    let pterm = Pterm::new();
    let file = file_of(&stored(&pterm, 40_000), "history");
    let mut bytes = fs::read(&file).unwrap();
    bytes[90_000..90_012].copy_from_slice(b"\x1b]52;c;AA\x07\xff\0");
    bytes.truncate(bytes.len() - 100);
    fs::write(file, bytes).unwrap();
    assert!((39_900..40_000).contains(&account(&pterm.ok(&["read", "a", "--color"]), 40_000)));
    assert!(notes(&pterm, "a").contains("lost"));
}

#[test]
fn no_one_damaged_or_missing_file_costs_a_live_session_or_its_line_numbers() {
    let pterm = Pterm::new();
    let kinds = ["record", "checkpoint", "output", "history"];
    let cases: Vec<_> =
        kinds.iter().flat_map(|kind| ["garbled", "torn", "missing"].map(|how| (kind, how))).collect();
    let name = |(kind, how): &(_, _)| format!("{kind}-{how}");
    let script = format!("seq 3000; {}; seq 3001 3100; cat", gate("go"));
    let pids: Vec<_> = cases.iter().map(|case| pterm.start(&name(case), &script)).collect();
    cases.iter().for_each(|case| drop(pterm.wait_for_screen(&name(case), "3000")));
    pterm.ok(&["daemon", "restart"]);
    let victims: Vec<_> =
        cases.iter().map(|case| file_of(&session_dir(&pterm, &name(case)), case.0)).collect();
    let daemon = pterm.daemon_pid();
    signal(daemon, Signal::SIGSTOP);
    for ((_, how), file) in cases.iter().zip(victims) {
        let bytes = fs::read(&file).unwrap();
        match *how {
            "garbled" => fs::write(file, bytes.iter().map(|byte| !byte).collect::<Vec<_>>()),
            "torn" => fs::write(file, &bytes[..bytes.len() / 2]),
            _ => fs::remove_file(file),
        }
        .unwrap();
    }
    end(daemon, Signal::SIGKILL);

    pterm.write("go", "");
    for (case, pid) in cases.iter().zip(pids) {
        let name = name(case);
        assert_eq!(pterm.session(&name)["pid"], pid, "{name}");
        let history = pterm.wait_for_history(&name, "3100");
        eprintln!("{name}: {}", notes(&pterm, &name));
        let shown = account(&history, 3100);
        assert!(shown == 3100 || (*case.0 == "history" && notes(&pterm, &name).contains("lost")), "{name}");
    }
}

#[test]
fn a_finished_session_whose_record_is_damaged_is_reported_and_keeps_its_history() {
    let pterm = Pterm::new();
    let dir = stored(&pterm, 500);
    fs::write(file_of(&dir, "record"), "garbage").unwrap();
    let listed = pterm.json(&["ls", "-a"]);
    let name = listed[0]["name"].as_str().unwrap_or_else(|| panic!("{listed}"));
    assert_eq!(pterm.ok(&["read", name]), seq(1..=500));
    assert!(notes(&pterm, name).contains("damaged"));
}

#[test]
fn a_session_from_a_later_release_is_left_alone_with_a_clear_message() {
    let pterm = Pterm::new();
    let dir = stored(&pterm, 500);
    fs::write(file_of(&dir, "record"), "pterm ledger 2\nlater").unwrap();
    let contents =
        || files(&dir).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect::<Vec<_>>();
    let before = contents();
    pterm.configure("keep_finished = '1ms'\nhistory_total = '1KiB'");
    assert_eq!(pterm.ok(&["run", "seq 1000"]), seq(1..=1000));
    assert!(pterm.json(&["daemon", "status"])["notes"].to_string().contains("newer"));
    pterm.ok(&["rm", "--finished"]);
    pterm.ok(&["daemon", "restart"]);
    assert!(contents() == before);
}

#[test]
fn with_no_history_limit_output_is_in_no_file_and_still_outlasts_a_kill() {
    let pterm = Pterm::new().with_config("history_limit = 0");
    pterm.ok(&["run", "-s", "shell", "echo printed-$((6 * 7)); seq 30000"]);
    assert_eq!(pterm.ok(&["run", "--pipe", "echo printed-$((6 * 7))"]), "printed-42\n");
    crash(&pterm);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(pterm.ok(&["read", "shell", "--grep", "^printed"]), "printed-42\n");
    pterm.script(r#"grep -r printed-42 "$PTERM_HOME" ~"#).exits(1);
    pterm.ok(&["daemon", "stop", "--kill"]);
    wait_until("its memory to be freed", || !pterm.memory_dir().exists());
    pterm.script(r#"grep -r printed-42 "$PTERM_HOME" ~"#).exits(1);
}
