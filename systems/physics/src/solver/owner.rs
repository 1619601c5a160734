//! Which entity a collider belongs to.

use hecs::Entity;
use rapier3d::geometry::Collider;

/// The entity that a collider belongs to, kept in the collider's `user_data`.
///
/// ```text
/// bit 127                 64 63     0
///     [ moving ancestor, or 0 | entity ]
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColliderOwner {
    pub entity: Entity,
    /// The moving ancestor that the entity's transform follows. The two never collide, or a body would shove itself
    /// along with its own child.
    pub moving_ancestor: Option<Entity>,
}

impl ColliderOwner {
    pub fn new(entity: Entity) -> Self {
        Self { entity, moving_ancestor: None }
    }

    pub fn of(collider: &Collider) -> Self {
        let entity = Entity::from_bits(collider.user_data as u64).unwrap_or(Entity::DANGLING);
        Self { entity, moving_ancestor: Entity::from_bits((collider.user_data >> 64) as u64) }
    }

    pub fn to_bits(self) -> u128 {
        let ancestor = self.moving_ancestor.map_or(0, |ancestor| ancestor.to_bits().get());
        (u128::from(ancestor) << 64) | u128::from(self.entity.to_bits().get())
    }

    /// False for parts of one moving thing: the same entity, an entity and its moving ancestor, or two that share one.
    pub fn can_collide(self, other: Self) -> bool {
        self.entity != other.entity
            && self.moving_ancestor != Some(other.entity)
            && other.moving_ancestor != Some(self.entity)
            && (self.moving_ancestor.is_none() || self.moving_ancestor != other.moving_ancestor)
    }
}
