//! The directories that hold sessions, one for each, named for its id.

use std::fs;
use std::path::{Path, PathBuf};

/// The ending of a directory whose deletion has begun. [`list`] finishes it.
const DELETING: &str = "deleted";

/// The ids of the sessions in `parent`. This also clears away what a crash left there.
pub fn list(parent: &Path) -> Vec<u64> {
    let mut ids = Vec::new();
    for path in fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|ending| ending == DELETING) {
            let _ = fs::remove_dir_all(&path);
        } else if path.is_dir() && fs::remove_dir(&path).is_err() {
            // Only an empty directory goes, as a crash leaves one before anything was stored or started.
            ids.extend(path.file_name().and_then(|name| name.to_str()?.parse::<u64>().ok()));
        }
    }
    ids
}

/// Deletes a session's directory, so that a crash cannot leave half a session. A large one takes a thread.
pub fn delete(dir: PathBuf, is_large: bool) {
    let deleting = dir.with_extension(DELETING);
    let dir = if fs::rename(&dir, &deleting).is_ok() { deleting } else { dir };
    let work = move || drop(fs::remove_dir_all(dir));
    if is_large { drop(crate::task::spawn(crate::task::on_thread(work))) } else { work() }
}
