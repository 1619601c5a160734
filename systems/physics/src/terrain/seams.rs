//! Makes many boxes act as one surface.
//!
//! The solver sees each box alone. A body sinks a little into the floor, so when it slides from one box to the next it
//! would hit the side of the second, although that side is buried. Such ghost contacts are removed here.

use glam::{IVec3, Vec3};
use rapier3d::{
    dynamics::RigidBody, geometry::Collider, parry::bounding_volume::BoundingVolume, pipeline::ModifiableManifold,
};
use tickstone_voxel::cell_at;

use super::{SolidBlocks, blocks::cells};

/// A contact point this near to a face of a block is on it, and a sweep no deeper than this grazes it, in metres.
const SURFACE_TOLERANCE: f32 = 0.02;

/// Keeps only the contacts that push `other` out through faces that are open to the air.
///
/// `blocks_first` tells which side of the manifold the box is.
pub(crate) fn remove_hidden_contacts(
    blocks: SolidBlocks,
    manifold: &mut ModifiableManifold,
    other: &Collider,
    blocks_first: bool,
) {
    // The normal may be that of the body's own face, which is slightly tilted, and would then seem to point through a
    // hidden side as well. So small components are snapped to zero. A ball has no faces, and needs almost no margin.
    let tilt = if other.shape().as_ball().is_some() { 1e-3 } else { 0.05 };
    let normal = manifold.normal.map(|part| if part.abs() < tilt { 0.0 } else { part }).normalize_or_zero();
    *manifold.normal = normal;

    // One component is left for a face, two for an edge and three for a corner. The normal points from the first
    // collider to the second, so it is reversed when the box is the second.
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
fn is_open(blocks: SolidBlocks, point: Vec3, outwards: IVec3) -> bool {
    // A contact lies on the boundary between cells, so any of up to eight could be the block that it belongs to.
    let min = cell_at(point - SURFACE_TOLERANCE);
    let max = cell_at(point + SURFACE_TOLERANCE);
    cells(min, max).any(|cell| blocks.is_solid(cell) && is_on_open_faces(blocks, cell, point, outwards))
}

fn is_on_open_faces(blocks: SolidBlocks, cell: IVec3, point: Vec3, outwards: IVec3) -> bool {
    let offset = point - cell.as_vec3();
    for axis in 0..3 {
        if outwards[axis] == 0 {
            continue;
        }
        // A face lies half a metre from its block's centre, and is hidden if the next cell is solid.
        let step = IVec3::AXES[axis] * outwards[axis];
        let is_on_face = offset.dot(step.as_vec3()) > 0.5 - SURFACE_TOLERANCE;
        if !is_on_face || blocks.is_solid(cell + step) {
            return false;
        }
    }
    true
}

/// Whether a fast body's path through this tick at most grazes a box. If it counted as an impact, the body would lose
/// the rest of the tick at every seam of a floor.
pub(crate) fn only_grazes(body: &RigidBody, collider: &Collider, block_box: &Collider) -> bool {
    // Rapier asks about a pair twice: for ordinary contacts, and later for its continuous sweeps. Only the sweeps are
    // filtered here, and only then do the two poses differ.
    if !body.is_dynamic() || body.next_position() == body.position() {
        return false;
    }
    let end = body.next_position() * collider.position_wrt_parent().copied().unwrap_or_default();
    !collider.compute_swept_aabb(&end).intersects(&block_box.compute_aabb().tightened(SURFACE_TOLERANCE))
}
