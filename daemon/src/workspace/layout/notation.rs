//! Reading a layout in tmux's notation, such as `020a,80x24,0,0{40x24,0,0,1,39x24,41,0,2}`.
//!
//! After the checksum, each cell is `COLSxROWS,LEFT,TOP` and then either `,PANE`, or its children: in
//! braces from left to right, in brackets from top to bottom. Positions and pane numbers are ignored.

use pterm_proto::workspace::{PaneId, layout_checksum};
use pterm_proto::{ErrorCode, Result, Size};

use super::{Axis, LayoutTree, NodeContent};
use crate::workspace::MAX_PANES;

impl LayoutTree {
    /// The layout that `text` describes, with `panes` in its leaves. Leaves beyond those are closed.
    pub fn parse(text: &str, panes: &[PaneId]) -> Result<Self> {
        let invalid = |why: &str| ErrorCode::Invalid.because(format!("invalid layout: {text} ({why})"));
        let (checksum, rest) = text.split_once(',').ok_or_else(|| invalid("it has no checksum"))?;
        if u16::from_str_radix(checksum, 16) != Ok(layout_checksum(rest)) {
            return Err(invalid("its checksum is wrong"));
        }
        let mut parser = Parser { rest, leaves: 0, cells: 0 };
        let root = parser.cell().filter(|_| parser.rest.is_empty());
        // Some releases of tmux wrote a wrong size for the outermost cell, so its children decide.
        let mut root = match root.ok_or_else(|| invalid("it is malformed, or has too many cells"))? {
            Self { content: NodeContent::Split(axis, children), .. } => Self::group(axis, children),
            pane => pane,
        };
        if !root.is_sound() {
            return Err(invalid("its sizes do not add up"));
        }
        if (parser.leaves as usize) < panes.len() {
            return Err(invalid(&format!("have {} panes but need {}", panes.len(), parser.leaves)));
        }
        (panes.len() as u32..parser.leaves).rev().for_each(|leaf| root.remove(PaneId(leaf)));
        root.replace_panes(&mut |leaf| panes[leaf.0 as usize]);
        Ok(root)
    }
}

/// It numbers the leaves from 0.
struct Parser<'a> {
    rest: &'a str,
    leaves: u32,
    /// How many cells have begun. The limit on this also bounds the recursion.
    cells: usize,
}

impl Parser<'_> {
    fn cell(&mut self) -> Option<LayoutTree> {
        self.cells += 1;
        if self.cells >= 2 * MAX_PANES {
            return None;
        }
        let (cols, rows) = (self.number("")?, self.number("x")?);
        let size = Size { cols: cols.try_into().ok()?, rows: rows.try_into().ok()? };
        self.number(",").and(self.number(","))?;
        // The pane's number is optional, so what looks like one may be the next cell's width.
        let before = self.rest;
        if self.number(",").is_none() || self.rest.starts_with('x') {
            self.rest = before;
        }
        let (axis, closing) = match () {
            () if self.take("{") => (Axis::Horizontal, "}"),
            () if self.take("[") => (Axis::Vertical, "]"),
            () => {
                self.leaves += 1;
                return Some(LayoutTree::pane(PaneId(self.leaves - 1), size));
            }
        };
        let mut children = vec![self.cell()?];
        while self.take(",") {
            children.push(self.cell()?);
        }
        self.take(closing).then_some(LayoutTree { size, content: NodeContent::Split(axis, children) })
    }

    fn take(&mut self, expected: &str) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self, prefix: &str) -> Option<u32> {
        let text = self.rest.strip_prefix(prefix)?;
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok()
    }
}
