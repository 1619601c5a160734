//! How much a level may ask for. Whatever is within all of these loads in less than 4 GB.

use tickstone_data::{Diagnostic, Document, Value};

use super::Part;

const MAX_MANIFEST_BYTES: usize = 64 << 20;
/// Of one manifest, and of the rows of one load. Memory follows these, and not the length of the text.
const MAX_VALUES: usize = 3_000_000;
/// Objects and lists in one manifest.
const MAX_CONTAINERS: usize = 1_000_000;
/// In one load: a level or an assembly, with all the assemblies in it.
const MAX_ENTITIES: usize = 200_000;
const MAX_ROWS: usize = 600_000;
/// What loads may bring a running game to, with the nodes of MODEL files.
const MAX_GAME_ENTITIES: usize = 1_000_000;
/// A string counts as one more value for each this many bytes, since each instance may copy it.
const BYTES_A_VALUE: usize = 64;

const SPLIT: &str = "join small meshes into larger ones, or split the level into scenes";

/// Parses JSON that is not too large. Counting its punctuation first takes no memory, and a moment.
pub(super) fn parse(file: &str, text: &[u8]) -> Result<Document, Diagnostic> {
    let count = |wanted: &[u8]| text.iter().filter(|byte| wanted.contains(byte)).count();
    // A file this short cannot pass any limit.
    let is_long = text.len() > MAX_CONTAINERS;
    let problem = if text.len() > MAX_MANIFEST_BYTES {
        format!("the manifest is larger than {} MiB", MAX_MANIFEST_BYTES >> 20)
    } else if is_long && count(b",") > MAX_VALUES {
        format!("the manifest has more than {MAX_VALUES} values")
    } else if is_long && count(b"[{") > MAX_CONTAINERS {
        format!("the manifest has more than {MAX_CONTAINERS} objects and lists")
    } else {
        return Document::parse(file, text);
    };
    Err(Diagnostic::error(problem).in_file(file).help("move geometry into a `.glb`, or split the level into scenes"))
}

pub(super) fn check_entities(count: usize) -> Result<(), Diagnostic> {
    within(count, MAX_ENTITIES, "entities")
}

/// Checks how many entities a game would have after a load.
pub(crate) fn check_game_entities(count: usize) -> Result<(), Diagnostic> {
    within(count, MAX_GAME_ENTITIES, "entities in the game, with the nodes of its models")
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), Diagnostic> {
    if count <= limit {
        return Ok(());
    }
    Err(Diagnostic::error(format!("this would make more than {limit} {what}")).help(SPLIT))
}

/// What the instances of one load come to so far. Assemblies multiply, so the sizes of the files say nothing of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub entities: usize,
    rows: usize,
    values: usize,
}

impl Tally {
    /// Counts an instance with no parts as an entity, or there would be no end to how many a small file could ask for.
    pub(super) fn add<'a>(&mut self, parts: impl ExactSizeIterator<Item = &'a Part>) -> Result<(), Diagnostic> {
        self.entities += parts.len().max(1);
        check_entities(self.entities)?;
        for part in parts {
            let blocks = [&part.light, &part.camera, &part.animation].into_iter().flatten().map(|block| block.data());
            self.rows += part.rows.data().count();
            self.values += part.rows.data().chain(blocks).map(values_in).sum::<usize>();
            self.values += (part.id.len() + part.name.len()) / BYTES_A_VALUE;
        }
        within(self.rows, MAX_ROWS, "components").and(within(self.values, MAX_VALUES, "values in components"))
    }
}

fn values_in(value: &Value) -> usize {
    1 + match value {
        Value::Text(text) => text.len() / BYTES_A_VALUE,
        Value::List(items) => items.iter().map(values_in).sum(),
        Value::Map(members) => members.iter().map(|(key, member)| key.len() / BYTES_A_VALUE + values_in(member)).sum(),
        _ => 0,
    }
}
