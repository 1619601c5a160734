use std::fmt;

use hecs::Entity;
use tickstone_data::{Value, ValuePath};

use crate::Sim;

/// One field on which two games disagree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity concerned, if any.
    pub entity: Option<Entity>,
    /// That entity, as messages name it.
    pub entity_label: String,
    /// The component, script or resource.
    pub owner: String,
    /// The field within it.
    pub field: ValuePath,
    /// The value in the first game, or `None` where it has no such thing.
    pub left: Option<Value>,
    /// The value in the second.
    pub right: Option<Value>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_SHOWN: usize = 200;
        let show = |side: &Option<Value>| {
            let text = side.as_ref().map_or("absent".to_owned(), Value::to_string);
            if text.len() > LONGEST_SHOWN {
                format!("{}...", &text[..text.floor_char_boundary(LONGEST_SHOWN)])
            } else {
                text
            }
        };
        if self.entity.is_some() {
            write!(f, "entity {}, ", self.entity_label)?;
        }
        let field = ValuePath::default().then(self.owner.as_str()).join(&self.field);
        write!(f, "{field}: {} != {}", show(&self.left), show(&self.right))
    }
}

/// Collects [`Difference`]s; see [`State::diff`](crate::State::diff).
#[derive(Debug, Default)]
pub struct Differences {
    found: Vec<Difference>,
    entity: Option<Entity>,
    owner: String,
}

/// Past this many, further differences are consequences and not causes.
const MOST_COLLECTED: usize = 1000;

impl Differences {
    /// Says whose fields the following comparisons are about.
    pub fn about(&mut self, entity: Option<Entity>, owner: impl Into<String>) -> &mut Self {
        (self.entity, self.owner) = (entity, owner.into());
        self
    }

    /// Adds each innermost value that differs. Floats compare by their bits, with every NaN alike.
    pub fn compare(&mut self, left: &Value, right: &Value) {
        self.compare_at(&ValuePath::default(), Some(left), Some(right));
    }

    /// Like [`compare`](Self::compare), for the field at `path`, which either side may lack.
    pub fn compare_at(&mut self, path: &ValuePath, left: Option<&Value>, right: Option<&Value>) {
        match (left, right) {
            _ if self.is_full() => {}
            (Some(Value::Map(left)), Some(Value::Map(right))) => {
                for key in left.keys().chain(right.keys().filter(|key| !left.contains_key(key))) {
                    self.compare_at(&path.then(&**key), left.get(key), right.get(key));
                }
            }
            (Some(Value::List(left)), Some(Value::List(right))) => {
                for index in 0..left.len().max(right.len()) {
                    self.compare_at(&path.then(index), left.get(index), right.get(index));
                }
            }
            (None, None) => {}
            (Some(left), Some(right)) if identical(left, right) => {}
            _ => self.found.push(Difference {
                entity: self.entity,
                entity_label: String::new(),
                owner: self.owner.clone(),
                field: path.clone(),
                left: left.cloned(),
                right: right.cloned(),
            }),
        }
    }

    /// Whether enough has been found that a long search may stop.
    pub fn is_full(&self) -> bool {
        self.found.len() >= MOST_COLLECTED
    }

    /// Runs `diff` for two values whose hashes differ, and reports those if it finds nothing better to say.
    pub(crate) fn explain(&mut self, digests: [u64; 2], diff: impl FnOnce(&mut Self)) {
        if digests[0] == digests[1] {
            return;
        }
        let (known, entity, owner) = (self.found.len(), self.entity, self.owner.clone());
        diff(self);
        if self.found.len() == known {
            let [left, right] = digests.map(|digest| Value::from(format!("{digest:016x}")));
            self.about(entity, owner).compare_at(&"hash".into(), Some(&left), Some(&right));
        }
    }
}

fn identical(left: &Value, right: &Value) -> bool {
    std::mem::discriminant(left) == std::mem::discriminant(right)
        && crate::StateHasher::digest(left) == crate::StateHasher::digest(right)
}

impl Sim {
    /// Every field on which this game and `other` disagree: entities first, in order of their handles, then resources.
    /// Both must have been built with the same registrations.
    pub fn diff(&self, other: &Sim) -> Vec<Difference> {
        let mut differences = Differences::default();
        let order = |sim: &Sim| sim.world.query::<Entity>().iter().collect::<Vec<_>>();
        let mut entities = [order(self), order(other)].concat();
        entities.sort_by_key(|entity| (entity.id(), entity.to_bits()));
        entities.dedup();
        for entity in entities {
            let (Ok(left), Ok(right)) = (self.world.entity(entity), other.world.entity(entity)) else {
                let [left, right] = [self, other].map(|sim| Value::Bool(sim.world.contains(entity)));
                differences.about(Some(entity), "exists").compare(&left, &right);
                continue;
            };
            for component in self.registry.components() {
                component.column.diff(left, right, differences.about(Some(entity), &*component.name));
            }
        }
        self.resources.diff(&other.resources, &mut differences);
        let [left, right] = [self, other].map(Sim::save_core);
        for (name, value) in &left {
            differences.about(None, &**name).compare_at(&ValuePath::default(), Some(value), right.get(name));
        }
        if differences.found.is_empty() {
            let free = |sim: &Sim| Value::list(sim.world.freelist());
            differences.about(None, "query order").compare(&Value::list(order(self)), &Value::list(order(other)));
            differences.about(None, "free handles").compare(&free(self), &free(other));
        }
        for difference in &mut differences.found {
            let Some(entity) = difference.entity else { continue };
            difference.entity_label = if self.world.contains(entity) { self } else { other }.label(entity);
        }
        differences.found
    }
}
