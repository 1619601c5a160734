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
    /// A chunk with its whole key. It sits at the first level where no other key shares its path, so the path alone
    /// does not identify it.
    Leaf(IVec3, Arc<Chunk>),
    /// It always has at least two chunks somewhere below it.
    Branch(Arc<[Node; 8]>),
}

impl Node {
    pub(super) fn get(&self, key: IVec3) -> Option<&Arc<Chunk>> {
        let mut node = self;
        let mut level = 0;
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
        // The node is taken, not cloned. An extra reference would make `Arc::make_mut` copy what no snapshot shares.
        let mut children = match std::mem::take(self) {
            Node::Empty => {
                *self = Node::leaf_or_empty(key, change(None));
                return;
            }
            Node::Leaf(at, chunk) if at == key => {
                *self = Node::leaf_or_empty(key, change(Some(chunk)));
                return;
            }
            // Another chunk is in the way. It moves down a level, and again until a bit of the two keys differs.
            Node::Leaf(at, chunk) => {
                let mut children: [Node; 8] = Default::default();
                children[octant(at, level)] = Node::Leaf(at, chunk);
                Arc::new(children)
            }
            Node::Branch(children) => children,
        };
        Arc::make_mut(&mut children)[octant(key, level)].update(key, level + 1, change);

        // A lone leaf moves back up. The tree's shape then depends only on its keys, not on past edits. A lone branch
        // cannot move, because its depth says which bit it tests.
        let mut occupied = children.iter().filter(|child| !matches!(child, Node::Empty));
        *self = match (occupied.next(), occupied.next()) {
            (None, _) => Node::Empty,
            (Some(only @ Node::Leaf(..)), None) => only.clone(),
            _ => Node::Branch(children),
        };
    }

    fn leaf_or_empty(key: IVec3, chunk: Option<Arc<Chunk>>) -> Node {
        match chunk {
            Some(chunk) => Node::Leaf(key, chunk),
            None => Node::Empty,
        }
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
    pub(super) fn diff(&self, other: &Node, level: u32, differs: &mut dyn FnMut(IVec3)) {
        match (self, other) {
            (Node::Empty, Node::Empty) => {}
            // No edit has been below a shared branch. This is what makes a diff as cheap as the changes are few.
            (Node::Branch(a), Node::Branch(b)) if Arc::ptr_eq(a, b) => {}
            (Node::Leaf(at, _), Node::Empty) | (Node::Empty, Node::Leaf(at, _)) => differs(*at),
            (Node::Leaf(at, a), Node::Leaf(other_at, b)) if at == other_at => {
                // Hashes, not pointers: a loaded save has equal chunks at new addresses.
                if a.digest() != b.digest() {
                    differs(*at);
                }
            }
            _ => {
                for index in 0..8 {
                    self.child(level, index).diff(other.child(level, index), level + 1, differs);
                }
            }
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

/// The child that a key belongs to at this level, from that bit of each of its coordinates.
#[inline]
fn octant(key: IVec3, level: u32) -> usize {
    let x = (key.x >> level) & 1;
    let y = (key.y >> level) & 1;
    let z = (key.z >> level) & 1;
    (x | (y << 1) | (z << 2)) as usize
}
