//! The config file and its overrides, through the binary.

use crate::harness::Pterm;

fn limit(pterm: &Pterm, name: &str) -> u64 {
    pterm.json(&["daemon", "status"])["limits"][name].as_u64().unwrap()
}

#[test]
fn a_file_from_windows_takes_effect() {
    let pterm = Pterm::new()
        .with_config("\u{feff}history_limit = \"10 MiB\"\r\nmax_sessions = 1\r\nshell = 'sh'\r\n");
    let ran = pterm.run(&["new", "a"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    assert_eq!(limit(&pterm, "history_limit"), 10 << 20);
    assert!(!pterm.session("a")["command"].as_str().unwrap().contains("bash"));
    assert_eq!(pterm.json(&["new", "b"])["error"]["code"], "limit");
}

#[test]
fn a_bad_file_is_named_and_locks_nobody_out() {
    let pterm = Pterm::new();
    pterm.ok(&["run", "-s", "work", "KEPT=yes"]);
    pterm.configure("max_sessions = 7\nhistroy_limit = \"1MB\"\n[[[\n");
    let problem = "pterm.toml:2: unknown key \"histroy_limit\" (did you mean \"history_limit\"?)";
    assert!(pterm.ok(&["daemon", "status"]).contains(problem));
    pterm.run(&["daemon", "restart"]).fails(0, problem);
    assert_eq!(pterm.ok(&["daemon", "status"]).matches(problem).count(), 1);
    assert_eq!(limit(&pterm, "max_sessions"), 7);

    let ran = pterm.run(&["run", "-s", "work", "echo $KEPT"]);
    ran.fails(0, "pterm.toml:3: ");
    assert_eq!(ran.stdout, "yes\n");
    assert_eq!(pterm.run(&["ls"]).stderr, "");
}

#[test]
fn a_variable_sets_only_a_daemon_that_was_started_on_purpose() {
    let pterm = Pterm::new().with_config("max_sessions = 7");
    pterm.script("PTERM_MAX_SESSIONS=3 pterm ls").exits(0);
    assert_eq!(limit(&pterm, "max_sessions"), 7);
    pterm.script("pterm daemon stop; PTERM_MAX_SESSIONS=3 pterm daemon start").exits(0);
    assert_eq!(limit(&pterm, "max_sessions"), 3);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(limit(&pterm, "max_sessions"), 3);
}

#[test]
fn a_clients_shell_variable_counts_for_its_session_alone() {
    let pterm = Pterm::new();
    pterm.script("PTERM_SHELL=zsh pterm new a; pterm new b").exits(0);
    let shell = |name| pterm.ok(&["run", "-s", name, "echo ${ZSH_NAME:-other}"]);
    assert_eq!((shell("a"), shell("b")), ("zsh\n".into(), "other\n".into()));
}

#[test]
fn the_manuals_example_has_no_problem() {
    let page = include_str!("../../../man/pterm.toml.5");
    let example = page.split_once(".Bd -literal\n").unwrap().1.split_once(".Ed").unwrap().0;
    let pterm = Pterm::new().with_config(example);
    assert_eq!(pterm.run(&["daemon", "start"]).stderr, "");
    assert_eq!(limit(&pterm, "history_limit"), 1 << 30);
}

#[test]
fn no_history_in_total_keeps_output_off_the_disk_and_still_readable() {
    let pterm = Pterm::new().with_config("history_total = 0");
    pterm.ok(&["run", "-s", "work", "echo sec''ret; seq 5000"]);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(pterm.ok(&["read", "work", "--grep", "^secret"]), "secret\n");
    pterm.script("grep -rl secret $PTERM_HOME/state").exits(1);
}

#[test]
fn a_variable_that_the_running_daemon_lacks_is_an_error() {
    let pterm = Pterm::new();
    pterm.script("PTERM_MAX_SESSIONS=3 pterm daemon start").exits(0);
    for clients_own in ["PTERM_PREFIX=C-a", "PTERM_PREDICT_ECHO=false"] {
        pterm.script(&format!("PTERM_MAX_SESSIONS=3 {clients_own} pterm daemon start")).exits(0);
    }
    pterm.script("PTERM_HISTORY_LIMIT=0 pterm daemon start").fails(1, "without this PTERM_HISTORY_LIMIT");
}
