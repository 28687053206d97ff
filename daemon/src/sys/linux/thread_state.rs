//! What a sleeping thread waits for.
//!
//! `/proc/PID/syscall` and `mem` tell exactly, but need the right to trace the process, which Yama
//! denies on many machines. `wchan` and `fdinfo` are open to the same user and tell most of it.
//! A set-user-id program shows none of them.

use std::cell::Cell;
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};

use nix::libc;
use procfs_core::FromRead;
use procfs_core::process::Stat;
use pterm_proto::compact::Sort;
use rustix::fs::{AtFlags, CWD, FileType, StatxFlags};

use super::table::{numeric_entries, read_short, run_state};
use crate::sys::process::{MAX_DESCRIPTORS, SchedulerState, TableEntry};

/// Only so many of the descriptors in a wait are checked for being an `epoll` themselves.
const MAX_NESTING: usize = 32;

/// `/dev/tty`, which stands for a process's own terminal.
const OWN_TERMINAL: u64 = libc::makedev(5, 0);

/// `/dev/ptmx`, through which a program holds a terminal that it has made.
const TERMINAL_MASTER: u64 = libc::makedev(5, 2);

/// Where a session's input arrives.
#[derive(Clone, Copy)]
pub(super) enum InputEndpoint {
    /// The process's controlling terminal.
    Terminal,
    Pipe {
        inode: u64,
    },
}

/// What a thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ThreadState {
    /// It runs, waits for the disk, or is stopped.
    Awake,
    /// It is in `read` on the input.
    Reading,
    /// It is in `select`, `poll` or `epoll_wait` on the input.
    Watching(OtherWatches),
    /// It is in `select` or `poll` on descriptors that are not shown. All that it has open count.
    MaybeWatching(OtherWatches),
    /// It sleeps for a set time.
    Sleeping,
    /// It waits for something other than the input.
    Elsewhere,
    /// It sleeps, and the kernel does not show for what.
    Hidden,
}

/// What else a thread watches beside the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OtherWatches {
    None,
    /// Pipes, timers and the like: how an event loop wakes itself.
    Local,
    /// Sockets or other terminals, behind which the real work may be going on.
    Remote,
}

pub(super) struct Thread<'a> {
    pub process: &'a TableEntry,
    pub id: u32,
    pub input: InputEndpoint,
    /// How many more files in `/proc` the whole probe may look at.
    pub budget: &'a Cell<usize>,
}

/// What a descriptor refers to.
pub(super) struct OpenFile {
    kind: FileType,
    pub device: u64,
    inode: u64,
}

impl OpenFile {
    /// Uses only what the kernel has cached, since the file may lie on a mount that no longer answers.
    pub fn at(path: &str) -> Option<Self> {
        let wanted = StatxFlags::TYPE | StatxFlags::INO;
        let file = rustix::fs::statx(CWD, path, AtFlags::STATX_DONT_SYNC, wanted).ok()?;
        let device = libc::makedev(file.stx_rdev_major, file.stx_rdev_minor);
        Some(Self { kind: FileType::from_raw_mode(file.stx_mode.into()), device, inode: file.stx_ino })
    }
}

impl Thread<'_> {
    pub fn state(&self) -> ThreadState {
        let mut state = Some(self.process.state);
        if self.process.threads > 1 {
            // Most threads of a large program are parked, and one read shows that.
            match read_short(&self.path("wchan")).unwrap_or_default() {
                channel if channel.contains("futex") => return ThreadState::Elsewhere,
                channel if channel.contains("nanosleep") => return ThreadState::Sleeping,
                _ => state = Stat::from_file(self.path("stat")).ok().as_ref().map(run_state),
            }
        }
        match state {
            Some(SchedulerState::Sleeping) => self.by_system_call().unwrap_or_else(|| self.by_wait_channel()),
            Some(SchedulerState::Zombie) => ThreadState::Elsewhere,
            _ => ThreadState::Awake,
        }
    }

    fn by_system_call(&self) -> Option<ThreadState> {
        let text = read_short(&self.path("syscall"))?;
        let mut words = text.split_whitespace();
        let Ok(call) = words.next()?.parse() else { return Some(ThreadState::Awake) };
        let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        let (first, second) = (argument()?, argument()?);
        Some(match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice if self.is_input(first) => {
                ThreadState::Reading
            }
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => ThreadState::Elsewhere,
            libc::SYS_pselect6 => self.watching(self.selected(first, second)?),
            libc::SYS_ppoll => self.watching(self.polled(first, second)?),
            libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => self.watching(self.registered(first)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => self.watching(self.selected(first, second)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => self.watching(self.polled(first, second)?),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => self.watching(self.registered(first)),
            libc::SYS_nanosleep | libc::SYS_clock_nanosleep => ThreadState::Sleeping,
            libc::SYS_wait4 | libc::SYS_waitid | libc::SYS_futex => ThreadState::Elsewhere,
            _ => return None,
        })
    }

    fn by_wait_channel(&self) -> ThreadState {
        let channel = read_short(&self.path("wchan")).unwrap_or_default();
        let is = |names: &[&str]| names.iter().any(|name| channel.contains(name));
        let descriptors = || numeric_entries(&self.path("fd")).take(MAX_DESCRIPTORS).map(u64::from);
        if is(&["ep_poll", "epoll"]) {
            self.watching(descriptors().flat_map(|fd| self.registered(fd)).collect())
        } else if is(&["select", "poll"]) {
            ThreadState::MaybeWatching(self.others(descriptors()))
        } else if matches!(channel.as_str(), "" | "0") {
            ThreadState::Hidden
        } else if is(&["nanosleep"]) {
            ThreadState::Sleeping
        } else if is(&["pipe_read"]) {
            // Which pipe is not shown, so the input must be the only one that it can read.
            let mut pipes = descriptors().filter(|fd| self.is_readable_pipe(*fd)).peekable();
            let is_input = pipes.peek().is_some() && pipes.all(|fd| self.is_input(fd));
            if is_input { ThreadState::Reading } else { ThreadState::Elsewhere }
        } else if is(&["wait_woken", "n_tty_read"]) && matches!(self.input, InputEndpoint::Terminal) {
            // Sockets sleep in the same place as terminals.
            ThreadState::Hidden
        } else {
            ThreadState::Elsewhere
        }
    }

    fn watching(&self, mut descriptors: Vec<u64>) -> ThreadState {
        // The input is nearly always a low descriptor, and finding it early spares a look at the others.
        descriptors.order();
        let nested = descriptors.iter().take(MAX_NESTING).flat_map(|fd| self.registered(*fd));
        descriptors.extend(Vec::from_iter(nested));
        if descriptors.iter().any(|fd| self.is_input(*fd)) {
            ThreadState::Watching(self.others(descriptors.into_iter()))
        } else if descriptors.is_empty() {
            ThreadState::Sleeping
        } else {
            ThreadState::Elsewhere
        }
    }

    fn others(&self, descriptors: impl Iterator<Item = u64>) -> OtherWatches {
        let others = |fd| match self.file(fd) {
            Some(file) if file.kind == FileType::Socket || file.device == TERMINAL_MASTER => {
                OtherWatches::Remote
            }
            _ => OtherWatches::Local,
        };
        let mut found = OtherWatches::None;
        for kind in descriptors.filter(|fd| !self.is_input(*fd)).map(others) {
            found = kind;
            if found == OtherWatches::Remote {
                break;
            }
        }
        found
    }

    /// The descriptors in the read set of a `select`.
    fn selected(&self, count: u64, set: u64) -> Option<Vec<u64>> {
        const BITS: u64 = usize::BITS as u64;
        let count = if set == 0 { 0 } else { count.min(MAX_DESCRIPTORS as u64) };
        let bytes = self.memory(set, count.div_ceil(BITS) * BITS / 8)?;
        let words = bytes.as_chunks().0;
        let is_set = |fd: &u64| usize::from_ne_bytes(words[(fd / BITS) as usize]) >> (fd % BITS) & 1 == 1;
        Some((0..count).filter(is_set).collect())
    }

    /// The descriptors that a `poll` wants to read.
    fn polled(&self, list: u64, count: u64) -> Option<Vec<u64>> {
        let bytes =
            self.memory(list, count.min(MAX_DESCRIPTORS as u64) * size_of::<libc::pollfd>() as u64)?;
        let to_read = |&[a, b, c, d, e, f, _, _]: &[u8; 8]| {
            let fd = u64::try_from(i32::from_ne_bytes([a, b, c, d])).ok();
            fd.filter(|_| i16::from_ne_bytes([e, f]) & libc::POLLIN != 0)
        };
        Some(bytes.as_chunks().0.iter().filter_map(to_read).collect())
    }

    /// The descriptors that `epoll` wants to read; none if it is another kind of file.
    fn registered(&self, epoll: u64) -> Vec<u64> {
        let info = read_short(&self.path(&format!("fdinfo/{epoll}"))).unwrap_or_default();
        let to_read = |line: &str| {
            let mut words = line.strip_prefix("tfd:")?.split_whitespace();
            let fd = words.next()?.parse().ok()?;
            let events = u32::from_str_radix(words.nth(1)?, 16).ok()?;
            (events & libc::EPOLLIN.cast_unsigned() != 0).then_some(fd)
        };
        info.lines().filter_map(to_read).take(MAX_DESCRIPTORS).collect()
    }

    fn is_input(&self, fd: u64) -> bool {
        self.file(fd).is_some_and(|file| match self.input {
            InputEndpoint::Terminal => {
                file.kind == FileType::CharacterDevice
                    && [self.process.terminal, OWN_TERMINAL].contains(&file.device)
            }
            InputEndpoint::Pipe { inode } => file.kind == FileType::Fifo && file.inode == inode,
        })
    }

    fn is_readable_pipe(&self, fd: u64) -> bool {
        // The link's own mode shows how the file was opened.
        let link = || fs::symlink_metadata(self.path(&format!("fd/{fd}")));
        self.file(fd).is_some_and(|file| file.kind == FileType::Fifo)
            && link().is_ok_and(|link| link.mode() & libc::S_IRUSR != 0)
    }

    fn file(&self, fd: u64) -> Option<OpenFile> {
        (self.budget.get() > 0).then(|| OpenFile::at(&self.path(&format!("fd/{fd}"))))?
    }

    fn memory(&self, address: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        File::open(self.path("mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    }

    fn path(&self, entry: &str) -> String {
        self.budget.set(self.budget.get().saturating_sub(1));
        format!("/proc/{}/task/{}/{entry}", self.process.pid, self.id)
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use super::super::table::entry;
    use super::*;

    /// Runs Python code, and waits until both ways of looking at it give what they should.
    fn assert_seen(code: &str, exactly: ThreadState, untraced: ThreadState) {
        let code = format!("import os, select, socket, time; {code}");
        let mut child = Command::new("python3").args(["-c", &code]).stdin(Stdio::piped()).spawn().unwrap();
        let input =
            InputEndpoint::Pipe { inode: rustix::fs::fstat(child.stdin.as_ref().unwrap()).unwrap().st_ino };
        let look = || {
            let thread = Thread {
                process: &entry(child.id()).unwrap(),
                id: child.id(),
                input,
                budget: &Cell::new(1000),
            };
            let kind = |state| match state {
                // What else the child has open depends on how the tests were started.
                ThreadState::MaybeWatching(_) => ThreadState::MaybeWatching(OtherWatches::None),
                other => other,
            };
            (thread.state(), kind(thread.by_wait_channel()))
        };
        let give_up = Instant::now() + Duration::from_secs(60);
        let mut seen = look();
        while seen != (exactly, untraced) && Instant::now() < give_up {
            std::thread::sleep(Duration::from_millis(5));
            seen = look();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(seen, (exactly, untraced), "{code}");
    }

    #[test]
    fn a_wait_is_understood_with_and_without_the_right_to_trace() {
        use ThreadState::{Elsewhere, MaybeWatching, Reading, Watching};
        let unsure = MaybeWatching(OtherWatches::None);
        assert_seen("os.read(0, 1)", Reading, Reading);
        assert_seen("os.read(os.pipe()[0], 1)", Elsewhere, Elsewhere);
        assert_seen("select.select([0], [], [])", Watching(OtherWatches::None), unsure);
        assert_seen("select.select([os.pipe()[0]], [], [])", Elsewhere, unsure);
        let watch = "w.register(0, 1); w.register(other, 1); w.poll()";
        assert_seen(
            &format!("w = select.poll(); other = os.pipe()[0]; {watch}"),
            Watching(OtherWatches::Local),
            unsure,
        );
        let remote = Watching(OtherWatches::Remote);
        assert_seen(&format!("w = select.epoll(); other, _ = socket.socketpair(); {watch}"), remote, remote);
    }
}
