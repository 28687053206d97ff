//! A program on a terminal that is read as fast as can be.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::pty::OpenptFlags;
use rustix::termios::Winsize;

pub struct Terminal {
    master: File,
    pub child: Child,
}

impl Terminal {
    /// `command` is `setsid --ctty` and a program, so that this terminal becomes its controlling one.
    pub fn start(mut command: Command) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = rustix::pty::openpt(flags).expect("a terminal");
        rustix::pty::unlockpt(&master).expect("a terminal");
        let size = Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        rustix::termios::tcsetwinsize(&master, size).expect("a size");
        let slave = || rustix::pty::ioctl_tiocgptpeer(&master, flags).expect("a terminal");
        let child = command.stdin(slave()).stdout(slave()).stderr(slave()).spawn().expect("a program");
        Self { master: master.into(), child }
    }

    pub fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).expect("an open terminal");
    }

    /// Reads until `glyph` comes. One glyph stays whole even where only changed cells are drawn.
    pub fn until(&mut self, glyph: char) {
        let wanted = regex::bytes::Regex::new(&regex::escape(&glyph.to_string())).expect("a pattern");
        self.until_match(&wanted);
    }

    pub fn until_match(&mut self, wanted: &regex::bytes::Regex) {
        // The first bytes carry over the end of the read before.
        let mut buffer = [0; 3 + (64 << 10)];
        loop {
            let length = self.master.read(&mut buffer[3..]).expect("an open terminal");
            if wanted.is_match(&buffer[..3 + length]) {
                return;
            }
            buffer.copy_within(length..length + 3, 0);
        }
    }

    /// Reads for a while, and answers the question by which clients find out that the terminal is
    /// done answering.
    pub fn idle(&mut self, time: Duration) {
        let (end, mut buffer) = (Instant::now() + time, [0; 64 << 10]);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            let left = Timespec::try_from(left).expect("a short time");
            if rustix::event::poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&left)) == Ok(1) {
                let length = self.master.read(&mut buffer).expect("an open terminal");
                if buffer[..length].windows(3).any(|bytes| bytes == b"\x1b[c") {
                    self.press("\x1b[?62;22c");
                }
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
