//! From files to a list of entities. Nothing here needs a simulation, so any thread can do it, and the result is cached.

mod limits;
mod manifest;
mod nodes;
mod overrides;
mod placement;
mod rows;
mod sources;
mod staged;
mod tree;

use std::sync::Arc;

use tickstone_assets::{AssetKind, Assets, Format, Model, impostor, path};
use tickstone_data::{Diagnostic, Document, Value};
use tickstone_sim::{Row, Transform};

pub(crate) use limits::check_game_entities;
pub(crate) use placement::Placement;
pub(crate) use sources::Sources;
pub use sources::{add_importer, set_assembly_resolver};
pub(crate) use staged::{Refusal, Staged};

use manifest::Manifest;
use rows::Rows;

/// What one level, assembly or model file asks for.
pub(crate) struct Plan {
    pub path: Arc<str>,
    /// The `scene` block.
    pub scene: Row,
    pub materials: Option<Row>,
    pub debug: bool,
    /// The model whose nodes the parts name, and its path.
    pub model: Option<(Arc<str>, Arc<Model>)>,
    /// The manifest's entities in its order, then the rest of the model's nodes.
    pub parts: Vec<Arc<Part>>,
    pub warnings: Vec<Diagnostic>,
}

/// One entity to be.
#[derive(Clone, Default)]
pub(crate) struct Part {
    /// Empty for plain geometry, except at the top of a model that has no manifest.
    pub id: Arc<str>,
    pub name: Arc<str>,
    /// False for plain geometry, which belongs to the nearest authored part above it.
    pub is_authored: bool,
    /// Index into [`Plan::parts`].
    pub parent: Option<usize>,
    pub transform: Transform,
    /// Index into [`Model::nodes`].
    pub node: Option<usize>,
    pub is_hidden: bool,
    pub is_shadowless: bool,
    /// The blocks are rare, and a row is large.
    pub light: Option<Box<Row>>,
    pub camera: Option<Box<Row>>,
    pub animation: Option<Box<Row>>,
    pub rows: Rows,
}

impl Plan {
    /// The plan of a manifest, a model, or a file that an importer takes.
    pub fn open(assets: &Assets, sources: &Sources, path: &str) -> Result<Arc<Self>, Diagnostic> {
        assets.cached(path, |assets| {
            if let Some(import) = sources.importer_for(assets, path) {
                return Self::of_value(assets, path, import(assets, path)?);
            }
            let by_name = Format::from_extension(&path::extension(path));
            if by_name.is_some_and(|format| format.kind() == AssetKind::Model) {
                return Self::of_model(assets, path, true);
            }
            let bytes = assets.read(path)?;
            match assets.format_of(path, &bytes).filter(|_| path::extension(path) != "json") {
                None => Self::of_text(assets, path, &bytes),
                Some(format) if format.kind() == AssetKind::Model => Self::of_model(assets, path, true),
                Some(format) => Err(Diagnostic::error(format!("a {} file is not a level", format.name()))
                    .in_file(assets.display(path))
                    .help("name a `.scene.json` manifest, a model or a voxel world")),
            }
        })
    }

    /// The plan of a model's nodes alone, with none of the components in their custom properties.
    pub fn open_model(assets: &Assets, path: &str) -> Result<Arc<Self>, Diagnostic> {
        assets.cached_variant(path, "geometry", |assets| Self::of_model(assets, path, false))
    }

    /// The plan of the manifest `text`, as if it lay at `path`.
    pub fn of_text(assets: &Assets, path: &str, text: &[u8]) -> Result<Self, Diagnostic> {
        let file = assets.display(path);
        let is_pointer = text.starts_with(b"version https://");
        let document = limits::parse(&file, text)
            .map_err(|error| impostor(text).filter(|_| is_pointer).map_or(error, |pointer| pointer.in_file(&file)))?;
        Self::of_document(assets, path, document)
    }

    /// The plan of a manifest that a program made, as if it lay at `path`.
    pub fn of_value(assets: &Assets, path: &str, manifest: Value) -> Result<Self, Diagnostic> {
        Self::of_document(assets, path, Document::from_value(&assets.display(path), manifest))
    }

    fn of_document(assets: &Assets, path: &str, document: Document) -> Result<Self, Diagnostic> {
        let folder = folder_of(assets, path);
        let mut manifest = Manifest::read(Arc::new(document), &folder)?;
        let open_glb = |glb: &str| {
            let glb = in_folder(&folder, glb);
            let model = assets.model(&glb).map_err(|error| error.note(manifest.where_glb_is_named()))?;
            Ok::<_, Diagnostic>((Arc::<str>::from(glb), model))
        };
        let model = manifest.glb.as_deref().map(open_glb).transpose()?;
        let nodes = model.as_ref().map(|(glb, model)| nodes::read(assets, glb, model, true)).transpose()?;
        let parts = tree::join(&mut manifest, nodes)?;
        let Manifest { scene, materials, debug, mut warnings, .. } = manifest;
        warnings.extend(model.iter().flat_map(|(_, model)| model.warnings.iter().cloned()));
        Ok(Self { path: path.into(), scene, materials, debug, model, parts: shared(parts), warnings })
    }

    fn of_model(assets: &Assets, path: &str, with_components: bool) -> Result<Self, Diagnostic> {
        let model = assets.model(path)?;
        let mut parts = nodes::read(assets, path, &model, with_components)?;
        if with_components {
            tree::give_ids(&mut parts, 0, true);
        }
        let scene = if with_components { nodes::scene_block(assets, path, &model)? } else { None };
        Ok(Self {
            path: path.into(),
            scene: scene.unwrap_or_else(|| Row::new("scene", Value::Null).in_folder(folder_of(assets, path))),
            materials: None,
            debug: true,
            parts: shared(parts),
            warnings: model.warnings.clone(),
            model: Some((path.into(), model)),
        })
    }
}

fn shared(parts: Vec<Part>) -> Vec<Arc<Part>> {
    // Collecting in place would keep the much larger buffer of `parts`.
    let mut shared = Vec::with_capacity(parts.len());
    shared.extend(parts.into_iter().map(Arc::new));
    shared
}

/// The folder from which the paths in `file` start. A download counts as lying where a redirect led.
fn folder_of(assets: &Assets, file: &str) -> Arc<str> {
    path::folder(&assets.resolve(file, "neighbour")).into()
}

/// The path from the game's root of a `file` that is named in `folder`.
pub(crate) fn in_folder(folder: &str, file: &str) -> String {
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    path::join(&format!("{folder}{slash}"), file)
}
