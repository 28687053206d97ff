//! Pins the keeper's messages. A keeper outlives upgrades, so these bytes can never change.

use pterm_proto::frame;
use serde::Serialize;

use super::protocol::{ChildState, Entry, Exec, Exit, KeeperOrder, Report};
use crate::sys::ProcessId;

const PROCESS: ProcessId = ProcessId { pid: 5, started: 300 };
const EXIT: Exit = Exit { status: 9, left_others: true };

#[track_caller]
fn pin(message: impl Serialize, bytes: &[u8]) {
    assert_eq!(&frame::encode(&message).unwrap()[4..], bytes);
}

fn entry(state: Option<ChildState>) -> Entry {
    Entry { key: "k".into(), note: b"n".into(), process: state.map(|state| (PROCESS, state)) }
}

#[test]
fn orders_have_the_bytes_that_the_first_keeper_reads() {
    let exec = Exec {
        program: "p".into(),
        arg0: "q".into(),
        args: vec!["r".into()],
        env: vec![("K".into(), "V".into())],
        cwd: "/".into(),
        umask: 0o22,
        limits: vec![(Some(7), None)],
        terminal: true,
    };
    let spawn = b"\x01\x01k\x01n\0\0\x01p\0\x01q\x01\0\x01r\x01\0\x01K\0\x01V\0\x01/\x12\x01\x01\x07\0\x01";
    pin(KeeperOrder::Hold(entry(None)), b"\0\x01k\x01n\0");
    pin(KeeperOrder::Spawn(entry(None), exec), spawn);
    pin(KeeperOrder::Close("k".into()), b"\x02\x01k");
    pin(KeeperOrder::Release("k".into()), b"\x03\x01k");
    pin(KeeperOrder::Restart, b"\x04");
    pin(KeeperOrder::Stop, b"\x05");
}

#[test]
fn reports_have_the_bytes_that_the_first_keeper_writes() {
    pin(Report::Held(entry(Some(ChildState::Child))), b"\0\x01k\x01n\x01\x05\xac\x02\0");
    pin(Report::Held(entry(Some(ChildState::Orphan))), b"\0\x01k\x01n\x01\x05\xac\x02\x01");
    pin(Report::Held(entry(Some(ChildState::Exited(EXIT)))), b"\0\x01k\x01n\x01\x05\xac\x02\x02\x12\x01");
    pin(Report::Handed { keeper: 5, crash: Some("c".into()) }, b"\x01\x05\x01\x01c");
    pin(Report::Spawned("k".into(), Ok(PROCESS)), b"\x02\x01k\0\x05\xac\x02");
    pin(Report::Spawned("k".into(), Err(2)), b"\x02\x01k\x01\x04");
    pin(Report::Exited("k".into(), EXIT), b"\x03\x01k\x12\x01");
    pin(Report::Terminate, b"\x04");
}
