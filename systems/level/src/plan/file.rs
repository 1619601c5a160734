//! The plan of one file: a manifest, a model, or a file that an importer takes.

use std::sync::Arc;

use tickstone_assets::{AssetKind, Assets, Format, Model, detect_placeholder_file, path};
use tickstone_data::{Diagnostic, Document, Value};
use tickstone_sim::Row;

use super::entity::PlannedEntity;
use super::join::{assign_ids, join_with_nodes};
use super::limits::parse_within_limits;
use super::manifest::{Manifest, empty_scene_block};
use super::nodes::{CustomProperties, read_nodes, read_scene_block};
use super::paths::{folder_of, path_from_root};
use super::sources::LevelSources;

/// What one level, assembly or model file asks for.
pub(crate) struct Plan {
    pub path: Arc<str>,
    /// The `scene` block.
    pub scene: Row,
    pub materials: Option<Row>,
    pub debug: bool,
    /// The path of the model whose nodes the entities use, and that model.
    pub model: Option<(Arc<str>, Arc<Model>)>,
    /// The manifest's entities in its order, then the rest of the model's nodes.
    /// Every instance shares them, and copies only those that it overrides.
    pub entities: Vec<Arc<PlannedEntity>>,
    pub warnings: Vec<Diagnostic>,
}

impl Plan {
    /// The cached plan of a manifest, a model, or a file that an importer takes.
    pub fn open(assets: &Assets, sources: &LevelSources, path: &str) -> Result<Arc<Self>, Diagnostic> {
        assets.cached(path, |assets| Self::read(assets, sources, path))
    }

    /// The cached plan of a model's nodes alone, without the components in their custom properties.
    pub fn open_geometry(assets: &Assets, path: &str) -> Result<Arc<Self>, Diagnostic> {
        assets.cached_variant(path, "geometry", |assets| Self::from_model(assets, path, CustomProperties::FlagsOnly))
    }

    /// The plan of the manifest `text`, as if it were the file at `path`.
    pub fn from_text(assets: &Assets, path: &str, text: &[u8]) -> Result<Self, Diagnostic> {
        let file = assets.display(path);
        match parse_within_limits(&file, text) {
            Ok(document) => Self::from_document(assets, path, document),
            Err(error) => {
                // For a Git LFS pointer, saying what it is helps more than the JSON error does.
                if text.starts_with(b"version https://")
                    && let Some(explanation) = detect_placeholder_file(text)
                {
                    return Err(explanation.in_file(&file));
                }
                Err(error)
            }
        }
    }

    /// The plan of a manifest that a program made, as if it were the file at `path`.
    pub fn from_value(assets: &Assets, path: &str, manifest: Value) -> Result<Self, Diagnostic> {
        Self::from_document(assets, path, Document::from_value(&assets.display(path), manifest))
    }

    fn read(assets: &Assets, sources: &LevelSources, path: &str) -> Result<Self, Diagnostic> {
        if let Some(import) = sources.importer_for(assets, path) {
            return Self::from_value(assets, path, import(assets, path)?);
        }

        let extension = path::extension(path);
        if Format::from_extension(&extension).is_some_and(|format| format.kind() == AssetKind::Model) {
            return Self::from_model(assets, path, CustomProperties::All);
        }

        // The name does not say that it is a model, so the contents decide. A `.json` file is always a manifest.
        let bytes = assets.read(path)?;
        let format = if extension == "json" { None } else { assets.format_of(path, &bytes) };
        match format {
            None => Self::from_text(assets, path, &bytes),
            Some(format) if format.kind() == AssetKind::Model => Self::from_model(assets, path, CustomProperties::All),
            Some(format) => Err(Diagnostic::error(format!("a {} file is not a level", format.name()))
                .in_file(assets.display(path))
                .help("name a `.scene.json` manifest, a model or a voxel world")),
        }
    }

    fn from_document(assets: &Assets, path: &str, document: Document) -> Result<Self, Diagnostic> {
        let folder = folder_of(assets, path);
        let mut manifest = Manifest::read(Arc::new(document), &folder)?;

        let mut model = None;
        let mut nodes = None;
        if let Some(glb) = &manifest.glb {
            let glb_path = path_from_root(&folder, glb);
            let glb_model = assets.model(&glb_path).map_err(|error| error.note(manifest.where_glb_is_named()))?;
            nodes = Some(read_nodes(assets, &glb_path, &glb_model, CustomProperties::All)?);
            model = Some((Arc::<str>::from(glb_path), glb_model));
        }
        let entities = join_with_nodes(&mut manifest, nodes)?;

        let Manifest { scene, materials, debug, mut warnings, .. } = manifest;
        if let Some((_, model)) = &model {
            warnings.extend_from_slice(&model.warnings);
        }
        Ok(Self { path: path.into(), scene, materials, debug, model, entities: share(entities), warnings })
    }

    fn from_model(assets: &Assets, path: &str, properties: CustomProperties) -> Result<Self, Diagnostic> {
        let model = assets.model(path)?;
        let mut entities = read_nodes(assets, path, &model, properties)?;

        let mut scene = None;
        if properties == CustomProperties::All {
            // With no manifest to name them, the top nodes get ids too, so that a game can find them.
            assign_ids(&mut entities, 0, |entity| entity.is_authored || entity.parent.is_none());
            scene = read_scene_block(assets, path, &model)?;
        }

        Ok(Self {
            path: path.into(),
            scene: scene.unwrap_or_else(|| empty_scene_block(folder_of(assets, path))),
            materials: None,
            debug: true,
            entities: share(entities),
            warnings: model.warnings.clone(),
            model: Some((path.into(), model)),
        })
    }
}

fn share(entities: Vec<PlannedEntity>) -> Vec<Arc<PlannedEntity>> {
    // `collect` would reuse the much larger buffer of `entities`, and keep it for as long as the plan is cached.
    let mut shared = Vec::with_capacity(entities.len());
    for entity in entities {
        shared.push(Arc::new(entity));
    }
    shared
}
