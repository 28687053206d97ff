//! The daemon: it takes over from the keeper, recovers its sessions and serves clients.

mod access;
mod call;
mod connection;
mod create;
mod janitor;
mod listen;
mod recover;
mod registry;
mod roster;
mod shutdown;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

pub use call::{Call, Peer};
pub use create::{Plan, check};
use nix::sys::signal::{SigSet, Signal};
use pterm_proto::home::Home;
use pterm_proto::{SessionId, Timestamp};
use roster::Roster;
use shutdown::Course;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, broadcast};

use crate::hooks::Hooks;
use crate::session::{Handle, Host, Intake};
use crate::store::audit::Audit;
use crate::{keeper, socket};
use pterm_config::Config;

/// How far a listener may fall behind before it is told that it missed events.
const EVENT_BACKLOG: usize = 4096;

pub struct Server {
    pub host: Rc<Host>,
    pub audit: Audit,
    pub roster: RefCell<Roster>,
    pub clipboard: RefCell<String>,
    pub started_at: Timestamp,
    /// What was wrong at the start.
    pub notes: RefCell<Vec<String>>,
    course: Cell<Course>,
    sessions: RefCell<BTreeMap<SessionId, Handle>>,
    /// Requests that are in the midst of changing something.
    changing: Cell<usize>,
    /// The course is set.
    leave: Notify,
}

pub fn run(home: Home, control: UnixStream) -> io::Result<()> {
    // A limit on file size must fail a write, and not end the process.
    SigSet::from(Signal::SIGXFSZ).thread_block()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(8)
        .thread_keep_alive(std::time::Duration::from_millis(200))
        .build_local(Default::default())?;
    runtime.block_on(serve(home, control))
}

async fn serve(home: Home, control: UnixStream) -> io::Result<()> {
    let [mut terminate, mut hang_up] = [signal(SignalKind::terminate())?, signal(SignalKind::hangup())?];
    let (keeper, mut handover) = keeper::Link::take_over(home.clone(), control)?;
    let (config, mut notes) = Config::load(&home);
    notes.iter().for_each(|problem| tracing::warn!("{problem}"));
    notes.extend(handover.crash);

    let server = Rc::new(Server {
        audit: Audit::new(&home.state, config.audit),
        roster: RefCell::new(Roster::load(&home)),
        host: Rc::new(Host {
            intake: Intake::take_over(handover.held.remove(Intake::KEY), &keeper)?,
            events: broadcast::Sender::new(EVENT_BACKLOG),
            hooks: Hooks::new(&home, &config),
            tidy: Notify::new(),
            last_key: Cell::default(),
            keeper: keeper.clone(),
            home,
            config,
        }),
        clipboard: RefCell::default(),
        started_at: Timestamp::now(),
        notes: RefCell::new(notes),
        course: Cell::new(Course::Serving),
        sessions: RefCell::default(),
        changing: Cell::new(0),
        leave: Notify::new(),
    });
    let claim = handover.held.remove(socket::KEY).map(|held| held.descriptors).unwrap_or_default();
    server.recover(handover.held);
    let _ = std::fs::remove_file(server.host.home.trouble());
    tracing::info!("daemon {} serves {} sessions", env!("CARGO_PKG_VERSION"), server.sessions.borrow().len());
    crate::task::spawn(server.clone().keep_tidy());

    tokio::select! {
        failed = server.clone().listen(claim) => failed?,
        () = server.leave.notified() => {}
        _ = terminate.recv() => server.restart(),
        _ = hang_up.recv() => server.restart(),
        () = keeper.terminated.notified() => server.end_everything().await,
    }
    server.exit().await
}
