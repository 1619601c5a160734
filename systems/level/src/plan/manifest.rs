//! Validating a manifest, and reading its entities.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::Row;

use super::entity::PlannedEntity;
use super::limits::check_load_entities;
use super::row_list::RowList;
use super::transform::PartialTransform;

const VERSIONS: RangeInclusive<i64> = 4..=5;
/// Reading stops after this many faulty entities.
const MAX_ERRORS: usize = 10;
/// After this many warnings, further ones come with no suggestion, because finding one searches every name.
pub(super) const MAX_SUGGESTIONS: usize = 20;
/// The rows of this many entities are built at once. That makes a small assembly quicker to add again and again,
/// without building every row of a large level.
const ENTITIES_WITH_BUILT_ROWS: usize = 100;

/// A manifest whose outline is valid. Its rows are checked later, by their handlers.
pub(super) struct Manifest {
    pub document: Arc<Document>,
    pub glb: Option<String>,
    pub scene: Row,
    pub materials: Option<Row>,
    pub debug: bool,
    pub entries: Vec<ManifestEntry>,
    pub warnings: Vec<Diagnostic>,
}

/// One item of a manifest's `entities`.
pub(super) struct ManifestEntry {
    /// Its parent, node and transform are filled in when the manifest is joined with its model.
    pub entity: PlannedEntity,
    /// The parent's id or name.
    pub parent: Option<Arc<str>>,
    pub transform: Option<PartialTransform>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "naming a field keeps it from being reported as unknown")]
struct TopFields {
    version: IgnoredAny,
    glb: Option<String>,
    entities: Vec<IgnoredAny>,
    scene: Option<BTreeMap<String, IgnoredAny>>,
    materials: Option<Vec<IgnoredAny>>,
    debug: Option<bool>,
    detail_maps: Option<Vec<IgnoredAny>>,
    exporter_version: Option<IgnoredAny>,
    #[serde(rename = "$schema")]
    schema: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "naming a field keeps it from being reported as unknown")]
struct EntityFields {
    id: Arc<str>,
    name: Arc<str>,
    parent: Option<Arc<str>>,
    transform: Option<PartialTransform>,
    visible: Option<bool>,
    light: Option<IgnoredAny>,
    camera: Option<IgnoredAny>,
    animation: Option<IgnoredAny>,
    components: Vec<IgnoredAny>,
}

impl Manifest {
    /// Reads a manifest whose paths start from `folder`.
    pub fn read(document: Arc<Document>, folder: &Arc<str>) -> Result<Self, Diagnostic> {
        // A wrong version explains whatever else is wrong, so it is checked first.
        check_version(&document)?;

        let mut warnings = Vec::new();
        let top: TopFields = document.read(&mut warnings).map_err(|error| with_warnings(error, &warnings))?;
        let at_field = |field: &str, problem: Diagnostic| document.locate(&field.into(), problem.context(field));
        if top.glb.as_ref().is_some_and(|glb| glb.trim().is_empty()) {
            let help = "name the level's `.glb`, or leave the field out";
            return Err(at_field("glb", Diagnostic::error("the path of the `glb` is empty").help(help)));
        }
        check_load_entities(top.entities.len()).map_err(|problem| at_field("entities", problem))?;
        if top.detail_maps.is_some_and(|maps| !maps.is_empty()) {
            let help = "add the detail in a material file, or bake it into the textures";
            warnings.push(at_field("detailMaps", Diagnostic::warning("detail maps have no effect").help(help)));
        }

        let scene = read_block(&document, &ValuePath::default(), "scene", folder);
        let mut manifest = Self {
            glb: top.glb,
            scene: scene.unwrap_or_else(|| empty_scene_block(folder.clone())),
            materials: read_block(&document, &ValuePath::default(), "materials", folder),
            debug: top.debug.unwrap_or(true),
            entries: Vec::with_capacity(top.entities.len()),
            warnings,
            document,
        };
        manifest.read_entities(top.entities.len(), folder)?;
        Ok(manifest)
    }

    /// Goes on after a faulty entity, so that one error can report several.
    fn read_entities(&mut self, count: usize, folder: &Arc<str>) -> Result<(), Diagnostic> {
        let mut index_of_id = BTreeMap::new();
        let mut errors = Vec::new();
        for index in 0..count {
            if let Err(error) = self.read_entity(index, folder, &mut index_of_id) {
                errors.push(error);
                if errors.len() == MAX_ERRORS {
                    break;
                }
            }
        }

        match errors.into_iter().reduce(Diagnostic::and) {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn read_entity(
        &mut self,
        index: usize,
        folder: &Arc<str>,
        index_of_id: &mut BTreeMap<Arc<str>, usize>,
    ) -> Result<(), Diagnostic> {
        let path = entity_path(index);
        let first_warning = self.warnings.len();
        let fields: EntityFields = match self.document.read_at(&path, &mut self.warnings) {
            Ok(fields) => fields,
            Err(error) => return Err(with_warnings(error, &self.warnings[first_warning..])),
        };

        let id = if fields.id.is_empty() { fields.name.clone() } else { fields.id };
        if id.is_empty() {
            let problem = Diagnostic::error("the entity's id and name are both empty");
            return Err(self.locate(index, "id", problem.help("give it an id that no other entity has")));
        }
        if let Some(earlier) = index_of_id.insert(id.clone(), index) {
            let problem = Diagnostic::error(format!("the id \"{id}\" is repeated"))
                .note(format!("entities[{earlier}] has the same id"))
                .help("give each entity an id of its own");
            return Err(self.locate(index, "id", problem));
        }
        if fields.transform.is_some_and(PartialTransform::has_zero_scale) {
            let problem = Diagnostic::warning("a scale of 0 flattens the entity").help("use a small number instead");
            self.warnings.push(self.locate(index, "transform.scale", problem));
        }

        let mut rows = RowList::from_list(&self.document, path.then("components"), folder)?;
        if index < ENTITIES_WITH_BUILT_ROWS {
            rows.build();
        }
        let entity = PlannedEntity {
            id,
            name: fields.name,
            is_authored: true,
            is_hidden: fields.visible == Some(false),
            light: read_block(&self.document, &path, "light", folder).map(Box::new),
            camera: read_block(&self.document, &path, "camera", folder).map(Box::new),
            animation: read_block(&self.document, &path, "animation", folder).map(Box::new),
            rows,
            ..PlannedEntity::default()
        };
        let parent = fields.parent.filter(|parent| !parent.is_empty());
        self.entries.push(ManifestEntry { entity, parent, transform: fields.transform });
        Ok(())
    }

    /// Makes `problem` point at a field of the entity at `index`.
    pub fn locate(&self, index: usize, field: &str, problem: Diagnostic) -> Diagnostic {
        let entity = entity_path(index);
        let name = self.document.value().at(&entity.then("name")).cloned().unwrap_or_default();
        self.document.locate(&entity.join(&field.into()), problem.context(format!("entity {name}, {field}")))
    }

    /// A note for an error about the `glb`, which says where the manifest names it.
    pub fn where_glb_is_named(&self) -> String {
        let file = self.document.file();
        match self.document.locate(&"glb".into(), Diagnostic::error("")).position() {
            Some((line, column)) => format!("named at {file}:{line}:{column} (glb)"),
            None => format!("named at {file} (glb)"),
        }
    }
}

/// The `scene` block of a file that has none.
pub(super) fn empty_scene_block(folder: Arc<str>) -> Row {
    Row::new("scene", Value::Null).in_folder(folder)
}

/// The member `name` of the object at `path`, as a row of that type. `None` if it is absent or null.
fn read_block(document: &Arc<Document>, path: &ValuePath, name: &str, folder: &Arc<str>) -> Option<Row> {
    let data = document.value().at(path)?.get(name)?;
    if data.is_null() {
        return None;
    }
    Some(Row::new(name, data.clone()).written_at(document, path.then(name)).in_folder(folder.clone()))
}

fn entity_path(index: usize) -> ValuePath {
    ValuePath::default().then("entities").then(index)
}

fn check_version(document: &Document) -> Result<(), Diagnostic> {
    let problem = match document.value().get("version") {
        Some(version) if version.as_i64().is_some_and(|version| VERSIONS.contains(&version)) => return Ok(()),
        Some(version) => Diagnostic::error(format!("unsupported manifest version {version}"))
            .help("the versions that can be read are the numbers 4 and 5; export the level again as one of them"),
        None => Diagnostic::error("this is not a level: it has no \"version\"")
            .help(r#"a level looks like {"version": 5, "entities": []}"#),
    };
    Err(document.locate(&"version".into(), problem))
}

/// Adds warnings to an error. A missing field has often been misspelt, and then a warning suggests the right name.
fn with_warnings(mut error: Diagnostic, warnings: &[Diagnostic]) -> Diagnostic {
    for warning in warnings {
        error = error.and(warning.clone());
    }
    error
}
