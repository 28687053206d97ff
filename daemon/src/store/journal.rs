//! The latest raw bytes of one stream, by absolute offset.
//!
//! A file holds nothing but the bytes, and its name says where they start. So no moment exists at
//! which a kill leaves the data and its bookkeeping at odds.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use rustix::buffer::spare_capacity;
use rustix::io::retry_on_intr;

use crate::store::private;
use crate::store::segment_files::SegmentFiles;

/// The next file begins once the current one is this long.
const MAX_FILE: u64 = 1 << 20;
/// How much of the stream's end a trim leaves.
const KEPT_BY_TRIM: u64 = 1 << 20;

/// One file: the bytes from `start` up to `end`.
#[derive(Clone, Copy, Debug)]
struct JournalFile {
    start: u64,
    end: u64,
}

#[derive(Debug)]
pub struct Journal {
    files: SegmentFiles,
    parts: Vec<JournalFile>,
    /// The last part, while bytes keep coming.
    file: Option<File>,
    end: u64,
    /// The offset after the last bytes that could not be stored.
    gap_end: Option<u64>,
    loss: Option<String>,
}

impl Journal {
    pub fn open(dir: &Path, name: &str) -> Self {
        let files = SegmentFiles::new(dir, name);
        let [listing] = SegmentFiles::list([&files]);
        let mut parts: Vec<_> =
            listing.files.iter().map(|&(start, length)| JournalFile { start, end: start + length }).collect();
        let mut loss =
            listing.newer.then(|| "Raw output that a newer pterm stored is left alone, unread.".to_owned());
        let mut gap_end = None;
        for index in 1..parts.len() {
            let (next, part) = (parts[index].start, &mut parts[index - 1]);
            if part.end < next {
                (loss, gap_end) = (Some(missing(part.end, next)), Some(next));
            }
            part.end = part.end.min(next);
        }
        Self { files, end: parts.last().map_or(0, |part| part.end), parts, file: None, gap_end, loss }
    }

    /// Moves `len` bytes that wait in `pipe` to the journal, and appends them to `out`.
    ///
    /// The kernel takes from the pipe only what it has put in the file, so a kill at any moment
    /// leaves each byte in exactly one of the two.
    pub fn take(&mut self, pipe: BorrowedFd, len: usize, out: &mut Vec<u8>) {
        let mut left = len;
        while left > 0
            && let Ok(moved @ 1..) = self.splice(pipe, left, out)
        {
            left -= moved;
        }
        if left > 0 {
            let start = out.len();
            out.resize(start + left, 0);
            let read = retry_on_intr(|| rustix::io::read(pipe, &mut out[start..])).unwrap_or(0);
            out.truncate(start + read);
            // Some file systems take a write but not a splice.
            self.append(&out[start..]);
        }
    }

    fn splice(&mut self, pipe: BorrowedFd, len: usize, out: &mut Vec<u8>) -> io::Result<usize> {
        let (file, at) = self.writer()?;
        let moved = retry_on_intr(|| crate::sys::splice(pipe, file.as_fd(), Some(at), len))?;
        let wanted = out.len() + moved;
        out.reserve(moved);
        let read = retry_on_intr(|| rustix::io::pread(file, spare_capacity(out), at));
        if !read.is_ok_and(|read| read >= moved) {
            self.loss = Some(missing(self.end, self.end + moved as u64));
        }
        // NULs, which a terminal ignores, stand in for what the disk did not give back.
        out.resize(wanted, 0);
        self.grow(moved);
        Ok(moved)
    }

    pub fn append(&mut self, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        match self.writer().and_then(|(file, at)| file.write_all_at(bytes, at)) {
            Ok(()) => self.grow(bytes.len()),
            Err(error) => {
                self.end += bytes.len() as u64;
                (self.file, self.gap_end) = (None, Some(self.end));
                self.loss =
                    Some(format!("Some raw output before byte {} was not stored: {error}.", self.end));
            }
        }
    }

    /// The offset of the oldest byte that is kept.
    pub fn start(&self) -> u64 {
        self.parts.iter().find(|part| part.start < part.end).map_or(self.end, |part| part.start)
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// Whether bytes are being stored again after a gap that ends at `offset` or later.
    pub fn has_resumed_since(&self, offset: u64) -> bool {
        self.gap_end.is_some_and(|gap_end| (offset..self.end).contains(&gap_end))
    }

    /// The first readable bytes at or after `from`, with their offset. They never span a gap.
    pub fn read(&self, from: u64, max: usize) -> (u64, Vec<u8>) {
        let (mut start, mut bytes) = (from, Vec::new());
        for part in self.parts.iter().filter(|part| part.end > from) {
            if bytes.is_empty() {
                start = from.max(part.start);
            }
            let at = start + bytes.len() as u64;
            if at < part.start || bytes.len() == max {
                return (start, bytes);
            }
            let (had, wanted) = (bytes.len(), (max - bytes.len()).min((part.end - at) as usize));
            bytes.resize(had + wanted, 0);
            let read = File::open(self.files.path(part.start))
                .and_then(|file| file.read_at(&mut bytes[had..], at - part.start));
            bytes.truncate(had + read.unwrap_or(0));
        }
        (if bytes.is_empty() { self.end } else { start }, bytes)
    }

    /// Drops old bytes, but none at or after `keep_from`.
    pub fn trim(&mut self, keep_from: u64) {
        // Writes to a deleted file succeed, so this is the place to notice.
        if self.file.as_ref().is_some_and(|file| file.metadata().is_ok_and(|file| file.nlink() == 0)) {
            self.file = None;
        }
        let bound = keep_from.min(self.end.saturating_sub(KEPT_BY_TRIM));
        let old = self.parts.iter().rev().skip(1).filter(|part| part.end <= bound).count();
        self.parts.drain(..old).for_each(|part| self.files.remove(part.start));
    }

    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.end - part.start).sum()
    }

    /// Drops the oldest file, unless it has bytes at or after `keep_from`. Returns how many bytes that freed.
    pub fn drop_oldest(&mut self, keep_from: u64) -> u64 {
        let Some(index) = self.parts.iter().position(|part| part.start < part.end) else { return 0 };
        let oldest = self.parts[index];
        if oldest.end > keep_from {
            return 0;
        }
        if index + 1 == self.parts.len() {
            self.mark_end();
        }
        self.parts.drain(..=index).for_each(|part| self.files.remove(part.start));
        oldest.end - oldest.start
    }

    /// Goes on at `offset`, if that is past the end.
    pub fn skip_to(&mut self, offset: u64) {
        if offset > self.end {
            self.loss = Some(missing(self.end, offset));
            self.end = offset;
            self.mark_end();
        }
    }

    /// Drops all bytes. Offsets go on.
    pub fn clear(&mut self) {
        let old = std::mem::take(&mut self.parts);
        if self.end > 0 {
            self.mark_end();
        }
        old.iter().filter(|part| part.start != self.end).for_each(|part| self.files.remove(part.start));
        self.file = None;
        self.loss = None;
    }

    pub fn rest(&mut self) {
        self.file = None;
    }

    pub fn loss(&self) -> Option<String> {
        self.loss.clone()
    }

    /// Leaves an empty file whose name keeps the offset. If that fails, checkpoints still have it.
    fn mark_end(&mut self) {
        let _ = self.begin_part();
        self.file = None;
    }

    /// The file that the next byte goes to, and its place there.
    fn writer(&mut self) -> io::Result<(&File, u64)> {
        let last = self
            .parts
            .last()
            .copied()
            .filter(|part| part.end == self.end && part.end - part.start < MAX_FILE);
        let open = last.and_then(|part| Some((self.file.take().or_else(|| self.reopen(part))?, part.start)));
        let (file, start) = match open {
            Some(open) => open,
            None => (self.begin_part()?, self.end),
        };
        Ok((self.file.insert(file), self.end - start))
    }

    fn reopen(&mut self, part: JournalFile) -> Option<File> {
        let file = private::reopen(&self.files.path(part.start)).ok();
        let length = file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
        if part.start + length < part.end {
            self.loss = Some(missing(part.start + length, part.end));
        }
        file.filter(|_| part.start + length == part.end)
    }

    fn begin_part(&mut self) -> io::Result<File> {
        let file = private::create(&self.files.path(self.end))?;
        if let Some(empty) = self.parts.pop_if(|part| part.start == part.end)
            && empty.start != self.end
        {
            self.files.remove(empty.start);
        }
        self.parts.push(JournalFile { start: self.end, end: self.end });
        Ok(file)
    }

    fn grow(&mut self, bytes: usize) {
        self.end += bytes as u64;
        if let Some(part) = self.parts.last_mut() {
            part.end = self.end;
        }
    }
}

fn missing(from: u64, to: u64) -> String {
    format!(
        "{} bytes of raw output from byte {from} are lost: their file was cut short or deleted.",
        to - from
    )
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use tempfile::TempDir;

    use super::*;

    fn take(journal: &mut Journal, bytes: &[u8]) {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(&[bytes, b"later"].concat()).unwrap();
        let mut out = b"earlier".to_vec();
        journal.take(reader.as_fd(), bytes.len(), &mut out);
        assert!(out == [b"earlier", bytes].concat());
        assert_eq!(rustix::io::ioctl_fionread(&reader), Ok(5));
    }

    #[test]
    fn the_latest_bytes_keep_their_offsets_through_trims_and_kills() {
        let dir = TempDir::new().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut stream = vec![0; 6 << 20];
        random.fill(&mut stream);
        let mut journal = Journal::open(dir.path(), "out");
        for piece in stream.chunks(3001) {
            if random.bool() {
                take(&mut journal, piece)
            } else {
                journal.append(piece)
            }
            match random.u8(..40) {
                0 => journal = Journal::open(dir.path(), "out"),
                1 => journal.rest(),
                _ => journal.trim(journal.end()),
            }
        }
        let (start, bytes) = journal.read(0, usize::MAX);
        assert!(bytes == stream[start as usize..] && (1 << 20..3 << 20).contains(&bytes.len()));
        assert_eq!((journal.start(), journal.end(), journal.loss()), (start, 6 << 20, None));
        assert_eq!(journal.read(start + 7, 3), (start + 7, bytes[7..10].to_vec()));
        assert!(dir.path().read_dir().unwrap().count() <= 3);
    }

    #[test]
    fn a_trim_spares_what_a_replay_needs() {
        let dir = TempDir::new().unwrap();
        let mut journal = Journal::open(dir.path(), "out");
        (0..5).for_each(|_| journal.append(&[0; 1 << 20]));
        journal.trim((1 << 20) + 1);
        assert_eq!(journal.start(), 1 << 20);
    }

    #[test]
    fn every_saved_file_can_give_way_and_offsets_go_on() {
        let dir = TempDir::new().unwrap();
        let mut journal = Journal::open(dir.path(), "out");
        [1 << 20, 5].into_iter().for_each(|length| journal.append(&vec![0; length]));
        let end = journal.end();
        assert_eq!([end - 1, end - 1, end, end].map(|saved| journal.drop_oldest(saved)), [1 << 20, 0, 5, 0]);
        let reopened = Journal::open(dir.path(), "out");
        assert_eq!(
            (reopened.start(), reopened.end(), reopened.bytes(), reopened.loss()),
            (end, end, 0, None)
        );
    }

    #[test]
    fn offsets_go_on_after_a_clear_and_a_skip() {
        let dir = TempDir::new().unwrap();
        let open = || Journal::open(dir.path(), "out");
        open().append(b"secret");
        open().clear();
        open().clear();
        assert_eq!((open().start(), open().read(0, 9)), (6, (6, vec![])));
        open().append(b"ab");
        open().skip_to(20);
        open().append(b"cd");
        assert_eq!([open().read(0, 9), open().read(8, 9)], [(6, b"ab".to_vec()), (20, b"cd".to_vec())]);
        assert!(open().loss().unwrap().starts_with("12 bytes"));
    }

    #[test]
    fn output_flows_while_the_directory_is_gone_or_unusable() {
        let outer = TempDir::new().unwrap();
        let dir = outer.path().join("session");
        let mut journal = Journal::open(&dir, "out");
        take(&mut journal, b"one");
        fs::remove_dir_all(&dir).unwrap();
        fs::write(&dir, "in the way").unwrap();
        journal.trim(0);
        take(&mut journal, b"two");
        assert!(!journal.has_resumed_since(0));
        fs::remove_file(&dir).unwrap();
        take(&mut journal, b"six");
        assert!(journal.has_resumed_since(6) && !journal.has_resumed_since(9));
        assert!(journal.loss().unwrap().contains("before byte 6"));
        assert_eq!(
            [journal.read(0, 9), Journal::open(&dir, "out").read(0, 9)],
            [6, 6].map(|at| (at, b"six".into()))
        );
    }
}
