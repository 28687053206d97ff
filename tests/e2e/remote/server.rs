//! Another machine: a real sshd on loopback, with a pterm of its own, behind a link that tests can break.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::harness::Pterm;

/// What `--host` calls it.
pub const HOST: &str = "far";

pub struct Server {
    /// The pterm over there. Its `~/.sshrc.sh` stands for the rc files that run before a command.
    pub pterm: Pterm,
    port: u16,
    network: Arc<Mutex<Network>>,
}

#[derive(Default)]
struct Network {
    state: State,
    /// The server's side of each connection, and whether it swallows what is sent.
    links: Vec<(TcpStream, Arc<AtomicBool>)>,
    refused: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Up,
    Down,
    Gone,
}

impl Server {
    pub fn start() -> Self {
        let pterm = Pterm::new();
        pterm.script("for key in host user; do ssh-keygen -qt ed25519 -N '' -f $key || exit; done").exits(0);
        fs::create_dir_all(pterm.home.join(".cargo/bin")).unwrap();
        std::os::unix::fs::symlink(&pterm.binary, pterm.home.join(".cargo/bin/pterm")).unwrap();
        pterm.write(".sshrc.sh", "");
        let (home, dir) = (pterm.home.display(), pterm.dir.display());
        let config = format!(
            "HostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\nStrictModes no\nUsePAM no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n\
             SetEnv HOME={home} PTERM_HOME={dir} PATH=/usr/bin:/bin SIDE=far\n\
             ForceCommand cd && . ./.sshrc.sh && SHELL=/bin/bash exec sh -c \"$SSH_ORIGINAL_COMMAND\"\n"
        );
        let mut sshd = pterm.program("/usr/sbin/sshd");
        sshd.arg("-if").arg(pterm.write("sshd_config", config)).arg("-E").arg(pterm.home.join("sshd.log"));

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { pterm, port: listener.local_addr().unwrap().port(), network: Arc::default() };
        let network = server.network.clone();
        thread::spawn(move || accept(&listener, sshd, &network));
        server
    }

    /// A pterm on this side, whose ssh knows the server. `options` are more lines for its config.
    pub fn client(&self, options: &str) -> Pterm {
        let near = Pterm::new().with_env("SIDE", "near");
        let known = near.write("known_hosts", format!("{HOST} {}", self.pterm.file("host.pub")));
        let config = format!(
            "{options}\nHostName 127.0.0.1\nPort {}\nHostKeyAlias {HOST}\nIdentityFile {}/user\n\
             IdentitiesOnly yes\nUserKnownHostsFile {}\nKexAlgorithms curve25519-sha256\n",
            self.port,
            self.pterm.home.display(),
            known.display()
        );
        let ssh = format!("ssh -F {}", near.write("ssh_config", config).display());
        near.with_env("PTERM_SSH", ssh)
    }

    /// Resets every connection, and turns new ones away.
    pub fn cut(&self) {
        let mut network = self.network.lock().unwrap();
        network.state = State::Down;
        for (socket, _) in network.links.drain(..) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    pub fn mend(&self) {
        self.network.lock().unwrap().state = State::Up;
    }

    /// The present connections stay open and carry nothing more.
    pub fn go_silent(&self) {
        self.network
            .lock()
            .unwrap()
            .links
            .iter()
            .for_each(|(_, silent)| silent.store(true, Ordering::Relaxed));
    }

    /// How many connections were turned away.
    pub fn refused(&self) -> usize {
        self.network.lock().unwrap().refused
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("--- sshd's log\n{}", self.pterm.file("sshd.log"));
        }
        self.cut();
        self.network.lock().unwrap().state = State::Gone;
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

/// Gives each connection an sshd of its own, as inetd does, so no port has to be guessed free.
fn accept(listener: &TcpListener, mut sshd: Command, network: &Mutex<Network>) {
    for client in listener.incoming().flatten() {
        let mut network = network.lock().unwrap();
        match network.state {
            State::Gone => return,
            State::Down => network.refused += 1,
            State::Up => {
                let (ours, theirs) = UnixStream::pair().unwrap();
                let end = || OwnedFd::from(theirs.try_clone().unwrap());
                let mut child = sshd.stdin(end()).stdout(end()).stderr(Stdio::null()).spawn().unwrap();
                sshd.stdin(Stdio::null()).stdout(Stdio::null());
                let silent = Arc::new(AtomicBool::new(false));
                client.set_nodelay(true).unwrap();
                network.links.push((client.try_clone().unwrap(), silent.clone()));
                thread::spawn(move || {
                    thread::scope(|scope| {
                        scope.spawn(|| (relay(&client, &ours, &silent), ours.shutdown(Shutdown::Both)));
                        let _ = (relay(&ours, &client, &silent), client.shutdown(Shutdown::Both));
                    });
                    child.wait()
                });
            }
        }
    }
}

fn relay(mut from: impl Read, mut to: impl Write, silent: &AtomicBool) -> io::Result<()> {
    let mut buffer = [0; 1 << 15];
    while let length @ 1.. = from.read(&mut buffer)? {
        if !silent.load(Ordering::Relaxed) {
            to.write_all(&buffer[..length])?;
        }
    }
    Ok(())
}
