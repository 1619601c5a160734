//! Validating a manifest, and reading it into entries.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::Row;

use super::{Part, Placement, Rows, limits};

const VERSIONS: RangeInclusive<i64> = 4..=5;
/// After this many faulty entities, the rest are not looked at.
const MOST_ERRORS: usize = 10;
/// This many entities have their rows made ahead, which makes an assembly quicker to add again and again.
const MOST_WITH_ROWS_READY: usize = 100;
const EXAMPLE: &str = r#"a level looks like {"version": 5, "entities": []}"#;

/// A manifest whose outline is valid. Rows are checked later, by their handlers.
pub(super) struct Manifest {
    pub document: Arc<Document>,
    pub glb: Option<String>,
    pub scene: Row,
    pub materials: Option<Row>,
    pub debug: bool,
    pub entries: Vec<Entry>,
    pub warnings: Vec<Diagnostic>,
}

/// One of a manifest's `entities`.
pub(super) struct Entry {
    /// With no parent, node or transform yet.
    pub part: Part,
    pub parent: Option<Arc<str>>,
    pub placement: Option<Placement>,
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
    transform: Option<Placement>,
    visible: Option<bool>,
    light: Option<IgnoredAny>,
    camera: Option<IgnoredAny>,
    animation: Option<IgnoredAny>,
    components: Vec<IgnoredAny>,
}

impl Manifest {
    pub fn read(document: Arc<Document>, folder: &Arc<str>) -> Result<Self, Diagnostic> {
        check_version(&document)?;
        let mut warnings = Vec::new();
        let top: TopFields = document.read(&mut warnings).map_err(|error| with_hints(error, &warnings))?;
        let at = |field: &str, problem: Diagnostic| document.locate(&field.into(), problem.context(field));
        if top.glb.as_ref().is_some_and(|glb| glb.trim().is_empty()) {
            let help = "name the level's `.glb`, or leave the field out";
            return Err(at("glb", Diagnostic::error("the path of the `glb` is empty").help(help)));
        }
        limits::check_entities(top.entities.len()).map_err(|problem| at("entities", problem))?;
        if top.detail_maps.is_some_and(|maps| !maps.is_empty()) {
            let help = "add the detail in a material file, or bake it into the textures";
            warnings.push(at("detailMaps", Diagnostic::warning("detail maps have no effect").help(help)));
        }

        let scene = block(&document, &ValuePath::default(), "scene", folder);
        let mut manifest = Self {
            glb: top.glb,
            scene: scene.unwrap_or_else(|| Row::new("scene", Value::Null).in_folder(folder.clone())),
            materials: block(&document, &ValuePath::default(), "materials", folder),
            debug: top.debug.unwrap_or(true),
            entries: Vec::with_capacity(top.entities.len()),
            warnings,
            document,
        };
        let mut first_with_id = BTreeMap::new();
        let read = |index| manifest.read_entity(index, folder, &mut first_with_id).err();
        let errors = (0..top.entities.len()).filter_map(read).take(MOST_ERRORS).reduce(Diagnostic::and);
        errors.map_or(Ok(manifest), Err)
    }

    fn read_entity(
        &mut self,
        index: usize,
        folder: &Arc<str>,
        first_with_id: &mut BTreeMap<Arc<str>, usize>,
    ) -> Result<(), Diagnostic> {
        let (path, known) = (entity_path(index), self.warnings.len());
        let fields = self.document.read_at::<EntityFields>(&path, &mut self.warnings);
        let fields = fields.map_err(|error| with_hints(error, &self.warnings[known..]))?;
        let id = if fields.id.is_empty() { fields.name.clone() } else { fields.id };
        if id.is_empty() {
            let problem = Diagnostic::error("the entity's id and name are both empty");
            return Err(self.locate(index, "id", problem.help("give it an id that no other entity has")));
        }
        if let Some(first) = first_with_id.insert(id.clone(), index) {
            let problem = Diagnostic::error(format!("the id \"{id}\" is repeated"))
                .note(format!("entities[{first}] has the same id"))
                .help("give each entity an id of its own");
            return Err(self.locate(index, "id", problem));
        }
        if fields.transform.is_some_and(Placement::is_flat) {
            let problem = Diagnostic::warning("a scale of 0 flattens the entity").help("use a small number instead");
            self.warnings.push(self.locate(index, "transform.scale", problem));
        }
        let [light, camera, animation] =
            ["light", "camera", "animation"].map(|name| block(&self.document, &path, name, folder).map(Box::new));
        let mut rows = Rows::written(&self.document, path.then("components"), folder)?;
        if index < MOST_WITH_ROWS_READY {
            rows.made();
        }
        let is_hidden = fields.visible == Some(false);
        let part = Part {
            id,
            name: fields.name,
            is_authored: true,
            is_hidden,
            light,
            camera,
            animation,
            rows,
            ..Part::default()
        };
        let parent = fields.parent.filter(|parent| !parent.is_empty());
        self.entries.push(Entry { part, parent, placement: fields.transform });
        Ok(())
    }

    /// Places `problem` at a field of the entity at `index`.
    pub fn locate(&self, index: usize, field: &str, problem: Diagnostic) -> Diagnostic {
        let entity = entity_path(index);
        let name = self.document.value().at(&entity.then("name")).cloned().unwrap_or_default();
        self.document.locate(&entity.join(&field.into()), problem.context(format!("entity {name}, {field}")))
    }

    pub fn where_glb_is_named(&self) -> String {
        let place = self.document.locate(&"glb".into(), Diagnostic::error("")).position();
        let place = place.map_or(String::new(), |(line, column)| format!(":{line}:{column}"));
        format!("named at {}{place} (glb)", self.document.file())
    }
}

/// The member `name` of the object at `path`, as a row of that kind, unless it is absent or null.
fn block(document: &Arc<Document>, path: &ValuePath, name: &str, folder: &Arc<str>) -> Option<Row> {
    let data = document.value().at(path)?.get(name).filter(|data| !data.is_null())?;
    Some(Row::new(name, data.clone()).written_at(document, path.then(name)).in_folder(folder.clone()))
}

fn entity_path(index: usize) -> ValuePath {
    ValuePath::default().then("entities").then(index)
}

/// The version is looked at first, because it explains whatever else is amiss.
fn check_version(document: &Document) -> Result<(), Diagnostic> {
    let problem = match document.value().get("version") {
        Some(version) if version.as_i64().is_some_and(|version| VERSIONS.contains(&version)) => return Ok(()),
        Some(version) => Diagnostic::error(format!("unsupported manifest version {version}"))
            .help("the versions that can be read are the numbers 4 and 5; export the level again as one of them"),
        None => Diagnostic::error("this is not a level: it has no \"version\"").help(EXAMPLE),
    };
    Err(document.locate(&"version".into(), problem))
}

/// A field that is missing has often been misspelt, which the warnings show.
fn with_hints(error: Diagnostic, warnings: &[Diagnostic]) -> Diagnostic {
    warnings.iter().cloned().fold(error, Diagnostic::and)
}
