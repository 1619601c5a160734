//! Assemblies, scenes, visibility, cameras and animation as methods of [`Sim`].

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use tickstone_animation::{Animation, Play};
use tickstone_assets::{Loader, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Sealed, Sim};

use crate::assembly::{self, Assembly, PendingAssembly};
use crate::load::owned_meshes;
use crate::scene::{self, Scene};

/// Assemblies, scenes, visibility, cameras and animation, as methods of [`Sim`].
///
/// A method that returns no `Result` reports its mistakes, and the game goes on.
pub trait SimLevel: Sealed {
    /// Adds a manifest or a model, named from the level's folder, and gives its top entity.
    /// [`instantiate`](Self::instantiate) has options.
    #[doc(alias = "spawn_prefab")]
    fn create(&mut self, file: &str, position: Vec3) -> Option<Entity>;

    /// Adds an assembly now, waiting for its files if they are not loaded. A URL must have been downloaded before.
    ///
    /// It gives the assembly's only top entity. Several, or a model's plain nodes, are put under a new root, which is
    /// given instead. Ids are local to the instance. After an error, nothing of it is left alive.
    fn instantiate(&mut self, assembly: &Assembly) -> Result<Entity, Diagnostic>;

    /// Adds an empty root now, and the assembly under it once the [background loader](Self::background_loader) has its
    /// files, which may be URLs. With no window, that is on the next tick. If the load fails, the root is destroyed.
    fn instantiate_later(&mut self, assembly: &Assembly) -> Result<Entity, Diagnostic>;

    /// Whether this is a root from [`instantiate_later`](Self::instantiate_later) that is still empty.
    #[doc(alias = "is_pending")]
    fn is_awaited(&self, root: Entity) -> bool;

    /// Goes to a level, named from this level's folder, or to a scene that the game named. `args` becomes
    /// [`Scene::args`].
    ///
    /// The running scene is removed at the end of this tick, and the new one starts when it has loaded: with no window,
    /// on the next tick. A change that is asked for meanwhile waits until then.
    fn change_scene(&mut self, scene: &str, args: Value);

    /// Loads the running scene again, with the same arguments, at the end of the tick.
    fn restart_scene(&mut self);

    /// Loads a scene now, in place of the running one. Call it between ticks; its scripts start in the next.
    ///
    /// `name` is that of a scene, or the URL or the path from the game's root of a manifest, a model or a voxel world.
    /// Warnings are [reported](Sim::report). If the files are refused, the running scene stays. If a row is refused,
    /// the old scene has already gone, and the new one is empty.
    fn load_level(&mut self, name: &str) -> Result<(), Diagnostic>;

    /// Like [`load_level`](Self::load_level), for a manifest in memory. `path` names it in messages, and its paths
    /// start from that folder.
    fn load_manifest(&mut self, path: &str, manifest: Value) -> Result<(), Diagnostic>;

    /// Removes the running scene now, and frees its files. Call it between ticks. Persistent entities stay.
    fn unload_level(&mut self);

    /// The loader that a window runs in every frame, beside the game. With no window, call its `finish`.
    ///
    /// Its timing is not recorded, so use it to have files ready, and never let the simulation ask how it is doing.
    fn background_loader(&self) -> Loader;

    /// Whether neither the entity nor any of its ancestors is [`Hidden`](tickstone_appearance::Hidden).
    fn is_visible(&self, entity: Entity) -> bool;

    /// Hides or shows the entity and all below it. One that is gone is ignored.
    fn set_visible(&mut self, entity: Entity, visible: bool);

    /// The entities whose meshes belong to this one: itself and those below it, down to the next that has an id. These
    /// are the ones to give a [`Surface`](tickstone_appearance::Surface).
    fn meshes_of(&self, entity: Entity) -> Vec<Entity>;

    /// The entity that holds the [`Light`](tickstone_appearance::Light): this one, or else the first below it, where
    /// exporters may put it.
    #[doc(alias = "light_of")]
    fn lamp_of(&self, entity: Entity) -> Option<Entity>;

    /// The entity that holds the [`Camera`](tickstone_appearance::Camera): this one, or else the first below it.
    #[doc(alias = "camera_of")]
    fn lens_of(&self, entity: Entity) -> Option<Entity>;

    /// The camera through which `player` sees the game: one of their own before a shared one, then by priority, then
    /// the oldest. Hidden cameras are skipped. Pass 0 in a single-player game.
    fn active_camera(&self, player: u8) -> Option<Entity>;

    /// Gives the entity's camera a priority above every other's.
    fn activate_camera(&mut self, entity: Entity) -> Result<(), Diagnostic>;

    /// The entity that this one's CAMERA component follows or circles.
    fn camera_target(&self, camera: Entity) -> Option<Entity>;

    /// Gives an ARC or FOLLOW camera another target, at the offset that it has now. `None` leaves it where it is.
    /// An ARC camera goes on following it only with `trackTarget`.
    fn set_camera_target(&mut self, camera: Entity, target: Option<Entity>) -> Result<(), Diagnostic>;

    /// Lets the player steer a CAMERA component, or stops them: its `attachControl`.
    fn set_camera_controlled(&mut self, camera: Entity, controlled: bool) -> Result<(), Diagnostic>;

    /// Starts a clip of the model at or below the entity: the one with this name, or else the first whose name contains
    /// it. `""` is the clip that its `animation` block names, or else its first.
    ///
    /// Whatever the previous clip moved, and this one does not, goes back to the model's rest pose.
    fn play_animation(&mut self, entity: Entity, clip: &str, play: Play) -> Result<(), Diagnostic>;

    /// Stops the entity's clips, and leaves the nodes where they are.
    fn stop_animation(&mut self, entity: Entity);

    /// Changes the entity's [`Animation`], starting from the defaults if it has none.
    fn edit_animation(&mut self, entity: Entity, change: impl FnOnce(&mut Animation));

    /// The names of the clips that move the entity or something below it. A clip with no name goes by its index.
    fn animation_clips(&self, entity: Entity) -> Vec<Arc<str>>;
}

impl SimLevel for Sim {
    fn create(&mut self, file: &str, position: Vec3) -> Option<Entity> {
        let assembly = Assembly::new(file).in_folder(self.resource::<Scene>().folder()).at(position);
        match self.instantiate(&assembly) {
            Ok(entity) => Some(entity),
            Err(problem) => {
                self.report_once(problem);
                None
            }
        }
    }

    fn instantiate(&mut self, assembly: &Assembly) -> Result<Entity, Diagnostic> {
        assembly::instantiate(self, assembly)
    }

    fn instantiate_later(&mut self, assembly: &Assembly) -> Result<Entity, Diagnostic> {
        assembly::instantiate_later(self, assembly)
    }

    fn is_awaited(&self, root: Entity) -> bool {
        self.world.satisfies::<&PendingAssembly>(root)
    }

    fn change_scene(&mut self, scene: &str, args: Value) {
        let is_named = scene::is_named_scene(self.registry(), scene);
        let name = if is_named { scene.to_owned() } else { path::join(&self.resource::<Scene>().path, scene) };
        if let Err(problem) = scene::change_scene(self, &name, args) {
            self.report_once(problem);
        }
    }

    fn restart_scene(&mut self) {
        let Scene { name, args, .. } = self.resource::<Scene>().clone();
        if let Err(problem) = scene::change_scene(self, &name, args) {
            self.report_once(problem);
        }
    }

    fn load_level(&mut self, name: &str) -> Result<(), Diagnostic> {
        scene::load_level(self, name)
    }

    fn load_manifest(&mut self, path: &str, manifest: Value) -> Result<(), Diagnostic> {
        scene::load_manifest(self, path, manifest)
    }

    fn unload_level(&mut self) {
        scene::unload_level(self);
    }

    fn background_loader(&self) -> Loader {
        scene::background_loader(self)
    }

    fn is_visible(&self, entity: Entity) -> bool {
        tickstone_appearance::is_visible(&self.world, entity)
    }

    fn set_visible(&mut self, entity: Entity, visible: bool) {
        tickstone_appearance::set_visible(&mut self.world, entity, visible);
    }

    fn meshes_of(&self, entity: Entity) -> Vec<Entity> {
        owned_meshes(self, entity)
    }

    fn lamp_of(&self, entity: Entity) -> Option<Entity> {
        tickstone_appearance::lamp_of(self, entity)
    }

    fn lens_of(&self, entity: Entity) -> Option<Entity> {
        tickstone_appearance::lens_of(self, entity)
    }

    fn active_camera(&self, player: u8) -> Option<Entity> {
        tickstone_appearance::active_camera(self, player.into())
    }

    fn activate_camera(&mut self, entity: Entity) -> Result<(), Diagnostic> {
        tickstone_appearance::activate_camera(self, entity)
    }

    fn camera_target(&self, camera: Entity) -> Option<Entity> {
        tickstone_camera::camera_target(self, camera)
    }

    fn set_camera_target(&mut self, camera: Entity, target: Option<Entity>) -> Result<(), Diagnostic> {
        tickstone_camera::set_camera_target(self, camera, target)
    }

    fn set_camera_controlled(&mut self, camera: Entity, controlled: bool) -> Result<(), Diagnostic> {
        tickstone_camera::set_camera_controlled(self, camera, controlled)
    }

    fn play_animation(&mut self, entity: Entity, clip: &str, play: Play) -> Result<(), Diagnostic> {
        tickstone_animation::play_animation(self, entity, clip, play)
    }

    fn stop_animation(&mut self, entity: Entity) {
        tickstone_animation::stop_animation(self, entity);
    }

    fn edit_animation(&mut self, entity: Entity, change: impl FnOnce(&mut Animation)) {
        tickstone_animation::edit_animation(self, entity, change);
    }

    fn animation_clips(&self, entity: Entity) -> Vec<Arc<str>> {
        tickstone_animation::animation_clips(self, entity)
    }
}
