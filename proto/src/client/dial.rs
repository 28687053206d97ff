//! Reaching a daemon, and starting one.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::pin::Pin;
use std::process::{Command, Stdio};
use std::time::Duration;

use interprocess::local_socket::{
    ConnectOptions, GenericFilePath, GenericNamespaced, Name, ToFsName, ToNsName,
};
use interprocess::os::unix::uds_local_socket::tokio::Stream;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::UnixStream;

use crate::home::Home;
use crate::peer::Caller;
use crate::{ErrorCode, Result};

/// The hidden command that starts a daemon, and returns once that listens.
#[doc(hidden)]
pub const LAUNCH: &str = "__launch";

/// Opens connections to a daemon, on this machine or through ssh.
pub trait Dial: Send + Sync {
    /// Connects. The error `Interrupted` is worth another try; `Unavailable` means that no daemon runs.
    fn dial(&self, may_start: bool) -> Dialing<'_>;

    /// Why the daemon will not answer however long the client waits, if that is known.
    fn why_silent(&self) -> Option<String> {
        None
    }
}

#[doc(hidden)]
pub type Dialing<'a> = Pin<Box<dyn Future<Output = Result<Transport>> + Send + 'a>>;

/// A byte stream to a daemon, on which nothing was said yet. The writer does not buffer.
#[doc(hidden)]
pub struct Transport {
    pub reader: Box<dyn AsyncRead + Send + Unpin>,
    pub writer: Box<dyn AsyncWrite + Send + Unpin>,
    /// What programs inherit, unless the far end supplies it.
    pub caller: Option<Caller>,
}

/// The daemon on this machine.
pub struct Local {
    home: Home,
    binary: Option<OsString>,
}

impl Local {
    /// Without `binary`, no daemon is ever started.
    pub fn new(home: Home, binary: Option<OsString>) -> Self {
        Self { home, binary }
    }

    /// Connects, once it is sure that this user is at the other end.
    pub async fn connect(&self, may_start: bool) -> Result<UnixStream> {
        self.home.check_owner()?;
        let mut found = self.try_socket()?;
        if found.is_none() && self.request_socket_back().await {
            found = self.try_socket()?;
        }
        if let (None, true, Some(binary)) = (&found, may_start, &self.binary) {
            self.launch(binary).await?;
            found = self.try_socket()?;
        }
        // A call that is under way can wait for the next daemon. A new one should hear why it would have to.
        if let (Some(_), true, Ok(failure)) =
            (&found, may_start, std::fs::read_to_string(self.home.failure_file()))
        {
            return Err(ErrorCode::Failed.because(failure));
        }
        found.ok_or_else(|| ErrorCode::Unavailable.because("no daemon is running"))
    }

    fn try_socket(&self) -> Result<Option<UnixStream>> {
        let socket = self.home.socket();
        let connect = |path: &Path| connect_to_self(path.to_fs_name::<GenericFilePath>()?);
        let error = match self.home.with_socket_address(connect) {
            Ok(stream) => return Ok(Some(stream)),
            Err(error) => error,
        };
        let code = match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => return Ok(None),
            ErrorKind::PermissionDenied => ErrorCode::Denied,
            ErrorKind::WouldBlock | ErrorKind::ConnectionReset => ErrorCode::Interrupted,
            _ => ErrorCode::Failed,
        };
        Err(code.because(format!("cannot connect to {}: {error}", socket.display())))
    }

    /// Asks a daemon whose socket file is gone to put it back. See [`Home::tag`].
    async fn request_socket_back(&self) -> bool {
        let Ok(mut recovery_socket) =
            self.home.tag().to_ns_name::<GenericNamespaced>().and_then(connect_to_self)
        else {
            return false;
        };
        tokio::time::timeout(Duration::from_secs(10), recovery_socket.read(&mut [0])).await.is_ok()
    }

    async fn launch(&self, binary: &OsString) -> Result<()> {
        let mut command = Command::new(binary);
        command.arg(LAUNCH).stdin(Stdio::null()).stdout(Stdio::null());
        if self.home.custom {
            command.env("PTERM_HOME", &self.home.runtime);
        }
        let ran =
            tokio::task::spawn_blocking(move || command.output()).await.map_err(io::Error::other).flatten();
        let cause = match ran {
            Ok(output) if output.status.success() => return Ok(()),
            // A program that ignores SIGCHLD gets no status. The socket will tell.
            Err(error) if error.raw_os_error() == Some(rustix::io::Errno::CHILD.raw_os_error()) => {
                return Ok(());
            }
            Ok(output) => {
                String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("pterm: ").to_owned()
            }
            Err(error) => format!("{}: {error}", binary.display()),
        };
        Err(ErrorCode::Unavailable.because(format!("cannot start the daemon: {cause}")))
    }
}

impl Dial for Local {
    fn why_silent(&self) -> Option<String> {
        super::silence::stopped_process(&self.home)
    }

    fn dial(&self, may_start: bool) -> Dialing<'_> {
        Box::pin(async move {
            let (reader, writer) = crate::duplex::split(self.connect(may_start).await?)
                .map_err(|error| ErrorCode::Failed.because(format!("cannot connect: {error}")))?;
            Ok(Transport {
                reader: Box::new(reader),
                writer: Box::new(writer),
                caller: Some(Caller::current()),
            })
        })
    }
}

/// Connects to a socket on which this same user listens.
fn connect_to_self(name: Name<'_>) -> io::Result<UnixStream> {
    let stream: interprocess::os::unix::uds_local_socket::Stream =
        ConnectOptions::new().name(name).nonblocking_stream(true).connect_sync_as()?;
    let stream = UnixStream::from(Stream::try_from(std::os::fd::OwnedFd::from(stream))?);
    let owner = stream.peer_cred()?.uid();
    if owner != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            format!("another user (uid {owner}) listens there"),
        ));
    }
    Ok(stream)
}
