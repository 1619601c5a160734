//! Resolving the `parent` fields of a manifest, and checking the hierarchy that they make.

use std::collections::BTreeMap;

use tickstone_data::{Diagnostic, Value, did_you_mean};

use super::manifest::{MAX_SUGGESTIONS, Manifest};

/// The longest chain of parents in one file.
pub(super) const MAX_DEPTH: usize = 512;

/// For each of the manifest's entries, the index of the entry that its `parent` names. An unknown parent warns.
pub(super) fn resolve_parents(manifest: &mut Manifest) -> Vec<Option<usize>> {
    // A later insertion replaces an earlier one. So an id wins over a name, and the first of equal names wins.
    let mut index_of: BTreeMap<&str, usize> = BTreeMap::new();
    for (index, entry) in manifest.entries.iter().enumerate().rev() {
        index_of.insert(&entry.entity.name, index);
    }
    for (index, entry) in manifest.entries.iter().enumerate() {
        index_of.insert(&entry.entity.id, index);
    }

    let mut parents = vec![None; manifest.entries.len()];
    let mut warnings = Vec::new();
    for (index, entry) in manifest.entries.iter().enumerate() {
        let Some(wanted) = entry.parent.as_deref() else { continue };
        if let Some(&parent) = index_of.get(wanted) {
            parents[index] = Some(parent);
            continue;
        }

        let similar = if warnings.len() < MAX_SUGGESTIONS { did_you_mean(wanted, index_of.keys()) } else { None };
        let help = match similar {
            Some(similar) => format!("did you mean \"{similar}\"?"),
            None => "use an entity's id, or null".to_owned(),
        };
        let warning = Diagnostic::warning(format!("no entity has the id \"{wanted}\"")).help(help);
        warnings.push(manifest.locate(index, "parent", warning));
    }
    manifest.warnings.extend(warnings);
    parents
}

/// How far [`check_hierarchy`] has got with one entity.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    /// It is on the chain that is being followed.
    InProgress,
    /// Its ancestors are sound, and it is this deep. A root has depth 1.
    Done(usize),
}

/// Refuses a cycle of parents, and a chain that is too long.
///
/// `entry_indices` gives, for each of the first items of `parents`, the manifest entry that errors should point at.
/// The remaining items are nodes of the model, which have no entry.
pub(super) fn check_hierarchy(
    manifest: &Manifest,
    parents: &[Option<usize>],
    entry_indices: &[usize],
) -> Result<(), Diagnostic> {
    let mut visits = vec![Visit::Unseen; parents.len()];
    let mut chain = Vec::new();
    for start in 0..parents.len() {
        // Climb to a root, or to an entity whose depth is known. Each is climbed past only once, so this is linear.
        let mut depth = 0;
        let mut next = Some(start);
        while let Some(index) = next {
            match visits[index] {
                Visit::Unseen => {
                    visits[index] = Visit::InProgress;
                    chain.push(index);
                    next = parents[index];
                }
                Visit::InProgress => {
                    // The entities before `index` only lead into the cycle.
                    chain.push(index);
                    let cycle = chain.iter().skip_while(|&&link| link != index);
                    let entries: Vec<usize> = cycle.filter_map(|&link| entry_indices.get(link).copied()).collect();
                    return Err(cycle_error(manifest, &entries));
                }
                Visit::Done(known_depth) => {
                    depth = known_depth;
                    break;
                }
            }
        }

        if depth + chain.len() > MAX_DEPTH {
            let entry = entry_indices.get(start).copied().unwrap_or(0);
            let problem = Diagnostic::error(format!("entities are nested more than {MAX_DEPTH} deep"));
            return Err(manifest.locate(entry, "parent", problem.help("flatten the hierarchy")));
        }
        while let Some(index) = chain.pop() {
            depth += 1;
            visits[index] = Visit::Done(depth);
        }
    }
    Ok(())
}

/// `cycle` holds the indices of manifest entries, each the child of the next.
fn cycle_error(manifest: &Manifest, cycle: &[usize]) -> Diagnostic {
    const MAX_SHOWN: usize = 12;

    // The entries may have been moved into the plan by now, so the ids are read from the document.
    let written = manifest.document.value().get("entities").and_then(Value::as_list).unwrap_or_default();
    let mut chain: Vec<String> = cycle.iter().take(MAX_SHOWN).filter_map(|&index| label(&written[index])).collect();
    if cycle.len() > MAX_SHOWN {
        chain.push("...".to_owned());
    }

    let problem = Diagnostic::error(format!("a cycle of parents: {}", chain.join(" -> ")))
        .help("give one of them another parent, or none");
    manifest.locate(cycle.first().copied().unwrap_or(0), "parent", problem)
}

/// An entity's id in quotes, or its name if the id is empty.
fn label(entity: &Value) -> Option<String> {
    for field in ["id", "name"] {
        if let Some(key) = entity.get(field)
            && key.as_str() != Some("")
        {
            return Some(key.to_string());
        }
    }
    None
}
