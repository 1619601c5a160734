//! The camera of a level that has none.

use std::sync::Arc;

use glam::{BVec3, Vec3};
use hecs::Entity;
use tickstone_assets::{Assets, Bounds, MeshRef};
use tickstone_sim::{Sim, Transform};
use tickstone_appearance::Camera;

use crate::controls::{Controls, Keys, Scheme};
use crate::motion::{Motion, Orbit};
use crate::rig::{Rig, bind_controls};

/// From the front of a glTF model, a little to the right and above.
const TOWARDS_EYE: Vec3 = Vec3::new(0.45, 0.45, 0.8);
/// The room around the box, as a factor of its size in the picture.
const MARGIN: f32 = 1.05;

/// Spawns a camera that shows all of `bounds` in a square or wider picture, and that the pointer can turn and zoom.
/// Every other camera comes before it.
pub(crate) fn add_default_camera(sim: &mut Sim, bounds: Option<Bounds>) -> Entity {
    let bounds = bounds.filter(|bounds| bounds.size().length().is_finite());
    let pivot = bounds.map_or(Vec3::ZERO, Bounds::center);
    let half = bounds.map(|bounds| bounds.size() / 2.0).filter(|half| half.length() > 0.0).unwrap_or(Vec3::splat(2.5));

    let shows_only_backs = !faces(sim, TOWARDS_EYE) && faces(sim, -TOWARDS_EYE);
    let rotation =
        Transform::at(if shows_only_backs { -TOWARDS_EYE } else { TOWARDS_EYE }).looking_at(Vec3::ZERO).rotation;
    let lens = Camera { priority: i32::MIN, ..Camera::default() };
    let corner = |index: u8| Vec3::select(BVec3::new(index & 1 == 0, index & 2 == 0, index & 4 == 0), half, -half);
    let distance_to_see =
        |corner: Vec3| corner.z + corner.truncate().abs().max_element() * MARGIN / libm::tanf(lens.fov / 2.0);
    let radius = (0..8).map(|index| distance_to_see(rotation.conjugate() * corner(index))).fold(0.0, f32::max);

    let lens = Camera { clip_start: radius / 100.0, clip_end: radius * 100.0, ..lens };
    let entity = sim.world.spawn((Transform::IDENTITY, lens));
    // No keys: they belong to the game.
    let controls = Controls { attached: true, keys: Arc::new(Keys::of(Scheme::None)), left_stick: false };
    let orbit = Orbit { farthest: radius * 50.0, ..Orbit::FREE };
    let motion = Motion::Arc { pivot, rotation, radius, tracks: false, orbit };
    Rig { lens: entity, target: None, controls, motion }.install(sim, entity);
    bind_controls(sim);
    entity
}

/// Whether any triangle, before skinning, can be seen from far away in this direction.
fn faces(sim: &Sim, direction: Vec3) -> bool {
    sim.world.query::<(Entity, &MeshRef)>().iter().any(|(entity, mesh)| {
        let Ok((model, mesh)) = mesh.load(&sim.service::<Assets>()) else { return false };
        let direction = sim.world_matrix(entity).inverse().transform_vector3(direction);
        mesh.primitives.iter().any(|primitive| {
            let mut corners =
                primitive.triangles().iter().map(|triangle| triangle.map(|at| primitive.positions[at as usize]));
            model.material_of(primitive).double_sided
                || corners.any(|[a, b, c]| (b - a).cross(c - a).dot(direction) > 0.0)
        })
    })
}
