//! Gives each control that needs one a name of its own.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::control::Control;
use super::index::TreeIndex;

/// Names an unnamed button after its text, and numbers a name that is taken. The message stays as it was.
///
/// It must meet controls in the order in which a file lists them: of two with one name, the first keeps it.
#[derive(Default)]
pub(super) struct Namer<'a> {
    given: BTreeSet<String>,
    /// Set if only one branch of a tree is being named.
    branch: Option<Branch<'a>>,
    /// Whether a name was given that a control after the branch has, so that the whole tree must be named again.
    pub clashes_with_later: bool,
    /// The number of controls that were looked at.
    pub visited: usize,
}

struct Branch<'a> {
    tree: &'a TreeIndex,
    path: &'a [usize],
    keys: Vec<u64>,
    /// Counted when it is first needed.
    names_before: Option<usize>,
}

impl<'a> Namer<'a> {
    /// For the controls that will take the place of whatever is at `path` in a tree.
    pub fn for_branch(tree: &'a TreeIndex, path: &'a [usize]) -> Self {
        Self { branch: Some(Branch { tree, path, keys: tree.keys_of(path), names_before: None }), ..Self::default() }
    }

    /// Whether an earlier control has this name.
    pub fn is_taken(&self, name: &str) -> bool {
        self.given.contains(name) || self.order_in_tree(name) == Some(Ordering::Less)
    }

    /// Names one control, and not its children.
    pub fn name(&mut self, control: &mut Control) {
        if let Some((name, message)) = self.new_name_and_message(control) {
            control.name = name;
            control.message = message;
        }
    }

    /// Names all inside `parent`. Branches that need no change stay shared with snapshots.
    pub fn name_children(&mut self, parent: &mut Control) {
        for child in &mut parent.children {
            if let Some(renamed) = self.renamed(child) {
                *child = Arc::new(renamed);
            }
        }
    }

    /// A copy of `control`, if it or anything inside it needs another name.
    fn renamed(&mut self, control: &Control) -> Option<Control> {
        let mut copy = None;
        if let Some((name, message)) = self.new_name_and_message(control) {
            copy = Some(Control { name, message, ..control.clone() });
        }
        for (index, child) in control.children.iter().enumerate() {
            if let Some(renamed) = self.renamed(child) {
                copy.get_or_insert_with(|| control.clone()).children[index] = Arc::new(renamed);
            }
        }
        copy
    }

    /// Takes a name for `control`. Returns nothing if it can stay as it is.
    fn new_name_and_message(&mut self, control: &Control) -> Option<(String, Option<String>)> {
        self.visited += 1;
        let mut name = control.name.clone();
        if name.is_empty() {
            if !control.needs_name() {
                return None;
            }
            name = if control.text.is_empty() { format!("{:?}", control.kind) } else { control.text.clone() };
        }

        // The message defaults to the name, so it must be written down before the name changes.
        let mut message = control.message.clone();
        while self.is_taken(&name) {
            message.get_or_insert_with(|| name.clone());
            name = format!("{name}#{}", self.earlier_names());
        }

        self.clashes_with_later |= self.order_in_tree(&name) == Some(Ordering::Greater);
        self.given.insert(name.clone());
        if name == control.name { None } else { Some((name, message)) }
    }

    fn order_in_tree(&self, name: &str) -> Option<Ordering> {
        let branch = self.branch.as_ref()?;
        branch.tree.order_of(name, &branch.keys)
    }

    fn earlier_names(&mut self) -> usize {
        let Some(Branch { tree, path, names_before, .. }) = &mut self.branch else { return self.given.len() };
        *names_before.get_or_insert_with(|| tree.names_before(path, &mut self.visited)) + self.given.len()
    }
}
