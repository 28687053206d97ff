//! Converting to and from release 0.1.0's layouts: binary trees of shares, with no sizes.

use std::slice::Iter;

use pterm_proto::layout::{Layout, Node};
use pterm_proto::workspace::PaneId;
use pterm_proto::{SessionId, Size};

use super::{Axis, LayoutTree, NodeContent, total_length};

const WHOLE: u32 = Layout::WHOLE as u32;

impl LayoutTree {
    /// A valid `layout` at `size`, or at the least size that holds its panes.
    pub fn from_shares(layout: &Layout, size: Size, pane_of: &impl Fn(SessionId) -> PaneId) -> Self {
        let mut root = Self::from_nodes(&mut layout.0.iter(), size, pane_of);
        root.scale(size, None);
        root
    }

    /// Children may come out larger than their parent, which scaling then mends.
    fn from_nodes(nodes: &mut Iter<Node>, size: Size, pane_of: &impl Fn(SessionId) -> PaneId) -> Self {
        let (axis, share) = match nodes.next() {
            Some(Node::Split { below, share }) => (Axis::of_split(*below), u32::from(*share)),
            Some(Node::Pane(session)) => return Self::pane(pane_of(*session), size),
            None => return Self::default(),
        };
        let room = axis.length(size).saturating_sub(1);
        let first = ((u32::from(room) * share + WHOLE / 2) / WHOLE) as u16;
        let mut children = Vec::new();
        for length in [first, room - first] {
            match Self::from_nodes(nodes, axis.with_length(size, length.max(1)), pane_of) {
                Self { content: NodeContent::Split(own, inner), .. } if own == axis => children.extend(inner),
                child => children.push(child),
            }
        }
        Self { size, content: NodeContent::Split(axis, children) }
    }

    pub fn to_shares(&self, session_of: &impl Fn(PaneId) -> SessionId) -> Layout {
        let (axis, children) = match &self.content {
            NodeContent::Pane(pane) => return Layout::single(session_of(*pane)),
            NodeContent::Split(axis, children) => (*axis, children),
        };
        let mut nodes = Vec::new();
        for (index, child) in children.iter().enumerate() {
            if index + 1 < children.len() {
                let first = u32::from(child.length(axis));
                let rest = u32::from(total_length(&children[index + 1..], axis));
                // Halves that differ only by rounding are to be halves at any size.
                let is_halved = first == rest || first == rest + 1;
                let share = if is_halved { WHOLE / 2 } else { first * WHOLE / (first + rest) };
                nodes.push(Node::Split { below: axis == Axis::Vertical, share: share as u16 });
            }
            nodes.extend(child.to_shares(session_of).0);
        }
        Layout(nodes)
    }
}
