//! What a level gets if it has no light or no camera.

use glam::{Vec3, vec3};
use tickstone_appearance::{Environment, Light, SceneSettings, active_camera};
use tickstone_camera::add_default_camera;
use tickstone_sim::{Sim, Transform};

use super::bounds::scene_bounds;
use super::lights::DAYLIGHT;

/// The direction of the default sun: above the default camera's left shoulder.
const TOWARDS_SUN: Vec3 = vec3(-0.35, 0.8, 0.5);
/// The intensity of the built-in environment that comes with the default sun.
const SKYLIGHT: f32 = 0.7;

/// Adds a sun if there is no light, and a camera that frames the scene if there is none.
pub(crate) fn add_defaults(sim: &mut Sim) {
    if sim.world.query_mut::<&Light>().into_iter().next().is_none() {
        add_default_lighting(sim);
    }
    if active_camera(sim, 0).is_none() {
        let bounds = scene_bounds(sim);
        add_default_camera(sim, bounds);
    }
}

fn add_default_lighting(sim: &mut Sim) {
    let sun = Light::sun(DAYLIGHT).with_color(vec3(1.0, 0.97, 0.92));
    sim.world.spawn((Transform::at(TOWARDS_SUN).looking_at(Vec3::ZERO), sun));

    // With only a sun, the shaded sides would be black, and metal would have nothing to reflect.
    let settings = sim.resource_mut::<SceneSettings>();
    if settings.ambient_color == Vec3::ZERO && settings.environment.is_none() && settings.atmosphere.is_none() {
        let mut sky = Environment::default().with_intensity(SKYLIGHT).with_create_skybox(false);
        sky.use_default = true;
        settings.environment = Some(sky);
    }
}
