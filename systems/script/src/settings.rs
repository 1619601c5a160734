//! How a game runs its scripts.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tickstone_sim::Sim;

use crate::limits::Limits;
use crate::progress::Transition;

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
    /// Called for every step that the pipeline takes, after that step's hooks.
    pub observer: Option<Rc<Observer>>,
}

type Observer = dyn Fn(&mut Sim, &Transition);

impl Settings {
    /// The sharing of the script with this file stem, unless its row says otherwise.
    pub(crate) fn sharing_for(&self, script: &str) -> Sharing {
        self.sharing_of.get(script).copied().unwrap_or(self.sharing)
    }
}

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
    #[doc(alias = "interpreted")]
    Plain,
}

/// Which instances share one context, and so see the same fields in `this`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sharing {
    /// Each instance has its own fields.
    #[default]
    Instance,
    /// The instances on one entity share their fields.
    Entity,
    /// The instances of one script share their fields.
    Script,
    /// All instances with this policy share their fields.
    Global,
}
