//! A mirror of a GUI's tree, which finds a control by its name and remembers the hash of each branch.
//!
//! A game may change the tree in any way, and a rollback may swap it for an older one. The mirror notices by a `Weak`
//! to each control: while one exists, a control cannot be changed without moving to another address.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use indexmap::IndexMap;
use tickstone_sim::StateHasher;

use super::control::Control;

/// Where a GUI keeps its index, which all its copies share. It is no part of the state.
#[derive(Clone, Default)]
pub(crate) struct IndexCache(Arc<Mutex<TreeIndex>>);

impl IndexCache {
    /// The index, brought up to date with `root`.
    pub(super) fn of(&self, root: &Arc<Control>) -> MutexGuard<'_, TreeIndex> {
        let mut index = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if index.controls == 0 || !index.root.catch_up(root) {
            *index = TreeIndex { is_well_named: root.name.is_empty(), ..TreeIndex::default() };
            index.root = index.mirror(root, &mut Vec::new());
        }
        index
    }
}

impl PartialEq for IndexCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for IndexCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// A *path* holds each control's index among its siblings, from the root down. *Keys* are alike, but removing a
/// sibling does not change them. Both sort in the order in which a file lists the controls.
#[derive(Default)]
pub(super) struct TreeIndex {
    root: Node,
    keys_by_name: IndexMap<Arc<str>, Box<[u64]>>,
    /// The number of controls, with the root.
    pub controls: usize,
    /// How many of them scroll.
    pub scrolling: usize,
    /// Whether no name repeats, and every control that needs one has one. Only a tree that a game wrote directly can
    /// fail this, and it is then searched control by control.
    pub is_well_named: bool,
}

#[derive(Default)]
struct Node {
    control: Weak<Control>,
    /// Greater than that of each sibling before it.
    key: u64,
    name: Arc<str>,
    lacks_name: bool,
    scrolls: bool,
    /// The hash of the control with all inside it, once that has been asked for.
    digest: Option<u64>,
    children: VecDeque<Node>,
}

impl TreeIndex {
    /// The path to the first control of this name. `root` is what the index was made of.
    pub fn path_to(&self, root: &Control, name: &str) -> Option<Vec<usize>> {
        if !self.is_well_named || name.is_empty() {
            return root.path_to(name);
        }
        let mut node = &self.root;
        let mut path = Vec::new();
        for key in self.keys_by_name.get(name)? {
            let index = node.children.binary_search_by_key(key, |child| child.key).ok()?;
            node = &node.children[index];
            path.push(index);
        }
        Some(path)
    }

    /// The keys for `path`, whose last step may be to a child that is about to be appended.
    pub fn keys_of(&self, path: &[usize]) -> Vec<u64> {
        let mut node = &self.root;
        let mut keys = Vec::new();
        for &index in path {
            if let Some(child) = node.children.get(index) {
                keys.push(child.key);
                node = child;
            } else {
                keys.push(node.children.back().map_or(0, |last| last.key + 1));
            }
        }
        keys
    }

    /// Whether the control of this name comes before or after the branch at `keys`. Inside it counts as equal.
    pub fn order_of(&self, name: &str, keys: &[u64]) -> Option<Ordering> {
        let own_keys = self.keys_by_name.get(name)?;
        Some(if own_keys.starts_with(keys) { Ordering::Equal } else { (**own_keys).cmp(keys) })
    }

    /// The number of names before the branch at `path`. `visited` gains the controls that had to be counted.
    pub fn names_before(&self, path: &[usize], visited: &mut usize) -> usize {
        // Controls are mostly added near the end, so it is the others that are counted.
        let mut others = 0;
        let mut node = &self.root;
        for (depth, &index) in path.iter().enumerate() {
            let is_last_step = depth + 1 == path.len();
            for sibling in node.children.range(if is_last_step { index } else { index + 1 }..) {
                sibling.walk(&mut |node| {
                    others += usize::from(!node.name.is_empty());
                    *visited += 1;
                });
            }
            if !is_last_step {
                node = &node.children[index];
            }
        }
        self.keys_by_name.len() - others
    }

    /// Follows a change to the fields of the control at `path`. `root` is the tree as it now is.
    pub fn note_edit(&mut self, root: &Arc<Control>, path: &[usize]) {
        let (node, control) = self.root.renew_along(root, path);
        if !node.has_role_of(control) {
            // It is made again when it is next needed.
            self.controls = 0;
        }
    }

    /// Follows the addition of child number `index` to the control at `parent`. `key` is from [`Self::keys_of`].
    pub fn note_insertion(&mut self, root: &Arc<Control>, parent: &[usize], index: usize, key: u64) {
        let mut keys = self.keys_of(parent);
        keys.push(key);
        let (_, control) = self.root.renew_along(root, parent);
        let child = self.mirror(&control.children[index], &mut keys);
        self.root.renew_along(root, parent).0.children.insert(index, child);
    }

    /// Follows the removal of child number `index` from the control at `parent`.
    pub fn note_removal(&mut self, root: &Arc<Control>, parent: &[usize], index: usize) {
        let Some(removed) = self.root.renew_along(root, parent).0.children.remove(index) else { return };
        removed.walk(&mut |node| {
            self.keys_by_name.swap_remove(&node.name);
            self.controls -= 1;
            self.scrolling -= usize::from(node.scrolls);
        });
    }

    /// A hash of the whole tree. Only the branches that have changed since the last call are read again.
    pub fn digest(&mut self, root: &Control) -> u64 {
        self.root.digest(root)
    }

    /// Makes the node for a control at `keys`, and enters it and all inside it.
    fn mirror(&mut self, control: &Arc<Control>, keys: &mut Vec<u64>) -> Node {
        let mut node = Node {
            control: Arc::downgrade(control),
            key: keys.last().copied().unwrap_or(0),
            name: control.name.as_str().into(),
            lacks_name: lacks_name(control),
            scrolls: control.scrolls(),
            digest: None,
            children: VecDeque::with_capacity(control.children.len()),
        };
        self.controls += 1;
        self.scrolling += usize::from(node.scrolls);

        let is_root = keys.is_empty();
        self.is_well_named &= if node.name.is_empty() {
            is_root || !node.lacks_name
        } else {
            self.keys_by_name.insert(node.name.clone(), keys.as_slice().into()).is_none()
        };

        for (key, child) in (0..).zip(&control.children) {
            keys.push(key);
            node.children.push_back(self.mirror(child, keys));
            keys.pop();
        }
        node
    }
}

impl Node {
    /// Whether the index would count and file `control` as it did this node's.
    fn has_role_of(&self, control: &Control) -> bool {
        *self.name == control.name && self.lacks_name == lacks_name(control) && self.scrolls == control.scrolls()
    }

    /// Becomes the mirror of `control`, if that has the same shape and names. Otherwise it is left unusable.
    fn catch_up(&mut self, control: &Arc<Control>) -> bool {
        if self.control.as_ptr() == Arc::as_ptr(control) {
            return true;
        }
        if !self.has_role_of(control) || self.children.len() != control.children.len() {
            return false;
        }
        self.control = Arc::downgrade(control);
        self.digest = None;
        self.children.iter_mut().zip(&control.children).all(|(node, child)| node.catch_up(child))
    }

    /// Takes note that each control along `path` has changed. Returns the last, and its node.
    fn renew_along<'a>(&mut self, control: &'a Arc<Control>, path: &[usize]) -> (&mut Self, &'a Control) {
        self.control = Arc::downgrade(control);
        self.digest = None;
        match path.split_first() {
            Some((&index, rest)) => self.children[index].renew_along(&control.children[index], rest),
            None => (self, &**control),
        }
    }

    fn digest(&mut self, control: &Control) -> u64 {
        if let Some(digest) = self.digest {
            return digest;
        }
        let mut children = Vec::with_capacity(self.children.len());
        for (node, child) in self.children.iter_mut().zip(&control.children) {
            children.push(node.digest(child));
        }
        let digest = StateHasher::digest_of(|hasher| {
            hasher.value(&control.without_children());
            for child in children {
                hasher.u64(child);
            }
        });
        self.digest = Some(digest);
        digest
    }

    fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        for child in &self.children {
            child.walk(visit);
        }
    }
}

fn lacks_name(control: &Control) -> bool {
    control.name.is_empty() && control.needs_name()
}
