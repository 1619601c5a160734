//! Naming entities, and finding them by id or name.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use hecs::Entity;
use tickstone_data::{ValueError, did_you_mean};
use xxhash_rust::xxh3::xxh3_64;

use crate::identity::{IndexEntry, Serials};
use crate::{Identity, Sim, Work};

/// The memory of a named entity with a transform, besides the text of its names.
const ENTITY_BYTES: usize = 384;

impl Sim {
    /// Spawns an entity that [`find`](Self::find) knows by `name`.
    pub fn spawn(&mut self, name: &str, components: impl hecs::DynamicBundle) -> Entity {
        let entity = self.world.spawn(components);
        self.identify(entity, name, name, 0);
        entity
    }

    /// Gives an entity its id and name. The id is local to `group`: 0, or one from [`new_group`](Self::new_group).
    #[doc(hidden)]
    pub fn identify(&mut self, entity: Entity, id: &str, name: &str, group: u32) {
        self.charge(Work::Test, 2);
        self.charge_memory(ENTITY_BYTES + id.len() + name.len());

        let serials = self.resource_mut::<Serials>();
        serials.identities += 1;
        let identity = Identity::new(id, name, group, serials.identities);
        let entries = identity.index_entries(entity);
        if self.world.insert_one(entity, identity).is_err() {
            return;
        }

        let Some(index) = self.names.get_mut() else { return };
        // Drop the index once most of its entries belong to despawned entities. The next lookup builds it again.
        if index.len() > 4 * self.world.len() as usize + 256 {
            *self.names.get_mut() = None;
        } else {
            index.extend(entries);
        }
    }

    /// A scope for ids that no entity has yet.
    #[doc(hidden)]
    pub fn new_group(&mut self) -> u32 {
        let serials = self.resource_mut::<Serials>();
        serials.groups = serials.groups.wrapping_add(1).max(1);
        serials.groups
    }

    /// The living entity with this id, or else this name. Of several, the level's own comes first, then the oldest.
    pub fn find(&self, id_or_name: &str) -> Option<Entity> {
        self.find_in_group(0, id_or_name)
    }

    /// Like [`find`](Self::find), looking first in the assembly instance that `near` belongs to.
    pub fn find_near(&self, near: Entity, id_or_name: &str) -> Option<Entity> {
        self.find_in_group(self.world.get::<&Identity>(near).map_or(0, |identity| identity.group()), id_or_name)
    }

    fn find_in_group(&self, group: u32, wanted: &str) -> Option<Entity> {
        // A model's plain nodes have no id, and some have no name.
        if wanted.is_empty() {
            return None;
        }
        let mut index = self.names.borrow_mut();
        let index = index.get_or_insert_with(|| {
            let mut identities = self.world.query::<(Entity, &Identity)>();
            identities.iter().flat_map(|(entity, identity)| identity.index_entries(entity)).collect()
        });

        // The caller's own group comes first, then the level's, then any other.
        self.best_match(index, wanted, group..=group)
            .or_else(|| self.best_match(index, wanted, 0..=0))
            .or_else(|| self.best_match(index, wanted, 1..=u32::MAX))
    }

    /// The living entity in these groups that `wanted` means: one with that id before one with that name, and then the
    /// oldest.
    fn best_match(
        &self,
        index: &mut BTreeSet<IndexEntry>,
        wanted: &str,
        groups: RangeInclusive<u32>,
    ) -> Option<Entity> {
        let key = xxh3_64(wanted.as_bytes());
        let entries = index.range((key, *groups.start(), 0, Entity::DANGLING)..);

        let mut best = None;
        let mut stale = Vec::new();
        for &entry in entries.take_while(|entry| entry.0 == key && entry.1 <= *groups.end()) {
            let (_, _, serial, entity) = entry;
            let identity = match self.world.get::<&Identity>(entity) {
                Ok(identity) if identity.serial() == serial => identity,
                _ => {
                    stale.push(entry);
                    continue;
                }
            };
            self.charge(Work::Scan, 10 + wanted.len() / 64);

            // The entry may be that of another name with the same hash.
            let by_id = &**identity.id() == wanted;
            let rank = (!by_id, serial, entity);
            if self.is_alive(entity) && (by_id || &**identity.name() == wanted) && best.is_none_or(|best| rank < best) {
                best = Some(rank);
            }
        }
        // How many are stale is not state, so they cannot be charged for, and must not be passed again.
        for entry in stale {
            index.remove(&entry);
        }
        best.map(|(.., entity)| entity)
    }

    /// Like [`find_near`](Self::find_near), with an error that suggests a near miss.
    #[doc(hidden)]
    pub fn resolve(&self, near: Entity, id_or_name: &str) -> Result<Entity, ValueError> {
        if let Some(entity) = self.find_near(near, id_or_name) {
            return Ok(entity);
        }
        self.charge_suggestion(id_or_name, 2 * self.world.len() as usize);
        let mut identities = self.world.query::<&Identity>();
        let known = identities.iter().flat_map(|identity| [identity.id(), identity.name()]);
        let help = match did_you_mean(id_or_name, known) {
            Some(nearest) => format!("did you mean \"{nearest}\"?"),
            None => "use an entity's id or name, or null".to_owned(),
        };
        Err(ValueError::new(format!("no entity has the id \"{id_or_name}\"")).help(help))
    }

    /// The entity as messages name it: `"Gate"`, `"Gate" (id "g1")` or `#12v1`.
    pub fn label(&self, entity: Entity) -> String {
        /// An exporter's ids are 32 hexadecimal digits, which tell a reader nothing.
        const LONGEST_SHOWN_ID: usize = 24;
        let Some(identity) = self.get::<Identity>(entity) else { return format!("#{entity:?}") };
        let (id, name) = (identity.id(), identity.name());
        if id == name || id.is_empty() || id.len() > LONGEST_SHOWN_ID {
            format!("\"{name}\"")
        } else {
            format!("\"{name}\" (id \"{id}\")")
        }
    }
}
