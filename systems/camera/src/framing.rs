//! The default camera, which frames a level that has no camera of its own.

use std::sync::Arc;

use glam::{BVec3, Quat, Vec3};
use hecs::Entity;
use tickstone_appearance::Camera;
use tickstone_assets::{Assets, Bounds, MeshRef};
use tickstone_sim::{Sim, Transform};

use crate::controls::{Controls, KeyScheme, Keys};
use crate::motion::{Motion, OrbitSettings};
use crate::rig::{Rig, bind_active_controls};

/// The direction from the scene to the camera: in front of a glTF model, a little to the right and above.
const TOWARDS_EYE: Vec3 = Vec3::new(0.45, 0.45, 0.8);
/// The picture is this much larger than the box that it frames.
const MARGIN: f32 = 1.05;
/// Half the side, in metres, of the box that is framed when there is nothing to see.
const EMPTY_HALF_SIZE: f32 = 2.5;

/// Spawns a camera that shows all of `bounds` in a square or wider picture, and that the pointer can turn and zoom.
/// It has the lowest priority, so any other camera replaces it.
pub fn add_default_camera(sim: &mut Sim, bounds: Option<Bounds>) -> Entity {
    let mut pivot = Vec3::ZERO;
    let mut half_size = Vec3::splat(EMPTY_HALF_SIZE);
    if let Some(bounds) = bounds
        && bounds.size().length().is_finite()
    {
        pivot = bounds.center();
        let half = bounds.size() / 2.0;
        if half.length() > 0.0 {
            half_size = half;
        }
    }

    // A flat, one-sided model that faces away would be invisible from the usual side.
    let shows_only_backs = !any_triangle_faces(sim, TOWARDS_EYE) && any_triangle_faces(sim, -TOWARDS_EYE);
    let towards_eye = if shows_only_backs { -TOWARDS_EYE } else { TOWARDS_EYE };
    let rotation = Transform::at(towards_eye).looking_at(Vec3::ZERO).rotation;

    let mut camera = Camera::default().with_priority(i32::MIN);
    let radius = distance_to_frame(half_size, rotation, camera.fov);
    camera.clip_start = radius / 100.0;
    camera.clip_end = radius * 100.0;
    let entity = sim.world.spawn((Transform::IDENTITY, camera));

    // It takes no keys, because those belong to the game.
    let controls = Controls { attached: true, keys: Arc::new(Keys::of(KeyScheme::None)), left_stick: false };
    let orbit = OrbitSettings { farthest: radius * 50.0, ..OrbitSettings::UNLIMITED };
    let motion = Motion::Arc { pivot, rotation, radius, tracks: false, orbit };
    Rig { lens: entity, target: None, controls, motion }.install(sim, entity);
    bind_active_controls(sim);
    entity
}

/// How far from the centre of a box a camera with this `rotation` must stand to see all eight corners.
fn distance_to_frame(half_size: Vec3, rotation: Quat, fov: f32) -> f32 {
    let mut distance = 0.0_f32;
    for index in 0..8 {
        let is_positive = BVec3::new(index & 1 == 0, index & 2 == 0, index & 4 == 0);
        let corner = Vec3::select(is_positive, half_size, -half_size);

        // In view space, z points at the camera, and x and y must fit in the field of view.
        let in_view = rotation.conjugate() * corner;
        let off_axis = in_view.truncate().abs().max_element();
        distance = distance.max(in_view.z + off_axis * MARGIN / libm::tanf(fov / 2.0));
    }
    distance
}

/// Whether any triangle, before skinning, can be seen from far away in this direction.
fn any_triangle_faces(sim: &Sim, direction: Vec3) -> bool {
    for (entity, mesh_ref) in &mut sim.world.query::<(Entity, &MeshRef)>() {
        let Ok((model, mesh)) = mesh_ref.load(&sim.service::<Assets>()) else { continue };
        let local_direction = sim.world_matrix(entity).inverse().transform_vector3(direction);

        for primitive in &mesh.primitives {
            if model.material_of(primitive).double_sided {
                return true;
            }
            for triangle in primitive.triangles() {
                let [a, b, c] = triangle.map(|vertex| primitive.positions[vertex as usize]);
                if (b - a).cross(c - a).dot(local_direction) > 0.0 {
                    return true;
                }
            }
        }
    }
    false
}
