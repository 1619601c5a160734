//! What entities are called.

use std::collections::BTreeSet;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Reader, Value, ValueError};
use xxhash_rust::xxh3::xxh3_64;

use crate::{State, StateHasher};

/// An entity's id and name, from its level or from [`Sim::spawn`](crate::Sim::spawn).
#[derive(Clone, Debug)]
#[doc(alias = "name")]
pub struct Identity(Arc<HashedNames>);

/// Names never change, so they are hashed once.
#[derive(Debug)]
struct HashedNames {
    names: Names,
    digest: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Names {
    id: Arc<str>,
    name: Arc<str>,
    group: u32,
    serial: u64,
}

impl Identity {
    pub(crate) fn new(id: &str, name: &str, group: u32, serial: u64) -> Self {
        Self::from_names(Names { id: id.into(), name: name.into(), group, serial })
    }

    fn from_names(names: Names) -> Self {
        let digest = StateHasher::digest(&names);
        Self(Arc::new(HashedNames { names, digest }))
    }

    /// The key that references use: unique within the entity's group.
    pub fn id(&self) -> &Arc<str> {
        &self.0.names.id
    }

    /// The name that people use, which need not be unique.
    pub fn name(&self) -> &Arc<str> {
        &self.0.names.name
    }

    /// The assembly instance that the id is local to; 0 for the level itself.
    #[doc(hidden)]
    pub fn group(&self) -> u32 {
        self.0.names.group
    }

    /// Orders entities by when they were identified.
    #[doc(hidden)]
    pub fn serial(&self) -> u64 {
        self.0.names.serial
    }

    pub(crate) fn index_entries(&self, entity: Entity) -> [IndexEntry; 2] {
        [self.id(), self.name()].map(|text| (xxh3_64(text.as_bytes()), self.group(), self.serial(), entity))
    }
}

impl State for Identity {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.0.digest);
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(&self.0.names)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read(value).map(Self::from_names)
    }
}

/// The last serial and the last group that were handed out.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Serials {
    pub(crate) identities: u64,
    pub(crate) groups: u32,
}

/// The hash of an id or a name, then the entity's group and serial.
pub(crate) type IndexEntry = (u64, u32, u64, Entity);

/// A cache of every [`Identity`], built on the first lookup. Each hit is checked, so a stale entry does no harm.
pub(crate) type NameIndex = Option<BTreeSet<IndexEntry>>;
