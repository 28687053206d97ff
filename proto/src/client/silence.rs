//! Ending a call that has a time limit when the daemon is in no state to keep it.
//!
//! The daemon enforces a request's timeout, and may rightly take longer while a shell starts. So a late
//! answer alone ends no call. It only has the client ask whether the daemon has been stopped.

use std::time::Duration;

use tokio::time::Instant;

use super::Dial;
use crate::home::Home;
use crate::request::Request;
use crate::{ErrorCode, Result};

/// How late an answer is before the client looks for the reason, and how often it looks again.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

impl Request {
    /// How long the client is willing to wait, if it has said so.
    #[doc(hidden)]
    pub fn timeout(&self) -> Option<Duration> {
        match self {
            Self::New(request) => request.wait.as_ref()?.timeout,
            Self::Write(request) => request.wait.as_ref()?.timeout,
            Self::Run(request) => request.wait.timeout,
            Self::Wait(request) => request.wait.timeout,
            Self::Status(_) => Some(Duration::ZERO),
            _ => None,
        }
    }
}

/// Runs `work`, unless `deadline` has passed and the daemon turns out to be stopped.
pub async fn unless_stopped<T>(
    dialer: &dyn Dial,
    deadline: Option<Instant>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let Some(deadline) = deadline else { return work.await };
    let mut work = std::pin::pin!(work);
    let mut check_at = deadline + CHECK_INTERVAL;
    loop {
        if let Ok(outcome) = tokio::time::timeout_at(check_at, &mut work).await {
            return outcome;
        }
        if let Some(reason) = dialer.why_silent() {
            return Err(ErrorCode::Failed.because(reason));
        }
        check_at = Instant::now() + CHECK_INTERVAL;
    }
}

/// Names the process that keeps the daemon of `home` from answering, if one is stopped.
pub fn stopped_process(home: &Home) -> Option<String> {
    let pids = std::fs::read_to_string(home.pid_file()).ok()?;
    let (daemon, keeper) = pids.trim().split_once(' ')?;
    let (role, pid) = match run_state(daemon) {
        None | Some('Z') => ("keeper, which has to start the next daemon,", keeper),
        Some(_) => ("daemon", daemon),
    };
    matches!(run_state(pid), Some('T' | 't'))
        .then(|| format!("the {role} is stopped by a signal or a debugger: `kill -CONT {pid}` continues it"))
}

/// The letter by which `ps` shows a process's state.
fn run_state(pid: &str) -> Option<char> {
    if cfg!(target_os = "linux") {
        return std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .ok()?
            .rsplit_once(") ")?
            .1
            .chars()
            .next();
    }
    let ps = std::process::Command::new("/bin/ps").args(["-o", "state=", "-p", pid]).output().ok()?;
    ps.stdout.trim_ascii().first().map(|letter| char::from(*letter))
}
