//! Joining a manifest's entries and the nodes of its model into one hierarchy.
//!
//! Three kinds of index meet here. An `entry` is an index into the manifest's entities, a `node` into the model's
//! planned nodes, and a `slot` into the joined list.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter::successors;
use std::mem::take;
use std::sync::Arc;

use tickstone_data::{Diagnostic, did_you_mean};
use tickstone_sim::Transform;

use super::entity::PlannedEntity;
use super::manifest::{MAX_SUGGESTIONS, Manifest, ManifestEntry};
use super::parents::{MAX_DEPTH, check_hierarchy, resolve_parents};

/// Returns the manifest's entities in its order, then the nodes that none of them took.
/// `nodes` is `None` for a level with no `glb`.
pub(super) fn join_with_nodes(
    manifest: &mut Manifest,
    nodes: Option<Vec<PlannedEntity>>,
) -> Result<Vec<PlannedEntity>, Diagnostic> {
    let entry_count = manifest.entries.len();
    let parent_of_entry = resolve_parents(manifest);
    let every_entry: Vec<usize> = (0..entry_count).collect();
    check_hierarchy(manifest, &parent_of_entry, &every_entry)?;

    let has_glb = nodes.is_some();
    let nodes = nodes.unwrap_or_default();
    let node_of_entry = match_nodes(&manifest.entries, &nodes);

    // In a level with a `glb`, an entry with neither a node nor a transform has nowhere to stand.
    let mut entry_of_slot = Vec::with_capacity(entry_count);
    for (entry, node) in node_of_entry.iter().enumerate() {
        if !has_glb || node.is_some() || manifest.entries[entry].transform.is_some() {
            entry_of_slot.push(entry);
        } else {
            warn_of_missing_node(manifest, entry, &nodes);
        }
    }

    let mut entities = merge_lists(manifest, &entry_of_slot, &node_of_entry, nodes);
    assign_ids(&mut entities, entry_of_slot.len(), |entity| entity.is_authored);
    apply_manifest_hierarchy(manifest, &entry_of_slot, &parent_of_entry, &mut entities)?;
    Ok(entities)
}

/// Gives an id that no other entity has to each entity, from index `first` on, that `needs_id` accepts.
/// It keeps its own id if that is free, or else takes its name, or else its name and the number of its node.
pub(super) fn assign_ids(entities: &mut [PlannedEntity], first: usize, needs_id: fn(&PlannedEntity) -> bool) {
    let (settled, rest) = entities.split_at_mut(first);
    let mut taken: BTreeSet<Arc<str>> = settled.iter().map(|entity| entity.id.clone()).collect();

    for entity in rest {
        if !needs_id(entity) {
            continue;
        }
        if !entity.id.is_empty() && taken.insert(entity.id.clone()) {
            continue;
        }
        entity.id = if !entity.name.is_empty() && taken.insert(entity.name.clone()) {
            entity.name.clone()
        } else {
            format!("{}#{}", entity.name, entity.node.unwrap_or_default()).into()
        };
    }
}

/// What an entry and a node must have in common to be matched.
#[derive(Clone, Copy)]
enum MatchBy {
    IdAndName,
    Id,
    Name,
}

impl MatchBy {
    /// `None` if the entity lacks what is to be compared.
    fn key(self, entity: &PlannedEntity) -> Option<(&str, &str)> {
        let key: (&str, &str) = match self {
            Self::IdAndName => (&entity.id, &entity.name),
            Self::Id => (&entity.id, ""),
            Self::Name => (&entity.name, ""),
        };
        if key.0.is_empty() { None } else { Some(key) }
    }
}

/// For each entry, the node with its id, or else one with its name. No node is given to two entries.
fn match_nodes(entries: &[ManifestEntry], nodes: &[PlannedEntity]) -> Vec<Option<usize>> {
    let mut node_of_entry = vec![None; entries.len()];
    let mut is_taken = vec![false; nodes.len()];

    // Blender copies an object's id along with the object, so among equal ids the name decides.
    for match_by in [MatchBy::IdAndName, MatchBy::Id, MatchBy::Name] {
        let mut free_nodes: BTreeMap<(&str, &str), VecDeque<usize>> = BTreeMap::new();
        for (index, node) in nodes.iter().enumerate() {
            if !is_taken[index]
                && let Some(key) = match_by.key(node)
            {
                free_nodes.entry(key).or_default().push_back(index);
            }
        }

        for (index, entry) in entries.iter().enumerate() {
            if node_of_entry[index].is_none()
                && let Some(key) = match_by.key(&entry.entity)
                && let Some(node) = free_nodes.get_mut(&key).and_then(VecDeque::pop_front)
            {
                node_of_entry[index] = Some(node);
                is_taken[node] = true;
            }
        }
    }
    node_of_entry
}

fn warn_of_missing_node(manifest: &mut Manifest, entry: usize, nodes: &[PlannedEntity]) {
    let name = &manifest.entries[entry].entity.name;
    let similar = if manifest.warnings.len() < MAX_SUGGESTIONS {
        did_you_mean(name, nodes.iter().map(|node| &node.name))
    } else {
        None
    };
    let help = match similar {
        // A node of the very same name has been taken by another entry, so suggesting it would not help.
        Some(similar) if similar != name => format!("did you mean \"{similar}\"?"),
        _ => "export the level again, or give the entity a \"transform\"".to_owned(),
    };

    let problem = format!("the `glb` has no node with the id or the name of \"{name}\", so the entity is left out");
    let warning = manifest.locate(entry, "id", Diagnostic::warning(problem).help(help));
    manifest.warnings.push(warning);
}

/// Moves the kept entries, each merged with its node, and then the other nodes into one list.
/// The parents and transforms in the result are still those of the model.
fn merge_lists(
    manifest: &mut Manifest,
    entry_of_slot: &[usize],
    node_of_entry: &[Option<usize>],
    mut nodes: Vec<PlannedEntity>,
) -> Vec<PlannedEntity> {
    let mut entities = Vec::with_capacity(entry_of_slot.len());
    let mut slot_of_node = vec![None; nodes.len()];

    for &entry in entry_of_slot {
        let mut entity = take(&mut manifest.entries[entry].entity);
        if let Some(node) = node_of_entry[entry] {
            slot_of_node[node] = Some(entities.len());
            entity = merge_with_node(entity, take(&mut nodes[node]));
        }
        entities.push(entity);
    }
    for (node, entity) in nodes.into_iter().enumerate() {
        if slot_of_node[node].is_none() {
            slot_of_node[node] = Some(entities.len());
            entities.push(entity);
        }
    }

    // Only nodes have parents so far, and those are still indices of nodes.
    for entity in &mut entities {
        entity.parent = entity.parent.and_then(|node| slot_of_node[node]);
    }
    entities
}

fn merge_with_node(entry: PlannedEntity, node: PlannedEntity) -> PlannedEntity {
    PlannedEntity {
        id: entry.id,
        name: entry.name,
        is_authored: true,
        is_hidden: entry.is_hidden || node.is_hidden,
        light: entry.light.or(node.light),
        camera: entry.camera.or(node.camera),
        animation: entry.animation.or(node.animation),
        rows: node.rows.followed_by(entry.rows),
        ..node
    }
}

/// Puts the parents and transforms that the manifest gives over those of the model.
fn apply_manifest_hierarchy(
    manifest: &Manifest,
    entry_of_slot: &[usize],
    parent_of_entry: &[Option<usize>],
    entities: &mut [PlannedEntity],
) -> Result<(), Diagnostic> {
    let mut slot_of_entry = vec![None; manifest.entries.len()];
    for (slot, &entry) in entry_of_slot.iter().enumerate() {
        slot_of_entry[entry] = Some(slot);
    }

    // The new parents are kept apart for now, because this loop needs the model's own hierarchy.
    let mut parents: Vec<Option<usize>> = entities.iter().map(|entity| entity.parent).collect();
    let mut poses_to_keep = Vec::new();
    for (slot, &entry) in entry_of_slot.iter().enumerate() {
        let Some(parent) = parent_of_entry[entry].and_then(|parent| slot_of_entry[parent]) else { continue };
        if manifest.entries[entry].transform.is_some() || entities[slot].node.is_none() {
            parents[slot] = Some(parent);
        } else if !self_and_ancestors(entities, slot).skip(1).any(|ancestor| ancestor == parent) {
            // A node that gets a new parent, but no transform, stays where the model put it in the world.
            // One that is already somewhere below that parent is left alone.
            parents[slot] = Some(parent);
            poses_to_keep.push((slot, world_transform(entities, slot)));
        }
    }

    // The model and the manifest are each free of cycles, but together they may not be.
    check_hierarchy(manifest, &parents, entry_of_slot)?;
    for (entity, parent) in entities.iter_mut().zip(parents) {
        entity.parent = parent;
    }
    for (entity, &entry) in entities.iter_mut().zip(entry_of_slot) {
        if let Some(written) = manifest.entries[entry].transform {
            entity.transform = written.applied_to(entity.transform);
        }
    }

    // The shallowest go first, so that each parent is in its final place before its children are made local to it.
    poses_to_keep.sort_by_cached_key(|&(slot, _)| self_and_ancestors(entities, slot).count());
    for (slot, pose) in poses_to_keep {
        entities[slot].transform = match entities[slot].parent {
            Some(parent) => world_transform(entities, parent).localize(&pose),
            None => pose,
        };
    }
    Ok(())
}

/// The slots of an entity, its parent, and so on. The limit ends the walk in a model whose depth is not yet checked.
fn self_and_ancestors(entities: &[PlannedEntity], slot: usize) -> impl Iterator<Item = usize> {
    successors(Some(slot), |&slot| entities[slot].parent).take(MAX_DEPTH + 1)
}

fn world_transform(entities: &[PlannedEntity], slot: usize) -> Transform {
    let mut transform = Transform::IDENTITY;
    for slot in self_and_ancestors(entities, slot) {
        transform = entities[slot].transform.then(&transform);
    }
    transform
}
