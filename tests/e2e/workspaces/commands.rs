//! `split`, `pane`, `window` and `workspace`, with nobody attached.

use serde_json::json;

use super::{outline, run, size};
use crate::harness::{Pterm, wait_for_eq};

#[test]
fn a_script_sets_up_a_project_and_may_run_twice() {
    let pterm = Pterm::new();
    pterm.write("api/src/main.rs", "");
    let script = [
        "new editor --workspace api --cwd api --if-missing -- cat",
        "split editor --name server --share 30% --if-missing -- sh -c 'stty size; pwd; cat'",
        "split server --name tests --below --before --share 10 --if-missing --focus -- cat",
        "new agent --workspace api --if-missing -- cat",
    ];
    for _ in 0..2 {
        run(&pterm, &script);
        assert_eq!(
            outline(&pterm),
            ["api:0* editor=83x40+0+0 tests=36x10+84+0* server=36x29+84+11", "api:1 agent=120x40+0+0"]
        );
    }
    assert!(pterm.wait_for_history("server", "home/api").contains(" 36\n"));
    assert_eq!([size(&pterm, "editor"), size(&pterm, "server")], ["83x40", "36x29"]);

    pterm.ok(&["new", "loose", "--", "cat"]);
    let place = |name| [pterm.session(name)["workspace"].clone(), pterm.session(name)["window"].clone()];
    assert_eq!([place("agent"), place("loose")], [[json!("api"), json!(1)], [json!(null), json!(null)]]);
    assert_eq!(pterm.json(&["workspace", "ls"])[0]["cwd"], json!(pterm.home.join("api")));
    let tree = pterm.ok(&["ls", "--tree"]);
    let names =
        Vec::from_iter(tree.lines().map(|line| line.split("  ").find(|cell| !cell.is_empty()).unwrap()));
    assert_eq!(
        names,
        ["api", "0: tests*", "editor", "tests", "server", "1: agent", "agent", "loose"],
        "{tree}"
    );
}

#[test]
fn four_agents_are_joined_tiled_swapped_and_broken_out() {
    let pterm = Pterm::new();
    run(&pterm, &["new a -- cat", "new b -- cat", "new c -- cat", "new d --exit -- true"]);
    run(
        &pterm,
        &["pane join b --to a", "pane join c --to b --below", "pane join d --to c", "window layout a tiled"],
    );
    assert_eq!(outline(&pterm), ["a:0* a=59x19+0+0* b=60x19+60+0 c=59x20+0+20 d=60x20+60+20"]);
    run(&pterm, &["pane swap b c", "pane break d", "pane resize a --width 25% --down 5", "pane focus b"]);
    assert_eq!(outline(&pterm), ["a:0* a=30x24+0+0 c=89x24+31+0 b=120x15+0+25*", "a:1 d=120x40+0+0"]);

    run(&pterm, &["pane zoom a", "pane zoom c"]);
    assert_eq!(
        (size(&pterm, "c"), &pterm.json(&["workspace", "ls"])[0]["windows"][0]["zoomed"]),
        ("120x40".into(), &json!(true))
    );
    pterm.ok(&["pane", "zoom", "c"]);
    assert_eq!(size(&pterm, "c"), "89x24");
}

#[test]
fn windows_and_workspaces_are_renamed_moved_and_killed() {
    let pterm = Pterm::new();
    run(&pterm, &["new a --workspace one -- cat", "new b --workspace one -- cat", "split b -- cat"]);
    run(&pterm, &["window rename b 'my logs'", "window move a --index 7", "window move b --workspace two"]);
    run(&pterm, &["workspace rename two deux"]);
    assert_eq!(outline(&pterm), ["one:7* a=120x40+0+0", "deux:0* b=60x40+0+0* b.2=59x40+61+0"]);
    assert_eq!(pterm.json(&["workspace", "ls"])[1]["windows"][0]["name"], "my logs");
    assert_eq!(pterm.session("b.2")["workspace"], "deux");

    pterm.ok(&["window", "kill", "b.2"]);
    assert_eq!((outline(&pterm).len(), &*pterm.ok(&["ls", "-q"])), (1, "a\n"));
    assert_eq!(
        (&pterm.session("b")["state"], &pterm.session("b")["workspace"]),
        (&json!("killed"), &json!(null))
    );
    pterm.ok(&["workspace", "kill", "one"]);
    assert_eq!((outline(&pterm).len(), &*pterm.ok(&["ls", "-q"])), (0, ""));
}

#[test]
fn inside_a_session_the_name_is_that_session_even_after_a_rename() {
    let pterm = Pterm::new();
    run(
        &pterm,
        &["new first", "rename first work", "run -s work 'cd /usr; pterm split --name side --focus'"],
    );
    assert_eq!(pterm.session("side")["cwd"], "/usr");
    run(
        &pterm,
        &[
            "run -s side 'pterm pane focus --left && pterm window layout even-vertical && pterm window rename w'",
        ],
    );
    assert_eq!(outline(&pterm), ["work:0* work=120x20+0+0* side=120x19+0+21"]);
    pterm.run(&["pane", "zoom"]).fails(1, "give a session's name");
}

#[test]
fn a_bad_target_size_or_program_is_named_and_changes_nothing() {
    let pterm = Pterm::new();
    run(&pterm, &["new a --workspace w -- cat", "split a --name b --share 20 -- cat", "pane zoom b"]);
    run(&pterm, &["new c --workspace other -- cat", "new loose -- cat"]);
    let before = (pterm.json(&["workspace", "ls"]), pterm.ok(&["ls", "-aq"]));
    for (line, status, fault) in [
        ("split lose", 1, "did you mean \"loose\""),
        ("split a --share 0%", 2, "invalid size \"0%\""),
        ("split b --share 50", 1, "at most 18"),
        ("split a --before -- /no/such/program", 1, "/no/such/program"),
        ("split loose -- /no/such/program", 1, "/no/such/program"),
        ("split a --name c", 1, "\"c\" exists"),
        ("new d --workspace ''", 1, "invalid workspace name"),
        ("pane join a --to a", 1, "beside itself"),
        ("pane swap a loose", 1, "\"loose\" is in no window"),
        ("pane resize a --width 500", 1, "500 cells: its window has 120"),
        ("pane resize a", 2, "--width"),
        ("window layout a tilde", 2, "tiled"),
        ("window move c --workspace w --index 0", 1, "index in use: 0"),
        ("workspace rename w other", 1, "\"other\" exists"),
        ("workspace kill othr", 1, "did you mean \"other\""),
    ] {
        let words = shlex::split(line).unwrap();
        let ran = pterm.run(&Vec::from_iter(words.iter().map(String::as_str)));
        assert!(ran.code == status && ran.stderr.contains(fault), "{line}: {ran}");
        assert_eq!((pterm.json(&["workspace", "ls"]), pterm.ok(&["ls", "-aq"])), before, "{line}");
    }
}

#[test]
fn a_pane_stays_through_a_failure_and_a_restart_and_goes_with_a_clean_exit_or_a_kill() {
    let pterm = Pterm::new();
    run(&pterm, &["new a --workspace w -- cat", "split a --name job -- sh -c 'read status; exit $status'"]);
    let split = outline(&pterm);
    pterm.run(&["send", "job", "3", "--exit"]).exits(3);
    assert_eq!(outline(&pterm), split);
    run(&pterm, &["restart job", "restart job"]);
    assert_eq!(outline(&pterm), split);
    pterm.ok(&["send", "job", "0", "--exit"]);
    wait_for_eq(|| outline(&pterm), ["w:0* a=120x40+0+0"]);

    pterm.ok(&["split", "a", "--name", "broken", "--", "false"]);
    pterm.wait_for_state("broken", "exited");
    assert!(outline(&pterm)[0].contains("broken"));
    run(&pterm, &["kill broken", "split a --name last -- cat", "kill a"]);
    assert_eq!(outline(&pterm), ["w:0* last=120x40+0+0"]);
}

#[test]
fn a_script_can_split_one_pane_more_often_than_it_has_room_for() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--size", "10x5", "--", "cat"]);
    (0..7).for_each(|_| drop(pterm.ok(&["split", "a", "--", "cat"])));
    run(&pterm, &["new b -- cat", "pane join b --to a"]);
    assert_eq!(outline(&pterm)[0].matches("=1x5").count(), 9);
}

#[test]
fn a_pane_stays_when_its_program_cannot_start_again() {
    let pterm = Pterm::new();
    pterm.script("cp /bin/cat tool").exits(0);
    run(&pterm, &["new a --workspace w -- cat", "split a --name job -- ./tool"]);
    let split = outline(&pterm);
    std::fs::remove_file(pterm.home.join("tool")).unwrap();
    pterm.run(&["restart", "job"]).fails(1, "tool");
    assert_eq!(outline(&pterm), split);
}
