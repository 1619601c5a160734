use hecs::Entity;
use rapier3d::geometry::Collider;

/// Whose a collider is, kept in its `user_data`.
///
/// ```text
/// bit 127        64 63         0
///     [ carrier, or 0 | entity ]
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub entity: Entity,
    /// The moving ancestor that the entity's transform follows. The two never meet: a body would shove itself along
    /// with its own child.
    pub carrier: Option<Entity>,
}

impl Owner {
    pub fn new(entity: Entity) -> Self {
        Self { entity, carrier: None }
    }

    pub fn of(collider: &Collider) -> Self {
        let entity = Entity::from_bits(collider.user_data as u64).unwrap_or(Entity::DANGLING);
        Self { entity, carrier: Entity::from_bits((collider.user_data >> 64) as u64) }
    }

    pub fn to_bits(self) -> u128 {
        let bits = |entity: Entity| u128::from(entity.to_bits().get());
        self.carrier.map_or(0, bits) << 64 | bits(self.entity)
    }

    pub fn can_meet(self, other: Self) -> bool {
        self.entity != other.entity
            && self.carrier != Some(other.entity)
            && other.carrier != Some(self.entity)
            && (self.carrier.is_none() || self.carrier != other.carrier)
    }
}
