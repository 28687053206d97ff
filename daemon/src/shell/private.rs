//! Writes the files that only the daemon and one shell read.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Writes `name` in `dir`, which is made if it is missing, and returns the file's path.
pub(super) fn write(dir: &Path, name: &str, content: &[u8]) -> io::Result<PathBuf> {
    let path = dir.join(name);
    // Cut to length afterwards: ext4 flushes a file that was emptied and written again.
    let open = || File::options().write(true).create(true).truncate(false).mode(0o600).open(&path);
    let mut file = open().or_else(|_| {
        DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
        open()
    })?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    Ok(path)
}
