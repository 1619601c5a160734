//! How a control names the entity that it follows.

use std::sync::Arc;

use hecs::Entity;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickstone_data::Value;
use tickstone_sim::Sim;

/// The entity that a control follows. It is always one of the game's, from a local GUI too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("health bar", "nameplate"))]
pub enum Follow {
    /// The one that has the GUI. Files write `true`.
    Owner,
    /// The one with this id or name.
    Named(Arc<str>),
    /// This one.
    Entity(Entity),
}

impl Follow {
    /// The entity, if it lives. `owner` has the GUI.
    pub(crate) fn resolve(&self, game: &Sim, owner: Option<Entity>) -> Option<Entity> {
        let entity = match (self, owner) {
            (Self::Owner, _) => owner?,
            (Self::Named(name), Some(owner)) => game.find_near(owner, name)?,
            (Self::Named(name), None) => game.find(name)?,
            (Self::Entity(entity), _) => *entity,
        };
        game.is_alive(entity).then_some(entity)
    }
}

impl From<Entity> for Follow {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl Serialize for Follow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Owner => serializer.serialize_bool(true),
            Self::Named(name) => serializer.serialize_str(name),
            Self::Entity(entity) => Value::Entity(*entity).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Follow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Bool(true) => Ok(Self::Owner),
            Value::Text(name) => Ok(Self::Named(name)),
            Value::Entity(entity) => Ok(Self::Entity(entity)),
            _ => Err(D::Error::custom("expected an entity, its id or name, true for the GUI's own, or null for none")),
        }
    }
}
