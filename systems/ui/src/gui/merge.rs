//! Carries what a game has changed in a GUI over to a new version of its file: a three-way merge.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickstone_data::{Value, ValueError};

use super::check::check_tree;
use super::control::{Control, ControlKind};
use super::merge_ids::{Id, Ids, ROOT, Tree};
use super::names::Namer;

/// Returns `new`, with the changes that made `edited` out of `base`. All three are roots.
///
/// Where both changed one field, the game's value wins. What either removed is gone, with all that is inside it.
/// It fails if the result would pass a GUI's limits.
pub(crate) fn merge(base: &Control, edited: &Control, new: &Control) -> Result<Control, ValueError> {
    if base == new {
        return Ok(edited.clone());
    }
    let mut ids = Ids::default();
    let base = ids.tree(base, &Tree::new());
    let edited = ids.tree(edited, &base);
    let new = ids.tree(new, &base);
    let placed_by_game = find_placed_by_game(&base, &edited, &new);

    let mut root = Merge { base, edited, new, placed_by_game }.build(ROOT);
    Namer::default().name_children(&mut root);
    check_tree(&root, "controls")?;
    Ok(root)
}

/// The controls that the game has added or moved. The new file says where all others lie.
fn find_placed_by_game(base: &Tree, edited: &Tree, new: &Tree) -> BTreeSet<Id> {
    let mut placed = BTreeSet::new();
    for (&parent, node) in edited {
        // A child is in its old place if it still comes after the last one that was.
        let mut next_index = 0;
        for child in &node.children {
            match base.get(child) {
                Some(old) if old.parent == parent && old.index >= next_index => next_index = old.index + 1,
                None if new.contains_key(child) => {}
                _ => _ = placed.insert(*child),
            }
        }
    }
    placed
}

struct Merge<'a> {
    base: Tree<'a>,
    edited: Tree<'a>,
    new: Tree<'a>,
    placed_by_game: BTreeSet<Id>,
}

impl Merge<'_> {
    /// Each control is the child of one parent only, so this visits none twice.
    fn build(&self, id: Id) -> Control {
        let mut control = self.fields(id);
        for child in self.children(id) {
            control.children.push(Arc::new(self.build(child)));
        }
        control
    }

    fn fields(&self, id: Id) -> Control {
        let fields_in = |tree: &Tree| tree.get(&id).map(|node| node.control.without_children());
        match (fields_in(&self.edited), fields_in(&self.new)) {
            // If both have added this name, all that the game gave its control counts as a change.
            (Some(edited), Some(new)) => merge_fields(&fields_in(&self.base).unwrap_or_default(), edited, new),
            (edited, new) => edited.or(new).unwrap_or_default(),
        }
    }

    fn children(&self, parent: Id) -> Vec<Id> {
        let mut from_file = children_in(&self.new, parent).to_vec();
        from_file.retain(|child| {
            let was_removed = self.base.contains_key(child) && !self.edited.contains_key(child);
            !was_removed && !self.placed_by_game.contains(child)
        });

        // Each of the game's goes just before the control of the file that it came before, or else last.
        let is_from_file: BTreeSet<Id> = from_file.iter().copied().collect();
        let mut before = BTreeMap::new();
        let mut run = Vec::new();
        for &child in children_in(&self.edited, parent) {
            if self.placed_by_game.contains(&child) {
                run.push(child);
            } else if is_from_file.contains(&child) {
                before.insert(child, std::mem::take(&mut run));
            }
        }

        let mut children = Vec::new();
        for child in from_file {
            children.extend(before.remove(&child).unwrap_or_default());
            children.push(child);
        }
        children.extend(run);
        children
    }
}

fn children_in<'t>(tree: &'t Tree, parent: Id) -> &'t [Id] {
    tree.get(&parent).map_or(&[], |node| &node.children)
}

fn merge_fields(base: &Control, edited: Control, new: Control) -> Control {
    if edited == *base {
        return new;
    }
    if new == *base {
        return edited;
    }
    // The game's values may not suit the control that the file has now, as a list of options suits no slider.
    with_changed_fields(base, &edited, &new).unwrap_or(new)
}

fn with_changed_fields(base: &Control, edited: &Control, new: &Control) -> Result<Control, ValueError> {
    let base_fields = Value::of_every_field(base)?;
    let edited_fields = Value::of_every_field(edited)?;
    let mut fields = Value::of_every_field(new)?;
    if let (Value::Map(fields), Value::Map(edited_fields)) = (&mut fields, edited_fields) {
        for (name, value) in edited_fields {
            if base_fields.get(&name) != Some(&value) {
                fields.insert(name, value);
            }
        }
    }

    let mut merged: Control = fields.to()?;
    merged.check()?;
    if merged.kind == ControlKind::Slider && (merged.min, merged.max) != (edited.min, edited.max) {
        merged.value = merged.snapped(merged.value);
    }
    Ok(merged)
}
