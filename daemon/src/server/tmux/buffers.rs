//! A set's paste buffers. Each one's content is a file, so that only a change to it writes it.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::PathBuf;

use pterm_proto::tmux::{Buffer, MAX_BUFFER};
use pterm_proto::{ErrorCode, Result, Timestamp, record};

use crate::store::private;

const MAX_BUFFERS: usize = 1000;
const MAX_TOTAL_BYTES: u64 = 64 << 20;
/// How much of each buffer a list shows.
const SAMPLE_BYTES: usize = 200;
/// The name of the buffer that stands for what a person copied last.
const COPY: &str = "copy";

record! {
    pub lenient struct StoredBuffers {
        /// Each with the number of its file and without its data, newest first.
        list: Vec<(u64, Buffer)>,
        next_file: u64,
        next_name: u64,
    }
}

pub struct Buffers {
    stored: StoredBuffers,
    dir: PathBuf,
    /// A hash of the person's copy as it was when the buffers last changed. Any other copy is newer.
    known_copy: u64,
}

impl Buffers {
    pub(super) fn new(mut stored: StoredBuffers, dir: PathBuf) -> Self {
        stored.list.retain(|(file, _)| dir.join(file.to_string()).exists());
        Self { stored, dir, known_copy: 0 }
    }

    pub(super) fn stored(&self) -> StoredBuffers {
        self.stored.clone()
    }

    pub(super) fn delete_all(self) {
        let _ = fs::remove_dir_all(self.dir);
    }

    /// The start of each buffer. `copy` is what a person copied last, or empty.
    pub fn list(&self, copy: &str) -> Vec<Buffer> {
        let stored = self.stored.list.iter().map(|(file, buffer)| self.read(*file, buffer, SAMPLE_BYTES));
        self.newer_copy(copy, SAMPLE_BYTES).into_iter().chain(stored).collect()
    }

    /// The buffer of this name, else the newest automatic one.
    pub fn get(&self, name: Option<&str>, copy: &str) -> Option<Buffer> {
        let is_it = |buffer: &Buffer| name.map_or(buffer.automatic, |name| name == buffer.name);
        let stored = || self.stored.list.iter().find(|(_, buffer)| is_it(buffer));
        let read = || stored().map(|(file, buffer)| self.read(*file, buffer, MAX_BUFFER));
        self.newer_copy(copy, MAX_BUFFER).filter(is_it).or_else(read)
    }

    fn newer_copy(&self, copy: &str, limit: usize) -> Option<Buffer> {
        let buffer = Buffer::default().name(COPY).automatic(true).size(copy.len() as u64);
        (!copy.is_empty() && hash(copy) != self.known_copy)
            .then(|| buffer.data(&copy.as_bytes()[..copy.len().min(limit)]))
    }

    fn read(&self, file: u64, buffer: &Buffer, limit: usize) -> Buffer {
        let mut data = Vec::new();
        let _ = File::open(self.dir.join(file.to_string()))
            .map(|file| file.take(limit as u64).read_to_end(&mut data));
        buffer.clone().data(data)
    }

    /// Makes or replaces a buffer. The oldest automatic ones go, beyond `max_automatic` or to make room.
    pub fn set(&mut self, name: Option<String>, data: &[u8], max_automatic: usize) -> Result<()> {
        let (automatic, file) = (name.is_none(), self.stored.next_file);
        let name = name.unwrap_or_else(|| format!("buffer{}", self.stored.next_name));
        super::check_name(&name)?;
        let mut list = self.stored.list.clone();
        list.retain(|(_, buffer)| buffer.name != name);
        let buffer = Buffer::default().name(name).automatic(automatic).created_at(Timestamp::now());
        list.insert(0, (file, buffer.size(data.len() as u64)));
        while list.len() > MAX_BUFFERS
            || data.len() > MAX_BUFFER
            || list.iter().map(|(_, buffer)| buffer.size).sum::<u64>() > MAX_TOTAL_BYTES
            || list.iter().filter(|(_, buffer)| buffer.automatic).count() > max_automatic
        {
            let oldest = list.iter().rposition(|(_, buffer)| buffer.automatic).filter(|at| *at > 0);
            let (one, all) = (MAX_BUFFER >> 20, MAX_TOTAL_BYTES >> 20);
            list.remove(oldest.ok_or_else(|| {
                let limits =
                    format!("a buffer may have {one} MiB, and at most {MAX_BUFFERS} may have {all} MiB");
                ErrorCode::Limit.because(format!("{limits}: store less, or delete some"))
            })?);
        }
        (private::make_dir(&self.dir).and_then(|()| private::write(&self.dir.join(file.to_string()), data)))
            .map_err(|error| {
                ErrorCode::Failed.because(format!("cannot write to {}: {error}", self.dir.display()))
            })?;
        self.stored.next_file += 1;
        self.stored.next_name += u64::from(automatic);
        self.keep(list);
        Ok(())
    }

    pub fn delete(&mut self, name: &str, copy: &str) {
        if name == COPY {
            self.note_copy(copy);
        }
        self.keep(self.stored.list.iter().filter(|(_, buffer)| buffer.name != name).cloned().collect());
    }

    /// Notes that `copy` is no longer newer than the buffers.
    pub fn note_copy(&mut self, copy: &str) {
        self.known_copy = hash(copy);
    }

    fn keep(&mut self, list: Vec<(u64, Buffer)>) {
        for (file, _) in self.stored.list.iter().filter(|(file, _)| list.iter().all(|(kept, _)| kept != file))
        {
            let _ = fs::remove_file(self.dir.join(file.to_string()));
        }
        self.stored.list = list;
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
