//! The log: standard error, which in the background is a file of bounded size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use pterm_proto::home::Home;
use tracing::level_filters::LevelFilter;

/// A log of this size moves to `daemon.log.1`.
const MAX_BYTES: i64 = 1 << 20;

pub fn path(home: &Home) -> PathBuf {
    home.state.join("daemon.log")
}

pub fn open(home: &Home) -> io::Result<File> {
    crate::store::private::file().append(true).open(path(home))
}

/// Logs at the level that `PTERM_LOG` names, else `info`.
pub fn start(home: &Home) {
    let level =
        std::env::var("PTERM_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    let path = path(home);
    let log = tracing_subscriber::fmt().with_max_level(level).with_target(false).log_internal_errors(false);
    let _ = log.with_writer(move || RotatingLog(path.clone())).try_init();
}

struct RotatingLog(PathBuf);

impl Write for RotatingLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The keeper and the daemon share the open file, so it is copied and emptied, not renamed.
        if let Ok(stderr) = rustix::fs::fstat(io::stderr())
            && stderr.st_size > MAX_BYTES
            && (stderr.st_nlink == 0
                || rustix::fs::stat(&self.0).is_ok_and(|log| log.st_ino == stderr.st_ino))
        {
            let _ = fs::copy(&self.0, self.0.with_extension("log.1"));
            rustix::fs::ftruncate(io::stderr(), 0)?;
        }
        io::stderr().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
