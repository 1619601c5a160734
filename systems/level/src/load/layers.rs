//! Working out each entity's rendering group and layer mask, which it may inherit, once a load has all its rows.

use std::iter::once;

use hecs::Entity;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tickstone_appearance::{Camera, DEFAULT_LAYER_MASK, Drawing, lens_of, owned_nodes};
use tickstone_sim::{Attachments, Sim};

use super::meshes::owned_meshes;
use crate::hooks::LevelHooks;
use crate::row_types::{LAYER_MASK, RENDERING_GROUP};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RenderingGroupRow {
    pub rendering_group_id: i64,
    apply_owned_meshes: Option<bool>,
    apply_child_entities: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LayerMaskRow {
    /// Blender's field is signed, so the top bit can arrive as a negative number.
    layer_mask: Option<i64>,
    apply_owned_meshes: Option<bool>,
    apply_child_entities: bool,
}

/// Writes the entity's group and mask to it and its meshes, and hides the meshes if a hook asks for that.
pub(super) fn apply_layers(sim: &mut Sim, entity: Entity) {
    let group = rendering_group_of(sim, entity);
    let mask = layer_mask_of(sim, entity);
    let hooks = LevelHooks::of(sim.registry());
    let hides_meshes = sim.world.get::<&Attachments>(entity).is_ok_and(|rows| hooks.hides_meshes(&rows));
    if group.is_none() && mask.is_none() && !hides_meshes {
        return;
    }

    let set_layers = |drawing: &mut Drawing| {
        drawing.group = group.unwrap_or(drawing.group);
        drawing.layer_mask = mask.unwrap_or(drawing.layer_mask);
    };
    for mesh in owned_meshes(sim, entity) {
        Drawing::edit(&mut sim.world, mesh, |drawing| {
            set_layers(drawing);
            if hides_meshes {
                drawing.drawn = false;
            }
        });
    }
    // Even with no mesh, the entity itself may draw text, particles or voxels.
    Drawing::edit(&mut sim.world, entity, set_layers);

    // On a camera, the mask says what it sees. The camera of a child entity is not this one's.
    if let Some(mask) = mask
        && let Some(lens) = lens_of(sim, entity)
        && (lens == entity || owned_nodes(sim, entity).contains(&lens))
        && let Ok(camera) = sim.world.query_one_mut::<&mut Camera>(lens)
    {
        camera.layer_mask = mask;
    }
}

fn rendering_group_of(sim: &Sim, entity: Entity) -> Option<u8> {
    let (holder, row) = nearest_row::<RenderingGroupRow>(sim, entity, RENDERING_GROUP)?;
    let applies = if holder == entity { row.apply_owned_meshes.unwrap_or(true) } else { row.apply_child_entities };
    if !applies {
        return None;
    }
    Some(row.rendering_group_id as u8)
}

fn layer_mask_of(sim: &Sim, entity: Entity) -> Option<u32> {
    let (holder, row) = nearest_row::<LayerMaskRow>(sim, entity, LAYER_MASK)?;
    let applies = if holder == entity { row.apply_owned_meshes.unwrap_or(true) } else { row.apply_child_entities };
    if !applies {
        return None;
    }
    Some(row.layer_mask.map_or(DEFAULT_LAYER_MASK, |mask| mask as u32))
}

/// The nearest entity at or above `entity` that has a row of this type, and the first such row.
/// That row alone decides: if it does not apply to `entity`, rows further up do not either.
fn nearest_row<R: DeserializeOwned>(sim: &Sim, entity: Entity, row_type: &str) -> Option<(Entity, R)> {
    for holder in once(entity).chain(sim.ancestors(entity)) {
        if let Ok(rows) = sim.world.get::<&Attachments>(holder)
            && let Some(row) = rows.of_type(row_type).next()
            && let Ok(fields) = row.data.to::<R>()
        {
            return Some((holder, fields));
        }
    }
    None
}
