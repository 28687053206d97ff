//! Where a user's socket, config and state are.
//!
//! Nothing here follows `XDG_*` or `TMPDIR`: MCP clients strip those, and an agent and a person
//! must meet the same daemon.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use crate::{ErrorCode, Result};

/// The longest path that fits in a socket address.
pub const LONGEST_SOCKET_PATH: usize = if cfg!(target_os = "linux") { 107 } else { 103 };

#[derive(Clone, Debug)]
pub struct Home {
    /// Holds the socket.
    pub runtime: PathBuf,
    /// Holds sessions and logs.
    pub state: PathBuf,
    /// The config file.
    pub config: PathBuf,
    /// Whether `PTERM_HOME` chose these.
    pub custom: bool,
}

impl Home {
    pub fn locate() -> Result<Self> {
        if let Some(dir) = std::env::var_os("PTERM_HOME").filter(|dir| !dir.is_empty()) {
            let dir = std::path::absolute(dir)
                .map_err(|error| ErrorCode::Invalid.because(format!("cannot resolve PTERM_HOME: {error}")))?;
            return Ok(Self::at(&dir));
        }
        let dirs = directories::BaseDirs::new().ok_or_else(|| {
            ErrorCode::Invalid.because("this user has no home directory: set HOME or PTERM_HOME")
        })?;
        Ok(Self {
            runtime: format!("/tmp/pterm-{}", geteuid().as_raw()).into(),
            state: dirs.home_dir().join(".local/state/pterm"),
            config: dirs.home_dir().join(".config/pterm/pterm.toml"),
            custom: false,
        })
    }

    /// Everything in `dir`.
    pub fn at(dir: &Path) -> Self {
        let dir: PathBuf = dir.components().collect();
        Self { state: dir.join("state"), config: dir.join("pterm.toml"), runtime: dir, custom: true }
    }

    pub fn socket(&self) -> PathBuf {
        self.runtime.join("socket")
    }

    /// While this file exists, it says why no daemon answers on the socket.
    pub fn failure_file(&self) -> PathBuf {
        self.runtime.join("trouble")
    }

    /// Holds the pids of the daemon and its keeper, for a client that gets no answer. Nothing signals them.
    pub fn pid_file(&self) -> PathBuf {
        self.runtime.join("pids")
    }

    /// Runs `action` on a path to the socket that fits a socket address, however long the real one is.
    pub fn with_socket_address<T>(&self, action: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        if self.socket().as_os_str().len() <= LONGEST_SOCKET_PATH {
            return action(&self.socket());
        }
        if !cfg!(target_os = "linux") {
            return Err(io::Error::other(
                "the path is too long for a socket: set PTERM_HOME to a shorter one",
            ));
        }
        let dir = File::open(&self.runtime)?;
        action(Path::new(&format!("/proc/self/fd/{}/socket", dir.as_raw_fd())))
    }

    /// Refuses a socket directory that someone else could have prepared. A missing one is fine.
    pub fn check_owner(&self) -> Result<()> {
        let found =
            if self.custom { fs::metadata(&self.runtime) } else { fs::symlink_metadata(&self.runtime) };
        let problem = match found {
            Ok(dir) if dir.uid() != geteuid().as_raw() => {
                format!("belongs to another user (uid {})", dir.uid())
            }
            Ok(dir) if !dir.is_dir() => "is not a directory".into(),
            _ => return Ok(()),
        };
        let dir = self.runtime.display();
        Err(ErrorCode::Denied.because(format!("{dir} {problem}: set PTERM_HOME to a directory of your own")))
    }

    /// A short name that stands for this home on this machine.
    ///
    /// The daemon listens on it as an abstract socket, which nobody can delete. A client that finds
    /// no socket file connects there, and the daemon then puts the file back.
    pub fn tag(&self) -> String {
        // FNV-1a: every release must compute the same name.
        let hash = (self.runtime.as_os_str().as_bytes().iter())
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
                (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
            });
        format!("pterm-{}-{hash:016x}", geteuid().as_raw())
    }
}
