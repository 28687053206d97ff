//! Seeded output to print, written once to Cargo's scratch directory.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use fastrand::Rng;

const SIZE: usize = 30_000_000;
const ASCII: &str = "abcdefghijklmnopqrstuvwxyz";

pub fn plain() -> PathBuf {
    file("plain", SIZE, |rng, _| sentence(rng, ASCII, false))
}

pub fn short() -> PathBuf {
    file("short", SIZE, |_, number| format!("{number}\n"))
}

pub fn colour() -> PathBuf {
    file("colour", SIZE, |rng, _| sentence(rng, ASCII, true))
}

pub fn unicode() -> PathBuf {
    file("unicode", SIZE, |rng, _| sentence(rng, "abcdefghijklçøšλπжщ┌┘═東京端末터미널🙂🌍", false))
}

/// 100,000 lines of 80 columns.
pub fn history() -> PathBuf {
    file("history", 81 * 100_000, |rng, _| format!("{:.<80.80}\n", sentence(rng, ASCII, false).trim_end()))
}

pub fn log() -> PathBuf {
    file("log", 200_000_000, |rng, number| format!("{number} {}", sentence(rng, ASCII, false)))
}

/// What a real program drew, over and over.
pub fn recording(program: &str) -> PathBuf {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/e2e/screen/recordings/{program}.bin"));
    let drawn = String::from_utf8_lossy(&std::fs::read(path).expect("a recording")).into_owned();
    // Nobody would read the answers to its queries.
    let queries = regex::Regex::new(r"\x1b\[[>?]?[0-9;]*(\$p|[cnu])|\x1b\]1[01];\?\x07|\x1bP.*?\x1b\\")
        .expect("a pattern");
    let drawn = queries.replace_all(&drawn, "");
    file(program, SIZE / 3, |_, _| drawn.to_string())
}

fn sentence(rng: &mut Rng, letters: &str, colour: bool) -> String {
    let letters: Vec<char> = letters.chars().collect();
    let mut line = String::new();
    for _ in 0..rng.usize(6..17) {
        let word: String = (0..rng.usize(2..10)).map(|_| letters[rng.usize(..letters.len())]).collect();
        let _ = match rng.u8(..3) {
            _ if !colour => write!(line, "{word} "),
            0 => write!(line, "\x1b[1;3{}m{word}\x1b[m ", rng.u8(1..8)),
            1 => write!(line, "\x1b[38;5;{}m{word}\x1b[m ", rng.u8(..)),
            _ => write!(line, "\x1b[38;2;{};{};{}m{word}\x1b[m ", rng.u8(..), rng.u8(..), rng.u8(..)),
        };
    }
    line.pop();
    line + "\n"
}

fn file(name: &str, size: usize, mut piece: impl FnMut(&mut Rng, usize) -> String) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("corpus-{name}"));
    if !path.exists() {
        let (mut rng, mut text, mut number) = (Rng::with_seed(7), String::new(), 0);
        while text.len() < size {
            number += 1;
            text += &piece(&mut rng, number);
        }
        std::fs::write(&path, text).expect("room for the corpus");
    }
    path
}
