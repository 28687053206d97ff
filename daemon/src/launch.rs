//! Starting the keeper, and through it the daemon.
//!
//! The launcher itself takes the lock and binds the socket. So it can report what goes wrong, and
//! clients can connect from the moment it returns.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::{Duration, Instant};

use pterm_proto::home::Home;
use pterm_proto::{Error, ErrorCode, Result};

use crate::keeper::{self, KeeperMode};
use crate::store::private;
use crate::sys::{self, child};
use crate::{log, socket};

/// The only variables that a background daemon inherits from whoever started it.
const INHERITED_VARIABLES: [&str; 7] =
    ["HOME", "PATH", "USER", "LOGNAME", "PTERM_LOG", "RUST_BACKTRACE", sys::PORTABLE_SWITCH];

#[derive(Clone, Copy, PartialEq)]
pub enum LaunchMode {
    /// A client found no daemon. The daemon inherits neither its `PTERM_<KEY>` variables nor its priorities.
    OnDemand,
    Background,
    Foreground,
}

pub fn launch(how: LaunchMode) -> Result<()> {
    child::close_inherited();
    if how == LaunchMode::OnDemand {
        sys::shed_priorities();
    }
    let home = Home::locate()?;
    socket::prepare(&home)?;
    let failed = |error: io::Error| -> Error {
        ErrorCode::Failed.because(format!("cannot start a daemon in {}: {error}", home.runtime.display()))
    };
    let start_lock = private::file().open(home.runtime.join("start.lock")).map_err(failed)?;
    start_lock.lock().map_err(failed)?;
    let Some(claim) = claim(&home).map_err(failed)? else {
        return match how {
            LaunchMode::Foreground => {
                Err(ErrorCode::Exists.because("a daemon is running: `pterm daemon stop` stops it"))
            }
            _ => Ok(()),
        };
    };
    let hand_over = |control: UnixStream| {
        keeper::hold(&control, socket::KEY, claim).and_then(|()| keeper::finish_launch(control))
    };
    if how != LaunchMode::Foreground {
        return start_in_background(&home, how).and_then(hand_over).map_err(failed);
    }
    let (near, far) = UnixStream::pair().map_err(failed)?;
    hand_over(near).map_err(failed)?;
    drop(start_lock);
    log::start(&home);
    keeper::run(home.clone(), far, KeeperMode::Foreground).map_err(failed)
}

/// The descriptors of [`socket::KEY`], or `None` if a daemon already answers.
fn claim(home: &Home) -> io::Result<Option<Vec<OwnedFd>>> {
    let give_up = Instant::now() + Duration::from_secs(10);
    loop {
        if home.with_socket_address(|path| UnixStream::connect(path)).is_ok() {
            return Ok(None);
        }
        if let Some(lock) = socket::lock(home)? {
            let _ = std::fs::remove_file(home.failure_file());
            return Ok(Some(
                [socket::listen(home)?, lock].into_iter().chain(socket::recovery_socket(home)).collect(),
            ));
        }
        if Instant::now() > give_up {
            return Err(io::Error::other(format!(
                "one that cannot be reached from here uses {} (from another machine or container?); \
                 set PTERM_HOME to a directory of this one's own",
                home.state.display()
            )));
        }
        // The last daemon is on its way out.
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn start_in_background(home: &Home, how: LaunchMode) -> io::Result<UnixStream> {
    let overrides = pterm_config::override_names().filter(|_| how == LaunchMode::Background);
    let names: Vec<String> = INHERITED_VARIABLES.map(String::from).into_iter().chain(overrides).collect();
    let (_, control) = keeper::spawn_role(sys::KEEPER, home, |command| {
        command.env_clear().envs(names.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.stderr(log::open(home).map_or_else(|_| Stdio::null(), Stdio::from));
    })?;
    Ok(control)
}
