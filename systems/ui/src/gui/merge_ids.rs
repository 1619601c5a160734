//! Decides which controls are the same one in several versions of a GUI.
//!
//! A control with a name is known by it, wherever it lies. One with none is looked for among its parent's children.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tickstone_sim::StateHasher;

use super::control::Control;

/// Stands for one control in every version.
pub(super) type Id = usize;

pub(super) const ROOT: Id = 0;

/// One version of a GUI.
pub(super) type Tree<'a> = BTreeMap<Id, Node<'a>>;

pub(super) struct Node<'a> {
    pub control: &'a Control,
    pub parent: Id,
    /// Its place among its siblings.
    pub index: usize,
    pub children: Vec<Id>,
}

/// What two unnamed controls must have in common to count as one, surest first. `None` matches nothing.
const LIKENESSES: [fn(&Control) -> Option<u64>; 3] = [
    |control| Some(StateHasher::digest(&first_name_inside(control)?)),
    |control| Some(StateHasher::digest(&control.without_children())),
    |control| Some(control.kind as u64),
];

/// Hands out ids.
#[derive(Default)]
pub(super) struct Ids<'a> {
    by_name: BTreeMap<&'a str, Id>,
    last: Id,
}

impl<'a> Ids<'a> {
    /// Lists the controls of `root`. An unnamed one gets the id of its like in `base`, if it has one.
    pub fn tree(&mut self, root: &'a Control, base: &Tree) -> Tree<'a> {
        let mut tree = Tree::new();
        let mut names_seen = BTreeSet::new();
        let mut waiting = vec![(ROOT, Node { control: root, parent: ROOT, index: 0, children: Vec::new() })];
        while let Some((id, mut node)) = waiting.pop() {
            let control = node.control;
            let likes = match_unnamed_children(control, id, base);
            for (index, child) in control.children.iter().enumerate() {
                // Rust can give two controls one name, and an id must not be in a tree twice.
                let is_named = !child.name.is_empty() && names_seen.insert(child.name.as_str());
                let known = if is_named { self.by_name.get(child.name.as_str()).copied() } else { likes[index] };
                let child_id = known.unwrap_or_else(|| {
                    self.last += 1;
                    self.last
                });
                if is_named {
                    self.by_name.insert(&child.name, child_id);
                }
                node.children.push(child_id);
                waiting.push((child_id, Node { control: child, parent: id, index, children: Vec::new() }));
            }
            tree.insert(id, node);
        }
        tree
    }
}

/// For each child of `parent`, the unnamed child of its version in `base` that it stands for.
fn match_unnamed_children(parent: &Control, id: Id, base: &Tree) -> Vec<Option<Id>> {
    let mut likes = vec![None; parent.children.len()];
    let Some(base_parent) = base.get(&id) else { return likes };
    let mut unmatched = base_parent.children.clone();
    unmatched.retain(|child| base[child].control.name.is_empty());

    for likeness in LIKENESSES {
        let mut candidates = BTreeMap::<u64, VecDeque<Id>>::new();
        for child in &unmatched {
            if let Some(key) = likeness(base[child].control) {
                candidates.entry(key).or_default().push_back(*child);
            }
        }
        if candidates.is_empty() {
            continue;
        }
        for (child, like) in parent.children.iter().zip(&mut likes) {
            if child.name.is_empty() && like.is_none() {
                *like = likeness(child).and_then(|key| candidates.get_mut(&key)?.pop_front());
            }
        }
        let matched: BTreeSet<Id> = likes.iter().flatten().copied().collect();
        unmatched.retain(|child| !matched.contains(child));
    }
    likes
}

fn first_name_inside(control: &Control) -> Option<&str> {
    if !control.name.is_empty() {
        return Some(&control.name);
    }
    control.children.iter().find_map(|child| first_name_inside(child))
}
