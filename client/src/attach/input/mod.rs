//! What the person's terminal sends.

mod key_event;
mod mouse;
mod parser;
#[cfg(test)]
mod tests;

pub use key_event::KeyEvent;
pub use mouse::MouseAction;
pub use parser::{
    InputEvent, InputParser, MouseReport, PASTE_END, PASTE_START, TerminalReply, character_length,
};
