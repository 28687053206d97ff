//! Points and rectangles of cells.

use pterm_proto::Size;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: u16,
    pub y: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub height: u16,
}

impl Rect {
    pub fn right(self) -> u16 {
        self.x + self.width
    }

    pub fn bottom(self) -> u16 {
        self.y + self.height
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The size of a session that fills this.
    pub fn size(self) -> Size {
        Size { cols: self.width, rows: self.height }.clamped()
    }

    /// The row at `offset` from the top, which is empty past the bottom.
    pub fn row(self, offset: u16) -> Self {
        Self { y: self.y.saturating_add(offset), height: (offset < self.height).into(), ..self }
    }

    pub fn inset(self, x: u16, y: u16) -> Self {
        let (width, height) = (self.width.saturating_sub(2 * x), self.height.saturating_sub(2 * y));
        Self { x: self.x + x, y: self.y + y, width, height }
    }

    pub fn centered(self, width: u16, height: u16) -> Self {
        let (width, height) = (width.min(self.width), height.min(self.height));
        Self { x: self.x + (self.width - width) / 2, y: self.y + (self.height - height) / 2, width, height }
    }

    /// The place within this that is nearest to `point`, counted from the top left corner.
    pub fn within(self, point: Point) -> Point {
        let x = point.x.saturating_sub(self.x).min(self.width.saturating_sub(1));
        Point { x, y: point.y.saturating_sub(self.y).min(self.height.saturating_sub(1)) }
    }

    /// Where it starts and how long it is, downwards or across.
    pub fn span(self, down: bool) -> (u16, u16) {
        if down { (self.y, self.height) } else { (self.x, self.width) }
    }

    /// The part from `offset` on, at most `length` long, downwards or across.
    pub fn slice(self, down: bool, offset: u16, length: u16) -> Self {
        let (start, whole) = self.span(down);
        let offset = offset.min(whole);
        let (start, length) = (start + offset, length.min(whole - offset));
        if down {
            Self { y: start, height: length, ..self }
        } else {
            Self { x: start, width: length, ..self }
        }
    }
}
