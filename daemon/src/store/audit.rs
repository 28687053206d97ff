//! The audit log: which client did what to which session, and never what was typed.

use std::cell::Cell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pterm_proto::peer::Kind;
use pterm_proto::{SessionId, Timestamp};
use serde_json::json;

use crate::store::private;

/// At this size `audit.log` becomes `audit.log.1`, in place of the one before.
const ROTATE_AT: u64 = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct AuditEntry<'a> {
    pub client: Kind,
    /// The client's process.
    pub pid: u32,
    pub action: &'static str,
    pub session: &'a str,
    pub id: SessionId,
    pub bytes: Option<u64>,
    pub signal: Option<i32>,
}

pub struct Audit {
    /// `None` when the log is switched off.
    path: Option<PathBuf>,
    /// Whether the last write failed, so that a full disk is reported once.
    failing: Cell<bool>,
}

impl Audit {
    pub fn new(state_dir: &Path, enabled: bool) -> Self {
        Self { path: enabled.then(|| state_dir.join("audit.log")), failing: Cell::new(false) }
    }

    pub fn record(&self, entry: AuditEntry<'_>) {
        let Some(path) = &self.path else { return };
        let written = append(path, &entry.line());
        if let (false, Err(error)) = (self.failing.replace(written.is_err()), written) {
            tracing::warn!("cannot write {}, so entries are being lost: {error}", path.display());
        }
    }
}

impl AuditEntry<'_> {
    fn line(&self) -> String {
        let mut line = json!({
            "at": Timestamp::now(),
            "client": self.client.to_string(),
            "pid": self.pid,
            "action": self.action,
            "session": self.session,
            "id": self.id,
        });
        if let Some(bytes) = self.bytes {
            line["bytes"] = bytes.into();
        }
        if let Some(signal) = self.signal {
            line["signal"] = signal.into();
        }
        format!("{line}\n")
    }
}

/// The file is opened for each line, so anyone may move or delete it.
fn append(path: &Path, line: &str) -> io::Result<()> {
    let open = || private::file().append(true).open(path);
    let mut file = open()?;
    let mut length = file.metadata()?.len();
    if length + line.len() as u64 > ROTATE_AT {
        fs::rename(path, path.with_added_extension("1"))?;
        (file, length) = (open()?, 0);
    }
    // Half a line on a full disk would spoil the next one too.
    file.write_all(line.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use serde_json::Value;

    use super::*;

    const WRITE: AuditEntry<'static> = AuditEntry {
        client: Kind::Agent,
        pid: 7,
        action: "write",
        session: "main",
        id: SessionId(3),
        bytes: Some(12),
        signal: None,
    };

    #[test]
    fn an_entry_is_one_json_line_in_a_private_file() {
        let dir = tempfile::tempdir().unwrap();
        Audit::new(dir.path(), true).record(WRITE);
        let path = dir.path().join("audit.log");
        let mut entry: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert!(entry.as_object_mut().unwrap().remove("at").unwrap().is_string());
        let expected =
            json!({"client": "agent", "pid": 7, "action": "write", "session": "main", "id": 3, "bytes": 12});
        assert_eq!(entry, expected);
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_full_log_replaces_the_one_before() {
        let dir = tempfile::tempdir().unwrap();
        let (path, older) = (dir.path().join("audit.log"), dir.path().join("audit.log.1"));
        fs::write(&older, "oldest").unwrap();
        fs::File::create(&path).unwrap().set_len(ROTATE_AT - 1).unwrap();
        Audit::new(dir.path(), true).record(WRITE);
        assert_eq!(fs::metadata(older).unwrap().len(), ROTATE_AT - 1);
        assert_eq!(fs::read_to_string(path).unwrap().lines().count(), 1);
    }

    #[test]
    fn the_log_goes_on_once_its_directory_is_back() {
        let dir = tempfile::tempdir().unwrap();
        let state = dir.path().join("state");
        let audit = Audit::new(&state, true);
        audit.record(WRITE);
        fs::create_dir(&state).unwrap();
        audit.record(WRITE);
        assert_eq!(fs::read_to_string(state.join("audit.log")).unwrap().lines().count(), 1);
    }

    #[test]
    fn a_log_that_is_switched_off_makes_no_file() {
        let dir = tempfile::tempdir().unwrap();
        Audit::new(dir.path(), false).record(WRITE);
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }
}
