//! Starting and stopping the server: its address, its token and TLS.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::server::Web;
use crate::harness::{Pterm, Signal, is_alive};

#[test]
fn each_start_has_a_new_token_and_stopping_ends_no_session() {
    let pterm = Pterm::new().with_env("PTERM_LOG", "debug");
    let first = Web::start(&pterm, &[]);
    first.post("/sessions", json!({"session": "a", "argv": ["cat"], "timeout": 0}));
    let (pid, _open) =
        (first.get("/sessions/a")["pid"].as_u64().unwrap(), first.socket("/sessions/a/attach"));
    first.process.signal(Signal::SIGTERM);
    let ended = first.process.finish();
    assert!(ended.code == 0 && !ended.stderr.contains(&first.token), "{ended}");
    assert!(is_alive(pid as u32));
    assert_eq!(pterm.script(&format!("grep -rlF {} $PTERM_HOME", first.token)).stdout, "");

    let second = Web::start(&pterm, &[]);
    assert!(second.token.len() == 48 && second.token != first.token);
    assert_eq!(second.get("/sessions/a")["pid"], pid);
}

#[test]
fn a_token_file_is_made_private_kept_and_not_printed_into_a_pipe() {
    let pterm = Pterm::new();
    let mut web = Web::start(&pterm, &["--token-file", "token"]);
    assert_eq!(web.token, "");
    assert_eq!(fs::metadata(pterm.home.join("token")).unwrap().permissions().mode() & 0o777, 0o600);
    web.token = pterm.file("token").trim().into();
    web.get("/sessions");
    let terminal = pterm.terminal(&["web", "--listen", "0", "--token-file", "token"], 120, 5);
    terminal.wait_for_text(&format!("/#token={}", web.token));

    pterm.write("token", "\u{feff}a+token/from.an-editor=\r\n");
    let mut web = Web::start(&pterm, &["--token-file", "token"]);
    web.token = "a+token/from.an-editor=".into();
    web.get("/sessions");
    for bad in ["", "short", "two words that are long enough"] {
        pterm.write("token", bad);
        pterm.run(&["web", "--listen", "0", "--token-file", "token"]).fails(1, "one token of 16");
    }
}

#[test]
fn a_bad_or_exposed_address_is_refused_with_the_way_out() {
    let pterm = Pterm::new();
    for exposed in ["0.0.0.0:0", "[::]:0"] {
        pterm.run(&["web", "--listen", exposed]).fails(1, "--behind-proxy");
    }
    pterm.run(&["web", "--listen", "127.0.0.1:99999"]).fails(1, "HOST:PORT");
    pterm.run(&["web", "--listen", "0", "--origin", "example.com"]).fails(1, "https://");
    let web = Web::start(&pterm, &[]);
    pterm.run(&["web", "--listen", &web.address]).fails(1, "in use");
}

#[test]
fn tls_serves_the_names_in_its_certificate() {
    let pterm = Pterm::new();
    let make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                -addext subjectAltName=IP:127.0.0.1,DNS:term.example";
    pterm.script(&format!("{make} -keyout key -out cert && {make} -keyout other -out unused")).exits(0);
    let with = |cert, key| pterm.run(&["web", "--listen", "0", "--tls-cert", cert, "--tls-key", key]);
    with("cert", "other").fails(1, "not a certificate and its key");
    with("key", "key").fails(1, "cannot read a PEM certificate from key");
    with("cert", "missing").fails(1, "private key from missing");

    let web = Web::start(&pterm, &["--tls-cert", "cert", "--tls-key", "key"]);
    assert!(web.process.stdout().starts_with("https://127.0.0.1:"));
    let _silent = std::net::TcpStream::connect(&web.address).unwrap();
    let curl = |scheme: &str, header: &str| {
        let (bearer, address) = (web.bearer(), &web.address);
        pterm
            .script(&format!("curl -s --cacert cert -H '{bearer}' -H '{header}' {scheme}://{address}/status"))
    };
    assert_eq!(curl("https", "Host: term.example").json()["capabilities"]["tls"], true);
    assert_eq!(
        curl("https", &format!("Origin: https://{}", web.address)).json()["capabilities"]["tls"],
        true
    );
    assert_eq!(curl("https", "Host: other.example").json()["error"]["code"], "denied");
    assert_ne!(curl("http", "Accept: */*").code, 0);
}
