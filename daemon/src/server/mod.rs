//! The daemon: it takes over from the keeper, recovers its sessions and serves clients.

pub mod allow;
mod call;
mod clients;
mod connection;
mod create;
mod disk_limit;
mod janitor;
mod listen;
mod peer;
mod publisher;
mod recover;
mod registry;
mod session_index;
mod shutdown;
mod signals;
pub mod tmux;
pub mod workspaces;

use std::cell::{Cell, RefCell};
use std::io;
use std::os::unix::net::UnixStream;
use std::pin::Pin;
use std::rc::Rc;

pub use call::ServerCall;
use clients::Clients;
pub use clients::{AttachedClient, Shown};
pub use create::{SessionPlan, create, create_in, revive, validate};
use nix::sys::signal::{SigSet, Signal};
pub use peer::Peer;
use pterm_config::Config;
use pterm_proto::Timestamp;
use pterm_proto::home::Home;
use pterm_proto::reply::{EventKind, Reply};
use pterm_proto::request::Request;
use publisher::Publisher;
pub use publisher::Subscription;
use registry::Registry;
use session_index::SessionIndex;
use shutdown::Shutdown;
pub use shutdown::{restart, stop};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, broadcast};
use workspaces::StoredWorkspaces;

use crate::hooks::Hooks;
use crate::session::{self, Handle, OutputSpool, Shared};
use crate::store::audit::Audit;
use crate::store::service_clock::ServiceClock;
use crate::{keeper, socket};

/// How far a listener may fall behind before it is told that it missed events.
const EVENT_BACKLOG: usize = 4096;

/// Serves one request. It is passed in, so that requests depend on the server and not the reverse.
pub type RequestHandler =
    for<'a> fn(&'a ServerCall, Request) -> Pin<Box<dyn Future<Output = pterm_proto::Result<Reply>> + 'a>>;

pub struct Server {
    pub shared: Rc<Shared>,
    pub sessions: Registry,
    pub workspaces: StoredWorkspaces,
    pub tmux: tmux::Sets,
    pub clients: Clients,
    pub publisher: Publisher,
    pub shutdown: Shutdown,
    pub audit: Audit,
    pub session_index: RefCell<SessionIndex>,
    pub clipboard: RefCell<String>,
    pub started_at: Timestamp,
    /// What was wrong at the start, a sentence each.
    pub notes: RefCell<Vec<String>>,
    handler: RequestHandler,
}

impl Server {
    /// Deletes a finished session with all that is stored of it, and tells listeners.
    pub fn remove(&self, handle: &Handle) {
        session::emit(&mut handle.get(), EventKind::Removed, |event| event);
        self.discard(handle);
    }

    fn discard(&self, handle: &Handle) {
        workspaces::close_pane(self, handle.id);
        self.session_index.borrow_mut().retire_id(handle.id);
        self.sessions.delete(handle, &self.shared);
    }
}

pub fn run(home: Home, control: UnixStream, handler: RequestHandler) -> io::Result<()> {
    // A limit on file size must fail a write, and not end the process.
    SigSet::from(Signal::SIGXFSZ).thread_block()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_keep_alive(std::time::Duration::from_millis(200))
        .build_local(Default::default())?;
    runtime.block_on(serve(home, control, handler))
}

async fn serve(home: Home, control: UnixStream, handler: RequestHandler) -> io::Result<()> {
    let signals = [signal(SignalKind::terminate())?, signal(SignalKind::hangup())?];
    let (keeper, mut handover) = keeper::KeeperLink::take_over(home.clone(), control)?;
    let (config, mut notes) = Config::load(&home);
    notes.iter().for_each(|problem| tracing::warn!("{problem}"));
    let (config_in_doubt, is_cold) = (!notes.is_empty(), !handover.held.contains_key(OutputSpool::KEY));
    notes.extend(handover.crash);

    let server = Rc::new(Server {
        audit: Audit::new(&home.state, config.audit),
        session_index: RefCell::new(SessionIndex::load(&home)),
        workspaces: StoredWorkspaces::new(&home),
        tmux: tmux::Sets::load(&home),
        shared: Rc::new(Shared {
            woken: Rc::default(),
            spool: OutputSpool::take_over(handover.held.remove(OutputSpool::KEY), &keeper)?,
            events: broadcast::Sender::new(EVENT_BACKLOG),
            hooks: Hooks::new(&home, &config),
            janitor: Notify::new(),
            service_clock: ServiceClock::load(&home.state),
            going_down: Cell::new(false),
            config_in_doubt,
            last_key: Cell::default(),
            keeper: keeper.clone(),
            home,
            config,
        }),
        clipboard: RefCell::default(),
        started_at: Timestamp::now(),
        notes: RefCell::new(notes),
        sessions: Registry::default(),
        clients: Clients::default(),
        publisher: Publisher::default(),
        shutdown: Shutdown::default(),
        handler,
    });
    let claim = handover.held.remove(socket::KEY).map(|held| held.descriptors).unwrap_or_default();
    signals::watch(&server, signals, handover.held.remove(signals::KEY));
    recover::recover(&server, handover.held, is_cold);
    let _ = std::fs::remove_file(server.shared.home.failure_file());
    tracing::info!("daemon {} serves {} sessions", env!("CARGO_PKG_VERSION"), server.sessions.all().len());
    crate::task::spawn(janitor::run(server.clone()));
    crate::task::spawn(publisher::run(server.clone()));

    tokio::select! {
        failed = listen::listen(server.clone(), claim) => failed?,
        () = server.shutdown.due() => {}
    }
    shutdown::exit(&server).await
}
