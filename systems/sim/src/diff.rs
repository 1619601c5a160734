//! The fields on which two values disagree.

use std::fmt;

use hecs::Entity;
use tickstone_data::{Value, ValuePath};

use crate::StateHasher;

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
        const MAX_SHOWN_BYTES: usize = 200;
        let show = |side: &Option<Value>| {
            let text = side.as_ref().map_or("absent".to_owned(), Value::to_string);
            if text.len() > MAX_SHOWN_BYTES {
                format!("{}...", &text[..text.floor_char_boundary(MAX_SHOWN_BYTES)])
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
    pub(crate) found: Vec<Difference>,
    entity: Option<Entity>,
    owner: String,
}

/// Past this many, further differences are consequences and not causes.
const MAX_DIFFERENCES: usize = 1000;

impl Differences {
    /// Says whose fields the following comparisons are about.
    pub fn about(&mut self, entity: Option<Entity>, owner: impl Into<String>) -> &mut Self {
        self.entity = entity;
        self.owner = owner.into();
        self
    }

    /// Adds each innermost value that differs. Floats compare by their bits, with every NaN alike.
    pub fn compare(&mut self, left: &Value, right: &Value) {
        self.compare_at(&ValuePath::default(), Some(left), Some(right));
    }

    /// Like [`compare`](Self::compare), for the field at `path`, which either side may lack.
    pub fn compare_at(&mut self, path: &ValuePath, left: Option<&Value>, right: Option<&Value>) {
        if self.is_full() {
            return;
        }
        match (left, right) {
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
        self.found.len() >= MAX_DIFFERENCES
    }

    /// Runs `diff` for two values whose hashes differ, and reports those if it finds nothing better to say.
    pub(crate) fn explain(&mut self, digests: [u64; 2], diff: &dyn Fn(&mut Self)) {
        if digests[0] == digests[1] {
            return;
        }
        // `diff` may move on to other entities and owners, so remember whose these hashes are.
        let entity = self.entity;
        let owner = self.owner.clone();
        let known = self.found.len();
        diff(self);
        if self.found.len() == known {
            let [left, right] = digests.map(|digest| Value::from(format!("{digest:016x}")));
            self.about(entity, owner).compare_at(&"hash".into(), Some(&left), Some(&right));
        }
    }
}

/// Compares by hash, and not by `==`, so that NaN equals NaN and `0.0` differs from `-0.0`.
fn identical(left: &Value, right: &Value) -> bool {
    std::mem::discriminant(left) == std::mem::discriminant(right)
        && StateHasher::digest(left) == StateHasher::digest(right)
}
