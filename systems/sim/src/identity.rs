//! What entities are called, and finding them by it.

use std::collections::BTreeSet;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;
use tickstone_data::{Reader, Value, ValueError};

use crate::{Attachment, Handler, Row, Sim, State, StateHasher};

/// An entity's id and name, from its level or from [`Sim::spawn`].
#[derive(Clone, Debug)]
pub struct Identity(Arc<(Names, u64)>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Names {
    id: Arc<str>,
    name: Arc<str>,
    group: u32,
    serial: u64,
}

impl Identity {
    fn new(names: Names) -> Self {
        let digest = StateHasher::digest(&names);
        Self(Arc::new((names, digest)))
    }

    /// The key that references use: unique within the entity's group.
    pub fn id(&self) -> &Arc<str> {
        &self.0.0.id
    }

    /// The name that people use, which need not be unique.
    pub fn name(&self) -> &Arc<str> {
        &self.0.0.name
    }

    /// The assembly instance that the id is local to; 0 for the level itself.
    #[doc(hidden)]
    pub fn group(&self) -> u32 {
        self.0.0.group
    }

    /// Orders entities by when they were identified.
    #[doc(hidden)]
    pub fn serial(&self) -> u64 {
        self.0.0.serial
    }

    fn index_entries(&self, entity: Entity) -> [IndexEntry; 2] {
        [self.id(), self.name()].map(|text| (xxh3_64(text.as_bytes()), self.serial(), entity))
    }
}

impl State for Identity {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.0.1);
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(&self.0.0)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read(value).map(Self::new)
    }
}

/// The tag of the entity's last TAG row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tag(Arc<str>);

impl Tag {
    /// The tag's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Says which player, from 0, controls this entity and those under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Player {
    /// The player's number.
    pub index: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Serials {
    identities: u64,
    groups: u32,
}

/// The hash of an id or a name, then the entity's serial.
type IndexEntry = (u64, u64, Entity);

/// A cache of every [`Identity`], built on the first lookup. Each hit is checked, so a stale entry does no harm.
#[derive(Default)]
pub(crate) struct NameIndex(Option<BTreeSet<IndexEntry>>);

impl NameIndex {
    pub(crate) fn forget(&mut self) {
        self.0 = None;
    }
}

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
        let serials = self.resource_mut::<Serials>();
        serials.identities += 1;
        let identity = Identity::new(Names { id: id.into(), name: name.into(), group, serial: serials.identities });
        let entries = identity.index_entries(entity);
        if self.world.insert_one(entity, identity).is_err() {
            return;
        }
        let index = self.names.get_mut();
        match &mut index.0 {
            // Mostly entries of the dead by now.
            Some(known) if known.len() > 4 * self.world.len() as usize + 256 => index.forget(),
            Some(known) => known.extend(entries),
            None => {}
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
        let index = index.0.get_or_insert_with(|| {
            let mut identities = self.world.query::<(Entity, &Identity)>();
            identities.iter().flat_map(|(entity, identity)| identity.index_entries(entity)).collect()
        });
        let key = xxh3_64(wanted.as_bytes());
        let candidates = index.range((key, 0, Entity::DANGLING)..).take_while(|entry| entry.0 == key);
        let rank = |&(_, _, entity): &IndexEntry| {
            let identity = self.world.get::<&Identity>(entity).ok().filter(|_| self.is_alive(entity))?;
            let by_id = &**identity.id() == wanted;
            let order = (identity.group() != group, identity.group() != 0, !by_id, identity.serial());
            (by_id || &**identity.name() == wanted).then_some((order, entity))
        };
        candidates.filter_map(rank).min().map(|(_, entity)| entity)
    }

    /// Like [`find_near`](Self::find_near), with an error that suggests a near miss.
    #[doc(hidden)]
    pub fn resolve(&self, near: Entity, id_or_name: &str) -> Result<Entity, ValueError> {
        self.find_near(near, id_or_name).ok_or_else(|| {
            let mut identities = self.world.query::<&Identity>();
            let known = identities.iter().flat_map(|identity| [identity.id(), identity.name()]);
            let help = tickstone_data::did_you_mean(id_or_name, known)
                .map_or("use an entity's id or name, or null".to_owned(), |near| format!("did you mean \"{near}\"?"));
            ValueError::new(format!("no entity has the id \"{id_or_name}\"")).help(help)
        })
    }

    /// The living entities with this tag, oldest first.
    pub fn find_tagged(&self, tag: &str) -> Vec<Entity> {
        let mut tagged = self.world.query::<(Entity, &Tag, Option<&Identity>)>();
        let matching = tagged.iter().filter(|(entity, own, _)| own.as_str() == tag && self.is_alive(*entity));
        let mut found: Vec<_> =
            matching.map(|(entity, _, identity)| (identity.map(Identity::serial), entity)).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, entity)| entity).collect()
    }

    /// The entity's tag: "Untagged" if it has none.
    pub fn tag(&self, entity: Entity) -> Arc<str> {
        self.get::<Tag>(entity).map_or_else(|| UNTAGGED.into(), |tag| tag.0)
    }

    /// Whether the entity has this tag.
    pub fn has_tag(&self, entity: Entity, tag: &str) -> bool {
        self.world.get::<&Tag>(entity).map_or(tag == UNTAGGED, |own| own.as_str() == tag)
    }

    /// Replaces the entity's TAG rows with one.
    pub fn set_tag(&mut self, entity: Entity, tag: &str) {
        while self.detach_first(entity, "TAG").unwrap_or(false) {}
        // Only a dead entity refuses a tag, and to tag one is harmless.
        let _ = self.attach(entity, "TAG", Value::map([("tag", tag.into())]));
    }

    /// The player who controls the entity: that of the nearest [`Player`] at or above it, or else 0.
    pub fn player_of(&self, entity: Entity) -> u8 {
        let mut line = [entity].into_iter().chain(self.ancestors(entity));
        line.find_map(|owner| self.get::<Player>(owner)).map_or(0, |player| player.index)
    }

    /// The entity as messages name it: `"Gate"`, `"Gate" (id "g1")` or `#12v1`.
    pub fn label(&self, entity: Entity) -> String {
        /// An exporter's ids are 32 hexadecimal digits, which tell a reader nothing.
        const LONGEST_SHOWN_ID: usize = 24;
        match self.get::<Identity>(entity) {
            Some(names)
                if names.id() == names.name() || names.id().is_empty() || names.id().len() > LONGEST_SHOWN_ID =>
            {
                format!("\"{}\"", names.name())
            }
            Some(names) => format!("\"{}\" (id \"{}\")", names.name(), names.id()),
            None => format!("#{entity:?}"),
        }
    }
}

const UNTAGGED: &str = "Untagged";

pub(crate) struct TagRows;

#[derive(Deserialize)]
struct TagRow {
    tag: Option<Arc<str>>,
}

impl Handler for TagRows {
    fn types(&self) -> Vec<&str> {
        vec!["TAG"]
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
