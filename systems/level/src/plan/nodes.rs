//! A model's nodes as parts, with what their custom properties say.

use std::sync::Arc;

use tickstone_assets::{Assets, Model, Node};
use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::Row;

use super::{Part, Rows, folder_of, limits};

/// A part for each node of the default scene, parents first. An `id` is the node's `bjs_id`, which may be repeated.
pub(super) fn read(assets: &Assets, path: &str, model: &Model, with_components: bool) -> Result<Vec<Part>, Diagnostic> {
    let (file, folder) = (assets.display(path), folder_of(assets, path));
    let mut part_of = vec![None; model.nodes.len()];
    let mut parts = Vec::with_capacity(model.nodes.len());
    for (index, _) in model.walk() {
        let node = &model.nodes[index];
        let is_off = |flag| node.extras.get(flag).and_then(Value::as_bool) == Some(false);
        let mut part = Part {
            name: node.name.as_str().into(),
            parent: node.parent.and_then(|parent| part_of[parent]),
            transform: node.transform,
            node: Some(index),
            is_hidden: is_off("bjs_visible") || is_off("visible"),
            is_shadowless: is_off("bjs_cast_shadows") || is_off("castShadows"),
            ..Part::default()
        };
        if with_components && !node.extras.is_null() {
            read_properties(&mut part, node, &file, &folder)?;
        }
        part_of[index] = Some(parts.len());
        parts.push(part);
    }
    Ok(parts)
}

/// The `scene` property of the model's default scene.
pub(super) fn scene_block(assets: &Assets, path: &str, model: &Model) -> Result<Option<Row>, Diagnostic> {
    let Some(scene) = model.scenes.get(model.default_scene) else { return Ok(None) };
    let owner = Properties { extras: &scene.extras, file: &assets.display(path), owner: "the scene" };
    owner.block("scene", &folder_of(assets, path))
}

fn read_properties(part: &mut Part, node: &Node, file: &str, folder: &Arc<str>) -> Result<(), Diagnostic> {
    let properties = Properties { extras: &node.extras, file, owner: &format!("object \"{}\"", node.name) };
    part.id = node.extras.get("bjs_id").and_then(Value::as_str).unwrap_or_default().into();
    part.light = properties.block("light", folder)?.map(Box::new);
    part.camera = properties.block("camera", folder)?.map(Box::new);
    part.animation = properties.block("animation", folder)?.map(Box::new);
    let components = properties.document("components")?;
    if let Some(document) = &components {
        part.rows = match document.value() {
            Value::List(_) => Rows::written(document, ValuePath::default(), folder)?,
            _ => Rows::only(document, folder)?,
        };
    }
    let has_block = [&part.light, &part.camera, &part.animation].into_iter().any(Option::is_some);
    part.is_authored = !part.id.is_empty() || components.is_some() || has_block;
    Ok(())
}

/// The custom properties of a node or a scene. Blender's panel can only hold JSON as a string; a script can set data.
struct Properties<'a> {
    extras: &'a Value,
    file: &'a str,
    owner: &'a str,
}

impl Properties<'_> {
    fn document(&self, name: &str) -> Result<Option<Arc<Document>>, Diagnostic> {
        let label = || format!("{}, property \"{name}\" of {}", self.file, self.owner);
        Ok(match self.extras.get(name) {
            None | Some(Value::Null) => None,
            Some(Value::Text(text)) if text.trim().is_empty() => None,
            Some(Value::Text(text)) => Some(Arc::new(limits::parse(&label(), text.as_bytes())?)),
            Some(data) => Some(Arc::new(Document::from_value(&label(), data.clone()))),
        })
    }

    /// Other tools use the same plain names, so a property that does not look like an object is passed over.
    fn block(&self, name: &str, folder: &Arc<str>) -> Result<Option<Row>, Diagnostic> {
        let is_object =
            |data: &Value| data.as_str().map_or(data.as_map().is_some(), |text| text.trim().starts_with('{'));
        if !self.extras.get(name).is_some_and(is_object) {
            return Ok(None);
        }
        let row = |document: Arc<Document>| {
            Row::new(name, document.value().clone())
                .written_at(&document, ValuePath::default())
                .in_folder(folder.clone())
        };
        Ok(self.document(name)?.map(row))
    }
}
