//! Many clients at once do not get in each other's way.

use std::thread;

use serde_json::json;

use crate::harness::{Pterm, gate, has};

#[test]
fn eight_clients_each_get_their_own_200_results() {
    let pterm = Pterm::new();
    thread::scope(|scope| {
        for client in 0..8 {
            let pterm = &pterm;
            scope.spawn(move || {
                let name = format!("s{client}");
                for n in 1..=200 {
                    let command = format!("echo {client} $((count += 1)); (exit {})", n % 100);
                    assert_eq!(
                        pterm.run(&["run", "-s", &name, &command]).exits(n % 100),
                        format!("{client} {n}\n")
                    );
                }
            });
        }
    });
}

#[test]
fn clients_that_race_for_one_shell_get_their_own_result_or_busy() {
    let pterm = Pterm::new();
    let results: Vec<_> = thread::scope(|scope| {
        let pterm = &pterm;
        let race =
            |n| scope.spawn(move || pterm.json(&["run", "-s", "s", &format!("echo {n} | tee -a ran")]));
        (0..16).map(race).collect::<Vec<_>>().into_iter().map(|client| client.join().unwrap()).collect()
    });
    let ran = pterm.file("ran");
    assert!(!ran.is_empty());
    for (n, reply) in results.iter().enumerate() {
        match ran.lines().filter(|line| *line == n.to_string()).count() {
            0 => has(&reply["error"], json!({"code": "busy"})),
            times => assert!(times == 1 && reply["output"] == format!("{n}\n"), "{reply}\n{ran}"),
        }
    }
}

#[test]
fn a_long_wait_blocks_no_other_call_and_all_waiters_get_the_result() {
    let pterm = Pterm::new();
    let first = pterm.spawn(&["run", "-s", "s", &format!("echo began; {}; (exit 9)", gate("go"))]);
    first.wait_for_stdout("began");
    let others = [(); 3].map(|()| pterm.spawn(&["wait", "s"]));
    assert_eq!(pterm.ok(&["run", "-s", "other", "echo free"]), "free\n");
    assert!(pterm.ok(&["read", "s"]).contains("began\n"));
    pterm.write("go", "");
    for waiter in others.into_iter().chain([first]) {
        waiter.finish().exits(9);
    }
}
