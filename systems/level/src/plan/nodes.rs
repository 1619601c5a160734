//! Planning an entity for each node of a model, with what its custom properties (glTF `extras`) say.

use std::sync::Arc;

use tickstone_assets::{Assets, Model, Node};
use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::Row;

use super::entity::PlannedEntity;
use super::limits::parse_within_limits;
use super::paths::folder_of;
use super::row_list::RowList;

/// Which of a node's custom properties are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CustomProperties {
    /// Only those that switch off its visibility or its shadows.
    FlagsOnly,
    /// Also its id, components and blocks.
    All,
}

/// An entity for each node of the default scene, parents first. Each `id` is the node's `bjs_id`, which may repeat.
pub(super) fn read_nodes(
    assets: &Assets,
    path: &str,
    model: &Model,
    properties: CustomProperties,
) -> Result<Vec<PlannedEntity>, Diagnostic> {
    let file = assets.display(path);
    let folder = folder_of(assets, path);

    let mut entity_of_node = vec![None; model.nodes.len()];
    let mut entities = Vec::with_capacity(model.nodes.len());
    for (index, _) in model.walk() {
        let node = &model.nodes[index];
        let mut entity = PlannedEntity {
            name: node.name.as_str().into(),
            // The walk visits parents first, so the parent already has its index.
            parent: node.parent.and_then(|parent| entity_of_node[parent]),
            transform: node.transform,
            node: Some(index),
            is_hidden: is_switched_off(node, "bjs_visible") || is_switched_off(node, "visible"),
            is_shadowless: is_switched_off(node, "bjs_cast_shadows") || is_switched_off(node, "castShadows"),
            ..PlannedEntity::default()
        };
        if properties == CustomProperties::All && !node.extras.is_null() {
            read_components(&mut entity, node, &file, &folder)?;
        }
        entity_of_node[index] = Some(entities.len());
        entities.push(entity);
    }
    Ok(entities)
}

/// The `scene` property of the model's default scene.
pub(super) fn read_scene_block(assets: &Assets, path: &str, model: &Model) -> Result<Option<Row>, Diagnostic> {
    let Some(scene) = model.scenes.get(model.default_scene) else { return Ok(None) };
    let properties = PropertyReader { extras: &scene.extras, file: &assets.display(path), owner: "the scene" };
    properties.block("scene", &folder_of(assets, path))
}

fn is_switched_off(node: &Node, flag: &str) -> bool {
    node.extras.get(flag).and_then(Value::as_bool) == Some(false)
}

fn read_components(entity: &mut PlannedEntity, node: &Node, file: &str, folder: &Arc<str>) -> Result<(), Diagnostic> {
    let properties = PropertyReader { extras: &node.extras, file, owner: &format!("object \"{}\"", node.name) };
    entity.id = node.extras.get("bjs_id").and_then(Value::as_str).unwrap_or_default().into();
    entity.light = properties.block("light", folder)?.map(Box::new);
    entity.camera = properties.block("camera", folder)?.map(Box::new);
    entity.animation = properties.block("animation", folder)?.map(Box::new);

    let components = properties.document("components")?;
    if let Some(document) = &components {
        entity.rows = match document.value() {
            Value::List(_) => RowList::from_list(document, ValuePath::default(), folder)?,
            _ => RowList::from_single(document, folder)?,
        };
    }

    let has_block = entity.blocks().next().is_some();
    entity.is_authored = !entity.id.is_empty() || components.is_some() || has_block;
    Ok(())
}

/// Reads the custom properties of a node or a scene.
struct PropertyReader<'a> {
    extras: &'a Value,
    /// The model's file and the properties' owner, for messages.
    file: &'a str,
    owner: &'a str,
}

impl PropertyReader<'_> {
    /// A property's JSON. Blender's panel can hold it only as a string, whereas a Python script can set real data.
    fn document(&self, name: &str) -> Result<Option<Arc<Document>>, Diagnostic> {
        let document = match self.extras.get(name) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::Text(text)) if text.trim().is_empty() => return Ok(None),
            Some(Value::Text(text)) => parse_within_limits(&self.label(name), text.as_bytes())?,
            Some(data) => Document::from_value(&self.label(name), data.clone()),
        };
        Ok(Some(Arc::new(document)))
    }

    /// A property as a row of its own name.
    fn block(&self, name: &str, folder: &Arc<str>) -> Result<Option<Row>, Diagnostic> {
        // Other tools use the same plain names, so a property that does not look like an object is not ours.
        let looks_like_object = match self.extras.get(name) {
            Some(Value::Text(text)) => text.trim().starts_with('{'),
            Some(Value::Map(_)) => true,
            _ => false,
        };
        if !looks_like_object {
            return Ok(None);
        }

        let Some(document) = self.document(name)? else { return Ok(None) };
        let row = Row::new(name, document.value().clone());
        Ok(Some(row.written_at(&document, ValuePath::default()).in_folder(folder.clone())))
    }

    /// What messages show in place of a file's name.
    fn label(&self, name: &str) -> String {
        format!("{}, property \"{name}\" of {}", self.file, self.owner)
    }
}
