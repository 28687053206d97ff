//! The numbered files that a stream is cut into.

use std::fs;
use std::path::{Path, PathBuf};

use pterm_proto::compact::Sort;

/// The format version, which is part of each file's name.
const VERSION: u32 = 1;

/// The files `NAME.vVERSION.NUMBER` in a directory.
#[derive(Clone, Debug)]
pub struct SegmentFiles {
    dir: PathBuf,
    name: String,
}

/// What a directory holds of a [`SegmentFiles`].
#[derive(Default)]
pub struct Listing {
    /// Each file's number and length, in order.
    pub files: Vec<(u64, u64)>,
    /// Whether there are files in a newer format too.
    pub newer: bool,
}

impl SegmentFiles {
    pub fn new(dir: &Path, name: &str) -> Self {
        Self { dir: dir.into(), name: name.into() }
    }

    pub fn path(&self, number: u64) -> PathBuf {
        self.dir.join(format!("{}.v{VERSION}.{number:020}", self.name))
    }

    pub fn remove(&self, number: u64) {
        // A failure is harmless: the file is gone already, or only takes up space.
        let _ = fs::remove_file(self.path(number));
    }

    /// Lists several sets of files in one directory in one pass.
    pub fn list<const N: usize>(all: [&Self; N]) -> [Listing; N] {
        let mut listings = all.map(|_| Listing::default());
        let entries = all.first().and_then(|files| fs::read_dir(&files.dir).ok());
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name();
            for (files, listing) in all.iter().zip(&mut listings) {
                match name.to_str().and_then(|name| files.parse(name)) {
                    Some((VERSION, number)) => {
                        listing.files.push((number, entry.metadata().map_or(0, |file| file.len())));
                    }
                    Some((version, _)) => listing.newer |= version > VERSION,
                    None => {}
                }
            }
        }
        listings.iter_mut().for_each(|listing| listing.files.order());
        listings
    }

    fn parse(&self, file: &str) -> Option<(u32, u64)> {
        let (version, number) = file.strip_prefix(&self.name)?.strip_prefix(".v")?.split_once('.')?;
        // Half the range leaves room to count on from any number that a name can claim.
        let number = number.parse().ok().filter(|number| *number < u64::MAX / 2)?;
        Some((version.parse().ok()?, number))
    }
}
