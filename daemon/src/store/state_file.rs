//! The latest value of something small that changes often, as one file of checked records.
//!
//! Appending costs a fraction of writing a new file and renaming it, and a torn append leaves the
//! record before it standing.

use std::fs;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::private;

const MAGIC: &[u8] = b"pterm ledger ";
const HEADER: &[u8] = b"pterm ledger 1\n";
const VERSION: u32 = 1;
/// Starts each record, so that the ones after a damaged stretch can be found.
const MARK: [u8; 4] = *b"\xffrec";
/// The mark, the payload's length and its CRC-32.
const PREFIX: usize = 12;
/// A file is rewritten once it is longer than this and than [`COMPACT_RECORDS`] records.
const COMPACT_BYTES: u64 = 64 << 10;
const COMPACT_RECORDS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// A later release wrote the file. It is left alone.
    Newer,
    /// No record in it can be read. The next store starts it afresh.
    Damaged,
}

#[derive(Clone, Copy, Debug)]
enum FileState {
    Unread,
    Absent,
    Newer,
    /// Records that end at this offset.
    Records(u64),
    /// A file that must not be appended to.
    Damaged,
}

#[derive(Debug)]
pub struct StateFile {
    path: PathBuf,
    state: FileState,
}

impl StateFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, state: FileState::Unread }
    }

    /// The last value that was stored whole.
    pub fn load<T: DeserializeOwned>(&mut self) -> Result<Option<T>, LoadError> {
        let Some(payload) = self.last_payload()? else { return Ok(None) };
        // The checksum holds, so what cannot be decoded was written that way: by a later release.
        postcard::from_bytes(&payload).map(Some).map_err(|_| {
            self.state = FileState::Newer;
            LoadError::Newer
        })
    }

    /// Makes `value` the latest. After an error the one before it still stands.
    pub fn store<T: Serialize>(&mut self, value: &T) -> io::Result<()> {
        let record = encode(value)?;
        let length = record.len() as u64;
        if let FileState::Records(end) = self.writable()?
            && end + length <= COMPACT_BYTES.max(COMPACT_RECORDS * length)
            && let Ok(file) = private::reopen(&self.path)
        {
            file.write_all_at(&record, end)?;
            self.state = FileState::Records(end + length);
            return Ok(());
        }
        self.rewrite(&record)
    }

    /// The file's length, as of the last load or store.
    pub fn bytes(&self) -> u64 {
        if let FileState::Records(end) = self.state { end } else { 0 }
    }

    /// Stores `value` and drops all older records.
    pub fn replace<T: Serialize>(&mut self, value: &T) -> io::Result<()> {
        self.rewrite(&encode(value)?)
    }

    fn writable(&mut self) -> io::Result<FileState> {
        if let FileState::Unread = self.state {
            // Reading the file sets `self.state`. The payload is not needed.
            let _ = self.last_payload();
        }
        match self.state {
            FileState::Newer => {
                let message = format!("{} is from a newer pterm: upgrade to use it", self.path.display());
                Err(io::Error::new(io::ErrorKind::Unsupported, message))
            }
            state => Ok(state),
        }
    }

    fn rewrite(&mut self, record: &[u8]) -> io::Result<()> {
        let content = [HEADER, record].concat();
        // With nothing to protect, the file is written in place.
        let in_place = matches!(self.writable()?, FileState::Absent);
        let draft = if in_place { self.path.clone() } else { self.path.with_added_extension("new") };
        private::create(&draft)
            .and_then(|file| file.write_all_at(&content, 0))
            .and_then(|()| if in_place { Ok(()) } else { fs::rename(&draft, &self.path) })
            .inspect_err(|_| drop(fs::remove_file(&draft)))?;
        self.state = FileState::Records(content.len() as u64);
        Ok(())
    }

    fn last_payload(&mut self) -> Result<Option<Vec<u8>>, LoadError> {
        self.state = FileState::Damaged;
        let content = match fs::read(&self.path) {
            Ok(content) => content,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(_) => return Err(LoadError::Damaged),
        };
        if content.is_empty() {
            self.state = FileState::Absent;
            return Ok(None);
        }
        if version(&content).is_some_and(|version| version > VERSION) {
            self.state = FileState::Newer;
            return Err(LoadError::Newer);
        }
        let (payload, end) = payloads(&content).last().ok_or(LoadError::Damaged)?;
        if content.starts_with(HEADER) {
            self.state = FileState::Records(end as u64);
        }
        Ok(Some(payload.to_vec()))
    }
}

fn version(content: &[u8]) -> Option<u32> {
    let digits = content.strip_prefix(MAGIC)?.split(|byte| *byte == b'\n').next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// One checked record.
pub(super) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut record = postcard::to_extend(value, vec![0; PREFIX]).map_err(io::Error::other)?;
    let length = u32::try_from(record.len() - PREFIX).map_err(io::Error::other)?.to_le_bytes();
    let sum = checksum(length, &record[PREFIX..]);
    record[..PREFIX].copy_from_slice([MARK, length, sum].as_flattened());
    Ok(record)
}

/// The payload of each whole record in `content`, with the offset at which the record ends.
pub(super) fn payloads(content: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let (mut at, marks) = (0, memchr::memmem::Finder::new(&MARK).into_owned());
    std::iter::from_fn(move || {
        loop {
            at += marks.find(&content[at..])?;
            let found = payload(&content[at..]);
            at += found.map_or(MARK.len(), |payload| PREFIX + payload.len());
            if let Some(payload) = found {
                return Some((payload, at));
            }
        }
    })
}

/// The payload of the record that `bytes` start with, if it is whole.
fn payload(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.get(MARK.len()..)?.split_first_chunk()?;
    let (sum, rest) = rest.split_first_chunk()?;
    let payload = rest.get(..u32::from_le_bytes(*length) as usize)?;
    (checksum(*length, payload) == *sum).then_some(payload)
}

/// Covers the length too, or a stretch of zeros would pass for an empty record.
fn checksum(length: [u8; 4], payload: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&length);
    hasher.update(payload);
    hasher.finalize().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn holding(values: &[&str]) -> (TempDir, PathBuf, StateFile) {
        let dir = TempDir::new().unwrap();
        let path = dir.path().join("session/record");
        let mut state_file = StateFile::new(path.clone());
        values.iter().for_each(|value| state_file.store(value).unwrap());
        (dir, path, state_file)
    }

    fn load(path: &std::path::Path) -> Result<Option<String>, LoadError> {
        StateFile::new(path.into()).load()
    }

    #[test]
    fn the_last_value_wins_and_the_file_stays_small() {
        let (_dir, path, mut state_file) = holding(&[]);
        assert_eq!(load(&path), Ok(None));
        for number in 0..300 {
            state_file.store(&format!("{number:1000}")).unwrap();
            assert!(path.metadata().unwrap().len() <= COMPACT_BYTES);
        }
        assert_eq!(load(&path), Ok(Some(format!("{:1000}", 299))));
    }

    #[test]
    fn a_replaced_value_is_in_no_file() {
        let (_dir, path, mut state_file) = holding(&["secret"]);
        state_file.replace(&"other").unwrap();
        assert_eq!(memchr::memmem::find(&fs::read(&path).unwrap(), b"secret"), None);
        assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_tear_or_a_changed_byte_anywhere_costs_one_record_and_the_file_stays_usable() {
        let (_dir, path, _) = holding(&["one", "two"]);
        let whole = fs::read(&path).unwrap();
        let second = whole.len() - PREFIX - 4;
        for at in 1..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x40;
            let torn = if at < second { Err(LoadError::Damaged) } else { Ok(Some("one".into())) };
            let kept = Ok(Some(if at < second { "two" } else { "one" }.into()));
            for (content, expected) in [(&whole[..at], torn), (&changed, kept)] {
                fs::write(&path, content).unwrap();
                assert_eq!(load(&path), expected, "at {at}");
                StateFile::new(path.clone()).store(&"next").unwrap();
                assert_eq!(load(&path), Ok(Some("next".into())), "at {at}");
            }
        }
    }

    #[test]
    fn a_deleted_directory_is_made_again() {
        let (dir, path, mut state_file) = holding(&["one"]);
        fs::remove_dir_all(dir.path()).unwrap();
        state_file.store(&"two").unwrap();
        assert_eq!(load(&path), Ok(Some("two".into())));
    }

    #[test]
    fn a_newer_file_is_never_written_to() {
        let (_dir, path, _) = holding(&["one"]);
        fs::write(&path, "pterm ledger 2\nlater").unwrap();
        assert_eq!(load(&path), Err(LoadError::Newer));
        assert!(StateFile::new(path.clone()).store(&1).unwrap_err().to_string().contains("newer pterm"));
        assert!(StateFile::new(path.clone()).replace(&1).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "pterm ledger 2\nlater");
    }
}
