//! Makes many boxes act as one surface.
//!
//! The solver sees each box alone, so a body that slides over two of them would hit the side of the second.

use glam::{IVec3, Vec3};
use rapier3d::{
    dynamics::RigidBody, geometry::Collider, parry::bounding_volume::BoundingVolume, pipeline::ModifiableManifold,
};
use tickstone_voxel::cell_at;

use super::{Blocks, blocks::cells};

/// A contact point this near to a face of a block is on it, and a sweep no deeper than this grazes it, in metres.
const NEAR: f32 = 0.02;

/// Keeps only the contacts that push `other` out through faces that are open to the air.
///
/// `blocks_first` tells which side of the manifold the box is.
pub(crate) fn remove_hidden_contacts(
    blocks: Blocks,
    manifold: &mut ModifiableManifold,
    other: &Collider,
    blocks_first: bool,
) {
    // A slightly tilted body may lend the contact its own face's normal. A ball's normal is exact.
    let tilt = if other.shape().as_ball().is_some() { 1e-3 } else { 0.05 };
    let normal = manifold.normal.map(|part| if part.abs() < tilt { 0.0 } else { part }).normalize_or_zero();
    *manifold.normal = normal;

    let outwards = normal.map(|part| if part == 0.0 { 0.0 } else { part.signum() }).as_ivec3();
    manifold.solver_contacts.retain(|contact| {
        if blocks_first {
            is_open(blocks, contact.anchor1, outwards)
        } else {
            is_open(blocks, contact.anchor2, -outwards)
        }
    });
}

/// Whether a block at `point` has open faces there in each of the directions in `outwards`.
fn is_open(blocks: Blocks, point: Vec3, outwards: IVec3) -> bool {
    cells(cell_at(point - NEAR), cell_at(point + NEAR)).any(|cell| {
        let offset = point - cell.as_vec3();
        let is_open_along = |axis: usize| {
            let step = IVec3::AXES[axis] * outwards[axis];
            step == IVec3::ZERO || offset.dot(step.as_vec3()) > 0.5 - NEAR && !blocks.is_solid(cell + step)
        };
        blocks.is_solid(cell) && (0..3).all(is_open_along)
    })
}

/// Whether a fast body's path through this tick at most grazes a box. If it counted as an impact, the body would lose
/// the rest of the tick at every seam of a floor.
pub(crate) fn only_grazes(body: &RigidBody, part: &Collider, blocks: &Collider) -> bool {
    // The two poses differ only after the solver has run, when the sweeps are made.
    if !body.is_dynamic() || body.next_position() == body.position() {
        return false;
    }
    let end = body.next_position() * part.position_wrt_parent().copied().unwrap_or_default();
    !part.compute_swept_aabb(&end).intersects(&blocks.compute_aabb().tightened(NEAR))
}
