//! What other users cannot reach.

use std::io::Write;
use std::os::unix::fs::{PermissionsExt, chown};

use super::nobody::{NOBODY, is_root, open_up, set_mode, shell, unprivileged};
use super::*;

#[test]
fn another_user_can_neither_connect_nor_read_nor_plant_a_socket_directory() {
    let mut pterm = Pterm::new();
    open_up(&mut pterm);
    pterm.script("umask 0; pterm run -s a 'seq 30000' && pterm split a && pterm daemon restart").exits(0);
    let (state, socket) = (pterm.dir.join("state"), pterm.dir.join("socket"));
    for path in files(&pterm.dir).iter().chain([&state, &socket]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    if !is_root() {
        // Straight to stderr, which the test runner does not capture.
        return writeln!(std::io::stderr(), "note: only root can act as another user; checked modes alone")
            .unwrap();
    }

    shell(&pterm, r#"ls "$PTERM_HOME/state""#).fails(2, "Permission denied");
    unprivileged(pterm.command(&["ls"])).finish().fails(1, "belongs to another user");
    let request = r#"import os, socket
s = socket.socket(socket.AF_UNIX); s.connect(os.environ["PTERM_HOME"] + "/socket")
hello_and_list = bytes.fromhex("0c000000707465726d0105302e312e30" "0400000001020000")
seen = b""
try:
    s.sendall(hello_and_list)
    while b"bash" not in seen and (more := s.recv(4096)): seen += more
except ConnectionError: pass
print(seen)"#;
    let list = format!("PATH=/usr/bin:/bin python3 -c '{request}'");
    assert!(pterm.script(&list).exits(0).contains("bash"), "the owner gets an answer to the same bytes");
    let connect = || shell(&pterm, &list);
    connect().fails(1, "Permission denied");
    set_mode(&socket, 0o666);
    assert!(!connect().exits(0).contains("bash"), "the daemon itself must turn the peer away");

    let planted = Pterm::new();
    chown(&planted.dir, Some(NOBODY), None).unwrap();
    for args in [&["ls"][..], &["daemon", "start"]] {
        planted.run(args).fails(1, "belongs to another user");
    }
    assert_eq!(planted.dir.read_dir().unwrap().count(), 0);
}
