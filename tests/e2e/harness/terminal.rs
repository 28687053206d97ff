//! A person's terminal: any command on a real PTY, read by alacritty's emulator.

use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{NamedColor, Processor, Rgb};
use nix::sys::signal::Signal;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::Mode;
use rustix::io::Errno;
use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
use rustix::termios::{Termios, Winsize, tcgetattr, tcsetwinsize};

use super::process::{end, shell_status};
use super::{DEADLINE, signal, wait_for};

/// It answers queries as alacritty does. Dropping it kills the command. Rows and columns count from 0.
pub struct Terminal {
    child: Child,
    /// Both ends, until the terminal is closed. The slave keeps the termios readable after the command.
    pty: Option<(Arc<OwnedFd>, OwnedFd)>,
    emulator: Arc<Mutex<Emulator>>,
    reader: Option<JoinHandle<()>>,
}

pub struct Listener(Sender<Event>);

impl EventListener for Listener {
    fn send_event(&self, event: Event) {
        let _ = self.0.send(event);
    }
}

struct Emulator {
    term: Term<Listener>,
    parser: Processor,
    events: Receiver<Event>,
    raw: Vec<u8>,
    title: String,
    copies: Vec<String>,
    bells: usize,
    open: bool,
}

impl Emulator {
    /// Takes one read's worth of output, and says whether there was any.
    fn take(&mut self, master: &OwnedFd) -> bool {
        let mut buffer = [0; 1 << 14];
        let Ok(count @ 1..) = rustix::io::read(master, &mut buffer) else { return false };
        self.raw.extend_from_slice(&buffer[..count]);
        self.parser.advance(&mut self.term, &buffer[..count]);
        for event in self.events.try_iter() {
            let mut reply = String::new();
            match event {
                Event::PtyWrite(text) => reply = text,
                Event::ColorRequest(index, spell) => reply = spell(color(index)),
                Event::Title(title) => self.title = title,
                Event::ResetTitle => self.title.clear(),
                Event::ClipboardStore(_, text) => self.copies.push(text),
                Event::Bell => self.bells += 1,
                _ => {}
            }
            if !reply.is_empty() {
                let _ = rustix::io::write(master, reply.as_bytes());
            }
        }
        true
    }
}

/// A light theme, which no default can be mistaken for.
fn color(index: usize) -> Rgb {
    match index {
        _ if index == NamedColor::Background as usize => Rgb { r: 0xfd, g: 0xf6, b: 0xe3 },
        0..256 => Rgb { r: index as u8, g: 0x40, b: 0x80 },
        _ => Rgb { r: 0x10, g: 0x20, b: 0x30 },
    }
}

fn await_ready(fd: &OwnedFd, flags: PollFlags) {
    let _ = poll(&mut [PollFd::new(fd, flags)], Some(&Timespec { tv_sec: 0, tv_nsec: 20_000_000 }));
}

fn lock(emulator: &Mutex<Emulator>) -> MutexGuard<'_, Emulator> {
    emulator.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Terminal {
    #[track_caller]
    pub fn start(command: Command, cols: u16, rows: u16) -> Self {
        Self::start_as(Config { kitty_keyboard: true, ..Config::default() }, command, cols, rows)
    }

    #[track_caller]
    pub fn start_as(config: Config, mut command: Command, cols: u16, rows: u16) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = Arc::new(openpt(flags).unwrap());
        unlockpt(&master).unwrap();
        let slave =
            rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags.into(), Mode::empty()).unwrap();
        rustix::io::ioctl_fionbio(&master, true).unwrap();
        tcsetwinsize(&master, Winsize { ws_col: cols, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();

        let stream = || slave.try_clone().unwrap();
        command.stdin(stream()).stdout(stream()).stderr(stream());
        // SAFETY: between fork and exec this makes two system calls and allocates nothing.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(|| {
                nix::unistd::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));

        let (sender, events) = mpsc::channel();
        let emulator = Arc::new(Mutex::new(Emulator {
            term: Term::new(config, &TermSize::new(cols.into(), rows.into()), Listener(sender)),
            parser: Processor::new(),
            events,
            raw: Vec::new(),
            title: String::new(),
            copies: Vec::new(),
            bells: 0,
            open: true,
        }));
        let (shared, source) = (emulator.clone(), master.clone());
        let reader = thread::spawn(move || {
            while lock(&shared).open {
                await_ready(&source, PollFlags::IN);
                lock(&shared).take(&source);
            }
        });
        Self { child, pty: Some((master, slave)), emulator, reader: Some(reader) }
    }

    fn master(&self) -> &OwnedFd {
        &self.pty.as_ref().expect("the terminal is closed").0
    }

    /// Types these bytes.
    #[track_caller]
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        let mut rest = bytes.as_ref();
        let give_up = std::time::Instant::now() + DEADLINE;
        while !rest.is_empty() {
            match rustix::io::write(self.master(), rest) {
                Ok(count) => rest = &rest[count..],
                Err(Errno::AGAIN) if std::time::Instant::now() < give_up => {
                    await_ready(self.master(), PollFlags::OUT)
                }
                Err(error) => panic!("{} bytes were not taken: {error}\n{}", rest.len(), self.text()),
            }
        }
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        let mut emulator = lock(&self.emulator);
        emulator.term.resize(TermSize::new(cols.into(), rows.into()));
        let size = Winsize { ws_col: cols, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(self.master(), size).unwrap();
    }

    /// Looks at the emulator itself.
    pub fn inspect<T>(&self, look: impl FnOnce(&Term<Listener>) -> T) -> T {
        look(&lock(&self.emulator).term)
    }

    /// The rows, without trailing blanks.
    pub fn lines(&self) -> Vec<String> {
        self.inspect(|term| {
            let row = |row: usize| {
                let cells = term.grid()[Line(row as i32)].into_iter();
                let text: String = (cells.filter(|cell| !cell.flags.contains(Flags::WIDE_CHAR_SPACER)))
                    .flat_map(|cell| {
                        [cell.c].into_iter().chain(cell.zerowidth().unwrap_or_default().to_vec())
                    })
                    .collect();
                text.replace('\t', " ").trim_end_matches(' ').to_owned()
            };
            (0..term.screen_lines()).map(row).collect()
        })
    }

    pub fn text(&self) -> String {
        self.lines().join("\n")
    }

    pub fn cell(&self, row: usize, col: usize) -> Cell {
        self.inspect(|term| term.grid()[Line(row as i32)][Column(col)].clone())
    }

    /// The row and the column.
    pub fn cursor(&self) -> (usize, usize) {
        let point = self.inspect(|term| term.grid().cursor.point);
        (point.line.0 as usize, point.column.0)
    }

    pub fn modes(&self) -> TermMode {
        self.inspect(|term| *term.mode())
    }

    /// All that the command has written.
    pub fn raw(&self) -> Vec<u8> {
        lock(&self.emulator).raw.clone()
    }

    /// Whether `sequence` is among the [raw](Self::raw) bytes.
    pub fn has_received(&self, sequence: &str) -> bool {
        String::from_utf8_lossy(&self.raw()).contains(sequence)
    }

    pub fn title(&self) -> String {
        lock(&self.emulator).title.clone()
    }

    /// What was copied through OSC 52, oldest first.
    pub fn copies(&self) -> Vec<String> {
        lock(&self.emulator).copies.clone()
    }

    pub fn bells(&self) -> usize {
        lock(&self.emulator).bells
    }

    pub fn termios(&self) -> Termios {
        tcgetattr(self.master()).unwrap()
    }

    /// Waits until `holds`, and shows the screen if it never does.
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        wait_for(what, || if holds(self) { Ok(()) } else { Err(self.text()) });
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(&format!("{text:?} on the terminal"), |terminal| terminal.text().contains(text));
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn signal(&self, which: Signal) {
        signal(self.pid(), which);
    }

    /// The command's exit status (128+N for a signal), once all its output is on the screen.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> i32 {
        let status =
            wait_for("the command's end", || self.child.try_wait().unwrap().ok_or_else(|| self.text()));
        while self.pty.is_some() && lock(&self.emulator).take(self.master()) {}
        shell_status(status)
    }

    /// Hangs up, as closing a window does.
    pub fn close(&mut self) {
        lock(&self.emulator).open = false;
        if let Some(reader) = self.reader.take() {
            let _ = reader.join();
        }
        self.pty = None;
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        end(&mut self.child);
        self.close();
    }
}
