//! Points and rectangles of cells.

pub use pterm_paint::geometry::{Point, Rect};
