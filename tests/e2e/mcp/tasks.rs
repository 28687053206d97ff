//! Whole jobs, as an agent does them: with no sleeping and no polling.

use serde_json::json;

use super::Agent;
use crate::harness::{Pterm, gate};

#[test]
fn ten_everyday_tasks_take_at_most_22_calls_and_16_kb() {
    let pterm = Pterm::new();
    let mut first = Agent::new(&pterm);
    commands_keep_their_status_and_their_shell(&mut first);
    a_repl_and_an_editor(&mut first);
    assert_eq!(pterm.file("note.txt"), "hello from vim\n");
    prompts_and_a_server(&mut first);
    long_output(&mut first);

    // The server dies in mid-command, and another fetches the result.
    let command = format!("echo began; {}; echo survived; (exit 9)", gate("go"));
    first.begin("run", json!({"session": "main", "command": command}));
    pterm.wait_for_history("main", "\nbegan\n");
    first.kill_server();
    let mut second = Agent::new(&pterm);
    second.call("read", json!({"session": "main"})).shows("[main running", "began\n");
    pterm.write("go", "");
    second.settle("read", json!({"session": "main"})).shows("[main exit=9", "survived\n");

    // Silence is not the end.
    assert_eq!(second.call("run", json!({"command": "sleep 3; echo done"})).is("exit=0"), "done\n");

    let (calls, bytes) = (first.calls + second.calls, first.reply_bytes + second.reply_bytes);
    let stalls = first.stalls + second.stalls;
    println!("ten tasks: {calls} calls ({stalls} for stalls), {bytes} bytes of replies");
    assert!(calls - stalls <= 22 && bytes <= 16_000, "{calls} calls, {bytes} bytes");
}

fn commands_keep_their_status_and_their_shell(agent: &mut Agent) {
    let failing = json!({"command": "echo one; echo two >&2; exit 7"});
    assert_eq!(agent.call("run", failing).is("exit=7"), "one\ntwo\n");

    assert_eq!(
        agent.call("run", json!({"session": "main", "command": "cd /usr; export V=1"})).is("exit=0"),
        ""
    );
    let next = json!({"session": "main", "command": "echo $PWD $V; cd"});
    assert_eq!(agent.call("run", next).is("[main exit=0"), "/usr 1\n");
}

fn a_repl_and_an_editor(agent: &mut Agent) {
    let python = json!({"session": "py", "command": "python3 -q"});
    agent.call("run", python).shows("[py waiting: python3", ">>>");
    agent.settle("send", json!({"session": "py", "text": "x = 6 * 7"})).is("waiting: python3");
    agent.settle("send", json!({"session": "py", "text": "print(x)"})).shows("waiting: python3", "\n42\n");

    let vim = json!({"session": "main", "command": "vim -u NONE -N note.txt"});
    agent.call("run", vim).shows("[main waiting: vim screen 120x40 cursor=0,0]", "\n~\n");
    let typing = json!({"session": "main", "text": "ihello from vim", "keys": ["Esc"]});
    agent.settle("send", typing).shows("screen 120x40", "hello from vim\n~");
    agent.settle("send", json!({"session": "main", "text": ":wq"})).is("[main exit=0");
}

fn prompts_and_a_server(agent: &mut Agent) {
    let command = r#"read -p 'Go on? [y/n] ' a; read -sp 'Password: ' p; echo; echo "$a ${#p}""#;
    let asked = agent.call("run", json!({"command": command}));
    asked.shows("waiting", "Go on? [y/n]");
    let session = asked.session();
    agent.settle("send", json!({"session": session, "text": "y"})).shows("waiting: password]", "Password:");
    let answered = agent.settle("send", json!({"session": session, "text": "hunter2"})).is("exit=0");
    assert!(answered.contains("y 7\n") && !answered.contains("hunter2"), "{answered}");

    let command = "python3 -m http.server 0 --bind 127.0.0.1";
    let server = json!({"session": "main", "command": command, "until": r"port \d+"});
    let ready = agent.call("run", server).is("[main running matched]");
    let port: u16 = ready.split("port ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    drop(std::net::TcpStream::connect(("127.0.0.1", port)).unwrap());
    agent.settle("send", json!({"session": "main", "keys": ["C-c"]})).is("[main exit=");
}

fn long_output(agent: &mut Agent) {
    let bar = json!({"command": r"for i in $(seq 1000); do printf '\r%d/1000' $i; done; echo"});
    assert_eq!(agent.call("run", bar).is("exit=0"), "1000/1000\n");

    let flood = agent.call("run", json!({"command": "seq 200000"}));
    flood.shows("exit=0", "\n199999\n200000\n");
    let found = agent.call("read", json!({"session": flood.session(), "grep": "^123456$"})).body;
    assert_eq!(found, "123456:123456\n");
}

#[test]
fn a_session_outlives_its_server_and_is_shared_with_a_person() {
    let pterm = Pterm::new();
    let mut first = Agent::new(&pterm);
    first.call("open", json!({"session": "py", "argv": ["python3", "-q"], "until": ">>>"})).is("matched");
    first.settle("send", json!({"session": "py", "text": "secret = 6 * 7"}));
    first.kill_server();

    let mut second = Agent::new(&pterm);
    second.call("list", json!({})).is("[py waiting: python3] python3 -q");
    second.call("send", json!({"session": "py", "text": "secret", "until": "42"})).shows("matched", "\n42");

    let person = pterm.terminal(&["attach", "py"], 80, 24);
    person.wait_for_text("42");
    person.send("'from a ' + 'person'\r");
    let read = second.call("read", json!({"session": "py", "until": "from a person"}));
    read.shows("matched", "'from a ' + 'person'\n'from a person'");
    second.call("list", json!({})).is("a person is attached");
}
