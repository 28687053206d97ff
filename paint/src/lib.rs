//! The one way from cells to a terminal, for attach, the page and the daemon's echo.
//!
//! It is internal to pterm, and does no I/O.

mod canvas;
mod color;
mod echo;
pub mod geometry;
mod looks;
mod painter;

pub use canvas::{Canvas, RowWriter};
pub use color::ColorDepth;
pub use echo::paint_echo;
pub use painter::{Painter, TerminalState};
