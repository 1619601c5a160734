//! How much a level may ask for. A level within all of these limits loads in less than 4 GB.

use std::sync::Arc;

use tickstone_data::{Diagnostic, Document, Value};

use super::entity::PlannedEntity;

const MAX_MANIFEST_BYTES: usize = 64 << 20;
/// JSON values in one manifest, and in the rows of one load. They decide memory use more than the text's length.
const MAX_VALUES: usize = 3_000_000;
/// Objects and lists in one manifest.
const MAX_CONTAINERS: usize = 1_000_000;
/// Entities in one load, which is a level or an assembly with all the assemblies in it.
const MAX_ENTITIES: usize = 200_000;
/// Rows in one load.
const MAX_ROWS: usize = 600_000;
/// Entities in the game after a load, including the nodes of MODEL files.
const MAX_GAME_ENTITIES: usize = 1_000_000;
/// A string counts as one more value for each this many bytes, because each instance may copy it.
const BYTES_PER_VALUE: usize = 64;

/// Parses JSON, unless it is too large.
pub(super) fn parse_within_limits(file: &str, text: &[u8]) -> Result<Document, Diagnostic> {
    if let Some(problem) = exceeded_text_limit(text) {
        let help = "move geometry into a `.glb`, or split the level into scenes";
        return Err(Diagnostic::error(problem).in_file(file).help(help));
    }
    Document::parse(file, text)
}

/// Estimates the size of JSON from its punctuation, which is quick and, unlike parsing, takes no memory.
fn exceeded_text_limit(text: &[u8]) -> Option<String> {
    if text.len() > MAX_MANIFEST_BYTES {
        return Some(format!("the manifest is larger than {} MiB", MAX_MANIFEST_BYTES >> 20));
    }
    // A file this short cannot exceed either of the other limits.
    if text.len() <= MAX_CONTAINERS {
        return None;
    }
    if count_bytes(text, b",") > MAX_VALUES {
        return Some(format!("the manifest has more than {MAX_VALUES} values"));
    }
    if count_bytes(text, b"[{") > MAX_CONTAINERS {
        return Some(format!("the manifest has more than {MAX_CONTAINERS} objects and lists"));
    }
    None
}

fn count_bytes(text: &[u8], wanted: &[u8]) -> usize {
    text.iter().filter(|byte| wanted.contains(byte)).count()
}

/// Checks how many entities one load would spawn.
pub(super) fn check_load_entities(count: usize) -> Result<(), Diagnostic> {
    check_limit(count, MAX_ENTITIES, "entities")
}

/// Checks how many entities the game would have after a load.
pub(crate) fn check_game_entities(count: usize) -> Result<(), Diagnostic> {
    check_limit(count, MAX_GAME_ENTITIES, "entities in the game, with the nodes of its models")
}

fn check_limit(count: usize, limit: usize, what: &str) -> Result<(), Diagnostic> {
    if count <= limit {
        return Ok(());
    }
    let help = "join small meshes into larger ones, or split the level into scenes";
    Err(Diagnostic::error(format!("this would make more than {limit} {what}")).help(help))
}

/// The running totals of one load. Nested assemblies multiply, so small files can add up to a huge load.
#[derive(Clone, Copy, Default)]
pub(crate) struct LoadSize {
    pub entities: usize,
    rows: usize,
    values: usize,
}

impl LoadSize {
    /// Adds the entities of one instance, and fails if a total is then over its limit.
    pub(super) fn add(&mut self, entities: &[Arc<PlannedEntity>]) -> Result<(), Diagnostic> {
        // An empty instance counts as one entity, or a small file could ask for any number of them.
        self.entities += entities.len().max(1);
        check_load_entities(self.entities)?;

        for entity in entities {
            for fields in entity.rows.fields() {
                self.rows += 1;
                self.values += count_values(fields);
            }
            for block in entity.blocks() {
                self.values += count_values(block.data());
            }
            self.values += (entity.id.len() + entity.name.len()) / BYTES_PER_VALUE;
        }
        check_limit(self.rows, MAX_ROWS, "components")?;
        check_limit(self.values, MAX_VALUES, "values in components")
    }
}

fn count_values(value: &Value) -> usize {
    let inner = match value {
        Value::Text(text) => text.len() / BYTES_PER_VALUE,
        Value::List(items) => items.iter().map(count_values).sum(),
        Value::Map(map) => map.iter().map(|(key, member)| key.len() / BYTES_PER_VALUE + count_values(member)).sum(),
        _ => 0,
    };
    1 + inner
}
