//! Splits: which sessions a person sees side by side.

use serde::{Deserialize, Serialize};

use crate::session::Session;
use crate::{SessionId, Size};

record! {
    /// Finds the session that a person is about to see, and marks it as theirs.
    ///
    /// A finished shell starts again, unless the client is read-only. From inside pterm this
    /// switches the client that shows the enclosing session, and fails if there is none.
    pub strict struct Open {
        /// The session; else the one that a person last used, or `main`.
        session: Option<String>,
        /// Whether to create it if it is missing.
        create: bool,
        /// Whether to detach everyone else.
        detach_others: bool,
        /// The size of a session that this starts.
        size: Option<Size>,
        /// Create a shell with a made-up name, in the current directory of `session`.
        sibling: bool,
    }

    /// What to show.
    pub lenient struct Opened {
        /// The session to focus.
        session: Session,
        /// The layout that it belongs to.
        layout: Layout,
        /// Whether an enclosing client shows it instead, so that this one has nothing to do.
        switched: bool,
    }

    /// Asks for every layout of two panes or more.
    pub strict struct Layouts {}

    /// Stores a layout. Its sessions leave any other; a layout of one pane takes that pane out.
    pub strict struct Arrange {
        /// The layout.
        layout: Layout,
    }
}

/// A binary tree in prefix order: each split is followed by its first half, then its second.
///
/// It is flat so that no message can nest deeply enough to overflow the stack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout(pub Vec<Node>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Pane(SessionId),
    /// `share` is the first half's part of the space, in units of [`Layout::WHOLE`].
    Split {
        below: bool,
        share: u16,
    },
}

impl Layout {
    pub const MAX_PANES: usize = 64;
    pub const WHOLE: u16 = 10_000;

    pub fn single(session: SessionId) -> Self {
        Self(vec![Node::Pane(session)])
    }

    pub fn panes(&self) -> impl Iterator<Item = SessionId> + '_ {
        self.0.iter().filter_map(|node| match node {
            Node::Pane(session) => Some(*session),
            Node::Split { .. } => None,
        })
    }

    pub fn contains(&self, session: SessionId) -> bool {
        self.position(session).is_some()
    }

    /// Whether this is one whole tree of distinct panes, within the limit.
    pub fn is_valid(&self) -> bool {
        self.0.len() < 2 * Self::MAX_PANES
            && self.end_of(0) == Some(self.0.len())
            && self.0.iter().enumerate().all(|(index, node)| match node {
                Node::Pane(session) => self.position(*session) == Some(index),
                Node::Split { share, .. } => *share <= Self::WHOLE,
            })
    }

    /// The index after the subtree that starts at `start`.
    pub fn end_of(&self, start: usize) -> Option<usize> {
        let mut open = 1;
        let length = self.0.get(start..)?.iter().position(|node| {
            open += if matches!(node, Node::Pane(_)) { -1 } else { 1 };
            open == 0
        })?;
        Some(start + length + 1)
    }

    /// Halves the pane of `session`, and gives the second half to `new`.
    pub fn split(&mut self, session: SessionId, new: SessionId, below: bool) {
        if let Some(at) = self.position(session) {
            let split = Node::Split { below, share: Self::WHOLE / 2 };
            self.0.splice(at..=at, [split, Node::Pane(session), Node::Pane(new)]);
        }
    }

    /// Gives the pane of `session` to its neighbour.
    pub fn remove(&mut self, session: SessionId) {
        let Some(at) = self.position(session) else { return };
        let parent = (0..at).rev().find(|&index| self.end_of(index).is_some_and(|end| end > at));
        self.0.remove(at);
        if let Some(parent) = parent {
            self.0.remove(parent);
        }
    }

    fn position(&self, session: SessionId) -> Option<usize> {
        self.0.iter().position(|node| *node == Node::Pane(session))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_a_pane_undoes_its_split() {
        let [a, b, c] = [1, 2, 3].map(SessionId);
        let mut layout = Layout::single(a);
        layout.split(a, b, false);
        let two = layout.clone();
        for halved in [a, b] {
            layout.split(halved, c, true);
            assert!(layout.is_valid());
            layout.remove(c);
            assert_eq!(layout, two);
        }
        layout.remove(a);
        assert_eq!(layout, Layout::single(b));
    }

    #[test]
    fn a_broken_tree_is_invalid() {
        let (split, pane) = (Node::Split { below: false, share: 1 }, Node::Pane(SessionId(1)));
        for nodes in [vec![], vec![split, pane], vec![pane, pane], vec![split, pane, pane]] {
            assert!(!Layout(nodes).is_valid());
        }
    }
}
