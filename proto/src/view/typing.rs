//! Two ways to make a key's echo quick: a lent terminal on this machine, and prediction over a link.

use std::os::fd::BorrowedFd;

use serde::{Deserialize, Serialize};

use crate::Size;

record! {
    /// Lends the viewer's terminal to the daemon, which then reads plain keys from it and writes their
    /// echo to it. The viewer goes on drawing frames, and reads nothing until the loan has ended.
    pub strict struct Loan {
        /// The terminal's device file.
        path: String,
        /// Its [`device_identity`], since the same path may be another terminal where the daemon runs.
        identity: [u64; 4],
        /// The column and row of the session's top left cell on the terminal.
        origin: (u16, u16),
        /// The size of the pane. A session of another size gets no direct echo.
        size: Size,
        /// Whether the terminal has true colour. Otherwise it has 256 colours.
        true_color: bool,
        /// The bytes beside ESC that end the loan, because they may be the viewer's own keys.
        reserved: Vec<u8>,
    }

    /// What a frame says about the viewer's input.
    #[derive(Copy)]
    pub lenient struct Typing {
        /// How many bytes of input had come from this view when the frame was made.
        received: u64,
        /// Who would echo a key now.
        echo: EchoSource,
        /// The row of a lent terminal on which the daemon has written since the last frame.
        echoed_row: Option<u16>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum EchoSource {
    /// The kernel or nobody. A program can turn the kernel's echo off at any key, to read a password.
    #[default]
    Kernel,
    /// A program that reads each key as it comes, and may or may not show it.
    Program,
    /// A shell at its own prompt, with no line typed ahead.
    Shell,
}

/// Why a [`Loan`] has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LoanEnd {
    /// The viewer asked for that.
    Recalled,
    /// The daemon read this input, which is for the viewer to deal with.
    Input(Vec<u8>),
    /// The daemon cannot use the terminal, or someone else has changed its modes.
    Refused,
    /// The terminal took only a part of an echo, so all of it must be drawn again.
    Torn,
}

/// What tells an open terminal from any other, on this machine or another: its file system, its
/// inode, and when that was made.
pub fn device_identity(device: BorrowedFd<'_>) -> std::io::Result<[u64; 4]> {
    use std::os::unix::fs::MetadataExt;
    let file = std::fs::File::from(device.try_clone_to_owned()?).metadata()?;
    Ok([file.dev(), file.ino(), file.ctime() as u64, file.ctime_nsec() as u64])
}
