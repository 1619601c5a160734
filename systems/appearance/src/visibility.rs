//! Whether, when and for which cameras a mesh is drawn.

use hecs::{Entity, EntityRef, World};
use serde::{Deserialize, Serialize};
use tickstone_sim::Parent;

/// The layer mask of meshes and cameras that do not set one.
pub const DEFAULT_LAYER_MASK: u32 = 0x0FFF_FFFF;

/// Hides this entity and all below it, lamps and cameras included. Physics and scripts carry on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hidden {}

/// Whether neither `entity` nor any of its ancestors is [`Hidden`].
pub fn is_visible(world: &World, entity: Entity) -> bool {
    /// Ends the walk even if a damaged save holds a cycle of parents.
    const LONGEST_LINE: usize = 1024;
    let parent = |entity: &EntityRef| world.entity(entity.get::<&Parent>()?.entity()).ok();
    !std::iter::successors(world.entity(entity).ok(), parent).take(LONGEST_LINE).any(|entity| entity.has::<Hidden>())
}

/// Hides or shows `entity` and all below it. A dead entity is ignored.
pub fn set_visible(world: &mut World, entity: Entity, visible: bool) {
    if visible {
        world.remove_one::<Hidden>(entity).ok();
    } else {
        world.insert_one(entity, Hidden {}).ok();
    }
}

/// How this entity's own mesh, voxels, text or particles are drawn. An entity without one has the defaults.
///
/// Nothing here is inherited while the game runs: loading has already written each descendant's own value.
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

crate::with_fields!(Drawing {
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
    pub(crate) fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut Self)) {
        let mut drawing = Self::of(world, entity);
        change(&mut drawing);
        world.insert_one(entity, drawing).ok();
    }
}
