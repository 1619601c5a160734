//! What a game is made of: its types, systems, handlers and services.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Pod;
use hecs::{Archetype, Component};
use tickstone_data::{Diagnostic, Value};

use crate::column::{Column, ColumnOf};
use crate::command_type::CommandType;
use crate::event_queue::{EventQueue, QueueFns};
use crate::handler::{ComponentRows, HandlerEntry, HandlerTable};
use crate::resources::{Resource, ResourceSlot};
use crate::schedule::System;
use crate::{Handler, Row, SceneStatus, Sim, State, StateHasher};

type CommandFn = dyn Fn(&mut Sim, &Value) -> Result<(), Diagnostic>;

/// Everything about a game that is not its state: its types, systems, level handlers and services.
pub struct Registry {
    components: Vec<ComponentType>,
    /// Indices into `components`, by key: the order that hashes and saves use, whatever the order of registration.
    components_by_key: Vec<usize>,
    pub(crate) resources: Vec<ResourceSlot>,
    pub(crate) handlers: HandlerTable,
    pub(crate) systems: Vec<System>,
    pub(crate) commands: BTreeMap<String, Box<CommandFn>>,
    pub(crate) command_types: Vec<CommandType>,
    pub(crate) services: BTreeMap<TypeId, Rc<dyn Any>>,
    pub(crate) restore_hooks: Vec<fn(&mut Sim)>,
    pub(crate) scene_status: fn(&Sim) -> SceneStatus,
    pub(crate) tick_rate: u32,
    /// Mistakes in registration, which every [`Sim`] reports when it is made.
    pub(crate) problems: Vec<Diagnostic>,
    key_prefix: &'static str,
    is_local: bool,
}

pub(crate) struct ComponentType {
    pub(crate) id: TypeId,
    pub(crate) name: Arc<str>,
    /// The name in saves. The engine's own types have a prefix, so that a game may use any name.
    pub(crate) key: Arc<str>,
    pub(crate) writable: bool,
    pub(crate) column: Rc<dyn Column>,
}

pub(crate) const ENGINE_PREFIX: &str = "tickstone.";

impl Registry {
    pub(crate) fn empty() -> Self {
        Self {
            components: Vec::new(),
            components_by_key: Vec::new(),
            resources: Vec::new(),
            handlers: HandlerTable::default(),
            systems: Vec::new(),
            commands: BTreeMap::new(),
            command_types: Vec::new(),
            services: BTreeMap::new(),
            restore_hooks: Vec::new(),
            scene_status: |_| SceneStatus::default(),
            tick_rate: 60,
            problems: Vec::new(),
            key_prefix: ENGINE_PREFIX,
            is_local: false,
        }
    }

    /// A registry for the player's side, in which rows with `"local": true` come to life.
    #[doc(hidden)]
    pub fn into_local(self) -> Self {
        Self { is_local: true, ..self }
    }

    /// Whether this is the registry of the player's side, and not the game's.
    #[doc(hidden)]
    pub fn is_local(&self) -> bool {
        self.is_local
    }

    /// Ends the engine's own registrations. Names given from here on are the game's, and may repeat the engine's.
    #[doc(hidden)]
    pub fn begin_game(&mut self) -> &mut Self {
        self.key_prefix = "";
        self
    }

    /// Leaves each resource and event queue registered so far out of hashes and saves while it holds its first value,
    /// unless it is among the `released` names. So a new one changes nothing for a game that does not use it.
    #[doc(hidden)]
    pub fn omit_unused_resources_except(&mut self, released: &[&str]) -> &mut Self {
        for slot in &mut self.resources {
            if !released.contains(&&*slot.name) {
                slot.unused_digest = Some(slot.digest());
            }
        }
        self
    }

    /// Makes `T` a component that levels load, scripts read and write, and snapshots, saves and hashes cover.
    pub fn component<T: State + Component>(&mut self, name: &str) -> &mut Self {
        self.add_component(RustType::of::<T>(), name, true, Rc::new(ColumnOf::<T>::new()))
    }

    /// Like [`component`](Self::component), for plain data, which is hashed at the speed of memory.
    pub fn plain_component<T: State + Component + Pod>(&mut self, name: &str) -> &mut Self {
        self.add_component(RustType::of::<T>(), name, true, Rc::new(ColumnOf::<T>::plain()))
    }

    /// Like [`component`](Self::component), for one that has a quicker way to hash a run of its values.
    #[doc(hidden)]
    pub fn component_hashed_by<T: State + Component>(
        &mut self,
        name: &str,
        hash_all: fn(&[T], &mut StateHasher),
    ) -> &mut Self {
        self.add_component(RustType::of::<T>(), name, true, Rc::new(ColumnOf::hashed_by(hash_all)))
    }

    /// Like [`component`](Self::component), for one with invariants that only Rust code may write.
    pub fn internal_component<T: State + Component>(&mut self, name: &str) -> &mut Self {
        self.add_component(RustType::of::<T>(), name, false, Rc::new(ColumnOf::<T>::new()))
    }

    /// Makes `T` a singleton that starts as its default, and that scripts read and write by name.
    pub fn resource<T: State + Default>(&mut self, name: &str) -> &mut Self {
        self.resource_from(name, T::default())
    }

    /// Like [`resource`](Self::resource), starting as `initial`.
    pub fn resource_from<T: State>(&mut self, name: &str, initial: T) -> &mut Self {
        self.add_resource(RustType::of::<T>(), name, true, Box::new(initial), None)
    }

    /// Like [`resource`](Self::resource), for one with invariants that only Rust code may write.
    pub fn internal_resource<T: State + Default>(&mut self, name: &str) -> &mut Self {
        self.add_resource(RustType::of::<T>(), name, false, Box::new(T::default()), None)
    }

    /// Makes `T` an event, for [`Sim::emit`] and [`Sim::events`].
    pub fn event<T: State>(&mut self, name: &str) -> &mut Self {
        let queue = Box::new(EventQueue::<T>::default());
        self.add_resource(
            RustType::of::<EventQueue<T>>(),
            &format!("{name} events"),
            false,
            queue,
            Some(EventQueue::<T>::FNS),
        )
    }

    /// Adds a handler of manifest rows. For a type that already has one, it takes over.
    pub fn handler(&mut self, handler: impl Handler) -> &mut Self {
        let handler_type = Any::type_id(&handler);
        self.add_handler(HandlerEntry::new(Rc::new(handler), handler_type, false))
    }

    /// Like [`handler`](Self::handler), for one of the engine's that is newer than release 1. A game's component or
    /// handler that has the name of one of its types keeps that name, and its own place in the order.
    #[doc(hidden)]
    pub fn added_handler<H: Handler>(&mut self, handler: H) -> &mut Self {
        self.add_handler(HandlerEntry::new(Rc::new(handler), TypeId::of::<H>(), true))
    }

    /// Runs the registered handlers of type `H` after those that were ordered before, and ahead of all that never are.
    #[doc(hidden)]
    pub fn order_handler<H: Handler>(&mut self) -> &mut Self {
        self.handlers.order_next(TypeId::of::<H>());
        self
    }

    /// Like [`order_handler`](Self::order_handler), for every handler of row types with this prefix, a game's too.
    #[doc(hidden)]
    pub fn order_handlers_with_prefix(&mut self, prefix: &'static str) -> &mut Self {
        self.handlers.order_prefix_next(prefix);
        self
    }

    /// Says where [`Sim::scene_status`] gets its answer.
    #[doc(hidden)]
    pub fn scene_status(&mut self, read: fn(&Sim) -> SceneStatus) -> &mut Self {
        self.scene_status = read;
        self
    }

    /// Says what a journalled [`Command`](crate::Command) of this kind does.
    pub fn command(
        &mut self,
        kind: &str,
        apply: impl Fn(&mut Sim, &Value) -> Result<(), Diagnostic> + 'static,
    ) -> &mut Self {
        self.commands.insert(kind.to_owned(), Box::new(apply));
        self
    }

    /// Adds or replaces something that systems use but that is not state, such as a cache. Every `Sim` made from this
    /// registry shares it, so nothing that it remembers may change a result.
    pub fn service<T: 'static>(&mut self, service: T) -> &mut Self {
        self.services.insert(TypeId::of::<T>(), Rc::new(service));
        self
    }

    /// The service of this type, if there is one.
    #[doc(hidden)]
    pub fn try_service<T: 'static>(&self) -> Option<Rc<T>> {
        self.services.get(&TypeId::of::<T>())?.clone().downcast().ok()
    }

    /// Runs `hook` after every restore and load. It may rebuild caches, and must not change the state.
    pub fn on_restore(&mut self, hook: fn(&mut Sim)) -> &mut Self {
        self.restore_hooks.push(hook);
        self
    }

    /// Sets the ticks in a second of game time: 60 unless set, and from 1 to 1000.
    pub fn tick_rate(&mut self, ticks_per_second: u32) -> &mut Self {
        if !(1..=1000).contains(&ticks_per_second) {
            let problem = Diagnostic::error(format!("the tick rate is {ticks_per_second}"));
            self.problems.push(problem.help("choose from 1 to 1000 ticks a second"));
            return self;
        }
        self.tick_rate = ticks_per_second;
        self
    }

    /// The components that levels and scripts may write, in order of registration.
    #[doc(hidden)]
    pub fn component_names(&self) -> impl Iterator<Item = &str> {
        self.components.iter().filter(|component| component.writable).map(|component| &*component.name)
    }

    /// Whether this is the name of a component that the game itself registered.
    #[doc(hidden)]
    pub fn is_games_component(&self, name: &str) -> bool {
        self.component_named(name).is_some_and(|component| component.key == component.name)
    }

    /// The resources that scripts may write, in order of registration.
    #[doc(hidden)]
    pub fn resource_names(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().filter(|slot| slot.writable).map(|slot| &*slot.name)
    }

    /// Every `type` that a manifest row may have, in the order that they are applied.
    #[doc(hidden)]
    pub fn row_types(&self) -> impl Iterator<Item = &str> {
        self.handlers.table.iter().flat_map(|entry| &entry.types).map(|kind| &**kind)
    }

    /// The files that `row` will need, relative to its folder.
    #[doc(hidden)]
    pub fn files_of(&self, row: &Row) -> Vec<String> {
        let Some((index, kind)) = self.find_handler(row.kind()) else { return Vec::new() };
        let mut row = row.clone();
        row.attachment.kind = kind.clone();
        self.handlers.table[index].handler.files(&row)
    }

    /// The index of the handler for a row's type, and that handler's own spelling of it.
    pub(crate) fn find_handler(&self, kind: &str) -> Option<(usize, &Arc<str>)> {
        self.handlers.find(kind, self.is_games_component(kind))
    }

    /// The registered components of `archetype`, in key order.
    pub(crate) fn components_of<'a>(&'a self, archetype: &'a Archetype) -> impl Iterator<Item = &'a ComponentType> {
        self.components().filter(|component| archetype.has_dynamic(component.id))
    }

    /// Every component, in key order.
    pub(crate) fn components(&self) -> impl Iterator<Item = &ComponentType> {
        self.components_by_key.iter().map(|&index| &self.components[index])
    }

    /// The game's component of this name, or else the engine's.
    pub(crate) fn component_named(&self, name: &str) -> Option<&ComponentType> {
        self.components.iter().rev().find(|component| &*component.name == name)
    }

    fn add_handler(&mut self, entry: HandlerEntry) -> &mut Self {
        let is_games = self.key_prefix != ENGINE_PREFIX;
        self.handlers.add(entry, is_games);
        self
    }

    fn add_component(&mut self, rust_type: RustType, name: &str, writable: bool, column: Rc<dyn Column>) -> &mut Self {
        let (id, key) = (rust_type.id, self.key(name));
        if let Some(known) = self.components.iter().find(|known| known.id == id || known.key == key) {
            self.report_clash(rust_type, name, known.id, &known.name.clone());
            return self;
        }
        if writable {
            let rows = ComponentRows { name: name.to_owned(), column: column.clone() };
            self.add_handler(HandlerEntry::new(Rc::new(rows), TypeId::of::<ComponentRows>(), false));
        }
        let place = self.components_by_key.partition_point(|&index| self.components[index].key < key);
        self.components_by_key.insert(place, self.components.len());
        self.components.push(ComponentType { id, name: name.into(), key, writable, column });
        self
    }

    fn add_resource(
        &mut self,
        rust_type: RustType,
        name: &str,
        writable: bool,
        value: Box<dyn Resource>,
        queue: Option<QueueFns>,
    ) -> &mut Self {
        let (id, key) = (rust_type.id, self.key(name));
        if let Some(known) = self.resources.iter().find(|known| known.id == id || known.key == key) {
            self.report_clash(rust_type, name, known.id, &known.name.clone());
            return self;
        }
        self.resources.push(ResourceSlot { id, name: name.into(), key, writable, queue, unused_digest: None, value });
        self
    }

    fn key(&self, name: &str) -> Arc<str> {
        format!("{}{name}", self.key_prefix).into()
    }

    /// Registering the same type under the same name again is harmless; any other clash is a problem.
    fn report_clash(&mut self, new: RustType, name: &str, known_id: TypeId, known_name: &str) {
        if known_id != new.id || known_name != name {
            let problem = format!("`{}` cannot be registered as \"{name}\": \"{known_name}\" is taken", new.name);
            self.problems.push(Diagnostic::error(problem).help("register each type once, under a name of its own"));
        }
    }
}

/// A type as a value, so that the code that registers it need not be generic.
#[derive(Clone, Copy)]
struct RustType {
    id: TypeId,
    name: &'static str,
}

impl RustType {
    fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }
}
