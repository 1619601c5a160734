//! Joining a manifest's entries with the nodes of its model, into one hierarchy.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter::successors;
use std::mem::take;
use std::sync::Arc;

use tickstone_data::{Diagnostic, did_you_mean};
use tickstone_sim::Transform;

use super::Part;
use super::manifest::{Entry, Manifest};

/// The longest chain of parents in one file.
const MAX_DEPTH: usize = 512;
/// Warnings of one kind beyond this many come with no suggestion, which takes a search of every name.
const MOST_SUGGESTIONS: usize = 20;

/// The manifest's entities in its order, then the other nodes. `nodes` is `None` for a level with no `glb`.
pub(super) fn join(manifest: &mut Manifest, nodes: Option<Vec<Part>>) -> Result<Vec<Part>, Diagnostic> {
    let named_parents = named_parents(manifest);
    check_lines(manifest, &named_parents, Some)?;
    let needs_node = nodes.is_some();
    let mut nodes = nodes.unwrap_or_default();
    let node_of = find_nodes(&manifest.entries, &nodes);

    let is_kept = |index: usize| !needs_node || node_of[index].is_some() || manifest.entries[index].placement.is_some();
    let (kept, skipped): (Vec<usize>, Vec<usize>) = (0..node_of.len()).partition(|&index| is_kept(index));
    skipped.into_iter().for_each(|index| warn_of_missing_node(manifest, index, &nodes));

    // Where each entry and each node ends up in the result.
    let (mut place_of_entry, mut place_of_node) = (vec![None; node_of.len()], vec![None; nodes.len()]);
    for (place, &index) in kept.iter().enumerate() {
        place_of_entry[index] = Some(place);
        node_of[index].into_iter().for_each(|node| place_of_node[node] = Some(place));
    }
    let unclaimed: Vec<usize> = (0..nodes.len()).filter(|&node| place_of_node[node].is_none()).collect();
    (kept.len()..).zip(&unclaimed).for_each(|(place, &node)| place_of_node[node] = Some(place));
    nodes.iter_mut().for_each(|node| node.parent = node.parent.and_then(|parent| place_of_node[parent]));

    let mut merged = |index: usize| {
        merge(take(&mut manifest.entries[index].part), node_of[index].map(|node| take(&mut nodes[node])))
    };
    let mut parts: Vec<Part> = kept.iter().map(|&index| merged(index)).collect();
    parts.extend(unclaimed.into_iter().map(|node| take(&mut nodes[node])));
    give_ids(&mut parts, kept.len(), false);

    // A node that the manifest gives a new parent stays where the model put it.
    let mut staying = Vec::new();
    let mut parents: Vec<Option<usize>> = parts.iter().map(|part| part.parent).collect();
    for (place, &index) in kept.iter().enumerate() {
        let placement = manifest.entries[index].placement;
        let Some(parent) = named_parents[index].and_then(|parent| place_of_entry[parent]) else { continue };
        if placement.is_some() || parts[place].node.is_none() {
            parents[place] = Some(parent);
        } else if !line(&parts, place).skip(1).any(|above| above == parent) {
            parents[place] = Some(parent);
            staying.push((place, pose(&parts, place)));
        }
    }
    check_lines(manifest, &parents, |place| kept.get(place).copied())?;
    parts.iter_mut().zip(parents).for_each(|(part, parent)| part.parent = parent);
    for (part, &index) in parts.iter_mut().zip(&kept) {
        part.transform = manifest.entries[index].placement.unwrap_or_default().over(part.transform);
    }
    staying.sort_by_cached_key(|&(place, _)| line(&parts, place).count());
    for (place, stays) in staying {
        parts[place].transform = parts[place].parent.map_or(stays, |parent| pose(&parts, parent).localize(&stays));
    }
    Ok(parts)
}

/// Gives each authored part from `first` on an id that no other has, and with `tops` each top part too.
pub(super) fn give_ids(parts: &mut [Part], first: usize, tops: bool) {
    let (settled, rest) = parts.split_at_mut(first);
    let mut taken: BTreeSet<Arc<str>> = settled.iter().map(|part| part.id.clone()).collect();
    for part in rest.iter_mut().filter(|part| part.is_authored || (tops && part.parent.is_none())) {
        let numbered = format!("{}#{}", part.name, part.node.unwrap_or_default()).into();
        let mut choices = [take(&mut part.id), part.name.clone()].into_iter();
        part.id = choices.find(|id| !id.is_empty() && taken.insert(id.clone())).unwrap_or(numbered);
    }
}

/// For each entry, the entry that its `parent` names: by id, then by name.
fn named_parents(manifest: &mut Manifest) -> Vec<Option<usize>> {
    let entries = &manifest.entries;
    let mut known: BTreeMap<&str, usize> = BTreeMap::new();
    known.extend(entries.iter().enumerate().rev().map(|(index, entry)| (&*entry.part.name, index)));
    known.extend(entries.iter().enumerate().map(|(index, entry)| (&*entry.part.id, index)));
    let mut warnings = Vec::new();
    let find = |(index, entry): (usize, &Entry)| {
        let wanted = entry.parent.as_deref()?;
        known.get(wanted).copied().or_else(|| {
            let near = did_you_mean(wanted, known.keys().take_while(|_| warnings.len() < MOST_SUGGESTIONS));
            let help =
                near.map_or("use an entity's id, or null".to_owned(), |near| format!("did you mean \"{near}\"?"));
            let warning = Diagnostic::warning(format!("no entity has the id \"{wanted}\"")).help(help);
            warnings.push(manifest.locate(index, "parent", warning));
            None
        })
    };
    let parents = entries.iter().enumerate().map(find).collect();
    manifest.warnings.extend(warnings);
    parents
}

/// For each entry, its node: by id, then by name. No node serves two entries.
fn find_nodes(entries: &[Entry], nodes: &[Part]) -> Vec<Option<usize>> {
    type Key = for<'a> fn(&'a Part) -> (&'a str, &'a str);
    // Blender copies an object's id along with it, so among equal ids the name decides.
    let keys: [Key; 3] = [|part| (&part.id, &part.name), |part| (&part.id, ""), |part| (&part.name, "")];
    let (mut node_of, mut is_claimed) = (vec![None; entries.len()], vec![false; nodes.len()]);
    for key in keys {
        let mut free: BTreeMap<_, VecDeque<usize>> = BTreeMap::new();
        for (index, node) in
            nodes.iter().enumerate().filter(|(index, node)| !is_claimed[*index] && !key(node).0.is_empty())
        {
            free.entry(key(node)).or_default().push_back(index);
        }
        for (entry, found) in entries.iter().zip(&mut node_of).filter(|(_, found)| found.is_none()) {
            *found = free.get_mut(&key(&entry.part)).and_then(VecDeque::pop_front);
            found.iter().for_each(|&node| is_claimed[node] = true);
        }
    }
    node_of
}

fn warn_of_missing_node(manifest: &mut Manifest, index: usize, nodes: &[Part]) {
    let name = &manifest.entries[index].part.name;
    let names = nodes.iter().map(|node| &node.name).take_while(|_| manifest.warnings.len() < MOST_SUGGESTIONS);
    let help = match did_you_mean(name, names).filter(|near| *near != name) {
        Some(near) => format!("did you mean \"{near}\"?"),
        None => "export the level again, or give the entity a \"transform\"".to_owned(),
    };
    let problem = format!("the `glb` has no node with the id or the name of \"{name}\", so the entity is left out");
    manifest.warnings.push(manifest.locate(index, "id", Diagnostic::warning(problem).help(help)));
}

fn merge(entry: Part, node: Option<Part>) -> Part {
    let Some(node) = node else { return entry };
    Part {
        id: entry.id,
        name: entry.name,
        is_authored: true,
        is_hidden: entry.is_hidden || node.is_hidden,
        light: entry.light.or(node.light),
        camera: entry.camera.or(node.camera),
        animation: entry.animation.or(node.animation),
        rows: node.rows.then(entry.rows),
        ..node
    }
}

/// A part, its parent, and so on.
fn line(parts: &[Part], place: usize) -> impl Iterator<Item = usize> {
    successors(Some(place), |&place| parts[place].parent).take(MAX_DEPTH + 1)
}

fn pose(parts: &[Part], place: usize) -> Transform {
    line(parts, place).fold(Transform::IDENTITY, |inner, place| parts[place].transform.then(&inner))
}

/// Refuses a cycle, and a chain that is too long. `entry_of` tells which of the manifest's entities an index means.
fn check_lines(
    manifest: &Manifest,
    parents: &[Option<usize>],
    entry_of: impl Fn(usize) -> Option<usize>,
) -> Result<(), Diagnostic> {
    const UNSEEN: usize = 0;
    const IN_LINE: usize = usize::MAX;
    let mut depths = vec![UNSEEN; parents.len()];
    let mut line = Vec::new();
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| depths[index] == UNSEEN) {
            depths[index] = IN_LINE;
            line.push(index);
            next = parents[index];
        }
        let above = next.map_or(0, |index| depths[index]);
        if above == IN_LINE {
            let cycle = line.iter().skip_while(|&&index| Some(index) != next).chain(&next);
            let cycle: Vec<usize> = cycle.filter_map(|&index| entry_of(index)).collect();
            return Err(cycle_error(manifest, &cycle));
        }
        if above + line.len() > MAX_DEPTH {
            let problem = Diagnostic::error(format!("entities are nested more than {MAX_DEPTH} deep"));
            return Err(manifest.locate(entry_of(start).unwrap_or(0), "parent", problem.help("flatten the hierarchy")));
        }
        (above + 1..).zip(line.drain(..).rev()).for_each(|(depth, index)| depths[index] = depth);
    }
    Ok(())
}

fn cycle_error(manifest: &Manifest, cycle: &[usize]) -> Diagnostic {
    const MOST_SHOWN: usize = 12;
    let entities = manifest.document.value().get("entities").and_then(|all| all.as_list()).unwrap_or_default();
    let key = |index: usize| ["id", "name"].into_iter().filter_map(move |field| entities[index].get(field));
    let label = |&index: &usize| key(index).find(|key| key.as_str() != Some("")).map(ToString::to_string);
    let mut chain: Vec<String> = cycle.iter().take(MOST_SHOWN).filter_map(label).collect();
    chain.extend((cycle.len() > MOST_SHOWN).then(|| "...".to_owned()));
    let problem = Diagnostic::error(format!("a cycle of parents: {}", chain.join(" -> ")));
    manifest.locate(
        cycle.first().copied().unwrap_or(0),
        "parent",
        problem.help("give one of them another parent, or none"),
    )
}
