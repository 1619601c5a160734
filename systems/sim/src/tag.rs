//! Tags, and the TAG row.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

use crate::{Attachment, Handler, Identity, Row, Sim, Work};

/// The type of the row that gives an entity its [`Tag`].
pub const TAG: &str = "TAG";

const UNTAGGED: &str = "Untagged";

/// The tag of the entity's last TAG row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tag(Arc<str>);

impl Tag {
    /// The tag's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Sim {
    /// The living entities with this tag, oldest first.
    pub fn find_tagged(&self, tag: &str) -> Vec<Entity> {
        let mut found = Vec::new();
        let mut tagged = self.world.query::<(Entity, &Tag, Option<&Identity>)>();
        let tagged = tagged.iter();
        self.charge(Work::Scan, tagged.len().saturating_mul(1 + tag.len() / 64));
        for (entity, own, identity) in tagged {
            if own.as_str() == tag && self.is_alive(entity) {
                found.push((identity.map(Identity::serial), entity));
            }
        }
        self.charge(Work::Lookup, 2 * found.len());
        found.sort_unstable();
        found.into_iter().map(|(_, entity)| entity).collect()
    }

    /// The entity's tag: "Untagged" if it has none.
    pub fn tag(&self, entity: Entity) -> Arc<str> {
        match self.get::<Tag>(entity) {
            Some(tag) => tag.0,
            None => UNTAGGED.into(),
        }
    }

    /// Whether the entity has this tag.
    pub fn has_tag(&self, entity: Entity, tag: &str) -> bool {
        match self.world.get::<&Tag>(entity) {
            Ok(own) => own.as_str() == tag,
            Err(_) => tag == UNTAGGED,
        }
    }

    /// Replaces the entity's TAG rows with one.
    pub fn set_tag(&mut self, entity: Entity, tag: &str) {
        for _ in self.attachments(entity).of_type(TAG) {
            let _ = self.detach_first(entity, TAG);
        }
        // Only a dead entity refuses a tag, and to tag one is harmless.
        let _ = self.attach(entity, TAG, Value::map([("tag", tag.into())]));
    }
}

/// The handler of TAG rows.
pub struct TagRows;

#[derive(Deserialize)]
struct TagRow {
    tag: Option<Arc<str>>,
}

impl Handler for TagRows {
    fn types(&self) -> Vec<&str> {
        vec![TAG]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows {
            let Some(TagRow { tag }) = row.parse(sim) else { continue };
            let _ = sim.world.insert_one(entity, Tag(tag.unwrap_or_else(|| UNTAGGED.into())));
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            let _ = sim.world.remove_one::<Tag>(entity);
        }
    }
}
