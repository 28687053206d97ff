//! What a program does not get from the daemon, or from whoever started that.

use super::*;

#[test]
fn programs_inherit_no_descriptor_signal_mask_or_ignored_signal() {
    let pterm = Pterm::new();
    let untidy =
        "exec 7</dev/null 99>stray; exec env --ignore-signal=INT,HUP,PIPE,USR1,CHLD --block-signal=TERM,USR2";
    pterm.script(&format!("{untidy} pterm new other -- cat")).exits(0);
    for (name, flag) in [("terminal", "--size=80x24"), ("pipes", "--pipe")] {
        pterm.ok(&["new", name, flag, "--", "cat"]);
        // Once `cat` has copied a line, it has closed what it opened to start.
        pterm.run(&["send", name, "up", "--wait"]).exits(123);
        let process = PathBuf::from(format!("/proc/{}", pterm.session(name)["pid"]));
        assert_eq!(process.join("fd").read_dir().unwrap().count(), 3, "{name}");
        let status = fs::read_to_string(process.join("status")).unwrap();
        assert!(status.contains("SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n"), "{status}");
        crash(&pterm);
    }
}

#[test]
fn the_first_clients_priorities_bind_no_later_session_and_its_hard_limits_are_named() {
    let pterm = Pterm::new();
    let own = "grep Cpus_allowed_list /proc/self/status; ionice";
    let first_cpu = "$(awk -F'[\t,-]' '/Cpus_allowed_list/ { print $2 }' /proc/self/status)";
    pterm.script(&format!("ulimit -t 3600; taskset -c {first_cpu} ionice -c 3 pterm ls")).exits(0);
    let free = pterm.script(&format!("taskset -c 0-1023 ionice -c 0 sh -c '{own}'")).exits(0);
    assert_eq!(pterm.ok(&["run", own]), free);
    assert!(pterm.json(&["daemon", "status"])["sandbox"].as_array().unwrap().contains(&"cpu=3600".into()));
}
