//! A persistent map from chunk coordinates to chunks.
//!
//! Level `n` branches eight ways on bit `n` of X, Y and Z, lowest bit first, so a compact region anywhere in space
//! makes a shallow, balanced tree. A clone shares every node, an edit copies one path, and two versions are compared
//! by walking only where their nodes are not shared.

use std::sync::Arc;

use glam::IVec3;

use super::Chunk;

#[derive(Clone, Debug, Default)]
pub(super) enum Node {
    #[default]
    Empty,
    Leaf(IVec3, Arc<Chunk>),
    Branch(Arc<[Node; 8]>),
}

impl Node {
    pub(super) fn get(&self, key: IVec3) -> Option<&Arc<Chunk>> {
        let (mut node, mut level) = (self, 0);
        loop {
            match node {
                Node::Empty => return None,
                Node::Leaf(at, chunk) => return (*at == key).then_some(chunk),
                Node::Branch(children) => node = &children[octant(key, level)],
            }
            level += 1;
        }
    }

    /// Replaces the chunk at `key` by what `change` makes of it, copying whatever on the way there is shared.
    pub(super) fn update(
        &mut self,
        key: IVec3,
        level: u32,
        change: impl FnOnce(Option<Arc<Chunk>>) -> Option<Arc<Chunk>>,
    ) {
        let leaf = |chunk: Option<Arc<Chunk>>| chunk.map_or(Node::Empty, |chunk| Node::Leaf(key, chunk));
        let mut children = match std::mem::take(self) {
            Node::Empty => return *self = leaf(change(None)),
            Node::Leaf(at, chunk) if at == key => return *self = leaf(change(Some(chunk))),
            Node::Leaf(at, chunk) => {
                let mut children: [Node; 8] = Default::default();
                children[octant(at, level)] = Node::Leaf(at, chunk);
                Arc::new(children)
            }
            Node::Branch(children) => children,
        };
        Arc::make_mut(&mut children)[octant(key, level)].update(key, level + 1, change);

        // Folding a lone leaf upwards keeps the shape a function of the keys.
        let mut occupied = children.iter().filter(|child| !matches!(child, Node::Empty));
        *self = match (occupied.next(), occupied.next()) {
            (None, _) => Node::Empty,
            (Some(only @ Node::Leaf(..)), None) => only.clone(),
            _ => Node::Branch(children),
        };
    }

    /// Every chunk, in an order that depends only on the keys.
    pub(super) fn iter(&self) -> impl Iterator<Item = (IVec3, &Arc<Chunk>)> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Node::Empty => {}
                    Node::Leaf(at, chunk) => return Some((*at, chunk)),
                    Node::Branch(children) => pending.extend(children.iter().rev()),
                }
            }
        })
    }

    /// Calls `differs` with each key whose chunks are not the same in the two trees, in the order of [`Node::iter`].
    pub(super) fn diff(&self, other: &Node, level: u32, differs: &mut impl FnMut(IVec3)) {
        match (self, other) {
            (Node::Empty, Node::Empty) => {}
            (Node::Branch(a), Node::Branch(b)) if Arc::ptr_eq(a, b) => {}
            (Node::Leaf(at, _), Node::Empty) | (Node::Empty, Node::Leaf(at, _)) => differs(*at),
            (Node::Leaf(at, a), Node::Leaf(other_at, b)) if at == other_at => {
                if a.digest() != b.digest() {
                    differs(*at);
                }
            }
            _ => (0..8).for_each(|i| self.child(level, i).diff(other.child(level, i), level + 1, differs)),
        }
    }

    /// What this node would hold in one octant if it were a branch.
    fn child(&self, level: u32, index: usize) -> &Node {
        match self {
            Node::Branch(children) => &children[index],
            Node::Leaf(at, _) if octant(*at, level) == index => self,
            _ => &Node::Empty,
        }
    }
}

#[inline]
fn octant(key: IVec3, level: u32) -> usize {
    (key.x >> level & 1 | (key.y >> level & 1) << 1 | (key.z >> level & 1) << 2) as usize
}
