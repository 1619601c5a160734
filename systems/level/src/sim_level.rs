use glam::Vec3;
use hecs::Entity;
use tickstone_assets::path;
use tickstone_sim::{Sim, Value};

use crate::{Assembly, Scene, change_scene, instantiate};

/// The calls that scripts have for assemblies and scenes, for systems. A failure is reported, and the game goes on.
pub trait SimLevel {
    /// Adds a manifest or a model, named from the level's folder, and gives its top entity. [`instantiate`] has options.
    fn create(&mut self, file: &str, position: Vec3) -> Option<Entity>;

    /// Goes to a level, named from this level's folder, or to a scene that the game named, at the end of the tick.
    fn change_scene(&mut self, scene: &str, args: Value);

    /// Loads the running scene again, with the same arguments, at the end of the tick.
    fn restart_scene(&mut self);
}

impl SimLevel for Sim {
    fn create(&mut self, file: &str, position: Vec3) -> Option<Entity> {
        let assembly = Assembly::new(file).in_folder(self.resource::<Scene>().folder()).at(position);
        instantiate(self, &assembly).map_err(|problem| self.report_once(problem)).ok()
    }

    fn change_scene(&mut self, scene: &str, args: Value) {
        let is_named = crate::scene_names(self.registry()).iter().any(|name| **name == *scene);
        let name = if is_named { scene.to_owned() } else { path::join(&self.resource::<Scene>().path, scene) };
        change_scene(self, &name, args).unwrap_or_else(|problem| self.report_once(problem));
    }

    fn restart_scene(&mut self) {
        let Scene { name, args, .. } = self.resource::<Scene>().clone();
        change_scene(self, &name, args).unwrap_or_else(|problem| self.report_once(problem));
    }
}
