//! The line that the kernel holds while a terminal is in canonical mode. No system call reports it, so
//! this module follows what is typed, by the rules in termios(3).

use rustix::termios::{InputModes, LocalModes, SpecialCodeIndex as Code, Termios};
use serde::{Deserialize, Serialize};

/// The kernel drops what a line has beyond a fixed length. Its end-of-file character hands over a
/// partial line without ending the input, so longer lines go in pieces a little under that length.
const PIECE: usize = crate::sys::MAX_CANONICAL_LINE - 95;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CanonicalLine(Vec<u8>);

impl CanonicalLine {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many more bytes the kernel is sure to keep in this line.
    pub fn capacity_left(&self) -> usize {
        PIECE.saturating_sub(self.0.len())
    }

    /// Follows bytes that were written under these `modes`. Returns whether they ended a line.
    pub fn follow(&mut self, bytes: &[u8], modes: &Termios) -> bool {
        if !is_canonical(modes) {
            self.0.clear();
            return true;
        }
        let has = |mode| modes.input_modes.contains(mode);
        let is = |byte: u8, code| special(modes, code) == Some(byte);
        let signals = modes.local_modes & (LocalModes::ISIG | LocalModes::NOFLSH) == LocalModes::ISIG;
        let mut has_ended = false;
        for &byte in bytes {
            let byte = match byte {
                b'\r' if has(InputModes::IGNCR) => continue,
                b'\r' if has(InputModes::ICRNL) => b'\n',
                b'\n' if has(InputModes::INLCR) => b'\r',
                byte => byte,
            };
            let is_any = |codes: [Code; 3]| codes.into_iter().any(|code| is(byte, code));
            if byte == b'\n'
                || is_any([Code::VEOF, Code::VEOL, Code::VKILL])
                || (signals && is_any([Code::VINTR, Code::VQUIT, Code::VSUSP]))
            {
                self.0.clear();
                has_ended = true;
            } else if is(byte, Code::VERASE) {
                while self.0.pop().is_some_and(|last| last & 0xc0 == 0x80 && has(InputModes::IUTF8)) {}
            } else if is(byte, Code::VWERASE) && modes.local_modes.contains(LocalModes::IEXTEN) {
                let in_word =
                    |byte: &mut u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
                while self.0.pop_if(|byte| !in_word(byte)).is_some() {}
                while self.0.pop_if(in_word).is_some() {}
            } else if self.0.len() <= PIECE {
                self.0.push(byte);
            }
        }
        has_ended
    }
}

pub fn is_canonical(modes: &Termios) -> bool {
    modes.local_modes.contains(LocalModes::ICANON)
}

/// A special character, unless it is switched off.
pub fn special(modes: &Termios, code: Code) -> Option<u8> {
    Some(modes.special_codes[code]).filter(|byte| *byte != 0)
}

#[cfg(test)]
mod tests {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};

    use super::*;

    #[test]
    fn it_holds_what_the_kernel_does_after_any_editing() {
        const KEYS: [&str; 9] = ["a", "b_1", " ", "-", "漢", "\x7f", "\x17", "\x15", "\r"];
        let (master, slave) = crate::sys::open_terminal().unwrap();
        let mut modes = tcgetattr(&master).unwrap();
        modes.input_modes = InputModes::IUTF8;
        modes.local_modes -= LocalModes::ECHO;
        tcsetattr(&master, OptionalActions::Now, &modes).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let typed: String = (0..random.usize(..12)).map(|_| KEYS[random.usize(..KEYS.len())]).collect();
            let (mut line, mut read) = (CanonicalLine::default(), [0; 64]);
            line.follow(typed.as_bytes(), &modes);
            rustix::io::write(&master, format!("{typed}\n").as_bytes()).unwrap();
            let length = rustix::io::read(&slave, &mut read).unwrap();
            assert_eq!(line.0, read[..length - 1], "{typed:?}");
        }
    }
}
