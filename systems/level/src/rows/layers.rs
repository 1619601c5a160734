//! RENDERING_GROUP and LAYER_MASK rows, and the other rows that decide whether an entity's meshes are drawn.

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Attachments, Handler, Row, Sim};
use tickstone_appearance::{Camera, DEFAULT_LAYER_MASK, Drawing, lens_of};

use crate::load::owned_meshes;

const LAST_GROUP: i64 = 3;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GroupRow {
    rendering_group_id: i64,
    apply_owned_meshes: Option<bool>,
    apply_child_entities: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MaskRow {
    /// Blender's field is signed, so the top bit can arrive as a negative number.
    layer_mask: Option<i64>,
    apply_owned_meshes: Option<bool>,
    apply_child_entities: bool,
}

/// Checks the rows of one of the two types. They take effect in [`apply_layers`], once the whole load has its rows.
pub(super) struct LayerRows(pub &'static str);

impl Handler for LayerRows {
    fn types(&self) -> Vec<&str> {
        vec![self.0]
    }

    fn apply(&self, sim: &mut Sim, _: Entity, rows: &mut [Row]) {
        for row in rows {
            if self.0 == "LAYER_MASK" {
                row.parse::<MaskRow>(sim);
            } else if let Some(GroupRow { rendering_group_id: group, .. }) = row.parse(sim)
                && !(0..=LAST_GROUP).contains(&group)
            {
                let problem = Diagnostic::error(format!("there is no rendering group {group}"));
                row.fail(sim, "renderingGroupId", problem.help(format!("choose from 0 to {LAST_GROUP}")));
            }
        }
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

/// Writes the entity's own or inherited group and mask to it and its meshes, and hides those of an invisible collider.
pub(crate) fn apply_layers(sim: &mut Sim, entity: Entity) {
    let group = governing(sim, entity, "RENDERING_GROUP", |row: GroupRow| {
        (row.rendering_group_id as u8, row.apply_owned_meshes, row.apply_child_entities)
    });
    let mask = governing(sim, entity, "LAYER_MASK", |row: MaskRow| {
        (
            row.layer_mask.map_or(DEFAULT_LAYER_MASK, |mask| mask as u32),
            row.apply_owned_meshes,
            row.apply_child_entities,
        )
    });
    let is_invisible = sim.world.get::<&Attachments>(entity).is_ok_and(|rows| {
        rows.of_type("COLLIDER").any(|row| row.data.get("makeInvisible").and_then(Value::as_bool) == Some(true))
    });
    if group.is_none() && mask.is_none() && !is_invisible {
        return;
    }
    let meshes = owned_meshes(sim, entity);
    // The entity itself may have text, particles or voxels.
    for (drawn, is_mesh) in meshes.into_iter().map(|mesh| (mesh, true)).chain([(entity, false)]) {
        Drawing::edit(&mut sim.world, drawn, |drawing| {
            drawing.group = group.unwrap_or(drawing.group);
            drawing.layer_mask = mask.unwrap_or(drawing.layer_mask);
            drawing.drawn &= !(is_invisible && is_mesh);
        });
    }
    let is_own = |lens: &Entity| *lens == entity || crate::load::own_nodes(sim, entity).contains(lens);
    if let Some(mask) = mask
        && let Some(lens) = lens_of(sim, entity).filter(is_own)
        && let Ok(camera) = sim.world.query_one_mut::<&mut Camera>(lens)
    {
        camera.layer_mask = mask;
    }
}

/// The value that holds for the entity: that of the first row of the nearest entity at or above it that has one, if that
/// row reaches it. `read` gives a row's value, and whether it applies to its own meshes and to child entities.
fn governing<R: serde::de::DeserializeOwned, T>(
    sim: &Sim,
    entity: Entity,
    kind: &str,
    read: impl FnOnce(R) -> (T, Option<bool>, bool),
) -> Option<T> {
    let first_row = |holder| sim.world.get::<&Attachments>(holder).ok()?.of_type(kind).next()?.data.to::<R>().ok();
    let mut line = [entity].into_iter().chain(sim.ancestors(entity));
    let (holder, row) = line.find_map(|holder| Some((holder, first_row(holder)?)))?;
    let (value, to_own, to_children) = read(row);
    (if holder == entity { to_own.unwrap_or(true) } else { to_children }).then_some(value)
}
