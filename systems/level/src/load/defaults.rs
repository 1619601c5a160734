//! What a level gets if it has no camera or no light.

use glam::{Mat4, Vec3, vec3};
use hecs::Entity;
use tickstone_assets::{Assets, Bounds, Mesh, MeshRef, Model, Node};
use tickstone_sim::{Registry, Sim, Transform};
use tickstone_appearance::{Drawing, Environment, Light, MorphWeights, SceneSettings, Skeleton, active_camera, is_visible};

use super::lights::DAYLIGHT;
use crate::camera;

/// Where the default sun stands: above the default camera's left shoulder.
const TOWARDS_SUN: Vec3 = vec3(-0.35, 0.8, 0.5);
/// The intensity of the built-in environment that comes with the default sun, so that no side of anything is black
/// and metal has something to reflect.
const SKYLIGHT: f32 = 0.7;

type Measure = fn(&Sim) -> Option<Bounds>;

/// A service: the ways to measure what is not a mesh.
#[derive(Clone, Default)]
struct Measures(Vec<Measure>);

/// Tells [`scene_bounds`] of something to be seen that is not a mesh. `measure` gives its box in the world.
pub fn add_bounds(registry: &mut Registry, measure: Measure) {
    let mut measures = registry.try_service::<Measures>().as_deref().cloned().unwrap_or_default();
    measures.0.push(measure);
    registry.service(measures);
}

/// A box in the world around all that is drawn, which the default camera frames.
pub fn scene_bounds(sim: &Sim) -> Option<Bounds> {
    let (assets, measures) = (sim.service::<Assets>(), sim.registry().try_service::<Measures>().unwrap_or_default());
    let mut meshes = sim.world.query::<(Entity, &MeshRef)>();
    let is_drawn =
        |entity| sim.is_alive(entity) && is_visible(&sim.world, entity) && Drawing::of(&sim.world, entity).drawn;
    let of_meshes = meshes.iter().filter(|(entity, _)| is_drawn(*entity)).filter_map(|(entity, mesh_ref)| {
        let (model, mesh) = mesh_ref.load(&assets).ok()?;
        drawn_bounds(sim, entity, mesh_ref, &model, &mesh)
    });
    let all = of_meshes.chain(measures.0.iter().filter_map(|measure| measure(sim)));
    all.filter(|bounds| bounds.size().is_finite()).reduce(Bounds::union)
}

/// A mesh that is bent or morphed is measured vertex by vertex, and any other by its box, once for each copy.
fn drawn_bounds(sim: &Sim, entity: Entity, mesh_ref: &MeshRef, model: &Model, mesh: &Mesh) -> Option<Bounds> {
    let world = |entity| Mat4::from(sim.world_matrix(entity));
    let skeleton = sim.get::<Skeleton>(entity).unwrap_or_default();
    let unbinds = model.skins.get(skeleton.skin as usize).into_iter().flat_map(|skin| &skin.inverse_binds);
    let joints: Vec<Mat4> =
        skeleton.joints.iter().zip(unbinds).map(|(&joint, &unbind)| world(joint) * unbind).collect();
    let weights = sim.get::<MorphWeights>(entity).unwrap_or_default().weights;
    let own = match joints.is_empty() {
        false => return mesh.posed_bounds(&weights, &joints, world(entity)),
        true if weights.iter().any(|&weight| weight != 0.0) => mesh.posed_bounds(&weights, &[], Mat4::IDENTITY)?,
        true => mesh.bounds?,
    };
    let node = mesh_ref.node.and_then(|node| model.nodes.get(node as usize));
    let copies = node.map_or(&[Mat4::IDENTITY][..], Node::copies);
    copies.iter().map(|&copy| own.transformed(world(entity) * copy)).reduce(Bounds::union)
}

/// Adds a sun if there is no light, and a camera that frames the scene if there is none.
pub(crate) fn add_defaults(sim: &mut Sim) {
    if sim.world.query_mut::<&Light>().into_iter().next().is_none() {
        let sun = Light { color: vec3(1.0, 0.97, 0.92), ..Light::sun(DAYLIGHT) };
        sim.world.spawn((Transform::at(TOWARDS_SUN).looking_at(Vec3::ZERO), sun));
        let settings = sim.resource_mut::<SceneSettings>();
        if settings.ambient_color == Vec3::ZERO && settings.environment.is_none() && settings.atmosphere.is_none() {
            let sky =
                Environment { use_default: true, intensity: SKYLIGHT, create_skybox: false, ..Default::default() };
            settings.environment = Some(sky);
        }
    }
    if active_camera(sim, 0).is_none() {
        let bounds = scene_bounds(sim);
        camera::add_default_camera(sim, bounds);
    }
}
