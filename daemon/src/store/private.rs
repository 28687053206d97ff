//! Files and directories that only their owner can read.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Makes a directory, with its parents, unless it is there.
pub fn make_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Like [`make_dir`], for a place where another user may have been first.
pub fn claim_dir(dir: &Path) -> io::Result<()> {
    make_dir(dir)?;
    let me = rustix::process::geteuid().as_raw();
    if fs::symlink_metadata(dir)?.uid() != me || fs::metadata(dir)?.uid() != me {
        return Err(io::Error::other("it belongs to another user"));
    }
    fs::set_permissions(dir, Permissions::from_mode(0o700))
}

/// The options that open a file for writing, and create it if it is missing.
pub fn file() -> OpenOptions {
    let mut options = File::options();
    options.write(true).create(true).mode(0o600);
    options
}

/// Creates a file, or empties an existing one.
pub fn create(path: &Path) -> io::Result<File> {
    open_with_dir(file().read(true).truncate(true), path)
}

/// Opens a file for adding to its end, and creates it if it is missing.
pub fn append(path: &Path) -> io::Result<File> {
    open_with_dir(file().append(true), path)
}

/// Opens a file that [`create`] made earlier.
pub fn reopen(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).open(path)
}

/// Replaces a file's content.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    // Cut to length afterwards: ext4 flushes a file that was emptied and written again.
    let mut file = open_with_dir(&file(), path)?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}

/// Opens a file, and makes its directory again if that was deleted.
fn open_with_dir(options: &OpenOptions, path: &Path) -> io::Result<File> {
    match (options.open(path), path.parent()) {
        (Err(error), Some(dir)) if error.kind() == io::ErrorKind::NotFound => {
            make_dir(dir).and_then(|()| options.open(path))
        }
        (opened, _) => opened,
    }
}
