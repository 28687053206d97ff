//! The one way from cells to a terminal, for attach and the page. It is internal to pterm, and does no I/O.

mod canvas;
mod color;
pub mod geometry;
mod painter;

pub use canvas::{Canvas, Pen};
pub use color::ColorDepth;
pub use painter::{Painter, TerminalState};
