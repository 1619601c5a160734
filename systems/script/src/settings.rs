//! How a game runs its scripts.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tickstone_sim::Sim;

use crate::pipeline::Transition;

/// How a game runs its scripts. Every field can change what happens, so a replay needs the same settings.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// Which evaluator runs the hooks.
    pub mode: Mode,
    /// What one call of a hook may use.
    pub limits: Limits,
    /// The most steps that the pipeline takes in a tick. With none, it finishes all that was queued.
    pub budget: Option<NonZeroU32>,
    /// Whether the pipeline calls `on_loaded`, `on_unloaded` and `on_reloaded`.
    pub callbacks: bool,
    /// Which instances share one `this`, unless `sharing_of` or their SCRIPT row says otherwise.
    pub sharing: Sharing,
    /// The sharing of particular scripts, by file stem.
    pub sharing_of: BTreeMap<String, Sharing>,
    /// Told of every step that the pipeline takes, after its callbacks.
    pub observer: Option<Rc<Observer>>,
}

type Observer = dyn Fn(&mut Sim, &Transition);

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            limits: Limits::default(),
            budget: None,
            callbacks: true,
            sharing: Sharing::default(),
            sharing_of: BTreeMap::new(),
            observer: None,
        }
    }
}

/// Which evaluator runs the hooks. Both give the same values and errors, except where a limit is exceeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Lowered code, for each function that can be lowered; `tickstone bench` lists the others.
    #[default]
    Fast,
    /// Only Rhai's own interpreter: the reference.
    Plain,
}

/// Which instances share one context, and so see the same fields in `this`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sharing {
    /// None do.
    #[default]
    Instance,
    /// Those on one entity.
    Entity,
    /// Those of one script.
    Script,
    /// All that have this policy.
    Global,
}

/// What one call of a hook may use. An instance that exceeds a limit is stopped until its script is reloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Operations: roughly one for each variable, operator and call evaluated.
    pub operations: u64,
    /// Nested function calls.
    pub call_depth: usize,
    /// Bytes of text in one value.
    pub string_bytes: usize,
    /// Items in one array or map, those nested in it included.
    pub items: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { operations: 5_000_000, call_depth: 64, string_bytes: 1 << 20, items: 1 << 16 }
    }
}
