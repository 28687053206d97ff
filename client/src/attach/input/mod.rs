//! What the person's terminal sends.

mod mouse;
mod parser;
mod stroke;
#[cfg(test)]
mod tests;

pub use mouse::MouseAction;
pub use parser::{Input, MouseReport, PASTE_END, PASTE_START, Parser, Reply, character_length};
pub use stroke::Stroke;
