//! The game as one value.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use hecs::{Component, Entity, World};

use crate::accounts::{Growth, Meter};
use crate::debug_lines::DebugLines;
use crate::event_queue::SchedulePosition;
use crate::identity::NameIndex;
use crate::output::Outbox;
use crate::resources::unregistered;
use crate::{CommandQuota, Input, MAX_PLAYERS, Probe, Registry, Resources, Rng, SceneStatus, StateHasher, Time};

/// The whole game at one tick.
#[doc(alias = "simulation", alias = "world", alias = "game state")]
pub struct Sim {
    /// Entities and their components. Every component type must be registered.
    pub world: World,
    /// Singletons.
    pub resources: Resources,
    /// The tick and its length.
    pub time: Time,
    /// The players' actions.
    pub input: Input,
    /// The only source of random numbers.
    pub rng: Rng,

    // The rest is not state.
    pub(crate) registry: Rc<Registry>,
    pub(crate) position: SchedulePosition,
    pub(crate) outbox: RefCell<Outbox>,
    pub(crate) debug_lines: RefCell<DebugLines>,
    pub(crate) probe: Option<Box<dyn Probe>>,
    pub(crate) meter: Cell<Option<Meter>>,
    pub(crate) growth: Cell<Growth>,
    /// By player, for this tick.
    pub(crate) command_quotas: [CommandQuota; MAX_PLAYERS as usize],
    pub(crate) names: RefCell<NameIndex>,
    /// Kept so that hashing a tick allocates nothing.
    pub(crate) hasher: RefCell<StateHasher>,
    /// For each archetype, the index of the system in which it first appeared, if it was in one.
    pub(crate) archetype_makers: Vec<Option<usize>>,
    pub(crate) restores: u64,
}

impl Sim {
    /// An empty game at tick 0.
    #[doc(hidden)]
    pub fn new(registry: impl Into<Rc<Registry>>, seed: u64) -> Self {
        Self::with_registry(registry.into(), seed)
    }

    fn with_registry(registry: Rc<Registry>, seed: u64) -> Self {
        let sim = Self {
            world: World::new(),
            resources: Resources::new(registry.resources.clone()),
            time: Time::new(registry.tick_rate),
            input: Input::default(),
            rng: Rng::new(seed),
            registry,
            position: SchedulePosition::default(),
            outbox: RefCell::default(),
            debug_lines: RefCell::default(),
            probe: None,
            meter: Cell::default(),
            growth: Cell::default(),
            command_quotas: Default::default(),
            names: RefCell::default(),
            hasher: RefCell::default(),
            archetype_makers: Vec::new(),
            restores: 0,
        };
        for problem in &sim.registry.problems {
            sim.report(problem.clone());
        }
        sim
    }

    /// What the game is made of.
    #[doc(hidden)]
    pub fn registry(&self) -> &Rc<Registry> {
        &self.registry
    }

    /// A copy of one component of an entity. To change it in place, use `sim.world.get::<&mut T>(entity)`.
    pub fn get<T: Component + Clone>(&self, entity: Entity) -> Option<T> {
        self.world.get::<&T>(entity).ok().map(|component| T::clone(&component))
    }

    /// Adds or replaces one component of an entity. If the entity is gone, nothing happens.
    pub fn set<T: Component>(&mut self, entity: Entity, component: T) {
        // Writing in place is quicker than an insert, which looks for the entity's new archetype.
        if let Ok(existing) = self.world.query_one_mut::<&mut T>(entity) {
            *existing = component;
        } else {
            let _ = self.world.insert_one(entity, component);
        }
    }

    /// Every living entity that has a `T`, with a copy of it, for a loop that needs the whole `Sim`.
    /// It allocates: a loop that needs only components should use `sim.world.query_mut`.
    pub fn all<T: Component + Clone>(&self) -> Vec<(Entity, T)> {
        let mut found = Vec::new();
        for (entity, component) in &mut self.world.query::<(Entity, &T)>() {
            if self.is_alive(entity) {
                found.push((entity, component.clone()));
            }
        }
        found
    }

    /// The first of [`all`](Self::all), for a component that one entity has.
    pub fn first<T: Component + Clone>(&self) -> Option<(Entity, T)> {
        for (entity, component) in &mut self.world.query::<(Entity, &T)>() {
            if self.is_alive(entity) {
                return Some((entity, component.clone()));
            }
        }
        None
    }

    /// The resource of this type.
    ///
    /// # Panics
    /// If it was never registered.
    #[track_caller]
    pub fn resource<T: 'static>(&self) -> &T {
        self.resources.get()
    }

    /// The resource of this type. To borrow one beside the world, use `sim.resources.get_mut()`.
    ///
    /// # Panics
    /// If it was never registered.
    #[track_caller]
    pub fn resource_mut<T: 'static>(&mut self) -> &mut T {
        self.resources.get_mut()
    }

    /// The service of this type; see [`Registry::service`](crate::Registry::service).
    ///
    /// # Panics
    /// If it was never registered.
    #[track_caller]
    pub fn service<T: 'static>(&self) -> Rc<T> {
        let Some(service) = self.registry.try_service() else { unregistered::<T>("service") };
        service
    }

    /// Which scene is running, for the crates that do not know how scenes are loaded.
    #[doc(hidden)]
    pub fn scene_status(&self) -> SceneStatus {
        (self.registry.scene_status)(self)
    }

    /// How often this `Sim` has been restored or loaded. Presentation watches it to notice a jump in time.
    pub fn restore_count(&self) -> u64 {
        self.restores
    }
}

impl fmt::Debug for Sim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sim").field("time", &self.time).field("entities", &self.world.len()).finish_non_exhaustive()
    }
}

/// The supertrait of the subsystems' traits on [`Sim`]. Games cannot implement those, so they may gain methods.
pub trait Sealed {}

impl Sealed for Sim {}
