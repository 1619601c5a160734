//! Whether, when and for which cameras a mesh is drawn.

use hecs::{Entity, World};
use serde::{Deserialize, Serialize};
use tickstone_sim::Parent;

use crate::builders::with_fields;

/// The layer mask of meshes and cameras that do not set one.
pub const DEFAULT_LAYER_MASK: u32 = 0x0FFF_FFFF;

/// Hides this entity and all below it, lights and cameras included. Physics and scripts carry on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hidden {}

/// Whether neither `entity` nor any of its ancestors is [`Hidden`].
pub fn is_visible(world: &World, entity: Entity) -> bool {
    /// Ends the walk even if a damaged save holds a cycle of parents.
    const MAX_DEPTH: usize = 1024;

    let mut next = entity;
    for _ in 0..MAX_DEPTH {
        let Ok(current) = world.entity(next) else { break };
        if current.has::<Hidden>() {
            return false;
        }
        let Some(parent) = current.get::<&Parent>() else { break };
        next = parent.entity();
    }
    true
}

/// Hides or shows `entity` and all below it. A dead entity is ignored.
pub fn set_visible(world: &mut World, entity: Entity, visible: bool) {
    if visible {
        let _ = world.remove_one::<Hidden>(entity);
    } else {
        let _ = world.insert_one(entity, Hidden {});
    }
}

/// How this entity's own mesh, voxels, text or particles are drawn. An entity without one has the defaults.
///
/// Nothing here is inherited while the game runs: loading has already written each descendant's own value.
#[doc(alias = "render layers")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Drawing {
    /// False for the mesh of an invisible collider, or one that only stands in as a level of detail.
    pub drawn: bool,
    /// Whether it casts shadows. Everything receives them.
    pub cast_shadows: bool,
    /// The rendering group, 0 to 3. Higher groups are drawn later, over lower ones.
    pub group: u8,
    /// It is drawn by the cameras whose mask shares a bit with this one. The default has the lowest 28 bits.
    pub layer_mask: u32,
}

with_fields!(Drawing {
    with_drawn(drawn: bool),
    with_cast_shadows(cast_shadows: bool),
    with_group(group: u8),
    with_layer_mask(layer_mask: u32),
});

impl Default for Drawing {
    fn default() -> Self {
        Self { drawn: true, cast_shadows: true, group: 0, layer_mask: DEFAULT_LAYER_MASK }
    }
}

impl Drawing {
    /// The entity's settings, or the defaults.
    #[doc(hidden)]
    pub fn of(world: &World, entity: Entity) -> Self {
        world.get::<&Self>(entity).map(|drawing| *drawing).unwrap_or_default()
    }

    /// Changes the entity's settings, starting from the defaults if it has none.
    #[doc(hidden)]
    pub fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut Self)) {
        let mut drawing = Self::of(world, entity);
        change(&mut drawing);
        let _ = world.insert_one(entity, drawing);
    }
}
