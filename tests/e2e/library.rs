//! `pterm-proto` as its documentation shows it.

#[path = "../../proto/examples/run.rs"]
mod example;

use crate::harness::{Pterm, Running};

/// The example finds its daemon through the environment, so the test runs itself again in a clean one.
#[test]
fn the_example_runs_a_command_and_reads_its_result() {
    if std::env::var_os("RUN_EXAMPLE").is_some() {
        return example::main().unwrap();
    }
    let pterm = Pterm::new().with_env("RUN_EXAMPLE", "1");
    let mut again = pterm.program(std::env::current_exe().unwrap());
    let printed = Running::start(again.args(["library::the_example", "--nocapture"])).finish().exits(0);
    assert!(printed.contains(r#"status Some(3), output "hello\n""#), "{printed}");
}
